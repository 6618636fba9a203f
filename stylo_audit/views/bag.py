"""The two forms that a view can take, and how a bag is stored."""

from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

import numpy as np

from stylo_audit.encoder.features import Hashes, Ints
from stylo_audit.records import View


class Habit(NamedTuple):
    """A question with a few possible answers, which a reader can check by eye."""

    name: str
    view: View
    phrase: str = "{}"
    """Says an answer in words."""


Answers = dict[str, str]
"""A commit's answer to each habit that applies to it."""


def pack(hashes: Hashes) -> bytes:
    """Four bytes for each distinct feature. How often it occurs makes no measurable difference."""
    ranked = np.sort(hashes)
    is_first = np.ones(len(ranked), bool)
    is_first[1:] = ranked[1:] != ranked[:-1]
    return ranked[is_first].astype("<u4").tobytes()


def pack_words(words: Iterable[str], most: int | None = None) -> bytes:
    return pack_hashes(map(crc32, map(str.encode, words)), most)


def pack_hashes(hashes: Iterable[int], most: int | None) -> bytes:
    """Keeps the smallest, so that samples of overlapping bags overlap too."""
    ranked = np.fromiter(set(hashes), "<u4")
    ranked.sort()
    return ranked[:most].tobytes()


def unpack(packed: Iterable[bytes]) -> tuple[Ints, Hashes]:
    """All the entries of several bags, and the one that each comes from."""
    parts = list(packed)
    sizes = np.fromiter(map(len, parts), np.int64, len(parts)) // 4
    return np.repeat(np.arange(len(parts)), sizes), np.frombuffer(b"".join(parts), "<u4")


def scale(number: int) -> int:
    """0, 1, 2-3, 4-7 and so on."""
    return number.bit_length()
