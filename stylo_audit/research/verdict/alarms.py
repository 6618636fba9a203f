"""Fits each alarm: the weights of its views, and the line from its sum to a share of history."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from stylo_audit import tuning
from stylo_audit.analyses.forgeries import OUTSIDERS
from stylo_audit.numeric.arrays import Array, Floats
from stylo_audit.research.verdict.examples import LEVELS, SETS, Examples
from stylo_audit.scoring.model import PROFILE, Alarms, members, speaking
from stylo_audit.views.table import VIEWS

_SHARES = np.geomspace(0.0005, 0.02, 12)
"""The part of the honest tail that a line is fitted to: around each alarm's own threshold."""
_FEWEST = 2_000  # honest commits that a strength of profile needs for lines of its own


def fit(data: Examples, scores: Floats) -> Alarms:
    views = np.nan_to_num(scores[:, : len(VIEWS)])
    weights = members().astype(np.float32)
    for i, alarm in enumerate(tuning.ALARMS.values()):
        if alarm.taught_by:
            # The views overlap, so each counts for less than its own likelihood ratio.
            paired = data["set"] == SETS.index(
                "planted" if alarm.taught_by in OUTSIDERS else "swapped"
            )
            rows = paired & np.isin(data["level"], (0, LEVELS.index(alarm.taught_by)))
            columns = np.flatnonzero(weights[:, i])
            model = LogisticRegression().fit(views[rows][:, columns], data["level"][rows] > 0)
            weights[columns, i] = model.coef_[0].clip(0)
    sums = np.where(speaking(scores), views @ weights, -np.inf)
    landed, lines = data["set"] == SETS.index("landed"), []
    for profile in range(3):
        own = landed & (scores[:, PROFILE] == profile)
        own = own if own.sum() >= _FEWEST else landed
        lines.append([_line(column) for column in sums[own].T])
    return Alarms(weights, *np.moveaxis(np.array(lines, np.float32), 2, 0))


def _line(sums: Array) -> tuple[float, float]:
    """The slope and offset that give -ln of the share of `sums` that are at least so high."""
    ranked = np.sort(sums)
    levels = ranked[(len(ranked) * (1 - _SHARES)).astype(int)]
    if not len(levels := levels[np.isfinite(levels)]):
        return 1, 0
    surprises = -np.log(1 - ranked.searchsorted(levels) / len(ranked))
    slope = np.polyfit(levels, surprises, 1)[0] if np.ptp(levels) > 0.1 else 1.0
    return float(slope), float((surprises - slope * levels).mean())
