"""Keeps an accepted branch accepted once it is squashed into one commit."""

from collections.abc import Iterator
from typing import NamedTuple

import pygit2
from msgspec.structs import replace

from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.forges import is_forge
from stylo_audit.history.keys import keys_of
from stylo_audit.history.repo import Repo

# A squash often has another author line, so these keys cover the change alone. For a branch of
# one commit that would accept every copy of it, so there the key holds only for a forge's.
BY_ANYONE, BY_FORGE = "squash-", "forge-"
_MOST_BRANCHES = 8
_TARGETS = ("refs/heads/main", "refs/heads/master", "refs/remotes/origin/HEAD")


class Branch(NamedTuple):
    commits: tuple[str, ...]
    key: str
    """Of all its commits as one."""


def squash_keys(objects: pygit2.Repository, commit: Commit) -> Iterator[str]:
    """The keys of the branches that a commit could be the squash of."""
    if len(commit.parents) == 1:
        key = _key_of_change(objects, commit)
        yield BY_ANYONE + key
        if is_forge(commit.committer.email):
            yield BY_FORGE + key


def target_of(repo: Repo, sha: str) -> str | None:
    """The tip of the branch that a commit has landed on, or is likely to."""
    head = repo.head()
    if head and not repo.is_ancestor(sha, head):
        return head
    return default_tip(repo)


def default_tip(repo: Repo) -> str | None:
    """The tip of the branch that work lands on, as far as a clone can tell."""
    if repo.git("branch", "--show-current") in ("main", "master"):
        return repo.find("HEAD")
    return next(filter(None, map(repo.find, (*_TARGETS, "HEAD"))), None)


def branches_of(repo: Repo, sha: str, target: str) -> Iterator[Branch]:
    """What would land with a commit that `target` lacks: the branches that hold it, as they are."""
    if repo.is_ancestor(sha, target):
        return
    listed = repo.git(
        "for-each-ref", "--format=%(objectname)", "--sort=-committerdate", f"--contains={sha}",
        "refs/heads", "refs/remotes", "refs/pull",
    )  # fmt: skip
    loose = [tip for tip in map(repo.find, ("HEAD", "FETCH_HEAD")) if tip]
    tips = [*(tip for tip in loose if repo.is_ancestor(sha, tip)), *listed.split()] or [sha]
    for tip in list(dict.fromkeys(tips))[:_MOST_BRANCHES]:
        if base := repo.objects.merge_base(target, tip):
            commits = repo.git("rev-list", "--topo-order", "--reverse", tip, f"^{target}").split()
            whole = replace(read_commit(repo.objects, tip), parents=(str(base),))
            prefix = BY_ANYONE if len(commits) > 1 else BY_FORGE
            yield Branch(tuple(commits), prefix + _key_of_change(repo.objects, whole))


def _key_of_change(objects: pygit2.Repository, commit: Commit) -> str:
    return keys_of(objects, replace(commit, author=replace(commit.author, name="", email=""))).key
