"""How much a finding matters, and what kinds it has."""

import numpy as np

from stylo_audit import tuning
from stylo_audit.content.reach import Reach
from stylo_audit.numeric.arrays import Floats
from stylo_audit.records import Kind, Severity
from stylo_audit.verdict.model import PROFILE, REACH, SEVERITY, THIN


def risk_of(scores: Floats) -> Severity | None:
    """The severity of a commit's content, if that is a finding whoever wrote it."""
    return None if np.isnan(scores[SEVERITY]) else list(Severity)[int(scores[SEVERITY])]


def severity(p_value: float, scores: Floats, kind: Kind) -> Severity:
    """For a p-value under the budget: joins it with what the commit is able to do."""
    high = tuning.HIGH[Reach(int(scores[REACH])).name]
    # A few commits are too little to stop work on, where only the style is amiss.
    is_firm = kind is not Kind.UNLIKE_AUTHOR or scores[PROFILE] != THIN
    if (p_value < high and is_firm) or risk_of(scores) is Severity.MEDIUM:
        return Severity.HIGH
    return Severity.MEDIUM if p_value < high * tuning.MEDIUM_FACTOR else Severity.LOW


def kinds(levels: Floats, budget: float) -> list[Kind]:
    """Those of the loudest alarm, and of any other that would be a finding by itself."""
    alarms = list(tuning.ALARMS.values())
    ranked = np.argsort(-levels, kind="stable")
    loud = [ranked[0], *(i for i in ranked if levels[i] > -np.log(budget))]
    return list(dict.fromkeys(alarms[i].kind for i in loud))
