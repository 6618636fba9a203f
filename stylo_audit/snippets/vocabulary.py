"""The names in a tree's source files."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pygit2

from stylo_audit.history.listing import Listing
from stylo_audit.history.objects import read_blob, remembered
from stylo_audit.history.trees import TreeEntry, UnwalkableError, differences
from stylo_audit.languages import Language, language_of
from stylo_audit.numeric.arrays import Array, Hashes, find
from stylo_audit.snippets.names import name_hashes

MAX_FILES = 5_000
MAX_FILE_BYTES = 2**19
"""Past these limits names go unseen, which can only make code look more foreign."""


class Counts(NamedTuple):
    """Hashes in sorted order, and in how many files or repositories each one is."""

    hashes: Hashes
    counts: Array

    @classmethod
    def of(cls, sets: list[Hashes]) -> "Counts":
        hashes, counts = np.unique(
            np.concatenate([np.empty(0, np.uint32), *sets]), return_counts=True
        )
        return cls(hashes, counts.astype(np.uint16))

    def look_up(self, hashes: Hashes) -> Array:
        at = find(self.hashes, hashes)
        return np.where(at >= 0, self.counts[at], 0) if len(self.hashes) else np.zeros(len(hashes))


class Vocabulary(NamedTuple):
    names: Counts
    languages: Counts
    """By `language_code`."""


def language_code(name: str) -> int:
    return crc32(name.encode())


def vocabulary(objects: pygit2.Repository, tree: str | None) -> Vocabulary:
    """Only files that changed since the last call are read again."""
    files = sorted(filter(None, _listing(objects).of(tree)))[:MAX_FILES] if tree else []
    codes = np.array([code for _, code, _ in files], np.uint32)
    return Vocabulary(Counts.of([_names(objects, blob) for *_, blob in files]), Counts.of([codes]))


@remembered(1)
def _listing(objects: pygit2.Repository) -> Listing[tuple[int, int, str] | None]:
    return Listing(objects, _as_source)


def _as_source(path: str, entry: TreeEntry) -> tuple[int, int, str] | None:
    """A file's place in a fixed, random order, the code of its language, and its blob."""
    if entry.is_submodule or not (language := language_of(path)):
        return None
    return crc32(path.encode()), language_code(language.family), entry.oid


def source_files(
    objects: pygit2.Repository, tree: str | None
) -> Iterator[tuple[str, Language, str]]:
    """The path, language and blob of each."""
    with suppress(UnwalkableError):
        for path, entry, _ in differences(objects, tree, [None]) if tree else ():
            if entry and not entry.is_submodule and (language := language_of(path)):
                yield path, language, entry.oid


def read_source(objects: pygit2.Repository, blob: str) -> bytes:
    """Empty if the blob is too large or is missing."""
    return read_blob(objects, blob, MAX_FILE_BYTES) or b""


@remembered(2 * MAX_FILES)
def _names(objects: pygit2.Repository, blob: str) -> Hashes:
    return name_hashes(read_source(objects, blob))
