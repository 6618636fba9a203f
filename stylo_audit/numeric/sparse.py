"""Exact cosines between TF-IDF vectors, in NumPy alone.

Features that many commits share go through one matrix product; the rest are paired off one by
one. Folding features into a fixed width would be simpler, but costs about 0.02 of AUC.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylo_audit.numeric.arrays import (
    Floats,
    Hashes,
    Ints,
    Rows,
    find,
    ranges,
    run_starts,
    sorted_pairs,
)
from stylo_audit.numeric.bags import unpack

POWER = 0.5
_PAIR_COST = 700  # of one pair, in multiply-adds of a matrix product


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


def head(index: Index, count: int) -> Index:
    """The first `count` vectors. The others' features stay listed, with no rows."""
    keep = index.rows < count
    starts = np.append(0, keep.cumsum())[index.starts]
    return index._replace(starts=starts, rows=index.rows[keep], values=index.values[keep])


def cosines(left: Index, right: Index, shape: tuple[int, int]) -> Floats:
    """Pass the same index twice to have each pair worked out only once."""
    at = find(right.features, left.features)
    mine = np.flatnonzero(at >= 0)
    theirs = at[mine]
    ours, others = np.diff(left.starts)[mine], np.diff(right.starts)[theirs]
    common = ours * others > shape[0] * shape[1] // _PAIR_COST + 2 * (ours + others)
    dense = _dense(left, mine[common], shape[0])
    result = dense.T @ (dense if left is right else _dense(right, theirs[common], shape[1]))

    rare = ~common
    entries = ranges(left.starts[mine[rare]], ours[rare])
    firsts = np.repeat(right.starts[theirs[rare]], ours[rare])
    counts = entries - firsts if left is right else np.repeat(others[rare], ours[rare])
    partners = ranges(firsts, counts)
    cells = np.repeat(left.rows[entries] * np.int64(shape[1]), counts) + right.rows.take(partners)
    products = np.repeat(left.values[entries], counts) * right.values.take(partners)
    paired = np.zeros(shape, np.float32)
    np.add.at(paired.reshape(-1), cells, products)
    result += paired
    if left is right:
        result += paired.T
        np.fill_diagonal(result, 1)
    return result


def _dense(index: Index, chosen: Ints, size: int) -> Floats:
    counts = np.diff(index.starts)[chosen]
    entries = ranges(index.starts[chosen], counts)
    matrix = np.zeros((len(chosen), size), np.float32)
    cells = np.repeat(np.arange(len(chosen)) * size, counts) + index.rows.take(entries)
    matrix.reshape(-1)[cells] = index.values.take(entries)
    return matrix
