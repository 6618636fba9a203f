"""A bag is a set of hashed features, stored as sorted four-byte numbers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from stylo_audit.numeric.arrays import Hashes, Ints, Rows, distinct, ranges, sorted_pairs


def pack(hashes: Hashes) -> bytes:
    """How often a feature occurs makes no measurable difference, so only its presence is kept."""
    return distinct(hashes).astype("<u4").tobytes()


def pack_words(words: Iterable[str], most: int | None = None) -> bytes:
    return pack_hashes(map(crc32, map(str.encode, words)), most)


def pack_hashes(hashes: Iterable[int], most: int | None) -> bytes:
    """Keeps the smallest, so that samples of overlapping bags overlap too."""
    ranked = np.fromiter(set(hashes), "<u4")
    ranked.sort()
    return ranked[:most].tobytes()


def sizes_of(bags: Sequence[bytes]) -> Ints:
    return np.fromiter(map(len, bags), np.int64, len(bags)) // 4


def unpack(packed: Iterable[bytes]) -> tuple[Ints, Hashes]:
    """The bag that each entry of several bags comes from, and the entries."""
    parts = list(packed)
    return np.repeat(np.arange(len(parts)), sizes_of(parts)), np.frombuffer(b"".join(parts), "<u4")


class Postings(NamedTuple):
    """The entries of several bags in sorted order, and the bag that each comes from."""

    hashes: Hashes
    rows: Rows

    @classmethod
    def of(cls, bags: Iterable[bytes]) -> "Postings":
        rows, hashes = unpack(bags)
        return cls(*sorted_pairs(hashes, rows))

    def look_up(self, hashes: Hashes, most: int | None = None) -> tuple[Ints, Rows]:
        """Each find, as a place in `hashes` and a bag. Of one hash, only the first `most` count."""
        first = self.hashes.searchsorted(hashes)
        counts = (self.hashes.searchsorted(hashes, "right") - first).clip(0, most)
        return np.repeat(np.arange(len(hashes)), counts), self.rows[ranges(first, counts)]


def scale(number: int) -> int:
    """Turns a count into a coarse feature: 0, 1, 2-3, 4-7 and so on."""
    return number.bit_length()
