"""Which files differ between trees.

libgit2 walks both trees whole. This skips identical folders, so the cost follows the change.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import pygit2

from stylo_audit.history.objects import read_object, size_of

MAX_PATH_BYTES = 4_096
MAX_FOLDERS = 50_000
MAX_LISTING_BYTES = 32 * 2**20
"""For all the folders that one walk opens. A few trees can name millions of paths."""
MAX_COMPARED = 4_000_000
"""Names that differ, times the older trees. Only a merge can reach it."""

# Whatever is not an entry is taken whole, so that a malformed tree is seen, and in one pass.
_ENTRY = re.compile(rb"[0-7]{1,7} [^\0]++\0.{20}", re.DOTALL)
_ENTRIES = re.compile(_ENTRY.pattern + rb"|.+", re.DOTALL)
_TYPE, _FOLDER, _LINK, _SUBMODULE = 0o170000, 0o040000, 0o120000, 0o160000
_REMEMBERED_BYTES = 8 * 2**20


class TreeEntry(NamedTuple):
    mode: int
    oid: str

    @property
    def is_folder(self) -> bool:
        return self.mode & _TYPE == _FOLDER

    @property
    def is_submodule(self) -> bool:
        return self.mode & _TYPE == _SUBMODULE

    @property
    def is_link(self) -> bool:
        return self.mode & _TYPE == _LINK


class Delta(NamedTuple):
    path: str
    new: TreeEntry | None
    olds: tuple[TreeEntry | None, ...]
    """The file in each of the older trees."""


class UnwalkableError(Exception):
    """The walk stopped at `path`."""

    def __init__(self, path: bytes, why: str) -> None:
        super().__init__(why)
        self.path = path[:MAX_PATH_BYTES].decode(errors="replace").rstrip("/") or "."


def differences(
    objects: pygit2.Repository,
    new: str,
    olds: Sequence[str | None],
    is_settled: Callable[[TreeEntry | None, Sequence[TreeEntry | None]], bool] = lambda x, olds: (
        x in olds
    ),
) -> Iterator[Delta]:
    """The files of `new`, or missing from it, that differ from every one of `olds`.

    `is_settled` gives another rule for which files and folders to pass over.
    """
    pending: list[tuple[bytes, str | None, Sequence[str | None]]] = [(b"", new, olds)]
    allowance, folders, comparisons = MAX_LISTING_BYTES, MAX_FOLDERS, MAX_COMPARED
    while pending:
        prefix, here, theirs = pending.pop()
        listings = []
        for tree in (here, *theirs):
            size, entries = _listings.get(objects, tree, allowance, prefix)
            allowance -= size
            listings.append(entries)
        unchanged = frozenset.intersection(*listings)
        own, *before = (_by_name(entries - unchanged) for entries in listings)
        if len(own) < len(listings[0]) - len(unchanged):
            raise UnwalkableError(prefix, "a folder lists one name twice")
        names = set(own).union(*before)
        if (comparisons := comparisons - len(names) * len(olds)) < 0:
            raise UnwalkableError(prefix, f"the parents differ in over {MAX_COMPARED:,} places")
        for key in sorted(names):
            entry, earlier = own.get(key), tuple(entries.get(key) for entries in before)
            if is_settled(entry, earlier):
                continue
            name, is_folder = key
            path = prefix + name
            if len(path) > MAX_PATH_BYTES:
                raise UnwalkableError(path, f"a path is longer than {MAX_PATH_BYTES:,} bytes")
            if not is_folder:
                yield Delta(path.decode(errors="replace"), entry, earlier)
            elif (folders := folders - 1) < 0:
                raise UnwalkableError(path, f"the commit changes more than {MAX_FOLDERS:,} folders")
            else:
                trees = [old.oid if old else None for old in earlier]
                pending.append((path + b"/", entry.oid if entry else None, trees))


def find_file(objects: pygit2.Repository, tree: str, path: str) -> TreeEntry | None:
    """None if there is nothing at `path`, or a folder or a submodule is."""
    *folders, name = path.encode(errors="surrogateescape").split(b"/")
    entry = TreeEntry(_FOLDER, tree)
    for key in (*((folder, True) for folder in folders), (name, False)):
        try:
            _, entries = _listings.get(objects, entry.oid, MAX_LISTING_BYTES, b"")
        except UnwalkableError:
            return None
        named = _by_name(frozenset(raw for raw in entries if key[0] in raw))
        if key not in named:
            return None
        entry = named[key]
    return None if entry.is_submodule else entry


class _Listings:
    """Remembers recent folders, since one commit's new tree is the next one's old."""

    def __init__(self) -> None:
        self._objects: pygit2.Repository | None = None
        self._known: dict[str, tuple[int, frozenset[bytes]]] = {}
        self._bytes = 0

    def get(
        self, objects: pygit2.Repository, tree: str | None, allowance: int, path: bytes
    ) -> tuple[int, frozenset[bytes]]:
        """A tree's size, and its entries as they are stored."""
        if tree is None:
            return 0, frozenset()
        if objects is not self._objects or self._bytes > _REMEMBERED_BYTES:
            self._objects, self._known, self._bytes = objects, {}, 0
        listing = self._known.get(tree)
        size = listing[0] if listing else size_of(objects, tree, "tree")
        if size > allowance:
            why = f"the commit's folder listings pass {MAX_LISTING_BYTES >> 20} MiB"
            raise UnwalkableError(path, why)
        if listing is None:
            entries = _ENTRIES.findall(read_object(objects, tree, "tree"))
            if entries and not _ENTRY.fullmatch(entries[-1]):
                raise UnwalkableError(path, "a folder's listing is malformed")
            listing = self._known[tree] = size, frozenset(entries)
            self._bytes += size + 100
        return listing


_listings = _Listings()


def _by_name(raw_entries: frozenset[bytes]) -> dict[tuple[bytes, bool], TreeEntry]:
    named = {}
    for raw in sorted(raw_entries):
        mode, _, name = raw[:-21].partition(b" ")
        entry = TreeEntry(int(mode, 8), raw[-20:].hex())
        named[name, entry.is_folder] = entry
    return named
