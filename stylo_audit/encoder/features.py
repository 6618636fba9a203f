"""Snippets as bags of hashed features. Views and the encoder both start from these."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import chain
from zlib import crc32

import numpy as np
from msgspec import Struct

from stylo_audit.encoder import subtokens as splitting
from stylo_audit.encoder.conventions import split_by_convention
from stylo_audit.encoder.syntax import tree_walks
from stylo_audit.encoder.tokens import describe, tokeniser
from stylo_audit.languages import Language, python
from stylo_audit.numeric.arrays import Hashes, Ints, run_starts

MAX_CHARS = 2_000
"""Style shows early: only this much of a snippet is turned into features."""
FAMILY_SHIFT = 29


class Family(IntEnum):
    LAYOUT = 0
    """One to four tokens in a row, white space included, with names reduced to their case."""
    SYNTAX = 1
    """Paths of up to three nodes, and runs of nodes in tree order."""
    TOKENS = 2
    """One or two tokens as written."""
    NAMES = 3
    """The words in identifiers, and whether they were run together."""
    PROSE = 4
    """One or two words from comments and strings."""


class Bags(Struct, frozen=True, dict=True):
    """Snippet `i` has the distinct, sorted features `ids[starts[i]:starts[i + 1]]`."""

    starts: Ints
    ids: Hashes
    """The top three bits are the `Family`; the rest is a hash."""
    counts: Ints
    unparsed: tuple[int, ...] = ()
    """The snippets that were too much for their parser, and so have no features of syntax."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def rows(self) -> Ints:
        """The snippet that each entry of `ids` belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def slice(self, start: int, stop: int) -> "Bags":
        """The bags of consecutive snippets."""
        starts = self.starts[start : stop + 1]
        first, end = starts[0], starts[-1]
        unparsed = tuple(i - start for i in self.unparsed if start <= i < stop)
        return Bags(starts - first, self.ids[first:end], self.counts[first:end], unparsed)


def featurize(texts: Sequence[str], languages: Sequence[Language | None] | None = None) -> Bags:
    """Features of each text, independent of the others. Large batches are much quicker.

    Without `languages`, all are Python.
    """
    languages = [python.LANGUAGE] * len(texts) if languages is None else languages
    texts = [
        text[: 2 * MAX_CHARS].removeprefix("\ufeff").replace("\r\n", "\n")[:MAX_CHARS]
        for text in texts
    ]
    texts = [text.encode(errors="replace").decode() for text in texts]
    pairs = list(zip(texts, languages, strict=True))
    walks = tree_walks(pairs)
    split = [tokeniser(language).findall(text) for text, language in pairs]
    keys = [
        rows << 32 | (int(family) << FAMILY_SHIFT | hashes >> (32 - FAMILY_SHIFT))
        for family, rows, hashes in chain(_lexical(split), _syntactic([x or [] for x in walks]))
    ]
    ranked = np.sort(np.concatenate(keys))
    firsts = run_starts(ranked)
    distinct, counts = ranked[firsts], np.diff(firsts, append=len(ranked))
    starts = np.searchsorted(distinct >> 32, np.arange(len(texts) + 1))
    unparsed = tuple(i for i, walk in enumerate(walks) if walk is None)
    return Bags(starts, distinct.astype(np.uint32), counts, unparsed)


Features = Iterator[tuple[int, Ints, Hashes]]


def hash_all(words: Iterable[str]) -> Hashes:
    return np.fromiter(map(crc32, map(str.encode, words)), np.uint32)


def _lexical(split: list[list[str]]) -> Features:
    vocabulary, index, rows = _intern(split)
    tokens = [describe(token) for token in vocabulary]
    yield from _ngrams(Family.LAYOUT, rows, hash_all(t.shape for t in tokens)[index], 4)

    solid = np.array([bool(t.text) for t in tokens], bool)[index]
    index, rows = index[solid], rows[solid]
    yield from _ngrams(Family.TOKENS, rows, hash_all(t.text for t in tokens)[index], 2)
    yield from _ngrams(Family.PROSE, *_expand([t.words for t in tokens], index, rows), 2)

    names = [t.text for t in tokens if t.is_name]
    parts = dict(zip(names, splitting.subtokens(names), strict=True))
    words = [_name_features(t.text, parts[t.text]) if t.is_name else () for t in tokens]
    yield from _ngrams(Family.NAMES, *_expand(words, index, rows), 1)


def _name_features(name: str, parts: tuple[str, ...]) -> tuple[str, ...]:
    glued = len(parts) > len(split_by_convention(name))
    return (*parts[:8], f"<{len(parts)} words, {'glued' if glued else 'marked'}>")


def _syntactic(walks: list[list[str]]) -> Features:
    vocabulary, index, rows = _intern(walks)
    entering = np.array([step != ")" for step in vocabulary], bool)[index]
    kinds, rows = hash_all(vocabulary)[index[entering]], rows[entering]
    yield from _ngrams(Family.SYNTAX, rows, kinds, 3)

    # A node's parent is the latest node, in the same snippet, that was entered one level up.
    depth = np.cumsum(np.where(entering, 1, -1))[entering]
    order = np.arange(len(kinds))
    ranked = np.sort(depth << 32 | order)
    parent = ranked[np.searchsorted(ranked, (depth - 1) << 32 | order) - 1] & 0xFFFFFFFF
    is_child = np.diff(rows, prepend=-1) == 0
    parent = np.where(is_child & (rows[parent] == rows) & (parent < order), parent, order)
    path = _mix(~kinds, kinds[parent])
    yield Family.SYNTAX, rows[is_child], path[is_child]
    yield Family.SYNTAX, rows[is_child], _mix(path, kinds[parent[parent]])[is_child]


def _intern(lists: list[list[str]]) -> tuple[list[str], Ints, Ints]:
    """The distinct items; and for every item, which of those it is and which list it is in."""
    flat = list(chain.from_iterable(lists))
    number = {item: i for i, item in enumerate(dict.fromkeys(flat))}
    index = np.fromiter(map(number.__getitem__, flat), np.int64, len(flat))
    return list(number), index, np.repeat(np.arange(len(lists)), [len(x) for x in lists] or 0)


def _expand(words: list[tuple[str, ...]], index: Ints, rows: Ints) -> tuple[Ints, Hashes]:
    """Replace each token by its words."""
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    sizes, first = lengths[index], (np.cumsum(lengths) - lengths)[index]
    places = np.repeat(first - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    return np.repeat(rows, sizes), hash_all(chain.from_iterable(words))[places]


def _ngrams(family: Family, rows: Ints, hashes: Hashes, longest: int) -> Features:
    grams = hashes
    yield family, rows, grams
    for n in range(1, longest):
        grams = _mix(grams[:-1], hashes[n:])
        inside = rows[:-n] == rows[n:]
        yield family, rows[n:][inside], grams[inside]


def _mix(left: Hashes, right: Hashes) -> Hashes:
    mixed = (left * np.uint32(0x9E3779B1) + right) * np.uint32(0x85EBCA6B)
    return mixed ^ mixed >> np.uint32(15)
