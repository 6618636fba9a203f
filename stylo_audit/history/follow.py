"""Finds where a line that an old commit added is in a later one."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import pygit2
from msgspec.structs import replace

from stylo_audit.history.changes import read_change
from stylo_audit.history.commits import read_commit
from stylo_audit.history.repo import Repo
from stylo_audit.history.trees import TreeEntry, UnwalkableError, differences, find_file
from stylo_audit.records import Spot

_LARGEST_FILE = 4 << 20
_PAGE = 2_000  # commits


class Follower:
    """Maps lines to `target`. Every spot that it gives is a line of a regular text file there."""

    def __init__(self, repo: Repo, target: str) -> None:
        self._repo = repo
        self._target = target
        self._removals = _removals(repo, target)
        self._removed_by: dict[str, str] = {}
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
        parents = read_commit(self._repo.objects, commit).parents
        before = self._text(parents[0], path) if parents else None
        for _, _, start, length in _hunks(before or b"", self._text(commit, path) or b""):
            yield from range(start, start + length)

    def anchor(self) -> Spot | None:
        """A stand-in for a finding with no file: the README, else the first text file."""
        paths: list[str] = []
        with suppress(UnwalkableError):
            files = differences(self._repo.objects, self._tree(self._target), [None])
            paths.extend(file.path for file in islice(files, 1_000) if file.path.isprintable())
        for path in sorted(paths, key=lambda path: not path.lower().startswith("readme")):
            if self._text(self._target, path):
                return self.follow(self._target, path, ())
        return None

    def _tree(self, commit: str) -> str:
        return read_commit(self._repo.objects, commit).tree

    def _file(self, commit: str, path: str) -> TreeEntry | None:
        return find_file(self._repo.objects, self._tree(commit), path)

    def _text(self, commit: str, path: str) -> bytes | None:
        """A regular text file with an LF ending each line. None for anything else, or if huge."""
        entry = self._file(commit, path)
        blob = self._repo.objects.get(entry.oid) if entry and not entry.is_link else None
        if not isinstance(blob, pygit2.Blob):
            return None
        if blob.size > _LARGEST_FILE or blob.is_binary:
            return None
        data = blob.data.replace(b"\r\n", b"\n")
        return data.removesuffix(b"\n") + b"\n" if data else None

    def _name_now(self, path: str) -> str | None:
        """Follow one rename at a time, so that a file may change wholly between two of them."""
        seen = set()
        name: str | None = path
        while name and not self._file(self._target, name):
            if name in seen:
                return None
            seen.add(name)
            name = self._renamed_to(name)
        return name

    def _renamed_to(self, path: str) -> str | None:
        while path not in self._removed_by and (found := next(self._removals, None)):
            self._removed_by.setdefault(*found)
        if not (removal := self._removed_by.get(path)):
            return None
        if removal not in self._moves:
            self._moves[removal] = dict(self._renames_in(removal))
        return self._moves[removal].get(path)

    def _renames_in(self, commit: str) -> Iterator[tuple[str, str]]:
        removal = read_commit(self._repo.objects, commit)
        for parent in removal.parents[:2]:
            for file in read_change(self._repo.objects, replace(removal, parents=(parent,))).files:
                if file.source and file.path.isprintable():
                    yield file.source, file.path


def _removals(repo: Repo, tip: str) -> Iterator[tuple[str, str]]:
    """Each removed path and its commit, newest first. One walk serves every path."""
    commits = repo.git("rev-list", "--date-order", tip, "--").split()
    command = ("diff-tree", "--stdin", "-r", "-c", "-z", "--no-renames", "--diff-filter=D")
    for start in range(0, len(commits), _PAGE):
        page = "".join(f"{sha}\n" for sha in commits[start : start + _PAGE])
        fields, commit = iter(repo.git(*command, input=page).split("\0")), ""
        for field in fields:
            if field.startswith(":"):
                yield next(fields), commit
            else:
                commit = field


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
