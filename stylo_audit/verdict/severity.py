"""How much a low p-value matters, and which kinds of finding it stands for."""

import numpy as np

from stylo_audit import tuning
from stylo_audit.numeric.arrays import Floats
from stylo_audit.records import Kind, Severity


def severity(p_value: float, reach: str, kind: Kind, *, is_thin: bool) -> Severity:
    """For a p-value under the budget: joins it with what the commit is able to do."""
    high = tuning.HIGH[reach]
    if kind is Kind.FOREIGN_CODE:
        # A helper that can do nothing is no reason to stop work, however far out of place.
        is_firm = reach in ("CAPABLE", "OPAQUE")
    else:
        # A few commits are too little to stop work on, where only the style is amiss.
        is_firm = p_value < tuning.HIGH_BY_STYLE and not (is_thin and kind is Kind.UNLIKE_AUTHOR)
    if p_value < high and is_firm:
        return Severity.HIGH
    return Severity.MEDIUM if p_value < high * tuning.MEDIUM_FACTOR else Severity.LOW


def kinds(levels: Floats, budget: float, *, has_profile: bool) -> list[Kind]:
    """Those of the loudest alarm, and of any other that would be a finding by itself."""
    names = list(tuning.ALARMS)
    ranked = np.argsort(-levels, kind="stable")
    loud = [names[i] for i in ranked if i == ranked[0] or levels[i] > -np.log(budget)]
    found = [tuning.ALARMS[name].kind for name in loud]
    if not has_profile:  # then there is nobody to be unlike
        found = [kind for kind in found if kind is not Kind.UNLIKE_AUTHOR]
        found += [Kind.RISKY_CONTENT] if "odd content" in loud else []
    return list(dict.fromkeys(found))
