"""A batch of commits to judge, and which commits of the sample each may be compared with."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from stylo_audit import tuning
from stylo_audit.compare.reference import Reference, answer_codes
from stylo_audit.numeric.arrays import Array, Floats, Hashes, Ints, Mask, joined
from stylo_audit.trace import BagColumns, Claim, Trace

Measures = dict[str, Array]
"""For each name, a number for every commit of a comparison. NaN where it does not apply."""

Function = TypeVar("Function", bound=Callable[..., Any])


class History(NamedTuple):
    """For each commit under test, its claimed author's commits from the newest, merges aside."""

    rows: Ints
    """Of the sample."""
    filled: Mask
    """False where an author has no more."""


class Comparison:
    """Masks have a row for each commit under test and a column for each commit of the sample.

    Most of that is the shared sample, which is of a fixed size. The rest grows with the number of
    authors who are judged together, though each commit sees few rows of it. So numbers are kept in
    two narrower kinds of table: one for the shared sample, and one that follows `history`.

    A commit's row does not depend on which other commits are judged with it.
    """

    def __init__(
        self, reference: Reference, traces: Sequence[Trace], claims: Sequence[Claim]
    ) -> None:
        self.reference, self.traces, self.claims = reference, traces, claims
        self.sample = sample = reference.sample
        self.bags = BagColumns(traces)
        self.persons = np.array([claim.person for claim in claims], np.int64)
        self.cuts = np.array([claim.cut for claim in claims], np.int64)
        self.shared = slice(np.count_nonzero(sample.shared))
        """The columns of the shared sample."""
        earlier = sample.positions < self.cuts[:, None]
        same = sample.persons == self.persons[:, None]
        self.visible: Mask = earlier & sample.shared
        """What had landed before, by anyone."""
        self.theirs: Mask = earlier & same
        """The claimed author's commits, merges included."""
        self.own: Mask = self.theirs & ~sample.merge
        self.others: Mask = self.visible & ~same & ~sample.merge
        self.results: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.traces)

    def part(self, rows: Ints) -> "Comparison":
        traces, claims = [self.traces[i] for i in rows], [self.claims[i] for i in rows]
        return Comparison(self.reference, traces, claims)

    @cached_property
    def profiled(self) -> tuple[Ints, "Comparison"]:
        """The commits whose author has a profile, and the comparison of those alone."""
        rows = np.flatnonzero([claim.commits >= tuning.MIN_PROFILE for claim in self.claims])
        return rows, self.part(rows)

    @cached_property
    def history(self) -> History:
        (written,) = np.nonzero(~self.sample.merge)
        keys = joined(self.sample.persons[written] + 1, self.sample.positions[written])
        order = np.argsort(keys)
        ends = keys[order].searchsorted(joined(self.persons + 1, self.cuts))
        counts = np.count_nonzero(self.own, axis=1)
        back = np.arange(counts.max(initial=0))
        rows = written[order].take(ends[:, None] - 1 - back, mode="clip")
        return History(rows, back < counts[:, None])

    def recency(self, half_life: float) -> Floats:
        """A weight for each commit of `history`, which halves with each `half_life` later ones."""
        later = np.arange(self.history.rows.shape[1])
        return np.multiply(self.history.filled, np.exp2(-later / half_life), dtype=np.float32)

    @cached_property
    def recent(self) -> Floats:
        return self.recency(30)

    @cached_property
    def crowd(self) -> Floats:
        """A weight for each commit of the others in the shared sample."""
        return self.others[:, self.shared] * self.freshness(self.shared)

    def freshness(self, rows: Ints | slice) -> Floats:
        """A weight for these rows of the sample, which falls with their age."""
        ages = self.cuts[:, None] - self.sample.positions[rows]
        return np.reciprocal(1 + np.maximum(ages.astype(np.float32), 0) / 200)

    @cached_property
    def answers(self) -> Hashes:
        return answer_codes(self.traces, self.reference.habits)

    def habit(self, name: str) -> tuple[Hashes, Hashes]:
        """The codes of the answers to a habit: of the commits under test, and of the sample."""
        column = self.reference.habits.index(name)
        return self.answers[:, column], self.sample.answers[:, column]

    def own_rows(self, commit: int) -> Ints:
        """The sample's rows for one commit's claimed author, newest first and without gaps."""
        return self.history.rows[commit, self.history.filled[commit]]

    def nearest(self, likeness: Floats) -> tuple[str, ...]:
        """The ids of the few commits of the sample with the greatest likeness above zero."""
        rows = np.argsort(-likeness, kind="stable")[:3]
        return tuple(self.reference.traces[row].sha for row in rows if likeness[row] > 0)


def once(function: Function) -> Function:
    """For a function of a comparison that several views, or a view and its reasons, call."""

    @wraps(function)
    def remembered(comparison: Comparison, *arguments: Hashable) -> Any:
        key = function, arguments
        if key not in comparison.results:
            comparison.results[key] = function(comparison, *arguments)
        return comparison.results[key]

    return cast(Function, remembered)
