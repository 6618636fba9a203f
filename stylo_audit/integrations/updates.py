"""The update of one ref, and what in it there is to judge."""

import re
from collections.abc import Iterable
from functools import cache

import pygit2
from msgspec import Struct

from stylo_audit.errors import AuditError
from stylo_audit.history.commits import read_commit
from stylo_audit.history.objects import UNREADABLE
from stylo_audit.history.repo import Repo

_BY_HAND = "An administrator who wants it can fetch it into the server's repository."


class Update(Struct, frozen=True):
    """A ref that moves. An id is None where git writes zeros: the ref is new, or is deleted."""

    ref: str
    old: str | None
    new: str | None

    @classmethod
    def of(cls, ref: str, old: str, new: str) -> "Update":
        return cls(ref, old if old.strip("0") else None, new if new.strip("0") else None)

    @property
    def namespace(self) -> str:
        """As in `heads`, `tags` or `notes`."""
        return self.ref.removeprefix("refs/").partition("/")[0]

    @property
    def name(self) -> str:
        return self.ref.removeprefix("refs/heads/")

    def old_tip(self, repo: Repo) -> str | None:
        """The commit that the ref named, if it named one and the repository has that."""
        target = _peeled(repo, self.old) if self.old else None
        return str(target.id) if isinstance(target, pygit2.Commit) else None

    def new_tip(self, repo: Repo) -> str | None:
        """The commit that the ref will name. Content that no commit answers for is an error."""
        if self.new is None:
            return None
        if self.namespace == "replace":
            raise AuditError(
                f"{self.ref} would make git show one object in place of another", _BY_HAND
            )
        target = _peeled(repo, self.new)
        if target is None:
            raise AuditError(
                f"{self.ref} is to name {self.new}, which this repository lacks",
                "Run the hook in the repository, and with the environment, that git gave it.",
            )
        if isinstance(target, pygit2.Tree):
            trees = repo.git("rev-list", "--format=%T", "--branches", "--").split()
            if str(target.id) not in trees:
                raise AuditError(f"{self.ref} names files that are in no branch's commit", _BY_HAND)
        return str(target.id) if isinstance(target, pygit2.Commit) else None


def written_as_notes(repo: Repo, commits: Iterable[str]) -> set[str]:
    """The commits that `git notes` could have written: each path in them spells an object's id."""

    @cache
    def holds_notes(tree: pygit2.Oid | str, digits: int) -> bool:
        for entry in repo.objects[tree].peel(pygit2.Tree):
            name = entry.raw_name or b""
            if entry.type_str == "tree":  # many notes are spread over folders, as in ab/cdef...
                fits = len(name) == 2 < digits and holds_notes(entry.id, digits - 2)
            else:
                fits = len(name) == digits
            if not (fits and re.fullmatch(b"[0-9a-f]+", name)):
                return False
        return True

    return {sha for sha in commits if holds_notes(read_commit(repo.objects, sha).tree, 40)}


def _peeled(repo: Repo, oid: str) -> pygit2.Object | None:
    try:
        target = repo.objects[oid]
        while isinstance(target, pygit2.Tag):
            target = repo.objects[target.target]
    except UNREADABLE:
        return None
    return target
