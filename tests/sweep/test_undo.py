"""The commands that undo a finding, run against a server."""

import shlex
import subprocess
from pathlib import Path

import pytest

from stylo_audit.report import steps
from stylo_audit.report.queue import queue
from stylo_audit.sweep import audit_all
from tests.support import ADA, BEN, CLEO, git, run
from tests.sweep.pushing import Activity, genuine, implant
from tests.sweep.tools import amend, findings, on

RELEASE, TAG = "refs/heads/release", "refs/tags/v1.0.0"


def clone(project, name):
    path = project.path.with_name(name)
    git(path.parent, "clone", "-q", project.path.as_uri(), path)
    git(path, "config", "user.name", BEN.name)
    git(path, "config", "user.email", BEN.email)
    return path


def steps_for(path, sha):
    report = audit_all(path)
    (entry,) = (one for one in queue(report) if sha in {commit.sha for commit in one.commits})
    return steps.steps(report, entry)


def push(found, path):
    (command,) = (command for _, command in found if "git push" in command)
    subprocess.run(command, shell=True, cwd=path, check=True, capture_output=True)


@pytest.mark.parametrize("has_later", [False, True])
def test_an_amended_commit_comes_back_from_the_earlier_tip(project, has_later):
    with on(project, RELEASE):
        honest = project.change(ADA, {"notes.txt": "Notes\n"})
    old = clone(project, "old")
    with on(project, RELEASE, honest):
        hostile = amend(project, honest, implant())
        if has_later:
            project.work(CLEO)
    assert any("If an honest one" in x.text for x in steps_for(clone(project, "new"), hostile))

    git(old, "fetch", "-q")
    found = steps_for(old, hostile)
    assert not any("If an honest one" in step.text for step in found)
    push(found, old.with_name("new"))
    files = git(project.path, "ls-tree", "--name-only", RELEASE).split()
    assert "notes.txt" in files and "app.js" not in files
    assert has_later or git(project.path, "rev-parse", RELEASE) == honest


@pytest.mark.parametrize("order", [1, -1])
def test_findings_are_undone_in_any_order_and_on_every_branch(project, order):
    refs = RELEASE, "refs/heads/topic"
    with on(project, RELEASE):
        honest = project.change(ADA, {"notes.txt": "Notes\n"})
    old = clone(project, "old")
    with on(project, RELEASE, honest):
        amended = amend(project, honest, implant("a.js", "A"))
        project.work(CLEO)
        second = genuine(project, implant("b.js", "B"), BEN)
        project.work(CLEO)
    git(project.path, "branch", "topic", RELEASE)  # it was never rewritten
    for hostile in (amended, second)[::order]:
        for ref in refs:
            git(old, "fetch", "-q")
            push([x for x in steps_for(old, hostile) if x.command.endswith(ref)], old)
            git(old, "switch", "-q", "main")
    for ref in refs:
        files = set(git(project.path, "ls-tree", "--name-only", ref).split())
        assert files & {"notes.txt", "a.js", "b.js"} == {"notes.txt"}


@pytest.mark.parametrize("before", ["a rewrite", "another finding", "a merge"])
def test_no_command_drops_a_commit_that_it_does_not_name(project, before):
    with on(project, RELEASE):
        honest = project.change(ADA, {"notes.txt": "Notes\n"})
    old = clone(project, "old")
    with on(project, RELEASE, honest):
        if before == "a rewrite":
            amend(project, honest, {"more.txt": "More\n"})
        kept = genuine(project, implant("a.js", "A")) if "finding" in before else project.work(CLEO)
        hostile = genuine(project, implant("b.js", "B"), BEN)
        if before == "a merge":
            files = {path: project.read(path) for path in project.check(hostile).paths}
            project.commit(project.signature(ADA), files, "Merge\n", parents=[honest, hostile])
    git(old, "fetch", "-q")
    push(steps_for(old, hostile), old)
    assert "b.js" not in git(project.path, "ls-tree", "--name-only", RELEASE)
    assert git(project.path, "merge-base", kept, RELEASE) == kept


def test_an_amended_commit_comes_back_from_the_trusted_history(project):
    honest = project.work(ADA)
    with on(project, RELEASE):
        hostile = amend(project, honest, implant())
    new = clone(project, "new")
    push(steps_for(new, hostile), new)
    assert git(project.path, "rev-parse", RELEASE) == honest


