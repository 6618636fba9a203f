"""From a score to a p-value: the share of honest commits that score at least as high."""

import numpy as np

from stylo_audit.numeric.arrays import Array, Floats
from stylo_audit.tuning import TAIL


class Calibration:
    """Ranks scores among those of honest commits in the training repositories.

    A p-value falls strictly with the score, also past the highest ever seen, so it has no ties.
    The repository's own scores have no say, so earlier forgeries cannot raise it.
    """

    def __init__(self, honest: Floats) -> None:
        ranked = np.sort(honest[~np.isnan(honest)]).astype(np.float64)
        self._body = ranked[: int(len(ranked) * (1 - TAIL))]
        self._log_shares = np.log(1 - np.arange(len(self._body)) / len(ranked))
        self._shape, self._scale = _pareto(ranked[len(self._body) :] - self._body[-1])

    def __call__(self, scores: Array) -> Array:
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
