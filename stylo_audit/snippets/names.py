"""Cuts source text into words and hashes them, with no Python object for any one word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylo_audit.numeric.arrays import Array, Hashes, Ints, Mask, Pairs, distinct, joined

_IN_WORD = bytes(c >= 128 or chr(c).isalnum() or chr(c) == "_" for c in range(256))
_CASE = bytes(2 * bytes([c]).isupper() + bytes([c]).islower() for c in range(256))
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_MIXER = np.uint32(0x9E3779B1)


class Words(NamedTuple):
    """Every run of letters, digits and underscores, also in comments and strings."""

    source: bytes
    starts: Ints
    ends: Ints
    hashes: Hashes

    @classmethod
    def of(cls, source: bytes) -> "Words":
        """A word is hashed from its length and its first and last eight bytes."""
        inside = np.frombuffer(b"\0%s\0" % source.translate(_IN_WORD), bool)
        starts, ends = (inside[1:] != inside[:-1]).nonzero()[0].reshape(-1, 2).T.copy()
        eights, sizes = _windows(source, 8), ends - starts
        mixed = (eights[starts] & _FIRST_BYTES.take(sizes, mode="clip")) * _MIXERS[0]
        (long,) = (sizes > 8).nonzero()
        mixed[long] += (eights[ends[long] - 8] + sizes[long].view(np.uint64)) * _MIXERS[1]
        return cls(source, starts, ends, _top_half(mixed))

    def pairs(self) -> Hashes:
        """A hash of each word but the last, with the word after it."""
        return self.hashes[:-1] * _MIXER + self.hashes[1:]

    def shapes(self) -> Hashes:
        """For each of `pairs`, a hash of the spaces and punctuation around its words."""
        twos = _windows(b"\n\n" + self.source, 2)
        around = twos[self.starts].astype(np.uint32) << 16 | twos[self.ends + 2]
        return (around[:-1] * _MIXER + around[1:]) * _MIXER

    def calls(self) -> Mask:
        """Which words come right before a bracket."""
        return np.frombuffer(self.source + b" ", np.uint8).take(self.ends) == ord("(")

    def members(self) -> Mask:
        """Which words follow `.`, `->` or `::`."""
        padded = np.frombuffer(b"  " + self.source, np.uint8)
        far, near = padded.take(self.starts), padded[1:].take(self.starts)
        return (
            (near == ord(".")) & (far != ord("."))
            | (near == ord(">")) & (far == ord("-"))
            | (near == ord(":")) & (far == ord(":"))
        )


def stems(source: bytes) -> tuple[Ints, Hashes]:
    """Where each part of a word starts, and a hash of its first three to five letters.

    By these, "parsed" in a comment meets `HtmlParser`.
    """
    case = np.frombuffer(b"\0%s\0\0\0\0" % source.translate(_CASE), np.uint8)
    (starts,) = (case[1:] > case[:-1]).nonzero()
    second, third, fourth, fifth = (case[place:].take(starts) for place in (2, 3, 4, 5))
    has_four = fourth == third
    sizes = 3 + has_four.view(np.uint8) + (has_four & (fifth == third))
    mixed = (_windows(source.lower(), 8)[starts] & _FIRST_BYTES.take(sizes)) * _MIXERS[1]
    (kept,) = ((second > 0) & (third > 0)).nonzero()
    return starts[kept], _top_half(mixed[kept])


def name_hashes(source: bytes) -> Hashes:
    """The distinct words and stems of a text."""
    return distinct(np.concatenate([Words.of(source).hashes, stems(source)[1]]))


def names_by_text(texts: Sequence[bytes]) -> Pairs:
    """The `name_hashes` of many texts at once, each joined to the number of its text."""
    source = b"\n".join(texts)
    words, (stem_starts, stem_hashes) = Words.of(source), stems(source)
    ends = np.cumsum([len(text) + 1 for text in texts])
    owners = ends.searchsorted(np.concatenate([words.starts, stem_starts]), "right")
    return distinct(joined(owners, np.concatenate([words.hashes, stem_hashes])))


def line_starts(source: bytes) -> Ints:
    return (np.frombuffer(b"\n" + source, np.uint8) == ord("\n")).nonzero()[0]


def _windows(source: bytes, size: int) -> Array:
    """At each offset, the number that the next `size` bytes spell."""
    return np.ndarray(len(source) + 1, f"<u{size}", source + b" " * size, strides=(1,))


def _top_half(numbers: Array) -> Hashes:
    return (numbers >> np.uint64(32)).astype(np.uint32)
