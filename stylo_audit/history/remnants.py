"""What a commit left in its files, and whether a later commit still has it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

import pygit2

from stylo_audit.errors import AuditError
from stylo_audit.history.commits import read_commit
from stylo_audit.history.objects import UNREADABLE
from stylo_audit.history.trees import Delta, UnwalkableError, differences

_TELLING = 16  # characters; a shorter line may be in a file by chance
_LARGEST_FILE = 64 << 20
_MOST_FILES = 2_000
_SPACES = b" \t\r\f\v"


@dataclass(frozen=True)
class Remnant:
    """One file's part of a change. Lines are compared without their white space."""

    path: str
    oid: str | None
    """The file as the commit left it. None if it deleted the file."""
    added: frozenset[bytes] = frozenset()
    repeated: frozenset[tuple[bytes, int]] = frozenset()
    """Where it added no new line: those that it added once more, each with its earlier count."""
    removed: frozenset[bytes] = frozenset()
    """Where it added nothing. The change stands until these are back."""
    is_guard: bool = False
    """`removed` is still missing when its file is gone too."""
    is_aside: bool = False
    """These are not the lines that the finding shows."""


class UnfollowableError(Exception):
    """The change is too large or too odd to be followed."""


class Files:
    """Looks for remnants in any commit, and reads each version of a file once for each."""

    def __init__(self, objects: pygit2.Repository) -> None:
        self._objects = objects
        self._tree = lru_cache(4_096)(lambda sha: objects[sha].peel(pygit2.Tree))
        self._lines = lru_cache(16)(self._read_lines)
        self._line_in = lru_cache(65_536)(self._search)
        self._changed = lru_cache(16)(self._deltas)
        self._gains = lru_cache(8)(self._gained)
        self.moved_by = lru_cache(65_536)(self._moved_by)

    def remnants(self, sha: str, flagged: Mapping[str, Collection[int]]) -> list[Remnant]:
        """Of the `flagged` lines of some paths, or without any, of all that a commit changes."""
        parents = read_commit(self._objects, sha).parents
        deltas = self._changed(sha, parents) or self._changed(sha, parents[:1])
        if any(self._oid(sha, delta.path) != (delta.new and delta.new.oid) for delta in deltas):
            raise UnfollowableError  # a path that is not UTF-8
        chosen = [delta for delta in deltas if delta.path in flagged]
        found = [self._remnant(delta, flagged.get(delta.path, ())) for delta in chosen or deltas]
        if chosen:
            return found
        # What a commit takes away matters only if it adds nothing.
        return [one for one in found if one.oid and not one.removed] or found

    def guard(self, sha: str, path: str, old_line: int) -> list[Remnant]:
        """The lack of a line that a commit takes out of a file."""
        parents = read_commit(self._objects, sha).parents
        old = self._oid(parents[0], path) if parents else None
        lines = ((self._lines(old) if old else None) or [])[old_line - 1 : old_line]
        oid = self._oid(sha, path)
        return [Remnant(path, oid, removed=frozenset(lines), is_guard=True)] if lines else []

    def line_at(self, remnant: Remnant, sha: str) -> int | None:
        """Its longest line in a commit; 0 if it is there at no sure line; None if it is gone."""
        oid = self._oid(sha, remnant.path)
        if remnant.is_guard:
            return self._line_in(remnant, oid) if oid else 0
        if oid is None or remnant.oid is None:
            return 0 if oid == remnant.oid else None
        return self._line_in(remnant, oid)

    def is_whole_at(self, remnant: Remnant, sha: str) -> bool:
        """Whether a commit has a copy of all the added lines."""
        if not remnant.oid or self.line_at(remnant, sha) is None:
            return False
        oid = self._oid(sha, remnant.path)
        return oid == remnant.oid or (bool(remnant.added) and remnant.added <= self._set(oid))

    def _moved_by(self, remnant: Remnant, sha: str) -> list[Remnant]:
        """Where the commit that took it from its file has put it instead."""
        gains, sizes = self._gains(sha), Counter[str]()
        for line in remnant.added:
            sizes.update(dict.fromkeys(gains.get(hash(line), ()), len(line)))
        parents = read_commit(self._objects, sha).parents
        left = remnant.added & self._set(self._oid(parents[0], remnant.path) if parents else None)
        whole = sum(map(len, left or remnant.added))
        paths = {path for path, size in sizes.items() if 2 * size > whole}
        paths.update(gains.get(remnant.oid or "", ()))
        return [replace(remnant, path=path) for path in sorted(paths - {remnant.path})]

    def _gained(self, sha: str) -> dict[int | str, list[str]]:
        """For the id of each of a commit's new files, and the hash of each new line: the paths."""
        found = defaultdict[int | str, list[str]](list)
        for path, new, olds in self._changed(sha, read_commit(self._objects, sha).parents[:1]):
            if new:
                found[new.oid].append(path)
                for line in self._set(new.oid) - self._set(olds[0] and olds[0].oid):
                    found[hash(line)].append(path)
        return found

    def _deltas(self, sha: str, parents: tuple[str, ...]) -> list[Delta]:
        tree = read_commit(self._objects, sha).tree
        olds = [read_commit(self._objects, parent).tree for parent in parents]
        try:
            found: Iterator[Delta] = differences(self._objects, tree, olds or [None])
            deltas = list(islice(found, _MOST_FILES + 1))
        except (UnwalkableError, AuditError):
            raise UnfollowableError from None
        if len(deltas) > _MOST_FILES:
            raise UnfollowableError
        return deltas

    def _remnant(self, delta: Delta, numbers: Collection[int]) -> Remnant:
        if delta.new is None:
            return Remnant(delta.path, None)
        lines = self._lines(delta.new.oid) or []
        old = frozenset().union(*(self._set(entry and entry.oid) for entry in delta.olds))
        shown = frozenset(lines[number - 1] for number in numbers if 0 < number <= len(lines))
        if added := (shown - old - {b""}) or (frozenset(lines) - old - {b""}):
            return Remnant(delta.path, delta.new.oid, added=_telling(added))
        counts, before = Counter(lines), Counter[bytes]()
        for entry in filter(None, delta.olds):
            before |= Counter(self._lines(entry.oid) or ())
        if more := _telling(frozenset(counts - before) - {b""}):
            repeated = frozenset((line, before[line]) for line in more)
            return Remnant(delta.path, delta.new.oid, repeated=repeated)
        removed = old - {b"", *lines} if lines else frozenset()
        return Remnant(delta.path, delta.new.oid, removed=_telling(removed))

    def _search(self, remnant: Remnant, oid: str) -> int | None:
        if not (remnant.added or remnant.repeated or remnant.removed):
            return 0 if oid == remnant.oid else None
        lines = self._lines(oid)
        if lines is None:  # what cannot be read may hold it
            return 0
        if remnant.removed:
            return None if remnant.removed.issubset(lines) else 0
        if remnant.repeated:
            counts = Counter(lines)
            still = {line for line, before in remnant.repeated if counts[line] > before}
            return max((n for n, line in enumerate(lines, 1) if line in still), default=None)
        found = Counter(line for line in lines if line in remnant.added)
        if not found:
            return None
        # Where a line has gained copies since, any of them may be somebody else's.
        written = Counter(self._lines(remnant.oid) or ()) if max(found.values()) > 1 else found
        own = [line for line in found if found[line] <= written[line]]
        return lines.index(max(own, key=len)) + 1 if own else 0

    def _oid(self, sha: str, path: str) -> str | None:
        try:
            entry = self._tree(sha)[path]
        except UNREADABLE:
            return None
        return None if entry.type_str == "tree" else str(entry.id)

    def _set(self, oid: str | None) -> frozenset[bytes]:
        return frozenset((self._lines(oid) if oid else None) or ())

    def _read_lines(self, oid: str) -> list[bytes] | None:
        """None for a submodule, and for a file that is missing or huge."""
        try:
            if self._objects.odb.read_header(oid)[1] > _LARGEST_FILE:
                return None
            return self._objects.odb.read(oid)[1].translate(None, _SPACES).split(b"\n")
        except UNREADABLE:
            return None


def _telling(lines: frozenset[bytes]) -> frozenset[bytes]:
    return frozenset(line for line in lines if len(line) >= _TELLING) or lines
