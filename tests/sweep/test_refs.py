"""Every ref of one repository."""

from datetime import UTC, datetime

import pygit2
import pytest

from stylo_audit.records import Severity
from stylo_audit.scoring.judge import Judge
from stylo_audit.sweep import audit_all
from tests.support import ADA, BEN, CLEO, git
from tests.sweep.tools import findings, on, plant


def test_each_commit_of_every_branch_and_tag_is_judged_once(project):
    early = git(project.path, "rev-list", "--reverse", "main").split()
    forged = {}
    starts = {"heads/topic": None, "remotes/origin/old": early[70], "heads/root": early[0]}
    for ref, start in starts.items():
        with on(project, f"refs/{ref}", start):
            forged[project.work(BEN, claimed=ADA)] = (f"refs/{ref}",)
    with on(project, "refs/unlisted"):
        tagged = project.work(BEN, claimed=ADA)
    git(project.path, "tag", "-am", "Release", "v1", tagged)
    git(project.path, "branch", "again", tagged)
    git(project.path, "tag", "a-tree", "main^{tree}")
    forged[tagged] = ("refs/heads/again", "refs/tags/v1")

    outcome = project.run("audit", "--format", "json")
    commits = outcome.json["commits"]
    assert outcome.status == 1 and sorted(c["sha"] for c in commits) == sorted([*early, *forged])
    assert {c["sha"]: tuple(c["refs"]) for c in commits if c["verdict"] == "mismatch"} == forged

    narrowed = audit_all(project.path, refs=["old", "tags/v*"])
    assert len(narrowed.findings) == 2 and "Left out, as asked: 2 refs" in narrowed.notes[-1]
    assert project.run("audit", "--trusted", "main").status == 0
    assert "matches no ref" in project.run("audit", "--ref", "tpoic").err


def test_neither_an_old_base_nor_an_old_date_lessens_a_verdict(project):
    start, root = project.tip, git(project.path, "rev-list", "--max-parents=0", "main")
    long_ago = project.signature(BEN).time
    project.grow(200)
    forged = []
    for base, time in ((None, None), (start, long_ago), (root, long_ago)):
        with on(project, f"refs/heads/work-{len(forged)}", base):
            forged.append(plant(project, time=time))
    found = findings(audit_all(project.path))
    assert len({found[sha].severity for sha in forged}) == 1
    assert "dated after this one" in found[forged[1]].reasons[-1].text


def test_a_trusted_history_that_was_cut_short_hides_nothing(project):
    forged = project.work(BEN, claimed=ADA)
    git(project.path, "branch", "develop")
    git(project.path, "update-ref", "refs/heads/main", "main~118")
    assert forged in findings(audit_all(project.path))


def test_a_branchs_name_spares_it_nothing(project):
    files = {"index.html": "<p>Docs</p>\n", "app.js": f"eval(atob('{'UXp4V3Z1' * 40}'))\n"}
    with on(project, "refs/heads/gh-pages"):
        site = project.commit(project.signature(BEN), files, "Deploy\n", parents=[])
    assert findings(audit_all(project.path))[site].severity is Severity.HIGH


def test_a_damaged_ref_is_not_passed_over(project):
    (project.path / ".git/refs/heads/broken").write_text("1" * 40 + "\n")
    assert project.run("audit").status == 2
    (project.path / ".git/refs/heads/broken").write_text("garbled\n")
    assert "refs/heads/broken" in project.run("audit").err


def test_names_that_are_not_utf8_stay_apart(empty):
    shas = [empty.change(ADA, {"a": f"{n}\n"}, parents=[]) for n in range(3)]
    packed = (b"%s refs/heads/x%c\n" % (sha.encode(), 0xF0 + n) for n, sha in enumerate(shas))
    (empty.path / ".git/packed-refs").write_bytes(b"".join(packed))
    assert {commit.sha for commit in audit_all(empty.path).commits} == set(shas)


