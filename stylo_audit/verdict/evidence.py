"""Gathers every measure of a trial, view by view."""

import numpy as np

from stylo_audit.verdict import habits, likeness, neighbours, subject
from stylo_audit.verdict.spaces import SPACES
from stylo_audit.verdict.trial import Measures, Trial, highest, ratio


def gather(trial: Trial) -> dict[str, Measures]:
    """The measures of each view; of "fit", which compares message and change; and "context"."""
    evidence = habits.measure(trial)
    cosines = {}
    for name, (view, _) in SPACES.items():
        present, found = likeness.similarities(trial, name)
        evidence[view] |= likeness.measure(trial, name, present, found)
        if name in ("message", "paths"):
            evidence[view] |= likeness.odds(trial, name)
            cosines[name] = np.zeros(trial.own.shape, np.float32)
            cosines[name][np.ix_(present, trial.pool[f"{name}.rows"])] = found
    nearest = neighbours.measure(trial)
    evidence["code"] |= nearest[True]
    evidence["text"] |= nearest[False]
    evidence["paths"] |= subject.ownership(trial)
    sizes = np.array([trace.content.added for trace in trial.traces])
    evidence["fit"] = subject.agreement(trial)
    evidence["fit"] |= subject.precedent(trial, cosines["message"], cosines["paths"], sizes)
    evidence["context"] = _context(trial)
    return evidence


def _context(trial: Trial) -> Measures:
    """How much there is to go on: the size of the commit and the strength of the profile."""
    contents = [trace.content for trace in trial.traces]
    active = (trial.own / (1 + np.maximum(trial.ages, 0) / 200)).sum(axis=1)
    times = np.array([trace.envelope.time for trace in trial.traces])
    since = (times[:, None] - trial.pool["times"]).astype(np.float32)
    return {
        "profile": trial.own.sum(axis=1).astype(np.float32),
        "activity": ratio(active, active + trial.crowd.sum(axis=1)),
        "absence": -highest(-trial.ages, trial.own),
        "staleness": np.maximum(-highest(-since, trial.own), 3 * 86_400),
        "python size": np.array([content.python_size for content in contents], np.float32),
        "text size": np.array([content.text_size for content in contents], np.float32),
        "files": np.array([content.files for content in contents], np.float32),
        "removed": np.array([content.removed for content in contents], np.float32),
    }
