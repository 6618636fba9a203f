"""Which files differ between trees.

libgit2 walks both trees whole. This skips identical folders, so the cost follows the change.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import pygit2

from stylo_audit.history.repo import incomplete

_ENTRY = re.compile(rb"\d+ [^\0]*\0.{20}", re.DOTALL)
_TYPE, _FOLDER, _LINK, _SUBMODULE = 0o170000, 0o040000, 0o120000, 0o160000


class Entry(NamedTuple):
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
    new: Entry | None
    olds: tuple[Entry | None, ...]
    """The file in each of the older trees."""


def differences(objects: pygit2.Repository, new: str, olds: list[str | None]) -> Iterator[Delta]:
    """The files of `new`, or missing from it, that differ from every one of `olds`."""
    pending: list[tuple[bytes, str | None, list[str | None]]] = [(b"", new, olds)]
    while pending:
        prefix, here, theirs = pending.pop()
        own = _entries(objects, here)
        others = [_entries(objects, tree) for tree in theirs]
        added = _by_name(own.difference(*others))
        before = [_by_name(entries - own) for entries in others]
        for key in sorted(added.keys() | set(before[0]).intersection(*before[1:])):
            name, is_folder = key
            entry, earlier = added.get(key), tuple(entries.get(key) for entries in before)
            if is_folder:
                trees = [old.oid if old else None for old in earlier]
                pending.append((prefix + name + b"/", entry.oid if entry else None, trees))
            else:
                yield Delta((prefix + name).decode(errors="replace"), entry, earlier)


@lru_cache(maxsize=512)
def _entries(objects: pygit2.Repository, tree: str | None) -> frozenset[bytes]:
    if tree is None:
        return frozenset()
    try:
        return frozenset(_ENTRY.findall(objects.odb.read(tree)[1]))
    except (KeyError, pygit2.GitError):
        raise incomplete(f"tree {tree}") from None


def _by_name(raw_entries: frozenset[bytes]) -> dict[tuple[bytes, bool], Entry]:
    named = {}
    for raw in sorted(raw_entries):
        mode, _, name = raw[:-21].partition(b" ")
        entry = Entry(int(mode, 8), raw[-20:].hex())
        named[name, entry.is_folder] = entry
    return named
