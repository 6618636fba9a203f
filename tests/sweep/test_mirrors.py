"""A mirror is mended after a kill or damage, and shared by runs."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from stylo_audit.errors import AuditError
from stylo_audit.history.address import Address
from stylo_audit.history.repo import Repo
from stylo_audit.sweep import mirrors
from tests.robustness.servers import git_server
from tests.support import git


@pytest.fixture
def update(empty, tmp_path):
    def update(url=None):
        address = Address.parse(url or empty.path.as_uri())
        return mirrors.update(address, tmp_path / "cache", prompts=False)

    empty.grow(2)
    return update


def assert_mirrors(mirror, project):
    assert git(mirror, "for-each-ref") == git(project.path, "for-each-ref")
    assert Repo(mirror).head() == git(project.path, "rev-parse", "HEAD")
    git(mirror, "fsck")


def test_what_a_killed_git_leaves_is_cleared_and_old_tips_are_kept(update, empty):
    git(empty.path, "branch", "gone", old := empty.tip)
    git(mirror := update(), "pack-refs", "--all")
    left = ["HEAD.lock", "packed-refs.lock", "packed-refs.new", "refs/heads/new.lock"]
    left += ["refs/heads/main.lock", "objects/pack/tmp_pack_abc"]
    for name in left:
        (mirror / name).touch()
    git(empty.path, "update-ref", "refs/heads/main", "main~1")
    git(empty.path, "branch", "-D", "gone")
    git(empty.path, "branch", "-m", "new")
    assert_mirrors(update(), empty)
    assert Repo(mirror).find(old)
    assert not [name for name in left if (mirror / name).exists()]


def test_a_git_that_outlived_its_run_is_waited_for(update, empty, monkeypatch):
    lock = update() / "refs/heads/main.lock"
    empty.grow(1)
    monkeypatch.setattr(mirrors, "_remove_leftovers", lambda _: lock.touch())  # it is quicker
    monkeypatch.setattr(mirrors, "time", SimpleNamespace(sleep=lambda _: lock.unlink()))
    lock.touch()
    assert_mirrors(update(), empty)


@pytest.mark.parametrize("step", range(12))
def test_a_kill_before_any_git_command_is_mended(update, empty, monkeypatch, step):
    lives = iter(range(step))

    def mortal(real):
        def call(*arguments, **options):
            if next(lives, None) is None:
                raise KeyboardInterrupt
            return real(*arguments, **options)

        return call

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(mirrors, "run_git", mortal(mirrors.run_git))
        patch.setattr(mirrors, "transfer", mortal(mirrors.transfer))
        update()
        update()
    assert_mirrors(mirror := update(), empty)
    assert [path for path in mirror.parent.iterdir() if path.is_dir()] == [mirror]


@pytest.mark.parametrize(
    "damage", ["HEAD", "config", "refs/heads/main", "objects", "an old commit", "SHA-256"]
)
def test_a_damaged_mirror_is_made_again(update, empty, damage):
    mirror, old = update(), git(empty.path, "rev-parse", "main~1")
    if damage == "objects":
        shutil.rmtree(mirror / "objects")
    elif damage == "an old commit":
        (mirror / "objects" / old[:2] / old[2:]).unlink()
    elif damage == "SHA-256":
        shutil.rmtree(mirror)
        git(mirror.parent, "init", "-q", "--bare", "--object-format=sha256", mirror)
    else:
        (mirror / damage).write_text("[damaged")
    assert_mirrors(update(), empty)


def test_gits_default_hash_does_not_matter(update, empty, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    assert_mirrors(update(), empty)


def test_a_remote_that_is_away_costs_no_mirror(update, empty, tmp_path):
    mirror = update()
    away = empty.path.rename(tmp_path / "away")
    for _ in range(2):
        with pytest.raises(AuditError, match="could not clone"):
            update()
    away.rename(empty.path)
    assert_mirrors(mirror, empty)


def test_runs_at_once_share_a_mirror(update, empty):
    for _ in ("making it", "updating it"):
        with ThreadPoolExecutor(4) as pool:
            (mirror,) = set(pool.map(update, [None] * 4))
        assert_mirrors(mirror, empty)
        empty.grow(1)


def test_a_shallow_remote_is_refused_until_it_is_whole(update, empty, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", "--depth=1", empty.path.as_uri(), "shallow")
    for _ in range(2):
        with pytest.raises(AuditError, match="shallow clone"):
            update((tmp_path / "shallow").as_uri())
    git(tmp_path / "shallow", "fetch", "-q", "--unshallow")
    assert_mirrors(update((tmp_path / "shallow").as_uri()), empty)


def test_a_refused_token_may_have_expired(update, empty):
    with git_server(empty.path, "u:new") as host, pytest.raises(AuditError, match="has expired"):
        update(f"http://u:old@{host}/.git")
