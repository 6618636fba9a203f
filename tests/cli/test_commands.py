import os
import pty
import subprocess

import pytest
from msgspec.structs import replace

from stylo_audit import Auditor
from stylo_audit.records import Severity
from stylo_audit.report import FORMATS
from tests.support import ADA, BEN, TOOL, git, run


def test_the_demo_finds_its_forged_commit_and_nothing_else(tmp_path):
    outcome = run(tmp_path, "demo", "--format", "json", "--keep", "demo")
    (flagged,) = [c["sha"] for c in outcome.json["commits"] if c["verdict"] == "mismatch"]
    assert outcome.status == 1
    assert f"Commit {flagged[:10]} is forged" in outcome.err
    assert git(tmp_path / "demo", "status", "--porcelain") == ""
    assert run(tmp_path, "demo", "--keep", "demo").status == 2


@pytest.mark.parametrize("format", FORMATS)
def test_the_exit_status_is_the_same_in_every_format(project, tmp_path, format):
    assert project.run("check", "HEAD", "--format", format).status == 0
    forged = project.work(BEN, claimed=ADA)
    outcome = project.run("check", "HEAD", "--format", format, "--output", tmp_path / "report")
    assert (outcome.status, outcome.out) == (1, "")
    assert forged[:7] in (tmp_path / "report").read_text()


def test_fail_on_is_an_option_and_a_setting_that_may_lie_outside(project, tmp_path, monkeypatch):
    project.work(BEN, claimed=ADA)
    report = project.auditor().check(["HEAD"])
    (settings := tmp_path / "settings.toml").write_text('fail-on = "high"\n')
    medium = (replace(report.findings[0], severity=Severity.MEDIUM),)
    real = Auditor.check
    monkeypatch.setattr(Auditor, "check", lambda *given: replace(real(*given), commits=medium))
    outside = ("--config", settings)
    choices = ((), ("--fail-on", "medium"), ("--fail-on", "HIGH"), outside)
    statuses = [project.run("check", "HEAD", *choice).status for choice in choices]
    assert statuses == [1, 1, 0, 0]
    assert project.run("check", "HEAD", *outside, "--fail-on", "low").status == 1


def test_audit_takes_a_subfolder_a_bare_repository_or_a_url(established, tmp_path):
    def commits(folder, *location):
        return run(folder, "audit", *location, "--format", "json").json["commits"]

    git(tmp_path, "clone", "-q", "--bare", established.path, "project.git")
    expected = commits(established.path)
    assert commits(established.path / "billing") == expected
    for location in ("project.git", established.path.as_uri()):
        assert commits(tmp_path, location) == expected


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "nowhere"], "does not name a commit"),
        (["check", "HEAD~2...HEAD"], "TRUSTED..TIP"),
        (["check"], "--staged"),
        (["check", "..HEAD"], "variable is unset"),
        (["check", "HEAD", "--trusted", ""], "it is empty"),
        (["check", "HEAD", "--config", "absent.toml"], "does not exist"),
        (["audit", ""], "it is empty"),
        (["audit", "--since", "2999-01-01"], "in the future"),
        (["audit", "--since", "soonish"], "not a date"),
        (["audit", "/no/such/folder"], "not a folder"),
        (["audit", "file:///no/such/repository"], "could not clone"),
        (["audit", "--output", "/no/such/folder/report"], "cannot write"),
        (["who", "nothing.py"], "neither a file nor a commit"),
        (["accept", "HEAD", "--reason", " "], "reason is empty"),
    ],
)
def test_what_cannot_be_checked_exits_2_with_the_cause(established, arguments, words):
    outcome = established.run(*arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err
    assert "Traceback" not in outcome.err


def test_outside_a_repository_exits_2(tmp_path):
    outcome = run(tmp_path, "audit")
    assert outcome.status == 2
    assert "not in a git repository" in outcome.err


def test_a_bug_exits_3(established, monkeypatch):
    monkeypatch.setattr("stylo_audit.audit.Auditor.scan", lambda *_: 1 / 0)
    assert established.run("scan").status == 3


def test_an_empty_range_or_repository_exits_0_and_says_so(established, empty):
    for outcome in (established.run("check", "HEAD..HEAD"), empty.run("audit")):
        assert outcome.status == 0
        assert "no commits" in outcome.out.lower()


def test_authors_shows_merged_identities(project):
    git(
        project.path,
        "commit",
        "-q",
        "--allow-empty",
        "-m",
        "Note",
        "--author",
        f"{ADA.name} <a@home.invalid>",
    )
    ada = next(
        a
        for a in project.run("authors", "--format", "json").json["authors"]
        if a["label"] == ADA.name
    )
    assert ada["identities"] == [f"{ADA.name} <{ADA.email}>", f"{ADA.name} <a@home.invalid>"]
    assert ada["commits"] == len(
        git(project.path, "rev-list", "--author", ADA.name, "HEAD").split()
    )
    assert "a@home.invalid" in project.run("authors").out


def test_who_names_the_real_writer_of_a_commit_or_a_file(project):
    forged = project.work(BEN, claimed=ADA)
    (project.path / "pasted.py").write_bytes(
        b"\xef\xbb\xbf" + ADA.work(project.rng)[1].replace("\n", "\r\n").encode()
    )
    assert project.run("who", forged, "--format", "json").json["authors"][0]["author"] == BEN.name
    assert project.run("who", "pasted.py").out.split("\n")[1].startswith(ADA.name)


def test_evaluate_catches_forgers_and_spares_the_honest(established, empty):
    rates = established.run("evaluate", "--format", "json").json["rates"]
    assert rates["honest"]["flagged"] <= 0.03 * rates["honest"]["commits"]
    assert rates["name"]["flagged"] >= 0.9 * rates["name"]["commits"] > 30
    for level in ("outsider", "graft"):
        assert rates[level]["flagged"] >= 0.7 * rates[level]["commits"] > 30
    empty.grow(2, [ADA])
    assert "nothing to replay" in empty.run("evaluate").err
    empty.grow(13, [ADA])
    alone = empty.run("evaluate", "--format", "json").json["rates"]
    assert list(alone) == ["honest", "outsider", "graft"]


def on_a_terminal(folder, *arguments, **env):
    leader, follower = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"} | env
    with subprocess.Popen(
        [*TOOL, *arguments], cwd=folder, stdout=follower, stderr=follower, env=environment
    ):
        os.close(follower)
        chunks = []
        try:
            while chunk := os.read(leader, 65536):
                chunks.append(chunk)
        except OSError:  # how Linux reports that the other end has closed
            pass
    os.close(leader)
    return b"".join(chunks).decode()


def test_a_terminal_gets_progress_and_colour_unless_no_color_is_set(project, tmp_path):
    project.work(BEN, claimed=ADA)
    shown = on_a_terminal(project.path, "check", "HEAD", STYLO_AUDIT_CACHE=str(tmp_path / "cold"))
    assert "Reading commits" in shown
    assert "\x1b[31m" in shown
    assert "\x1b[31m" not in on_a_terminal(project.path, "check", "HEAD", NO_COLOR="1")
    assert "\x1b" not in project.run("check", "HEAD").out
