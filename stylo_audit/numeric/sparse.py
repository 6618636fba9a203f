"""Exact cosines between TF-IDF vectors, in NumPy alone.

Features that many commits share go through one matrix product; the rest are paired off one by
one. Folding features into a fixed width would be simpler, but costs about 0.02 of AUC.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylo_audit.numeric.arrays import (
    Array,
    Floats,
    Hashes,
    Ints,
    Mask,
    Rows,
    find,
    ranges,
    run_starts,
    sorted_pairs,
)
from stylo_audit.numeric.bags import unpack

POWER = 0.5
_PAIR_COST = 400  # of one pair, in multiply-adds of a matrix product


class Index(NamedTuple):
    """Unit vectors by feature: `features[i]` is in `rows[starts[i]:starts[i + 1]]`."""

    features: Hashes
    starts: Ints
    rows: Rows
    values: Floats
    weights: Floats
    """Each feature's weight, and then the weight of any other."""


def build(bags: Sequence[bytes], settled: int = 0, like: Index | None = None) -> Index:
    """Weigh features by their rarity in the first `settled` bags, or as `like` does."""
    owners, entries = unpack(bags)
    entries, rows = sorted_pairs(entries, owners)
    firsts = run_starts(entries)
    features, starts = entries[firsts], np.append(firsts, len(entries))
    if like is None:
        seen = np.append(np.add.reduceat(rows < settled, firsts, dtype=np.int64), 0)
        rarity = np.log((settled + 2) / (np.arange(settled + 1) + 2)) + 0.5
        weights = (rarity**POWER).astype(np.float32)[seen]
    else:
        weights = like.weights[np.append(find(like.features, features), -1)]
    values = np.repeat(weights[:-1], np.diff(starts))
    values /= np.sqrt(np.bincount(rows, values * values), dtype=np.float32).take(rows)
    return Index(features, starts, rows, values, weights)


def cosines(left: Index, right: Index, shape: tuple[int, int]) -> Floats:
    """Between each vector of `left` and each of `right`."""
    at = find(right.features, left.features)
    ours, theirs = _runs(left).chosen(at >= 0), _runs(right).chosen(at[at >= 0])
    common = _is_common(ours.lengths, theirs.lengths, shape[0] * shape[1])
    dense = _dense(left, ours.chosen(common), shape[0])
    result = dense.T @ _dense(right, theirs.chosen(common), shape[1])
    ours, theirs = ours.chosen(~common), theirs.chosen(~common)
    partners = _Runs(*(np.repeat(column, ours.lengths) for column in theirs))
    _add_pairs(result, left, ranges(*ours), right, partners)
    return result


def lower_cosines(index: Index, size: int) -> Floats:
    """Among the first `size` vectors. Only the lower triangle and the diagonal are right."""
    starts = index.starts[:-1]
    runs = _Runs(starts, np.add.reduceat(index.rows < size, starts, dtype=np.int64))
    runs = runs.chosen(runs.lengths > 1)
    common = _is_common(runs.lengths, runs.lengths, size * size)
    dense = _dense(index, runs.chosen(common), size)
    result = dense.T @ dense
    rare = runs.chosen(~common)
    entries, firsts = ranges(*rare), np.repeat(rare.starts, rare.lengths)
    _add_pairs(result, index, entries, index, _Runs(firsts, entries - firsts))
    np.fill_diagonal(result, 1)
    return result


def totals(index: Index, weights: Sequence[Floats], rows: Ints, features: Ints) -> list[Floats]:
    """For each pair of a row and a feature: that row's weights of the vectors with the feature.

    Each matrix of `weights` has a column for each vector. `features` are places in the index.
    """
    runs, (height, width) = _runs(index), weights[0].shape
    asked = np.bincount(features, minlength=len(runs.lengths))
    common = _is_common(asked, runs.lengths, height * width)
    has = (_dense(index, runs.chosen(common), width) > 0).astype(np.float32)
    many = common[features]
    places = rows[many], (common.cumsum() - 1)[features[many]]
    rare = runs.chosen(features[~many])
    cells = np.repeat(rows[~many] * width, rare.lengths) + index.rows.take(ranges(*rare))
    found = [np.empty(len(rows), np.float32) for _ in weights]
    for sums, matrix in zip(found, weights, strict=True):
        sums[many] = (matrix @ has.T)[places]
        sums[~many] = np.add.reduceat(matrix.take(cells), rare.lengths.cumsum() - rare.lengths)
    return found


class _Runs(NamedTuple):
    """Stretches of an index's entries."""

    starts: Ints
    lengths: Ints

    def chosen(self, which: Array) -> "_Runs":
        return _Runs(self.starts[which], self.lengths[which])


def _runs(index: Index) -> _Runs:
    """One for each feature."""
    return _Runs(index.starts[:-1], np.diff(index.starts))


def _is_common(ours: Ints, theirs: Ints, cells: int) -> Mask:
    """Whether a feature is quicker to take through a matrix product of so many cells."""
    return ours * theirs > cells // _PAIR_COST + 2 * (ours + theirs)


def _dense(index: Index, runs: _Runs, size: int) -> Floats:
    """A row for each run, and a column for each vector."""
    entries = ranges(*runs)
    matrix = np.zeros((len(runs.lengths), size), np.float32)
    cells = np.repeat(np.arange(len(matrix)) * size, runs.lengths)
    cells += index.rows.take(entries)
    matrix.reshape(-1)[cells] = index.values.take(entries)
    return matrix


def _add_pairs(result: Floats, left: Index, entries: Ints, right: Index, partners: _Runs) -> None:
    """Multiply each entry of `left` with each of its partners in `right`."""
    others = ranges(*partners)
    cells = np.repeat(left.rows.take(entries) * np.int64(result.shape[1]), partners.lengths)
    cells += right.rows.take(others)
    products = np.repeat(left.values.take(entries), partners.lengths)
    products *= right.values.take(others)
    np.add.at(result.reshape(-1), cells, products)
