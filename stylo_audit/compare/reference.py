"""What is learned from a sample of history: fitted once, for many verdicts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from stylo_audit import tuning
from stylo_audit.numeric import ridge, sparse
from stylo_audit.numeric.arrays import Floats, Hashes, Ints, Mask, run_starts
from stylo_audit.numeric.bags import Postings, sizes_of
from stylo_audit.trace import BagColumns, Trace


class Sample(NamedTuple):
    """The commits that stand for the past. Each array has a row for each of them."""

    positions: Ints
    """In the trusted history."""
    persons: Ints
    shared: Mask
    """False for the last rows: older commits of a claimed author, which speak only for them."""
    merge: Mask
    original: Mask
    """Not a merge, a revert or a cherry-pick."""
    times: Ints
    zones: Ints
    skews: Ints
    sizes: Ints
    """Lines added."""
    answers: Hashes
    """A column for each habit, with the `answer_code` of the commit's answer."""

    @classmethod
    def of(
        cls,
        positions: Ints,
        persons: Ints,
        merge: Mask,
        shared: int,
        traces: Sequence[Trace],
        bags: BagColumns,
        habits: Sequence[str],
    ) -> "Sample":
        return cls(
            positions,
            persons,
            np.arange(len(traces)) < shared,
            merge,
            ~merge & ~_repeats(bags),
            np.array([trace.envelope.time for trace in traces], np.int64),
            np.array([trace.envelope.zone for trace in traces], np.int64),
            np.array([trace.envelope.skew for trace in traces], np.int64),
            np.array([trace.content.added for trace in traces], np.int64),
            answer_codes(traces, habits),
        )


class Term(NamedTuple):
    """One bag's part in the likeness of two commits."""

    bag: str
    weight: float = 1
    degree: int = 1
    """A higher power of the cosine looks at combinations of features."""

    def of(self, cosines: Floats) -> Floats:
        """It may overwrite them."""
        result = cosines
        for _ in range(self.degree - 1):
            result = result * cosines
        result *= np.float32(self.weight)
        return result


class Space(NamedTuple):
    """A way to compare commits. A commit is in the space if it has the first term's bag."""

    terms: tuple[Term, ...]
    style_of: str | None = None
    """"code" or "text", if the space must not learn from what its authors only copied."""

    @property
    def name(self) -> str:
        return self.terms[0].bag


class SpaceModel(NamedTuple):
    """Tells the authors of a sample apart in one space."""

    rows: Ints
    """The commits of the sample that are in the space."""
    classes: Ints
    """The person whom each output of `regression` stands for."""
    regression: ridge.Regression
    indexes: dict[str, sparse.Index]
    """For each term's bag."""

    @property
    def shared(self) -> Ints:
        """The first of `rows`: those of the shared sample, which `regression` learned from."""
        return self.rows[: len(self.regression.factor)]


class Premises(NamedTuple):
    """What a fit rests on that can change while history stays the same."""

    missing: list[str]
    """Blobs of the sample's commits that the object store lacked."""
    accepted: dict[str, bool]
    """The commits that were looked up among the accepted findings, with each answer."""


@dataclass
class Reference:
    sample: Sample
    habits: Sequence[str]
    spaces: dict[str, SpaceModel]
    tables: dict[str, Any]
    """For each view that asks for one, the table that it made of the sample."""
    premises: Premises
    load_traces: Callable[[], Sequence[Trace]]

    @cached_property
    def traces(self) -> Sequence[Trace]:
        """The trace of each row. Reasons need them, and scores do not."""
        return self.load_traces()


def fit_space(
    space: Space, sample: Sample, traces: Sequence[Trace], bags: BagColumns, start: int
) -> SpaceModel:
    """Features are weighed by their rarity before position `start`, which every commit may see."""
    rows = np.flatnonzero(_teachers(space, sample, traces) & (sizes_of(bags[space.name]) > 0))
    inside = rows[sample.shared[rows]]
    settled = int(np.count_nonzero(sample.positions[inside] < start))
    gram = np.zeros((len(inside), len(inside)), np.float32)
    indexes = {}
    for term in space.terms:
        column = bags[term.bag]
        indexes[term.bag] = sparse.build([column[row] for row in rows.tolist()], settled)
        gram += term.of(sparse.lower_cosines(indexes[term.bag], len(inside)))
    halvings = np.maximum(start - sample.positions[inside], 0) / tuning.HALF_LIFE
    noise = (tuning.RIDGE_NOISE * 2 ** np.minimum(halvings, 4)).astype(np.float32)
    classes, labels = np.unique(sample.persons[inside], return_inverse=True)
    one_hot = np.eye(len(classes), dtype=np.float32)[labels]
    return SpaceModel(rows, classes, ridge.fit(gram, noise, one_hot), indexes)


def answer_code(answer: str) -> int:
    return int(_codes([answer])[0])


def answer_codes(traces: Sequence[Trace], habits: Sequence[str]) -> Hashes:
    """Zero where a habit does not apply."""
    found = [trace.content.facts.answers | trace.envelope.facts.answers for trace in traces]
    column_of = {habit: column for column, habit in enumerate(habits)}
    columns = np.fromiter(map(column_of.get, chain.from_iterable(found), repeat(-1)), np.int64)
    rows = np.arange(len(found)).repeat([len(answers) for answers in found])
    table = np.zeros((len(traces), len(habits) + 1), np.uint32)  # the last is for any other habit
    table[rows, columns] = _codes(chain.from_iterable(map(dict.values, found)))
    return table[:, :-1].copy()


def _codes(answers: Iterable[str]) -> Hashes:
    return np.fromiter(map(crc32, map(str.encode, answers)), np.uint32) | np.uint32(1)


def _teachers(space: Space, sample: Sample, traces: Sequence[Trace]) -> Mask:
    if space.style_of is None:
        return ~sample.merge
    borrowed = np.array([space.style_of in trace.content.borrowed for trace in traces], bool)
    return sample.original & ~borrowed


def _repeats(bags: BagColumns) -> Mask:
    """Reverts and cherry-picks: most of their lines were written or removed before."""
    pairs = list(zip(bags["written"], bags["removed"], strict=True))
    hashes, source = Postings.of(chain.from_iterable(pairs))
    rows, written, starts = source // 2, source % 2 == 0, run_starts(hashes)
    first = np.repeat(rows[starts], np.diff(starts, append=len(rows)))
    seen = np.bincount(rows[written & (first < rows)], minlength=len(pairs))
    total = np.bincount(rows[written], minlength=len(pairs))
    return (total >= 3) & (seen > 0.9 * total)
