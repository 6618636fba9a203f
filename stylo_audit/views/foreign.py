"""The foreign-code view: whether any one piece of code is out of place where it lands.

Each piece is compared with its file, the rest of its commit, the trusted code and its author's
past. So the view needs no colleagues and no profile, and neither the headers nor the message
has a say in it.

A piece is read twice, and the worse reading counts. The first lets only what is costly to change
clear it. The second pools all its names, and so is surer of code that nobody disguised.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stylo_audit import tuning
from stylo_audit.compare.comparison import Comparison, Measures
from stylo_audit.compare.neighbours import Usage
from stylo_audit.history.changes import Change
from stylo_audit.languages import LANGUAGES
from stylo_audit.numeric.arrays import Array, Floats, Hashes, Ints, Mask
from stylo_audit.numeric.bags import pack
from stylo_audit.snippets.extract import Snippet
from stylo_audit.snippets.landing import Landings, landings
from stylo_audit.snippets.names import names_by_text
from stylo_audit.snippets.vocabulary import MAX_FILES, Counts, Vocabulary, language_code
from stylo_audit.trace import Facts
from stylo_audit.views import belonging, strangers
from stylo_audit.views.view import Explanation, Fitted, Opinion, Past, View

_LEARNED_CHARS = 30_000  # of one commit's code
_NOTABLE = 0.5  # a few honest commits in a hundred score as high
_BATCH = 2_048  # pieces
_READINGS = 2  # the weights hold the trees of one after those of the other
_TYPED = {language.family for language in LANGUAGES if language.naming.is_typed}


class Trusted(NamedTuple):
    tree: Vocabulary
    usage: Usage
    languages: Hashes
    """The code of the main language of each commit of the sample."""


class Pieces(NamedTuple):
    """The code of the commits under test."""

    code: Landings
    commits: Ints
    """For each piece, its commit's row."""
    rest: Array
    """The words of code in its commit's other pieces."""

    @classmethod
    def of(cls, comparison: Comparison) -> "Pieces":
        each = [*map(Landings.unpack, comparison.bags["landings"])]
        commits = np.arange(len(each)).repeat([len(one.pieces) for one in each])
        code = Landings.joined(each)
        words = code.column("words")
        return cls(code, commits, np.bincount(commits, words)[commits] - words)

    def take(self, rows: Ints) -> "Pieces":
        return Pieces(self.code.take(rows), self.commits[rows], self.rest[rows])

    @property
    def languages(self) -> Hashes:
        return np.array([language_code(piece.language) for piece in self.code.pieces], np.uint32)


class Foreign(View):
    """Its weights are trees, and the names that many projects use, as hashes."""

    name = "foreign"
    alarms = ("graft", "outsider")
    table_type = Trusted

    def read_changes(
        self, changes: Sequence[tuple[Change, list[Snippet]]], *, learned: bool
    ) -> list[Facts]:
        codes = ("\n".join(s.text for s in snippets if s.language) for _, snippets in changes)
        keys = names_by_text([code[:_LEARNED_CHARS].encode() for code in codes])
        limits = keys.searchsorted(np.arange(1, len(changes), dtype=np.uint64) << 32)
        names = np.split(keys.astype(np.uint32), limits)
        facts = [Facts({"names": own.tobytes()} if len(own) else {}) for own in names]
        for own, found in zip(facts, () if learned else landings(changes), strict=not learned):
            if found.pieces:
                own.bags["landings"] = found.pack()
        return facts

    def tabulate(self, past: Past) -> Trusted:
        copied = np.array(["code" in trace.content.borrowed for trace in past.traces], bool)
        return Trusted(
            past.vocabulary(),
            Usage.of(past.bags["names"], past.sample.original & ~copied, past.sample, past.start),
            np.array([language_code(trace.content.language) for trace in past.traces], np.uint32),
        )

    def assess(self, comparison: Comparison, fitted: Fitted) -> Opinion:
        pieces, common = Pieces.of(comparison), Counts(**fitted.tables)
        ratios = np.full(len(pieces.commits), -np.inf, np.float32)
        assert fitted.forest
        for rows, measures in measure(comparison, pieces, speaks(comparison, pieces), common):
            table = np.stack([measures[x] for x in fitted.measures], axis=1, dtype=np.float32)
            ratios[rows] = worse_reading(*fitted.forest.in_parts(table, _READINGS))
            ratios[rows] -= tuning.SLIGHT_ALLOWANCE * _is_slight(comparison, measures)
        ratios -= tuning.LIBRARY_ALLOWANCE * pieces.code.column("in_library")
        scores = worst_of(ratios, pieces.commits, pieces.code.column("words"), len(comparison))

        def explain(commit: int) -> Explanation:
            if not scores[commit] >= _NOTABLE:
                return Explanation()
            worst = np.where(pieces.commits == commit, ratios, -np.inf).argmax()
            return _explanation(comparison, pieces.take(np.array([worst])), common)

        return Opinion(scores, explain)


