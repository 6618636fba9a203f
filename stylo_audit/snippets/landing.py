"""Cuts a commit's code into pieces, and keeps how each compares with where it lands.

A line that only repeats its file is left out, so copied lines cannot pad what is new.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import msgspec
import numpy as np

from stylo_audit.history.changes import Change
from stylo_audit.numeric.arrays import Array, Hashes, Ints, Mask, ranges, run_starts
from stylo_audit.snippets.added import HostFile, Insertion
from stylo_audit.snippets.extract import Snippet
from stylo_audit.snippets.features import FeatureFamily, Features, Seen
from stylo_audit.snippets.names import name_hashes

PIECE_LINES = 32
"""A longer snippet is cut up, so that it cannot hide what is planted in it."""
_BATCH_CHARS = 1_000_000
_PROSE_CHARS = 10_000
_LONGEST_NAME = 40
_LICENCE = re.compile(r"(?i)(.*/)(?:licen[cs]e|copying)[^/]*")
_LIBRARY_SNIPPETS = 4


class Stretch(msgspec.Struct, frozen=True, array_like=True):
    path: str
    language: str
    """The family."""
    line: int
    span: int
    """The lines from its first to its last."""
    lines: int
    """Those of them that hold new code."""
    words: int
    features: int
    is_function: bool
    file_size: int
    """Before the change."""
    in_library: bool
    """A library is a few snippets or more in new files: in several, or under a new licence."""


class Landings(NamedTuple):
    """Pieces of code, and the distinct features of each, laid end to end."""

    pieces: list[Stretch]
    hashes: Hashes
    lines: Hashes
    """A bit for each of the piece's lines, set where the feature occurs."""
    families: Array
    seen: Array
    names: bytes
    """For reasons, the free names and members that their file lacks, each with the next byte."""

    @classmethod
    def joined(cls, parts: Sequence["Landings"]) -> "Landings":
        _, *columns, _ = zip(_NOTHING, *parts, strict=True)
        hashes, lines, families, seen = map(np.concatenate, columns)
        pieces = [piece for part in parts for piece in part.pieces]
        return cls(pieces, hashes, lines, families, seen, b" ".join(x.names for x in parts))

    def take(self, pieces: Ints) -> "Landings":
        counts = self.column("features")
        rows = ranges((counts.cumsum() - counts)[pieces], counts[pieces])
        columns = self.hashes[rows], self.lines[rows], self.families[rows], self.seen[rows]
        return Landings([self.pieces[i] for i in pieces.tolist()], *columns, self.names)

    def column(self, field: str) -> Ints:
        return np.fromiter(map(attrgetter(field), self.pieces), np.int64, len(self.pieces))

    @property
    def owners(self) -> Ints:
        """The piece that each feature belongs to."""
        return np.arange(len(self.pieces)).repeat(self.column("features"))

    def pack(self) -> bytes:
        columns = self.hashes, self.lines, self.families, self.seen
        return msgspec.msgpack.encode([self.pieces, *(x.tobytes() for x in columns), self.names])

    @classmethod
    def unpack(cls, data: bytes) -> "Landings":
        if not data:
            return _NOTHING
        pieces, *columns, names = _DECODER.decode(data)
        hashes, lines, families, seen = map(np.frombuffer, columns, _TYPES)
        return cls(pieces, hashes, lines, families, seen, names)


_TYPES = np.uint32, np.uint32, np.uint8, np.uint8
_NOTHING = Landings([], *(np.empty(0, kind) for kind in _TYPES), b"")  # type: ignore[call-arg,arg-type]
_DECODER = msgspec.msgpack.Decoder(tuple[list[Stretch], bytes, bytes, bytes, bytes, bytes])


def landings(change: Change, snippets: list[Snippet]) -> Landings:
    code = [snippet for snippet in snippets if snippet.language]
    library = _library(change, code)
    texts = [file.path for file in change.files]
    texts += [snippet.text[:_PROSE_CHARS] for snippet in snippets if not snippet.language]
    told = name_hashes("\n".join(texts)[:_PROSE_CHARS].encode())
    return Landings.joined([_compare(hosts, told, library) for hosts in _batches(change, code)])


def _library(change: Change, code: list[Snippet]) -> set[str]:
    added = {file.path for file in change.files if file.status == "added"}
    folders = tuple(found[1] for found in map(_LICENCE.fullmatch, added) if found)[:100]
    inside = [snippet.path for snippet in code if snippet.path in added]
    if len(set(inside)) == 1 and not inside[0].startswith(folders):
        return set()
    return set(inside) if len(inside) >= _LIBRARY_SNIPPETS else set()


