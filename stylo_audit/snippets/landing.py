"""Cuts a commit's code into pieces, and keeps how each compares with where it lands.

A line that only repeats its file is left out, so copied lines cannot pad what is new.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import msgspec
import numpy as np

from stylo_audit.history.changes import Change
from stylo_audit.numeric.arrays import Array, Hashes, Ints, Mask, ranges, run_starts
from stylo_audit.numeric.batches import in_batches
from stylo_audit.snippets.added import Addition, HostFile, Insertion
from stylo_audit.snippets.extract import Snippet
from stylo_audit.snippets.features import FeatureFamily, Features, Seen

PIECE_LINES = 32
"""A longer snippet is cut up, so that it cannot hide what is planted in it."""
_ADDITION_CHARS = 1_000_000
_BATCH_CHARS = 40_000  # more would outgrow the processor's cache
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


def landings(changes: Sequence[tuple[Change, list[Snippet]]]) -> list[Landings]:
    """What each gets does not depend on the others."""
    additions = [[*_additions(*change)] for change in changes]
    found = (one for batch in _batches(additions) for one in _compare(batch))
    return [Landings.joined([next(found) for _ in own]) for own in additions]


def _library(change: Change, code: list[Snippet]) -> set[str]:
    added = {file.path for file in change.files if file.status == "added"}
    folders = tuple(found[1] for found in map(_LICENCE.fullmatch, added) if found)[:100]
    inside = [snippet.path for snippet in code if snippet.path in added]
    if len(set(inside)) == 1 and not inside[0].startswith(folders):
        return set()
    return set(inside) if len(inside) >= _LIBRARY_SNIPPETS else set()


def _additions(change: Change, snippets: list[Snippet]) -> Iterator[Addition]:
    """Nearly every commit with code is one. More only bound the memory."""
    if not (code := [snippet for snippet in snippets if snippet.language]):
        return
    texts = [file.path for file in change.files]
    texts += [snippet.text[:_PROSE_CHARS] for snippet in snippets if not snippet.language]
    told, library = "\n".join(texts)[:_PROSE_CHARS].encode(), _library(change, code)
    files = {(file.path, file.language): file for file in change.files if file.hunks}
    for part in in_batches(code, lambda snippet: len(snippet.text), _ADDITION_CHARS):
        by_file = groupby(part, lambda snippet: (snippet.path, snippet.language))
        hosts = [HostFile(files[key], key[1], list(own)) for key, own in by_file if key[1]]
        yield Addition(hosts, told, library)


def _batches(additions: list[list[Addition]]) -> Iterator[list[Addition]]:
    def size(addition: Addition) -> int:
        return sum(len(snippet.text) for host in addition.hosts for snippet in host.snippets)

    return in_batches((one for own in additions for one in own), size, _BATCH_CHARS)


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


def _compare(commits: list[Addition]) -> list[Landings]:
    added = Insertion.of(commits)
    features = Features.of(added, commits)
    cut, line = _Cut.of(added, features), added.line[features.words]
    counted = cut.is_new[line] | (features.families == FeatureFamily.PROSE) & (cut.piece[line] >= 0)
    (kept,) = (counted & (features.families != FeatureFamily.IGNORED)).nonzero()
    if not len(kept):
        return [_NOTHING] * len(commits)

    keys = (cut.piece[line[kept]] << 4 | features.families[kept]) << 32 | features.hashes[kept]
    order = keys.argsort()
    starts, kept = run_starts(keys[order]), kept[order]
    distinct = np.minimum.reduceat(kept, starts)
    pieces = _pieces(commits, added, cut, np.bincount(cut.piece[line[distinct]]))
    bits = np.bitwise_or.reduceat(cut.bit[line[kept]], starts).astype(np.uint32)
    columns = features.hashes[distinct], bits, features.families[distinct], features.seen[distinct]
    owners = added.commit_of_snippet[added.snippet[features.words[distinct]]]
    is_strange = (columns[2] <= FeatureFamily.MEMBER) & (columns[3] & Seen.FILE.value == 0)
    found = []
    for own, ends in zip(
        pieces, pairwise(owners.searchsorted(range(len(commits) + 1))), strict=True
    ):
        rows = slice(*ends)
        hashes, lines, families, seen = (column[rows] for column in columns)
        names = _spelled(added, np.sort(distinct[rows][is_strange[rows]]))
        found.append(Landings(own, hashes, lines, families, seen, names))
    return found


def _pieces(
    commits: list[Addition], added: Insertion, cut: _Cut, features: Ints
) -> list[list[Stretch]]:
    (new,) = cut.is_new.nonzero()
    lines = np.bincount(cut.piece[new])
    ends = lines.cumsum()
    firsts, lasts = new[ends - lines], new[ends - 1]
    owners = added.snippet_of_line[firsts]
    offsets = firsts - added.snippet_of_line.searchsorted(owners)
    words = np.bincount(cut.piece[added.line[cut.is_new[added.line] & ~added.is_literal]])

    hosts = [(i, host) for i, commit in enumerate(commits) for host in commit.hosts]
    pieces: list[list[Stretch]] = [[] for _ in commits]
    columns = owners, added.host_of_snippet[owners], offsets, lasts - firsts + 1, lines, words
    for owner, host, offset, *sizes in np.array([*columns, features]).T.tolist():
        snippet, (commit, (file, language, _)) = added.snippets[owner], hosts[host]
        span, new_lines, word_count, feature_count = sizes
        pieces[commit].append(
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
                file.path in commits[commit].library,
            )
        )
    return pieces


def _spelled(added: Insertion, words: Ints) -> bytes:
    source, starts, ends, _ = added.words
    spans = zip(starts[words].tolist(), ends[words].tolist(), strict=True)
    names = (source[start : end + 1] for start, end in spans if end - start <= _LONGEST_NAME)
    return b" ".join(dict.fromkeys(names))
