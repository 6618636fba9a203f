"""An audit that read nothing of what it was given is no success."""

import shutil

import pytest

from stylo_audit.errors import AuditError
from stylo_audit.sweep import audit_all
from tests.robustness.tools import refusal
from tests.support import git, run


@pytest.fixture
def outer(empty):
    empty.grow(2)
    return empty.path


@pytest.mark.parametrize(("bare", "lost"), [(False, "HEAD"), (False, ""), (True, "HEAD")])
def test_a_broken_clone_does_not_stand_for_the_one_around_it(outer, bare, lost):
    git(outer, "clone", "-q", *["--bare"] * bare, ".", "clones/api")
    git_dir = outer / "clones/api" / ("" if bare else ".git")
    assert run(outer, "audit", git_dir).status == 0
    (git_dir / lost).write_text("") if lost else shutil.rmtree(git_dir)
    assert "clones/api" in refusal(outer, "audit", "clones/api")
    assert run(outer, "audit", ".", "clones/api").status == 2


def test_no_command_in_a_damaged_clone_goes_on_to_the_one_around_it(outer):
    git(outer, "clone", "-q", ".", "api")
    (outer / "api/.git/HEAD").write_text("")
    (inside := outer / "api/docs").mkdir()
    for command in (["audit"], ["check", "HEAD"], ["scan"]):
        assert "damaged clone" in refusal(inside, *command)


def test_a_linked_work_tree_and_a_linked_git_folder_are_clones(outer, tmp_path):
    git(outer, "worktree", "add", "-q", "--detach", "side")
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked/.git").symlink_to(outer / ".git")
    for path in (outer / "side", tmp_path / "linked"):
        assert len(audit_all(path).commits) == 2


def test_git_dir_does_not_take_the_place_of_what_is_given(outer, tmp_path, monkeypatch):
    git(tmp_path, "clone", "-q", outer, "other")
    monkeypatch.setenv("GIT_DIR", str(outer / ".git"))
    assert "GIT_DIR" in refusal(tmp_path, "audit", "other")
    assert run(tmp_path, "audit").status == 0


def test_a_clone_that_lost_its_refs_is_not_an_empty_one(outer):
    (outer / ".git/refs/heads/main").unlink()
    assert "no branch or tag" in refusal(outer, "audit")


@pytest.mark.parametrize("given", [["grown", "new"], ["grown", "absent"], ["new"]])
@pytest.mark.parametrize(
    ("option", "value", "complaint"),
    [
        ("--ref", "nothing", "matches no ref"),
        ("--author", "nobody", "no author"),
        ("--until", "1990-01-01", "no commit is dated"),
        ("--trusted", "nothing", "does not name a commit"),
    ],
)
def test_an_option_that_matches_nothing_is_an_error_in_any_mix(
    outer, tmp_path, monkeypatch, given, option, value, complaint
):
    monkeypatch.setenv("STYLO_AUDIT_WORKERS", "1")
    git(tmp_path, "init", "-q", "new")
    outer.rename(tmp_path / "grown")
    status, _, err = run(tmp_path, "audit", *given, option, value)
    assert status == 2 and complaint in err
    assert ("absent" in err) == ("absent" in given)


def test_a_match_in_one_repository_is_enough(outer, tmp_path):
    git(tmp_path, "init", "-q", "new")
    assert run(tmp_path, "audit", outer, "new", "--ref", "main", "--author", "demo").status == 0


def test_a_cluster_without_workers_is_not_waited_for_for_ever(outer, monkeypatch, caplog):
    from distributed import LocalCluster

    monkeypatch.setenv("STYLO_AUDIT_CLUSTER_WAIT", "0")
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        pytest.raises(AuditError, match="had no worker"),
    ):
        audit_all(outer, scheduler=cluster.scheduler_address)
    assert "Waiting" in caplog.text


def test_a_clone_that_never_fetched_is_no_success_and_a_sweep_names_an_empty_one(outer, tmp_path):
    git(tmp_path, "init", "-q", "new")
    git(tmp_path / "new", "remote", "add", "origin", outer)
    assert "git fetch" in refusal(tmp_path / "new", "audit")
    outcome = run(tmp_path, "audit", outer, "new")
    assert outcome.status == 0 and "new: It has no commit" in outcome.out