def test_a_record_of_pushes_gives_the_earlier_tip_after_later_pushes(project):
    log = Activity(project, 5)
    with on(project, RELEASE):
        honest = log.push("ada", project.work(ADA), RELEASE)
        hostile = log.push("ada", amend(project, honest, implant()), RELEASE, "force_push")
        log.push("cleo", project.work(CLEO), RELEASE)
    (undo,) = findings(audit_all(project.path, pushes=log.file))[hostile].fate.undo
    assert (undo.good, undo.was_there, undo.others) == (honest, True, 1)


def test_an_earlier_tip_that_has_the_payload_is_not_restored(project):
    with on(project, RELEASE):
        first = genuine(project, implant())
    old = clone(project, "old")
    with on(project, RELEASE, first):
        hostile = amend(project, first, {"notes.txt": "Notes\n"})
    git(old, "fetch", "-q")
    push(steps_for(old, hostile), old)
    assert git(project.path, "rev-parse", RELEASE) == project.tip


def test_a_rebased_branch_keeps_its_newer_work(project):
    with on(project, RELEASE):
        project.work(CLEO)
    old = clone(project, "old")
    project.work(BEN)
    with on(project, RELEASE):
        newer = project.work(CLEO)
        hostile = genuine(project, implant())
    git(old, "fetch", "-q")
    push(steps_for(old, hostile), old)
    assert git(project.path, "rev-parse", RELEASE) == newer


def test_an_annotated_tag_is_restored_whole(project):
    git(project.path, "tag", "-am", "Release", "v1.0.0")
    tag, old, url = (
        git(project.path, "rev-parse", TAG),
        clone(project, "old"),
        project.path.as_uri(),
    )
    audit_all(url)
    with on(project, TAG):
        hostile = genuine(project, implant())
    assert any("If it was annotated" in step.text for step in steps_for(url, hostile))

    git(old, "config", "core.logAllRefUpdates", "always")
    git(old, "fetch", "-q", "--force", "--tags", "origin")
    for path in (old, project.path):
        git(path, "gc", "-q", "--prune=now")
    push(steps_for(old, hostile), old)
    assert git(project.path, "rev-parse", TAG) == tag


@pytest.mark.parametrize("is_pruned", [False, True])
def test_the_first_report_closes_a_commit_in_a_clone_made_after_the_reset(project, is_pruned):
    with on(project, RELEASE):
        hostile = genuine(project, implant())
    old = clone(project, "old")
    found = steps_for(old, hostile)
    push(found, old)
    fetch, close = (shlex.split(part)[1:] for part in found[-1].command.split("; "))
    if is_pruned:
        git(project.path, "gc", "-q", "--prune=now")
        fetch[1] = old
    new = clone(project, "new")
    git(new, *fetch)
    assert run(new, *close[:-1], "Stolen token").status == 0


def test_the_guide_finds_a_deleted_branch_on_a_server(project):
    with on(project, RELEASE):
        hostile = genuine(project, implant())
    git(project.path, "update-ref", "-d", RELEASE)
    assert hostile not in findings(audit_all(project.path))
    guide = (Path(__file__).parents[2] / "docs/guides/incident.md").read_text()
    (command,) = (line for line in guide.splitlines() if "git fsck" in line)
    subprocess.run(command, shell=True, cwd=project.path, check=True, capture_output=True)
    assert hostile in findings(audit_all(project.path))


def test_a_branch_that_merges_the_trusted_one_was_clean_until_that_merge(project):
    with on(project, RELEASE):
        project.change(ADA, {"notes.txt": "Notes\n"})
        last = project.change(ADA, {"notes.txt": "More notes\n"})
    hostile = genuine(project, implant(), BEN)
    project.work(CLEO)
    tree = git(project.path, "merge-tree", "--write-tree", last, "main")
    who = "-c", f"user.name={ADA.name}", "-c", f"user.email={ADA.email}"
    merge = git(project.path, *who, "commit-tree", tree, "-p", last, "-p", "main", "-m", "Merge")
    git(project.path, "update-ref", RELEASE, merge)
    found = next(one for one in audit_all(project.path).findings if one.sha == hostile)
    assert [undo.good for undo in found.fate.undo if undo.ref == RELEASE] == [last]
