"""How often honest commits look risky."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from stylo_audit.content.calibration import RiskScale
from stylo_audit.content.risk import Risk
from stylo_audit.records import Severity

_STEP = 0.5
_TAIL = 30  # the highest scores, which are too few to count and give the tail's slope instead


def calibrate(scores: Sequence[float]) -> RiskScale:
    ranked = np.sort(np.array(scores))
    edge = ranked[max(len(ranked) - _TAIL, 0)]
    knots = [0.0, 0.01, *np.arange(_STEP, edge, _STEP)]
    shares = 1 - np.searchsorted(ranked, knots) / (len(ranked) + 1)
    excess = ranked[ranked >= knots[-1]] - knots[-1]
    return RiskScale(
        commits=len(ranked),
        scores=[float(knot) for knot in knots],
        surprises=[round(float(-np.log(share)) + 0.0, 3) for share in shares],
        slope=round(float((len(excess) + 1) / (excess.sum() + 1)), 3),
    )


def table(risks: Sequence[Risk]) -> str:
    counts = Counter(risk.severity for risk in risks)
    rows = [(level.value, counts[level]) for level in Severity]
    rows.append(("any finding", len(risks) - counts[None]))
    lines = [f"{name:12}{count:>8,}{count / len(risks):>9.3%}" for name, count in rows]
    return "\n".join([f"{'commits':12}{len(risks):>8,}", *lines])
