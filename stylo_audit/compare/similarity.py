"""How much a commit resembles its author's commits, and everyone else's, in one space."""

from typing import NamedTuple

import numpy as np

from stylo_audit.compare.comparison import Comparison, Measures, once
from stylo_audit.compare.reference import Space
from stylo_audit.numeric import ridge, sparse
from stylo_audit.numeric.arrays import Array, Floats, Ints, find, highest, ratio, weighted
from stylo_audit.numeric.bags import unpack

_FEW = 4  # features that count as the worst, and as the best


class Likeness(NamedTuple):
    present: Ints
    """The commits under test that are in the space."""
    values: Floats
    """A row for each of those, and a column for each of the space's rows of the sample."""


@once
def likeness(comparison: Comparison, space: Space) -> Likeness:
    model, traces = comparison.reference.spaces[space.name], comparison.traces
    present = np.flatnonzero([bool(trace.bag(space.name)) for trace in traces])
    shape = len(present), len(model.rows)
    values = np.zeros(shape, np.float32)
    for term in space.terms:
        known = model.indexes[term.bag]
        asked = sparse.build([traces[i].bag(term.bag) for i in present.tolist()], like=known)
        values += term.of(sparse.cosines(asked, known, shape))
    return Likeness(present, values)


@once
def to_sample(comparison: Comparison, space: Space) -> Floats:
    """The likeness of every commit under test to every row of the sample; zero outside `space`."""
    present, values = likeness(comparison, space)
    whole = np.zeros(comparison.own.shape, np.float32)
    whole[np.ix_(present, comparison.reference.spaces[space.name].rows)] = values
    return whole


def odds(comparison: Comparison, space: Space) -> Measures:
    """Feature by feature: how much likelier is the author to use it than the others are?"""
    model = comparison.reference.spaces[space.name]
    known, count = model.indexes[space.name], len(comparison)
    commits, features = unpack(trace.bag(space.name) for trace in comparison.traces)
    at = find(known.features, features)
    commits, at = commits[at >= 0], at[at >= 0]
    weights = [x.take(model.rows, axis=1) for x in (comparison.recency(100), comparison.crowd)]
    own, others = sparse.totals(known, weights, commits, at)
    all_own, all_others = (matrix.sum(axis=1)[commits] for matrix in weights)
    common = (own + others + 0.5) / (all_own + all_others + 1)
    each = np.log((own + 8 * common) / (all_own + 8) * (all_others + 8) / (others + 8 * common))

    used = np.flatnonzero(own + others > 0)
    used = used[np.lexsort((each[used], commits[used]))]
    commits, each = commits[used], each[used]
    sizes = np.bincount(commits, minlength=count)
    rank = np.arange(len(each)) - (sizes.cumsum() - sizes)[commits]
    total, worst, best = (
        np.bincount(commits, each * chosen, count)
        for chosen in (True, rank < _FEW, rank >= sizes[commits] - _FEW)
    )
    found = {
        "mean odds": ratio(total, sizes),
        "total odds": ratio(total, np.sqrt(sizes)),
        "worst features": ratio(worst, np.minimum(sizes, _FEW)),
        "best features": ratio(best, np.minimum(sizes, _FEW)),
    }
    return {f"{space.name} {label}": values for label, values in found.items()}


def measure(comparison: Comparison, space: Space) -> Measures:
    """The regression's score for the claimed author, and the nearest neighbours, in context."""
    name, model = space.name, comparison.reference.spaces[space.name]
    present, cosines = likeness(comparison, space)

    def in_space(matrix: Array) -> Array:
        return matrix[present].take(model.rows, axis=1)

    own, others = in_space(comparison.own), in_space(comparison.others)
    recent, crowd = in_space(comparison.recent), in_space(comparison.crowd)
    inside = len(model.regression.factor)
    visible = (own | others)[:, :inside]
    scores, explained = ridge.predict(model.regression, cosines[:, :inside], visible)
    is_claimed = model.classes == comparison.persons[present, None]
    count = own[:, :inside].sum(axis=1)
    score = np.where(count > 0, (scores * is_claimed).sum(axis=1), np.nan)

    # What the model gave this author on their own earlier commits, and on other people's.
    earlier = np.zeros(visible.shape, np.float32)
    commits, classes = np.nonzero(is_claimed)
    earlier[commits] = model.regression.foreseen.take(classes, axis=1).T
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
        "own rank": weighted(earlier <= score[:, None], recent[:, :inside]),
        "own spread": np.sqrt(weighted(np.square(earlier - usual[:, None]), recent[:, :inside])),
        "foreign rank": weighted(earlier >= score[:, None], crowd[:, :inside]),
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
        measures[f"{name} {label}"] = column = np.full(len(comparison), np.nan, np.float32)
        column[present] = values
    return measures
