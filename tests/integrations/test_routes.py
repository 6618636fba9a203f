"""No choice of branch, tag or force push gets a rejected commit onto a server."""

import json

import pytest

from tests.integrations.tools import ZERO, amend, configure, hook, offer, rewind
from tests.support import ADA, BEN, CLEO, git

MAIN, RELEASE, SIDE = (f"refs/heads/{name}" for name in ("main", "release", "side"))


@pytest.fixture
def send(project, server):
    """Whether a server that rejects every finding takes these refs."""
    return lambda moves: offer(project, server, moves, "--fail-on", "low").status == 0


@pytest.fixture
def root(project):
    return git(project.path, "rev-list", "--max-parents=0", "main")


def test_a_branch_made_at_the_root_is_judged_by_the_default_branch(project, server, send, root):
    assert send({SIDE: root, RELEASE: project.tip})
    old, forged = project.tip, project.work(BEN, claimed=ADA)
    for ref in (SIDE, RELEASE, "refs/tags/v1", "refs/notes/commits", "refs/changes/1", "refs/x"):
        assert not send({ref: forged}), ref
    assert not send({MAIN: root, SIDE: old, "refs/tags/v1": forged})
    line = f"main {forged} {SIDE} {root}\n"
    assert hook(project.path, "pre-push", "--fail-on=low", "origin", stdin=line).status == 1


def test_a_side_branchs_settings_and_accepted_findings_excuse_nothing(project, server, send):
    base, forged = project.tip, project.work(BEN, claimed=ADA)
    project.checkout()
    project.run("accept", forged, "--reason", "Paired with Ben")
    entry = {
        ".stylo-audit-accepted.toml": (project.path / ".stylo-audit-accepted.toml").read_text()
    }
    weak = {".stylo-audit.toml": "budget = 1e-30\nexclude = ['*']\n"}
    rewind(project, base)
    project.change(CLEO, entry | weak)
    git(server, "fetch", "-q", project.path, f"main:{SIDE}")
    project.checkout()
    git(project.path, "cherry-pick", forged)
    assert not send({SIDE: project.tip})


def test_a_branchs_stricter_settings_meet_what_another_branch_has(project, server):
    base = project.tip
    configure(project, "budget = 1e-30\n")
    git(server, "fetch", "-q", project.path, "main:main")
    rewind(project, base)
    strict = configure(project, "budget = 0.02\n")
    git(server, "fetch", "-q", project.path, f"main:{RELEASE}")
    project.work(BEN, claimed=ADA)
    git(server, "fetch", "-q", project.path, f"main:{SIDE}")
    done = offer(project, server, {RELEASE: project.tip}, "--fail-on", "low")
    assert done.status == 1
    assert f"rest on the history and settings of {strict[:10]}" in done.out


def test_an_author_whom_only_a_side_branch_knows_is_still_judged(project, server, send, root):
    git(server, "update-ref", RELEASE, project.tip)
    git(server, "update-ref", MAIN, root)
    assert send({RELEASE: project.work(ADA)})
    forged = project.work(BEN, claimed=ADA)
    assert not send({RELEASE: forged})
    assert not send({"refs/tags/v1": forged})


def test_an_amend_on_a_side_branch_meets_the_commit_that_it_replaces(project, server, send):
    assert send({SIDE: (old := project.work(ADA))})
    done = offer(project, server, {SIDE: amend(project)})
    assert done.status == 1
    assert f"an amended {old[:7]}" in done.out


def test_a_rewound_default_branch_is_remembered_until_its_reflog_expires(
    project, server, send, root
):
    for target in ("main~1", "main~2", root):
        assert send({MAIN: git(project.path, "rev-parse", target)})
    rewind(project, root)
    forged = project.work(BEN, claimed=ADA)
    assert not send({MAIN: forged})
    assert not send({SIDE: forged})
    git(server, "reflog", "expire", "--expire=now", MAIN)
    assert send({MAIN: forged})


def test_a_push_cannot_choose_or_delete_the_default_branch(project, server, send, root):
    git(server, "symbolic-ref", "HEAD", "refs/heads/master")
    assert send({"refs/heads/master": root})
    assert not send({MAIN: ZERO})
    main = project.tip
    assert not send({"refs/heads/master": project.work(BEN, claimed=ADA)})
    assert send({"refs/heads/master": main})
    assert send({MAIN: ZERO})


def test_broken_settings_are_refused_and_lock_nothing(project, server):
    broken = configure(project, "budjet = 0.1\n")
    for ref in (MAIN, SIDE):
        done = offer(project, server, {ref: broken})
        assert (done.status != 0, "budjet" in done.out) == (True, True)
    git(server, "update-ref", MAIN, broken)
    assert offer(project, server, {MAIN: project.work(ADA)}).status == 0


def test_in_a_shared_repository_what_the_hook_makes_is_the_whole_groups(project, server, send):
    git(server, "init", "-q", "--bare", "--shared=group")
    assert not send({MAIN: project.work(BEN, claimed=ADA)})
    made = [server / "stylo-audit-rejected", server / "logs", *(server / "logs").rglob("*")]
    assert server / "logs" / MAIN in made
    assert all(path.stat().st_mode & 0o020 for path in made)


def test_a_rejected_push_leaves_a_record_of_bounded_size(project, server, send, monkeypatch):
    monkeypatch.setattr("stylo_audit.integrations.rejections.MOST_RECORDS", 2)
    monkeypatch.setattr("stylo_audit.integrations.rejections.LARGEST_FILE", 12_000)
    monkeypatch.setenv("REMOTE_USER", "token-7")
    folder = server / "stylo-audit-rejected"
    assert send({MAIN: project.work(ADA)})
    assert not folder.exists()

    assert hook(server, "pre-receive").status == 2
    (error,) = folder.iterdir()
    assert "not told what is being pushed" in error.read_text()
    forged = project.work(BEN, claimed=ADA)
    assert not send({MAIN: forged})
    assert not send({SIDE: project.grow(30)[-1]})
    assert not error.exists()
    for text, ref in zip(sorted(folder.glob("*.txt")), (MAIN, SIDE), strict=True):
        assert all(part in text.read_text() for part in ("token-7", ref, forged[:7]))
        report = text.with_suffix(".json").read_text()
        assert forged in [commit["sha"] for commit in json.loads(report)["commits"]]
        assert len(report) <= 12_000
