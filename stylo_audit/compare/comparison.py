"""A batch of commits to judge, and which commits of the sample each may be compared with."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from stylo_audit import tuning
from stylo_audit.compare.reference import Reference, answer_codes
from stylo_audit.numeric.arrays import Array, Floats, Hashes, Ints, Mask
from stylo_audit.trace import Claim, Trace

Measures = dict[str, Array]
"""For each name, a number for every commit of a comparison. NaN where it does not apply."""

Function = TypeVar("Function", bound=Callable[..., Any])


class Comparison:
    """Masks have a row for each commit under test and a column for each commit of the sample.

    A commit's row does not depend on which other commits are judged with it.
    """

    def __init__(
        self, reference: Reference, traces: Sequence[Trace], claims: Sequence[Claim]
    ) -> None:
        self.reference, self.traces, self.claims = reference, traces, claims
        self.sample = sample = reference.sample
        self.persons = np.array([claim.person for claim in claims], np.int64)
        self.cuts = cuts = np.array([claim.cut for claim in claims], np.int64)
        earlier = sample.positions < cuts[:, None]
        same = sample.persons == self.persons[:, None]
        self.visible: Mask = earlier & sample.shared
        """What had landed before, by anyone."""
        self.theirs: Mask = earlier & same
        """The claimed author's commits, merges included."""
        self.own: Mask = self.theirs & ~sample.merge
        self.others: Mask = self.visible & ~same & ~sample.merge
        self.ages: Floats = (cuts[:, None] - sample.positions).astype(np.float32)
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
    def later(self) -> NDArray[np.int32]:
        """For each of the author's commits, how many more they made after it."""
        order = np.argsort(-self.sample.positions, kind="stable")
        counts = self.own.take(order, axis=1).cumsum(axis=1, dtype=np.int32) - 1
        return counts.take(np.argsort(order), axis=1)

    def recency(self, half_life: float) -> Floats:
        """A weight for each of the author's commits, which halves with each `half_life` more."""
        return _recency(self, half_life)

    @cached_property
    def recent(self) -> Floats:
        return self.recency(30)

    @cached_property
    def crowd(self) -> Floats:
        """A weight for each commit of the others, which falls with its age."""
        return np.divide(self.others, 1 + np.maximum(self.ages, 0) / 200, dtype=np.float32)

    @cached_property
    def answers(self) -> Hashes:
        return answer_codes(self.traces, self.reference.habits)

    def habit(self, name: str) -> tuple[Hashes, Hashes]:
        """The codes of the answers to a habit: of the commits under test, and of the sample."""
        column = self.reference.habits.index(name)
        return self.answers[:, column], self.sample.answers[:, column]

    def own_rows(self, commit: int) -> Ints:
        """The sample's rows for one commit's claimed author, newest first and without gaps."""
        rows = np.flatnonzero(self.own[commit])
        return rows[np.argsort(-self.sample.positions[rows])]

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


@once
def _recency(comparison: Comparison, half_life: float) -> Floats:
    cells = np.flatnonzero(comparison.own)
    weights = np.zeros(comparison.own.shape, np.float32)
    weights.put(cells, np.exp2(-comparison.later.take(cells) / half_life))
    return weights
