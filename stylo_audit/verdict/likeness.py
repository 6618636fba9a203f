"""How much a commit resembles its author's commits, and everyone else's, in one space."""

import numpy as np

from stylo_audit.verdict import ridge, spaces
from stylo_audit.verdict.pool import ENCODED, mean_vectors
from stylo_audit.verdict.trial import Measures, Trial, highest, ratio, weighted


def similarities(trial: Trial, name: str) -> tuple[np.ndarray, ridge.Floats]:
    """The commits that have something in this space, and their cosines with the pool's."""
    if name == ENCODED:
        owner, vectors = trial.snippets
        python = np.array([p.python for t in trial.traces for p in t.content.places], bool)
        present, vectors = mean_vectors(owner[python], vectors[python])
    else:
        present = np.flatnonzero([bool(trace.bag(name)) for trace in trial.traces])
        bags = [trial.traces[i].bag(name) for i in present]
        vectors = spaces.vectors(bags, trial.pool[f"{name}.rarity"], spaces.WIDTHS[name])
    return present, vectors @ trial.pool[f"{name}.vectors"].T


def measure(trial: Trial, name: str, present: np.ndarray, cosines: ridge.Floats) -> Measures:
    pool = trial.pool
    rows, classes = pool[f"{name}.rows"], pool[f"{name}.classes"]
    factor, foreseen = pool[f"{name}.factor"], pool[f"{name}.foreseen"]
    inside = len(factor)
    own, others = trial.own[present][:, rows], trial.others[present][:, rows]
    visible = (own | others)[:, :inside]
    scores, explained = ridge.predict(
        cosines[:, :inside], factor, pool[f"{name}.whitened"], visible
    )
    is_claimed = classes == trial.persons[present, None]
    count = own[:, :inside].sum(axis=1)
    score = np.where(count > 0, (scores * is_claimed).sum(axis=1), np.nan)

    # What the model gave this author on their own earlier commits, and on other people's.
    earlier = is_claimed.astype(np.float32) @ foreseen.T
    recent, crowd = trial.recent[present][:, rows], trial.crowd[present][:, rows]
    usual = weighted(earlier, recent[:, :inside])
    foreign = weighted(earlier, crowd[:, :inside])
    spread = np.sqrt(weighted(np.square(earlier - foreign[:, None]), crowd[:, :inside]))

    near_own, near_other = highest(cosines, own), highest(cosines, others)
    mean_own, mean_other = weighted(cosines, recent), weighted(cosines, crowd)
    rival = np.nan_to_num(highest(scores, ~is_claimed))
    found = {
        "score": score,
        "rival": rival,
        "lead": score - rival,
        "usual": usual,
        "foreign": foreign,
        "place": (score - foreign) / (np.maximum(usual - foreign, 0) + 0.03),
        "surprise": (score - foreign) / (spread + 0.005),
        "explained": explained,
        "examples": count,
        "near": near_own,
        "near margin": near_own - near_other,
        "near ratio": ratio(near_own + 0.02, near_other + 0.02),
        "mean margin": mean_own - mean_other,
        "mean ratio": ratio(mean_own + 0.01, mean_other + 0.01),
    }
    measures: Measures = {}
    for label, values in found.items():
        measures[f"{name} {label}"] = column = np.full(len(trial), np.nan, np.float32)
        column[present] = values
    return measures
