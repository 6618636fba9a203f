"""Finds where a line that an old commit added is in a later one."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pygit2
from pygit2.enums import DeltaStatus, DiffFind, FileMode

from stylo_audit.history.repo import Repo

_REGULAR = (FileMode.BLOB, FileMode.BLOB_EXECUTABLE)
_LARGEST_FILE = 4 << 20


class Spot(NamedTuple):
    """A line of a file, counted from 1. `survived` is false where it only stands in for one."""

    path: str
    line: int
    text: str
    survived: bool


class Follower:
    """Maps lines to `target`. Every spot that it gives is a line of a regular text file there."""

    def __init__(self, repo: Repo, target: str) -> None:
        self._repo = repo
        self._target = target
        self._renames: dict[str, str | None] = {}
        self._moves: dict[str, dict[str, str]] = {}

    def follow(self, commit: str, path: str, lines: Iterable[int]) -> Spot | None:
        """The first of `lines` that survives and is not blank, else the place where they were.

        None if the file is gone.
        """
        name = self._name_now(path)
        now = self._text(self._target, name) if name else None
        if not name or not now:
            return None
        rows = now.removesuffix(b"\n").split(b"\n")

        def spot(line: int, survived: bool) -> Spot:
            line = min(max(line, 1), len(rows))
            return Spot(name, line, rows[line - 1].decode(errors="replace").rstrip(), survived)

        then = self._text(commit, path)
        if not then:
            return spot(1, False)
        hunks = _hunks(then, now)
        fallback = None
        for line in lines:
            moved, kept = _shift(line, hunks)
            if kept and 0 < moved <= len(rows) and rows[moved - 1].strip():
                return spot(moved, True)
            fallback = fallback or spot(moved, False)
        return fallback or spot(1, False)

    def added(self, commit: str, path: str) -> Iterator[int]:
        """The lines that `commit` added to `path`, against its first parent."""
        parents = self._repo.objects[commit].peel(pygit2.Commit).parent_ids
        before = self._text(str(parents[0]), path) if parents else None
        for _, _, start, length in _hunks(before or b"", self._text(commit, path) or b""):
            yield from range(start, start + length)

    def anchor(self) -> Spot | None:
        """A stand-in for a finding with no file: the README, else the first text file."""
        listing = self._repo.git("ls-tree", "-rz", "--name-only", "--full-tree", self._target)
        paths = (path for path in listing.split("\0") if path and path.isprintable())
        for path in sorted(paths, key=lambda path: not path.lower().startswith("readme")):
            if self._text(self._target, path):
                return self.follow(self._target, path, ())
        return None

    def _tree(self, commit: str) -> pygit2.Tree:
        return self._repo.objects[commit].peel(pygit2.Tree)

    def _text(self, commit: str, path: str) -> bytes | None:
        """A regular text file with an LF ending each line. None for anything else, or if huge."""
        try:
            entry = self._tree(commit)[path]
            if entry.filemode not in _REGULAR:
                return None
            blob = self._repo.objects[entry.id].peel(pygit2.Blob)
        except KeyError:
            return None
        if blob.size > _LARGEST_FILE or blob.is_binary:
            return None
        data = blob.data.replace(b"\r\n", b"\n")
        return data.removesuffix(b"\n") + b"\n" if data else None

    def _name_now(self, path: str) -> str | None:
        """Follow one rename at a time, so that a file may change wholly between two of them."""
        tree, seen = self._tree(self._target), set()
        name: str | None = path
        while name and name not in tree:
            if name in seen:
                return None
            seen.add(name)
            if name not in self._renames:
                self._renames[name] = self._renamed_to(name)
            name = self._renames[name]
        return name

    def _renamed_to(self, path: str) -> str | None:
        removal = self._repo.git("rev-list", "-1", self._target, "--", f":(top,literal){path}")
        if not removal:
            return None
        if removal not in self._moves:
            self._moves[removal] = dict(self._renames_in(removal))
        return self._moves[removal].get(path)

    def _renames_in(self, commit: str) -> Iterator[tuple[str, str]]:
        for parent in self._repo.objects[commit].peel(pygit2.Commit).parents:
            diff = parent.tree.diff_to_tree(self._tree(commit))
            try:
                diff.find_similar(DiffFind.FIND_RENAMES)
            except (KeyError, pygit2.GitError):  # An old file is missing from the object store.
                continue
            for delta in diff.deltas:
                old, new = (os.fsdecode(f.raw_path) for f in (delta.old_file, delta.new_file))
                if delta.status == DeltaStatus.RENAMED and new.isprintable():
                    yield old, new


def _hunks(old: bytes, new: bytes) -> list[tuple[int, int, int, int]]:
    """Start and length on each side. An empty side starts at the line after the gap."""
    patch = pygit2.Patch.create_from(old, new, context_lines=0)
    return [
        (h.old_start + (not h.old_lines), h.old_lines, h.new_start + (not h.new_lines), h.new_lines)
        for h in patch.hunks
    ]


def _shift(line: int, hunks: list[tuple[int, int, int, int]]) -> tuple[int, bool]:
    """Where `line` is after `hunks`, and whether they left it as it was."""
    offset = 0
    for old_start, old_length, new_start, new_length in hunks:
        if line < old_start:
            break
        if line < old_start + old_length:
            return new_start, False
        offset += new_length - old_length
    return line + offset, True
