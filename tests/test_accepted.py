import codecs
import dataclasses
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pygit2
import pytest
import tomli_w
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stylo_audit import AuditError, Verdict
from stylo_audit.files import locked
from stylo_audit.history.repo import Repo
from stylo_audit.settings.accepted import AcceptedFindings
from stylo_audit.settings.config import ACCEPTED_FILE, CONFIG_FILE, Acceptance, parse_accepted
from tests.support import ADA, BEN, CLEO, git

ACCEPTING = "Accept the reviewed commits\n\nCallers checked each key and reason by hand.\n"


def entries(project):
    return parse_accepted((project.path / ACCEPTED_FILE).read_bytes()).accepted


def test_a_finding_is_quiet_once_its_entry_is_trusted_and_after_a_rebase(project):
    base, forged = project.tip, project.work(BEN, claimed=ADA)
    assert project.run("accept", forged, "--reason", "Paired with Ben").status == 0
    assert project.check(forged).verdict is Verdict.MISMATCH

    entry = (project.path / ACCEPTED_FILE).read_text()
    project.change(ADA, {ACCEPTED_FILE: entry}, parents=[base])
    project.checkout()
    git(project.path, "rebase", "-q", "--committer-date-is-author-date", "main", forged)
    rebased = project.check("HEAD")
    assert rebased.sha != forged
    assert (rebased.verdict, rebased.accepted) == (Verdict.SKIPPED, "Paired with Ben")
    assert project.check(project.work(BEN, claimed=ADA)).accepted is None


@pytest.mark.parametrize("ending", ["..{tip}", "^-"])
def test_a_range_stands_for_its_findings_however_it_is_written(project, ending):
    base, honest, forged = project.tip, project.work(CLEO), project.work(BEN, claimed=ADA)
    tree = git(project.path, "rev-parse", f"{forged}^{{tree}}").strip()
    merge = git(project.path, "commit-tree", tree, "-p", base, "-p", forged, "-m", "Merge").strip()
    start = merge if ending == "^-" else base
    project.auditor().accept(start + ending.format(tip=merge), "Paired with Ben")
    accepted = {entry.commit for entry in entries(project)}
    assert forged in accepted and honest not in accepted


@pytest.mark.parametrize(
    "old",
    [b"", b"# Ours", codecs.BOM_UTF8 + b"# Ours\r\n[[accepted]]\r\nkey = 'k'\r\nreason = 'r'\r\n"],
)
def test_the_file_is_appended_to_in_its_own_style_and_only_once(empty, old):
    (sha,), path = empty.grow(1), empty.path / ACCEPTED_FILE
    path.write_bytes(old)
    for reason in ("First", "First"):
        empty.auditor().accept(sha, reason)
    new = path.read_bytes()
    assert new.startswith(old) and new.count(b"\r\n") == (new.count(b"\n") if b"\r" in old else 0)
    assert [entry.reason for entry in entries(empty) if entry.commit == sha] == ["First"]


@pytest.mark.parametrize(
    ("old", "reason", "named"),
    [
        ("accepted = []\n", "Fine", "inline"),
        ("<<<<<<< HEAD\n", "Fine", "not valid TOML"),
        ("version = 2\n", "Fine", "version"),
        ("[[accepted]]\nkey = 'k'\n", "Fine", "reason"),
        ("[[accepted]]\nkey = 'k'\nreason = 'r'\nwho = 'x'\n", "Fine", "keys are: key, reason"),
        ("", " ", "reason is empty"),
        ("", "...", "is no reason"),
        ("", "…", "is no reason"),
    ],
)
def test_a_refusal_leaves_the_file_as_it_was(empty, old, reason, named):
    (sha,), path = empty.grow(1), empty.path / ACCEPTED_FILE
    path.write_text(old)
    with pytest.raises(AuditError, match=named):
        empty.auditor().accept(sha, reason)
    assert path.read_text() == old


def test_nothing_is_written_through_a_link(empty, tmp_path):
    (sha,), outside = empty.grow(1), tmp_path / "outside"
    (empty.path / ACCEPTED_FILE).symlink_to(outside)
    with pytest.raises(AuditError, match="symbolic link"):
        empty.auditor().accept(sha, "Fine")
    assert not outside.exists()


def test_writers_at_once_lose_no_entry(empty, monkeypatch):
    def slowly(table, dumps=tomli_w.dumps):
        time.sleep(0.02)  # between reading the file and writing it, so that the others catch up
        return dumps(table)

    monkeypatch.setattr(tomli_w, "dumps", slowly)
    files = [AcceptedFindings(Repo(empty.path)) for _ in range(6)]
    added = [Acceptance(f"key {n}", "Seen") for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda file, entry: file.append([entry]), files, added))
    assert set(entries(empty)) == set(added)
    assert git(empty.path, "status", "--porcelain", "--ignored") == f"?? {ACCEPTED_FILE}"


def test_a_lock_that_stays_held_is_an_error(tmp_path):
    lock = tmp_path / "lock"
    with locked(lock), pytest.raises(AuditError, match="another run"), locked(lock, 0):
        pass


