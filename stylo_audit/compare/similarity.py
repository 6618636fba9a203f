"""How much a commit resembles its author's commits, and everyone else's, in one space."""

from typing import NamedTuple

import numpy as np

from stylo_audit.compare.comparison import Comparison, Measures, once
from stylo_audit.compare.reference import Space
from stylo_audit.numeric import ridge, sparse
from stylo_audit.numeric.arrays import Array, Floats, Ints, find, highest, ratio, weighted
from stylo_audit.numeric.bags import sizes_of, unpack

_FEW = 4  # features that count as the worst, and as the best


class Likeness(NamedTuple):
    present: Ints
    """The commits under test that are in the space."""
    values: Floats
    """A row for each of those. A column for each of the space's rows of the sample, then zeros."""
    columns: Ints
    """For each row of the sample, its column. It is -1, the last, if it is not in the space."""


@once
def likeness(comparison: Comparison, space: Space) -> Likeness:
    model = comparison.reference.spaces[space.name]
    present = np.flatnonzero(sizes_of(comparison.bags[space.name]))
    shape = len(present), len(model.rows) + 1
    values = np.zeros(shape, np.float32)
    for term in space.terms:
        known, bags = model.indexes[term.bag], comparison.bags[term.bag]
        asked = sparse.build([bags[i] for i in present.tolist()], like=known)
        values += term.of(sparse.cosines(asked, known, shape))
    columns = np.full(len(comparison.sample.positions), -1)
    columns[model.rows] = np.arange(len(model.rows))
    return Likeness(present, values, columns)


def to_sample(comparison: Comparison, space: Space, commit: int) -> Floats:
    """One commit's likeness to every row of the sample; zero outside `space`."""
    present, values, columns = likeness(comparison, space)
    if commit not in present:
        return np.zeros(len(columns), np.float32)
    return values[present.searchsorted(commit), columns]


def to_seen(comparison: Comparison, space: Space) -> Floats:
    """Every commit's likeness to its author's `history`, and then to the shared sample."""
    present, values, columns = likeness(comparison, space)
    own = np.take_along_axis(values, columns[comparison.history.rows[present]], axis=1)
    found = np.hstack([own, values.take(columns[comparison.shared], axis=1)])
    whole = np.zeros((len(comparison), found.shape[1]), np.float32)
    whole[present] = found
    return whole


def odds(comparison: Comparison, space: Space) -> Measures:
    """Feature by feature: how much likelier is the author to use it than the others are?"""
    model = comparison.reference.spaces[space.name]
    known, count = model.indexes[space.name], len(comparison)
    commits, features = unpack(comparison.bags[space.name])
    at = find(known.features, features)
    commits, at = commits[at >= 0], at[at >= 0]
    weights = _weights(comparison, space)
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


def _weights(comparison: Comparison, space: Space) -> list[Floats]:
    """For each commit and column of its `Likeness`: as the author's, and as somebody else's."""
    _, values, columns = likeness(comparison, space)
    rows, filled = comparison.history
    own, others = np.zeros((2, len(comparison), values.shape[1]), np.float32)
    own[filled.nonzero()[0], columns[rows[filled]]] = comparison.recency(100)[filled]
    own[:, -1] = 0
    model = comparison.reference.spaces[space.name]
    others[:, : len(model.shared)] = comparison.crowd.take(model.shared, axis=1)
    return [own, others]


def measure(comparison: Comparison, space: Space) -> Measures:
    """The regression's score for the claimed author, and the nearest neighbours, in context."""
    name, model = space.name, comparison.reference.spaces[space.name]
    present, cosines, columns = likeness(comparison, space)

    def in_space(matrix: Array) -> Array:
        return matrix[present].take(model.shared, axis=1)

    others, crowd = in_space(comparison.others), in_space(comparison.crowd)
    to_shared = cosines[:, : len(model.shared)]
    own_columns = columns[comparison.history.rows[present]]
    own = comparison.history.filled[present] & (own_columns >= 0)
    to_own = np.take_along_axis(cosines, own_columns, axis=1)
    recent = comparison.recent[present] * own

    scores, explained = ridge.predict(model.regression, to_shared, in_space(comparison.visible))
    is_claimed = model.classes == comparison.persons[present, None]
    is_example = own & (own_columns < len(model.shared))
    count = is_example.sum(axis=1)
    score = np.where(count > 0, (scores * is_claimed).sum(axis=1), np.nan)

    # What the model gave this author on their own earlier commits, and on other people's.
    earlier = np.zeros(to_shared.shape, np.float32)
    commits, classes = np.nonzero(is_claimed)
    earlier[commits] = model.regression.foreseen.take(classes, axis=1).T
    on_own, examples = np.zeros_like(to_own), recent * is_example
    on_own[is_example] = earlier[is_example.nonzero()[0], own_columns[is_example]]
    usual, foreign = weighted(on_own, examples), weighted(earlier, crowd)
    spread = np.sqrt(weighted(np.square(earlier - foreign[:, None]), crowd))

    near_own, near_other = highest(to_own, own), highest(to_shared, others)
    mean_own, mean_other = weighted(to_own, recent), weighted(to_shared, crowd)
    rival = np.nan_to_num(highest(scores, ~is_claimed))
    found = {
        "score": score,
        "rival": rival,
        "lead": score - rival,
        "usual": usual,
        "foreign": foreign,
        "place": (score - foreign) / (np.maximum(usual - foreign, 0) + 0.03),
        "surprise": (score - foreign) / (spread + 0.005),
        "own rank": weighted(on_own <= score[:, None], examples),
        "own spread": np.sqrt(weighted(np.square(on_own - usual[:, None]), examples)),
        "foreign rank": weighted(earlier >= score[:, None], crowd),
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
