"""The two forms that a view can take, and how a bag is stored."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from stylo_audit.encoder.features import Hashes, Ints, hash_all
from stylo_audit.records import View

FEATURE_BITS = 18


class Habit(NamedTuple):
    """A question with a few possible answers, which a reader can check by eye."""

    name: str
    view: View
    phrase: str = "{}"
    """Says an answer in words."""


Answers = dict[str, str]
"""A commit's answer to each habit that applies to it."""


def pack(hashes: Hashes, counts: Ints | None = None) -> bytes:
    """Four bytes for each distinct feature: its number, then how often it occurs."""
    entries = hashes * np.uint32(0x9E3779B1) >> 32 - FEATURE_BITS << 8
    entries |= 1 if counts is None else np.minimum(counts, 255).astype(np.uint32)
    entries.sort()
    features = entries >> 8
    is_first = np.ones(len(entries), bool)
    is_first[1:] = features[1:] != features[:-1]
    firsts = is_first.nonzero()[0]
    totals = np.minimum(np.add.reduceat(entries & 255, firsts), 255)
    return (features[firsts] << 8 | totals).astype("<u4").tobytes()


def pack_words(words: Iterable[str]) -> bytes:
    return pack(hash_all(words))


def pack_set(hashes: Iterable[int], most: int) -> bytes:
    """The smallest hashes, so that two samples of overlapping sets overlap too."""
    return np.array(sorted(set(hashes))[:most], "<u4").tobytes()


def unpack(packed: Iterable[bytes]) -> tuple[Ints, Hashes]:
    """All the entries of several bags or sets, and the one that each comes from."""
    parts = list(packed)
    sizes = np.fromiter(map(len, parts), np.int64, len(parts)) // 4
    return np.repeat(np.arange(len(parts)), sizes), np.frombuffer(b"".join(parts), "<u4")


def scale(number: int) -> int:
    """0, 1, 2-3, 4-7 and so on."""
    return number.bit_length()