TEXT = st.lists(st.sampled_from(['"', "\\", "\n[[accepted]]\n", "\r"]) | st.text()).map("".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(reason=TEXT, message=TEXT)
def test_any_reason_and_subject_stay_one_entry(empty, reason, message):
    (empty.path / ACCEPTED_FILE).unlink(missing_ok=True)
    entry = Acceptance("key", reason, subject=message)
    AcceptedFindings(Repo(empty.path)).append([entry])
    assert entries(empty) == (entry,)


def land(project, base):
    """Ada commits the work tree's entries on top of `base`."""
    files = {ACCEPTED_FILE: (project.path / ACCEPTED_FILE).read_bytes()}
    return project.change(ADA, files, ACCEPTING, parents=[base])


def test_several_commits_are_recorded_with_who_and_when_and_one_that_is_no_finding_warns(project):
    honest, forged = project.work(BEN), project.work(BEN, claimed=ADA)
    status, out, err = project.run("accept", honest, forged[:12], "--reason", "Paired")
    assert (status, "2 commits" in out) == (0, True)
    assert f"{honest[:10]} is no finding" in err and forged[:10] not in err
    assert [entry.commit for entry in entries(project)] == [honest, forged]
    for entry in entries(project):
        assert entry.by == f"{ADA.name} <{ADA.email}>"
        assert abs(datetime.now(UTC) - entry.at) < timedelta(hours=1)


def test_an_episode_is_accepted_whole_and_nothing_else(project):
    series = {project.work(BEN, claimed=ADA) for _ in range(3)}
    other = project.work(ADA, claimed=CLEO)
    (episode,) = {
        c["episode"]
        for c in project.run("audit", "--format=json").json["commits"]
        if c["sha"] in series
    }
    assert project.run("accept", "E" + "0" * 11, "--reason", "Paired").status == 2
    assert project.run("accept", episode, "--reason", "Paired").status == 0
    land(project, project.tip)
    assert [c.sha for c in project.auditor().audit().findings] == [other]


def test_a_baseline_quiets_what_is_there_and_lets_no_weakening_in(project):
    project.work(BEN, claimed=ADA)
    stranger = dataclasses.replace(CLEO, name="New Comer", email="new@example.invalid")
    project.change(stranger, {CONFIG_FILE: 'exclude = ["*"]\n'})
    assert project.run("accept", "--baseline", "adoption").status == 0
    assert [entry.baseline for entry in entries(project)] == ["adoption"] * 2
    land(project, project.tip)
    later = project.work(ADA, claimed=CLEO)
    report = project.auditor().audit()
    assert ([c.sha for c in report.findings], report.settings) == ([later], {})


@pytest.mark.parametrize("count", [1, 2])
def test_an_accepted_branch_stays_accepted_once_squashed_and_a_changed_one_does_not(project, count):
    base = project.tip
    branch = [project.work(BEN, claimed=ADA) for _ in range(count)]
    changed = git(project.path, "diff", "--name-only", base, "HEAD").split()
    files = {path: project.read(path) for path in changed}
    git(project.path, "branch", "topic")
    git(project.path, "reset", "-q", "--hard", base)
    for sha in branch:
        assert ("not accepted" in project.run("accept", sha, "--reason", "Paired").err) == (
            sha != branch[-1]
        )
    main = land(project, base)

    def squash(files, committer="noreply@github.com"):
        author = dataclasses.replace(BEN, name=ADA.name, email="1+ada@users.noreply.github.com")
        by = pygit2.Signature("GitHub", committer)
        return project.check(
            project.change(author, files, "node: all (#7)\n", committer=by, parents=[main])
        )

    assert squash(files | {"more.py": BEN.work(project.rng)[1]}).verdict is Verdict.MISMATCH
    assert (squash(files, BEN.email).accepted is None) == (count == 1)
    assert squash(files).accepted == "Paired"


def test_a_file_in_utf16_is_appended_to(empty):
    (sha,), path = empty.grow(1), empty.path / ACCEPTED_FILE
    path.write_text("# Zoë\n", "utf-16")
    empty.auditor().accept(sha, "Fine")
    assert path.read_text("utf-16").startswith("# Zoë\n") and len(entries(empty)) == 1


OLD_FILES = Path(__file__).parent / "stored" / "0.1.0"
OLD_CHANGES = [
    {"cache/old.py": "def f(buf):\r\n    # cheap path\r\n    return buf.get('ttl', 3)\r\n"},
    {"cache/note.txt": "caf\xe9 au lait\n".encode("latin-1"), "cache/a.sh": b"\0\0\0\necho hi\n"},
    {
        "cache/page.html": "<script>let ttl = 3;</script>\n",
        "cache/wide.py": "x = 1\n".encode("utf-16"),
    },
]


def old_findings(project):
    """Ben's commits under Ada's name, which the stored files accept."""
    forger = dataclasses.replace(BEN, name=ADA.name, email=ADA.email)
    return [project.change(forger, files, "buf: quick load\n") for files in OLD_CHANGES]


def test_the_files_of_the_first_release_still_count(project):
    shas = old_findings(project)
    assert {c.sha for c in project.auditor().audit().findings} == set(shas)
    project.grow(2, [CLEO])
    files = {name: (OLD_FILES / name[1:]).read_bytes() for name in (ACCEPTED_FILE, CONFIG_FILE)}
    project.change(ADA, files, ACCEPTING)
    report = project.auditor().audit()
    assert {c.sha for c in report.commits if c.accepted == "Paired with Ben"} == set(shas)
    assert report.settings.keys() == {"budget", "exclude", "block", "aliases"}

    project.checkout()
    project.auditor().accept(shas[0], "Looked again")
    assert (project.path / ACCEPTED_FILE).read_bytes().startswith(files[ACCEPTED_FILE])
