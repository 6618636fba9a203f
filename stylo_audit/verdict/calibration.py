"""From a score to a p-value: the share of honest commits that score at least as high."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from stylo_audit.numeric.arrays import Array, Floats
from stylo_audit.tuning import LOCAL_TAIL, MOST_LENIENCY, ORDINARY, PRIOR_COMMITS, TAIL

_BLUR = 0.15
_CEILING_POWER = 0.1


class Calibration:
    """The shipped honest scores, corrected by how the repository's own compare with them.

    A p-value falls strictly with the score, also past the highest ever seen, so it has no ties.
    `own` gives the repository's scores. It is called only for one that stands out, since a cold
    check would spend most of its time on them.
    """

    def __init__(self, own: Callable[[], Floats], prior: Floats) -> None:
        self._load = own
        ranked = np.sort(prior[~np.isnan(prior)]).astype(np.float64)
        self._body = ranked[: int(len(ranked) * (1 - TAIL))]
        self._log_shares = np.log(1 - np.arange(len(self._body)) / len(ranked))
        self._shape, self._scale = _pareto(ranked[len(self._body) :] - self._body[-1])
        self._farthest = ranked[int(len(ranked) * (1 - LOCAL_TAIL))]

    def __call__(self, scores: Floats, under: Array | float = ORDINARY) -> Array:
        """Only where the shipped scores give a p-value under `under` is it corrected."""
        expected = self.uncorrected(scores)
        if not (stands_out := expected < under).any():
            return expected
        # The ceiling keeps corrected values under ordinary ones, and in their order.
        ceiling = ORDINARY * (expected / ORDINARY) ** _CEILING_POWER
        corrected = np.minimum(expected * self._correction(scores), ceiling)
        return np.where(stands_out, corrected, expected)

    @cached_property
    def _own(self) -> Floats:
        own = self._load()
        return np.sort(own[~np.isnan(own)])

    def _correction(self, scores: Floats) -> Array:
        seen = np.minimum(scores, self._farthest)  # further out, the repository has too few
        steps, own = (-_BLUR, 0, _BLUR), self._own
        higher = np.mean([len(own) - own.searchsorted(seen + step) for step in steps], axis=0)
        factor = (higher / self.uncorrected(seen) + PRIOR_COMMITS) / (len(own) + PRIOR_COMMITS)
        return np.minimum(factor, MOST_LENIENCY)

    def uncorrected(self, scores: Array) -> Array:
        """By the shipped scores alone."""
        beyond = np.maximum(scores.astype(np.float64) - self._body[-1], 0)
        tail = np.log1p(self._shape * beyond / self._scale) / self._shape
        return np.exp(np.interp(scores, self._body, self._log_shares) - tail)


def _pareto(excess: Array) -> tuple[float, float]:
    """The shape and scale of a generalised Pareto distribution, by probability-weighted moments.

    `excess` is sorted. The shape is kept positive, since no score is out of an honest reach.
    """
    mean = max(float(excess.mean()), 0.05)
    weighted = float((excess * (1 - (np.arange(len(excess)) + 0.65) / len(excess))).mean())
    shape = min(max(2 - mean / max(mean - 2 * weighted, 1e-9), 0.01), 0.4)
    return shape, mean * (1 - shape)