def test_since_is_not_escaped_by_backdating(project):
    audit_all(project.path, since="1 day")
    with on(project, "refs/heads/buried", git(project.path, "rev-parse", "main~30")):
        buried = plant(project)
        project.grow(21, [CLEO])
    with on(project, "refs/heads/last"):
        last = project.work(BEN, claimed=ADA)
    assert {buried, last} <= findings(audit_all(project.path, since="1 day")).keys()
    (project.path / ".git/stylo-audit/refs.json").unlink()
    judged = {commit.sha for commit in audit_all(project.path, since="1 day").commits}
    assert last in judged and buried not in judged and len(judged) < 60


def test_until_takes_in_its_day_and_dates_in_the_future(project):
    shas = git(project.path, "rev-list", "--reverse", "main").split()
    day = datetime.fromtimestamp(project.git[shas[59]].commit_time, UTC).date().isoformat()
    with on(project, "refs/heads/future"):
        future = plant(project, time=4_000_000_000)
    assert [c.sha for c in audit_all(project.path, until=day).commits] == [*shas[:60], future]
    assert project.run("audit", "--since", "1 day", "--until", day).status == 2


def test_author_takes_in_the_committer_and_look_alikes(project):
    time = project.signature(BEN).time
    ada, ben, alike = (
        pygit2.Signature(*who, time, 0)
        for who in ((ADA.name, ADA.email), (BEN.name, BEN.email), ("\u0410da Demo", "x@a.invalid"))
    )
    odd = {
        project.commit(ben, {"a": "a\n"}, "One\n", committer=ada),
        project.commit(alike, {"b": "b\n"}, "Two\n"),
        project.commit(ben, {"c": "c\n"}, "Three\n", committer=alike),
    }
    own = set(git(project.path, "rev-list", "--author", ADA.email, "main").split())
    assert {c.sha for c in audit_all(project.path, author=ADA.email.upper()).commits} == own | odd
    assert "no author or committer matches" in project.run("audit", "--author", "Nobody").err


def test_thousands_of_refs_cost_a_few_judgings_and_a_second_run_none(project, monkeypatch):
    shas = git(project.path, "rev-list", "main").split()
    for number, start in enumerate(shas[:90:3]):
        with on(project, f"refs/heads/work-{number}", start):
            shas.append(project.work(CLEO))
    lines = (f"{shas[n % len(shas)]} refs/tags/t{n:04}\n" for n in range(3000))
    (project.path / ".git/packed-refs").write_text("".join(lines))
    calls, real = [], Judge.groups
    monkeypatch.setattr(Judge, "groups", lambda *a: calls.append(len(a[1])) or real(*a))
    report = audit_all(project.path)
    assert len(report.commits) == 150 and calls == [150]
    monkeypatch.setattr("stylo_audit.sweep.job.survey", lambda *_: pytest.fail("judged again"))
    assert audit_all(project.path) == report


def test_a_kept_result_does_not_outlive_its_settings(project, tmp_path):
    (settings := tmp_path / "settings.toml").write_text("budget = 0.02\n")
    assert audit_all(project.path, config=settings).budget == 0.02
    settings.write_text("budget = 0.03\n")
    assert audit_all(project.path, config=settings).budget == 0.03


def test_new_since_shows_and_fails_on_what_is_new_alone(project, tmp_path):
    plant(project)
    assert project.run("audit", "--format", "json", "--output", tmp_path / "old").status == 1
    honest = project.work(CLEO)
    outcome = project.run("audit", "--format", "json", "--new-since", tmp_path / "old")
    assert (outcome.status, [c["sha"] for c in outcome.json["commits"]]) == (0, [honest])


def test_a_kept_result_is_for_the_same_options_only(empty):
    empty.change(ADA, {".stylo-audit.toml": "budget = 0.02\n"})
    assert audit_all(empty.path).budget == 0.02
    assert audit_all(empty.path, own_settings=False).budget == 0.01