def worse_reading(fixed: Array, pooled: Array) -> Array:
    return np.maximum(fixed, pooled - tuning.POOLED_ALLOWANCE)


def worst_of(ratios: Array, commits: Ints, words: Array, count: int) -> Floats:
    """Each commit's score: that of its worst pieces, less an allowance for having many."""
    total = np.bincount(commits, np.exp(ratios, dtype=np.float64), count)
    chances = np.bincount(commits, words >= tuning.SUBSTANTIAL, count).clip(1, tuning.MOST_CHANCES)
    scores = np.log(np.where(total > 0, total, np.nan) / chances**tuning.CHANCES_POWER)
    return scores.astype(np.float32)


def speaks(comparison: Comparison, pieces: Pieces) -> Mask:
    """A new file has nothing to be foreign to in a new project, or in a new language."""
    trusted, languages = _trusted(comparison), pieces.languages
    known = trusted.tree.languages.look_up(languages) > 0
    for language in set(languages[~known].tolist()):
        met = (comparison.visible & (trusted.languages == language)).any(axis=1)
        known |= (languages == language) & met[pieces.commits]
    grown = comparison.visible.sum(axis=1) >= tuning.YOUNG
    return (pieces.code.column("file_size") > 0) | (known & grown[pieces.commits])


def _is_slight(comparison: Comparison, measures: Measures) -> Mask:
    """A few words of code, most of which a tiny project has used before."""
    is_tiny = len(_trusted(comparison).tree.names.hashes) < tuning.FEW_NAMES
    is_familiar = measures["any stems, share somewhere"] > 0.5
    return is_tiny & is_familiar & (measures["words"] < tuning.FEW_WORDS)


def measure(
    comparison: Comparison, pieces: Pieces, chosen: Mask, common: Counts
) -> Iterator[tuple[Ints, Measures]]:
    """The rows of the chosen pieces with their measures, a batch at a time."""
    (rows,) = chosen.nonzero()
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        part = pieces.take(batch)
        sizes = {x: part.code.column(x) for x in ("lines", "words", "is_function", "file_size")}
        sizes["rest of commit"] = part.rest
        sizes["typed"] = np.array([piece.language in _TYPED for piece in part.code.pieces])
        sizes["trusted files"] = _trusted(comparison).tree.languages.look_up(part.languages)
        yield batch, sizes | belonging.measure(part.code, _record(comparison, part, common))


def _record(comparison: Comparison, pieces: Pieces, common: Counts) -> belonging.TrackRecord:
    tree, usage, _ = _trusted(comparison)
    hashes, which = np.unique(pieces.code.hashes, return_inverse=True)
    spread = tree.names.look_up(hashes) / (int(tree.languages.counts.sum()) + 20)
    written, own = usage.written(comparison, pieces.commits[pieces.code.owners], hashes, which)
    return belonging.TrackRecord(spread[which], written, own, common.look_up(hashes)[which])


def _explanation(comparison: Comparison, one: Pieces, common: Counts) -> Explanation:
    trusted, (piece,), (commit,) = _trusted(comparison), one.code.pieces, one.commits
    why = strangers.reasons(
        one.code,
        belonging.places(one.code, _record(comparison, one, common))["trusted"],
        whole_tree=trusted.tree.languages.counts.sum() < MAX_FILES,
    )
    likeness = trusted.usage.cosines(pack(one.code.hashes), len(trusted.languages))
    likeness *= comparison.own[commit] & (trusted.languages == one.languages)
    reason = f"the code at {piece.path}:{piece.line} is out of place; {why}"
    place = piece.path, piece.line, piece.span
    return Explanation((reason,), place, comparison.nearest(likeness))


def _trusted(comparison: Comparison) -> Trusted:
    return comparison.reference.tables[Foreign.name]
