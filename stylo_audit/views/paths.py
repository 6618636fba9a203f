"""The paths view: where a commit works, and whose lines it works on."""

import re
from collections.abc import Iterator
from itertools import takewhile
from posixpath import splitext
from typing import NamedTuple
from zlib import crc32

import numpy as np

from stylo_audit.compare import similarity
from stylo_audit.compare.comparison import Comparison, Measures, once
from stylo_audit.compare.reference import Space, Term
from stylo_audit.history.changes import Change
from stylo_audit.numeric.arrays import Array, Mask, ratio
from stylo_audit.numeric.bags import Postings, pack_hashes, pack_words, scale, unpack
from stylo_audit.snippets.extract import Snippet, essences
from stylo_audit.trace import Facts
from stylo_audit.views.view import Past, ProfileView

_FILES = 60
_LISTED = 1_000
_LINES = 96
_WORD = re.compile("[a-z]{3,}")

SPACE = Space((Term("paths", 0.55), Term("line words", 0.3), Term("nearby", 0.15)))


class KnownLines(NamedTuple):
    """The lines that the sample's commits wrote and removed."""

    written: Postings
    removed: Postings


class Paths(ProfileView):
    name = "paths"
    spaces = (SPACE,)
    table_type = KnownLines

    def read_change(self, change: Change, snippets: list[Snippet]) -> Facts:
        files = change.files[:_FILES]
        written = [line for snippet in snippets[:200] for line in snippet.text.split("\n")]
        removed = [line for f in files for h in f.hunks[:200] for line in h.removed[:2000]]
        # People tend to come back to their own code.
        nearby = [line for f in files for h in f.hunks[:20] for line in h.context]
        bags = {
            "paths": pack_words(_features(change)) if files else b"",
            "touched": pack_words(file.path for file in change.files[:_LISTED]),
            "written": _line_set(written),
            "removed": _line_set(removed),
            "nearby": _line_set(nearby),
        }
        return Facts(bags)

    def tabulate(self, past: Past) -> KnownLines:
        written, removed = past.bags["written"], past.shared_bags("removed")
        return KnownLines(Postings.of(written), Postings.of(removed))

    def speaks(self, comparison: Comparison) -> Mask:
        plain = np.array([not trace.content.only_joins for trace in comparison.traces], bool)
        return super().speaks(comparison) & plain

    def measure(self, comparison: Comparison) -> Measures:
        found = super().measure(comparison) | similarity.odds(comparison, SPACE)
        written = comparison.reference.tables[self.name].written
        for name in ("removed", "nearby", "written"):
            total, own, others = _seen(comparison, name, written, comparison.own, comparison.others)
            found[f"{name} own"] = ratio(own, total)
            found[f"{name} others"] = ratio(others, total)
            found[f"{name} lead"] = (own - others) / (own + others + 2)
        return found

    def reasons(self, comparison: Comparison, commit: int, moved: list[str]) -> Iterator[str]:
        known = (comparison.reference.traces[row] for row in comparison.own_rows(commit))
        # Only a commit whose files are all listed can be said not to touch one.
        own = list(takewhile(lambda trace: trace.content.files <= _LISTED, known))
        _, touched = unpack(trace.bag("touched") for trace in own)
        paths = comparison.traces[commit].content.paths
        new = [path for path in paths if crc32(path.encode()) not in touched]
        if moved and len(own) > 1 and 2 * len(new) > len(paths):
            last = f"this author's last {len(own)} commits"
            yield f"it changes {new[0]}, which none of {last} touched"


@once
def restores(comparison: Comparison) -> Mask:
    """Which commits only bring back lines that the trusted history removed, as a revert does."""
    removed = comparison.reference.tables[Paths.name].removed
    total, restored = _seen(comparison, "written", removed, comparison.visible)
    return (total > 0) & (restored == total)


def _seen(comparison: Comparison, bag: str, known: Postings, *masks: Mask) -> list[Array]:
    """For each commit: how many lines it has in a bag, and how many are known under each mask."""
    commits, lines = unpack(comparison.bags[bag])
    line, rows = known.look_up(lines, 12)  # a line that everybody writes says nothing
    hits = (np.bincount(line, mask[commits[line], rows], len(lines)) > 0 for mask in masks)
    return [np.bincount(commits, weights, len(comparison)) for weights in (None, *hits)]


def _features(change: Change) -> Iterator[str]:
    areas = set()
    for file in change.files[:_FILES]:
        path = re.sub(r"\d+", "0", file.path)
        *folders, name = path.split("/")
        extension = splitext(name)[1]
        yield from (path, f"name {name}", f"{file.status} {extension}")
        yield from ("/".join(folders[:depth]) + "/" for depth in range(1, len(folders) + 1))
        yield from _WORD.findall(name.lower())
        areas.add(folders[0] if folders else name)
    yield f"areas {sorted(areas)}"
    hunks = [hunk for file in change.files for hunk in file.hunks]
    added, removed = sum(len(h.added) for h in hunks), sum(len(h.removed) for h in hunks)
    yield f"files {scale(len(change.files))}"
    yield f"size {scale(added) // 2} {scale(removed) // 2}"


def _line_set(lines: list[str]) -> bytes:
    """Hashes of the lines that are long enough to be recognised again."""
    return pack_hashes([crc32(core) for core in essences(lines) if len(core) >= 16], _LINES)
