"""From points to the share of honest commits that have as many."""

from functools import cache

import msgspec
import numpy as np

from stylo_audit.resources import WEIGHTS

FILE = WEIGHTS / "content.json"


class RiskScale(msgspec.Struct, frozen=True):
    """`surprises[i]` is -ln of the share of honest commits with at least `scores[i]`."""

    commits: int
    scores: list[float]
    surprises: list[float]
    slope: float
    """Of the exponential tail past the last score."""

    def surprise(self, score: float) -> float:
        beyond = max(score - self.scores[-1], 0.0)
        return float(np.interp(score, self.scores, self.surprises)) + self.slope * beyond


@cache
def shipped() -> RiskScale:
    return msgspec.json.decode(FILE.read_bytes(), type=RiskScale)
