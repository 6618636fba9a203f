"""Looks features up in the old code around a commit's snippets."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stylo_audit.numeric.arrays import Hashes, Ints, Mask, Pairs
from stylo_audit.snippets.added import Addition, HostFile
from stylo_audit.snippets.names import Words, line_starts, stems

_BLOCK = 4_096
_REACH = 2
"""Of a file, its first block is read, and so many blocks on either side of each snippet."""
_ABOVE, _BELOW = 1_200, 400  # bytes that are near a snippet
_FILES_AT_ONCE = 4
_OFFSET_BITS = 30


class Surroundings(NamedTuple):
    """For each feature, whether the old code has it."""

    near: Mask
    file: Mask
    touched: Mask
    """In any file to which its commit adds code."""


def look_up(commits: Sequence[Addition], keys: Pairs, snippets: Ints) -> Surroundings:
    """`keys` are sorted, and join a commit's number to a feature that is from `snippets`."""
    hashes = keys.astype(np.uint32)
    limits = keys.searchsorted(np.arange(1, len(commits), dtype=np.uint64) << 32)
    found = []
    stretches: list[tuple[int, int, int, int]] = []
    for commit, own in zip(commits, np.split(hashes, limits), strict=True):
        texts, end = [], 0
        for host in commit.hosts:
            text, offsets = _old_code(host)
            texts.append(text + b"\n")
            start, end = end, end + len(texts[-1])
            for at in offsets:
                near = max(start + at - _ABOVE, start), min(start + at + _BELOW, end)
                stretches.append((*near, start, end))
        found.append(np.sort(np.concatenate([[-1, 2**62], *_occurrences(texts, own)])))

    # With a commit's old files laid end to end, each place is a stretch of offsets. The two
    # occurrences on either side of where the near one starts settle all three.
    near_start, near_end, file_start, file_end = np.array(stretches).T.take(snippets, axis=1)
    asked = _keys(hashes)
    pairs = zip(found, np.split(asked + near_start, limits), strict=True)
    last, following = np.hstack([_either_side(*pair) for pair in pairs]) - asked
    return Surroundings(
        near=following < near_end,
        file=(last >= file_start) | (following < file_end),
        touched=(last >= 0) | (following < 2**_OFFSET_BITS),
    )


def _either_side(ranked: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    at = ranked.searchsorted(wanted)
    return ranked.take(at - 1), ranked.take(at)


def _occurrences(texts: list[bytes], hashes: Hashes) -> Iterator[Ints]:
    """Keys made of a hash and an offset: all for `hashes`, and a few others."""
    sieve, start = np.zeros(2**16, bool), 0
    sieve[hashes >> 16] = True
    for first in range(0, len(texts), _FILES_AT_ONCE):
        text = b"".join(texts[first : first + _FILES_AT_ONCE])
        words, (stem_starts, stem_hashes) = Words.of(text), stems(text)
        offsets = np.concatenate([words.starts, words.starts[:-1], words.starts[:-1], stem_starts])
        features = np.concatenate([words.hashes, words.pairs(), words.shapes(), stem_hashes])
        (hits,) = sieve.take(features >> 16).nonzero()
        yield _keys(features.take(hits)) + offsets.take(hits) + start
        start += len(text)


def _old_code(host: HostFile) -> tuple[bytes, list[int]]:
    """What is read of the old file, and the offset in that at which each snippet lands."""
    before, hunks = host.file.before.encode(), host.file.hunks
    starts = [hunk.line for hunk in hunks]
    lines = [hunks[max(bisect_right(starts, s.line) - 1, 0)].old_line - 1 for s in host.snippets]
    offsets = line_starts(before).take(lines, mode="clip").tolist()
    steps = range(-_REACH, _REACH + 1)
    blocks = sorted({0, *(max(at // _BLOCK + step, 0) for at in offsets for step in steps)})
    place = {block: i * _BLOCK for i, block in enumerate(blocks)}
    text = b"".join(before[block * _BLOCK : (block + 1) * _BLOCK] for block in blocks)
    return text, [place[at // _BLOCK] + at % _BLOCK for at in offsets]


def _keys(hashes: Hashes) -> Ints:
    return hashes.astype(np.int64) << _OFFSET_BITS
