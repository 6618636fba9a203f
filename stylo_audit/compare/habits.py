"""How often the author, and everyone else, gives the answers that a commit gives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylo_audit.compare.comparison import Comparison, once
from stylo_audit.numeric.arrays import Array, distinct, joined

Tally = tuple[Array, Array]
"""The weight of the commits that agree, and of all that have an answer."""


class Shares(NamedTuple):
    """Logarithms, with a row for each commit and a column for each habit. NaN with no answer."""

    own: Array
    """Of the share of the author's commits that agree, with more weight on the latest."""
    odds: Array
    """Of that share over the share among other people's commits."""


def shares(comparison: Comparison, habits: Sequence[str]) -> Shares:
    columns = [comparison.reference.habits.index(habit) for habit in habits]
    return Shares(*(table[:, columns] for table in _all_shares(comparison)))


def blended(lately: Tally, ever: Tally, crowd: Tally) -> tuple[Array, Array]:
    """The author's share and other people's.

    Each estimate leans on the next broader one, so that few commits do not give extremes.
    """
    common = (crowd[0] + 0.3) / (crowd[1] + 1)
    long_run = (ever[0] + 0.5 * common + 0.02) / (ever[1] + 0.55)
    return (lately[0] + 3 * long_run) / (lately[1] + 3), common


@once
def _all_shares(comparison: Comparison) -> Shares:
    own, common = blended(*_own_tallies(comparison), _crowd_tally(comparison))
    absent = np.where(comparison.answers == 0, np.nan, 0)
    return Shares(np.log(own) + absent, np.log(own / common) + absent)


def _own_tallies(comparison: Comparison) -> tuple[Tally, Tally]:
    """For each commit and habit: lately, and in the long run."""
    weights = np.stack([comparison.recency(6), comparison.recency(80)])
    agree, applies = np.zeros((2, len(weights), *comparison.answers.shape), np.float32)
    for commit, answers in enumerate(comparison.answers):
        known = comparison.sample.answers[comparison.own_rows(commit)]
        own = weights[:, commit, : len(known)]
        agree[:, commit], applies[:, commit] = own @ (known == answers), own @ (known != 0)
    return (agree[0], applies[0]), (agree[1], applies[1])


def _crowd_tally(comparison: Comparison) -> Tally:
    """Each answer that the commits give is looked for once."""
    known, answers = comparison.sample.answers[comparison.shared].T, comparison.answers
    habits = np.tile(np.arange(len(known)), len(answers))
    pairs = joined(habits, answers.reshape(-1))
    given = distinct(pairs)
    gives = known[given >> 32] == given.astype(np.uint32)[:, None]
    agree = comparison.crowd @ gives.T.astype(np.float32)
    places = given.searchsorted(pairs).reshape(answers.shape)
    applies = comparison.crowd @ (known != 0).T.astype(np.float32)
    return np.take_along_axis(agree, places, axis=1), applies
