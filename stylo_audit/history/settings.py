"""Finds where the trusted settings last changed."""

import pygit2

from stylo_audit.config import ACCEPTED_FILE, CONFIG_FILE, read_config
from stylo_audit.errors import AuditError
from stylo_audit.history.repo import Repo

_DEPTH = 1_000
_FILES = (CONFIG_FILE, "pyproject.toml", ".mailmap", ACCEPTED_FILE)


def policy_changes(repo: Repo, tip: str | None) -> list[tuple[str, str]]:
    """The latest first-parent commit to change each kind of setting, and its parent.

    The kinds are the configuration, the mailmap and the accepted findings. Oldest first.
    """
    changes: dict[str, tuple[str, str]] = {}
    commit = repo.objects[tip].peel(pygit2.Commit) if tip else None
    for _ in range(_DEPTH):
        if commit is None or not commit.parent_ids:
            break
        parent = commit.parents[0]
        pair = str(commit.id), str(parent.id)
        for name in _FILES:
            kind = CONFIG_FILE if name == "pyproject.toml" else name
            if kind not in changes and _blob(commit, name) != _blob(parent, name):
                if kind != CONFIG_FILE or _config_differs(repo, *pair):
                    changes[kind] = pair
        commit = parent
    return list(dict.fromkeys(reversed(changes.values())))


def _blob(commit: pygit2.Commit, name: str) -> pygit2.Oid | None:
    tree = commit.tree
    return tree[name].id if name in tree else None


def _config_differs(repo: Repo, one: str, other: str) -> bool:
    try:
        return read_config(repo, one) != read_config(repo, other)
    except AuditError:
        return False