def _batches(change: Change, code: list[Snippet]) -> Iterator[list[HostFile]]:
    """Nearly every commit is one batch. More only bound the memory."""
    files = {(file.path, file.language): file for file in change.files if file.hunks}
    batches = np.cumsum([len(snippet.text) for snippet in code]) // _BATCH_CHARS
    for _, batch in groupby(zip(batches.tolist(), code, strict=True), lambda pair: pair[0]):
        by_file = groupby((snippet for _, snippet in batch), lambda s: (s.path, s.language))
        yield [HostFile(files[key], key[1], list(own)) for key, own in by_file if key[1]]


class _Cut(NamedTuple):
    """Each array has an entry for each added line."""

    is_new: Mask
    piece: Ints
    """-1 in a snippet with no new line. Any other line goes with the new one above it."""
    bit: Ints

    @classmethod
    def of(cls, added: Insertion, features: Features) -> "_Cut":
        snippet = added.snippet_of_line
        is_new = np.zeros(len(snippet), bool)
        unseen = (features.seen & Seen.FILE.value == 0) & (
            features.families <= FeatureFamily.PHRASE
        )
        is_new[added.line[features.words[unseen]]] = True

        lines = np.bincount(snippet[is_new], minlength=len(added.snippets))
        pieces = -(-lines // PIECE_LINES)
        size = np.maximum(-(-lines // np.maximum(pieces, 1)), 1)[snippet]
        rank = np.maximum(is_new.cumsum() - 1 - (lines.cumsum() - lines)[snippet], 0)
        piece = (pieces.cumsum() - pieces)[snippet] + rank // size
        return cls(is_new, np.where(lines[snippet] > 0, piece, -1), is_new << rank % size)


def _compare(hosts: list[HostFile], told: Hashes, library: set[str]) -> Landings:
    added = Insertion.of(hosts)
    features = Features.of(added, hosts, told)
    cut, line = _Cut.of(added, features), added.line[features.words]
    counted = cut.is_new[line] | (features.families == FeatureFamily.PROSE) & (cut.piece[line] >= 0)
    (kept,) = (counted & (features.families != FeatureFamily.IGNORED)).nonzero()
    if not len(kept):
        return _NOTHING

    keys = (cut.piece[line[kept]] << 4 | features.families[kept]) << 32 | features.hashes[kept]
    order = keys.argsort()
    starts, kept = run_starts(keys[order]), kept[order]
    distinct = np.minimum.reduceat(kept, starts)
    return Landings(
        _pieces(hosts, library, added, cut, np.bincount(cut.piece[line[distinct]])),
        features.hashes[distinct],
        np.bitwise_or.reduceat(cut.bit[line[kept]], starts).astype(np.uint32),
        features.families[distinct],
        features.seen[distinct],
        _strange_names(added, features, distinct),
    )


def _pieces(
    hosts: list[HostFile], library: set[str], added: Insertion, cut: _Cut, features: Ints
) -> list[Stretch]:
    (new,) = cut.is_new.nonzero()
    lines = np.bincount(cut.piece[new])
    ends = lines.cumsum()
    firsts, lasts = new[ends - lines], new[ends - 1]
    owners = added.snippet_of_line[firsts]
    offsets = firsts - added.snippet_of_line.searchsorted(owners)
    words = np.bincount(cut.piece[added.line[cut.is_new[added.line] & ~added.is_literal]])

    pieces = []
    columns = owners, added.host_of_snippet[owners], offsets, lasts - firsts + 1, lines, words
    for owner, host, offset, *sizes in np.array([*columns, features]).T.tolist():
        snippet, (file, language, _) = added.snippets[owner], hosts[host]
        span, new_lines, word_count, feature_count = sizes
        pieces.append(
            Stretch(
                file.path,
                language.family,
                snippet.line + offset,
                span,
                new_lines,
                word_count,
                feature_count,
                snippet.kind == "function",
                len(file.before),
                file.path in library,
            )
        )
    return pieces


def _strange_names(added: Insertion, features: Features, among: Ints) -> bytes:
    is_name = features.families[among] <= FeatureFamily.MEMBER
    strange = np.sort(among[is_name & (features.seen[among] & Seen.FILE.value == 0)])
    source, starts, ends, _ = added.words
    spans = zip(starts[strange].tolist(), ends[strange].tolist(), strict=True)
    names = (source[start : end + 1] for start, end in spans if end - start <= _LONGEST_NAME)
    return b" ".join(dict.fromkeys(names))
