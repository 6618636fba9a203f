"""The types of array that the package passes around, and summaries of their rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Hashes = NDArray[np.uint32]
Rows = NDArray[np.int32]
Pairs = NDArray[np.uint64]
Mask = NDArray[np.bool_]
Array = NDArray[Any]


def ratio(top: Array, bottom: Array) -> Array:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


def weighted(values: Array, weights: Array) -> Array:
    """The weighted mean of each row."""
    kind = np.result_type(values, weights, np.float32)
    values, weights = values.astype(kind, copy=False), weights.astype(kind, copy=False)
    # The same routine for both sums, so that a mean of ones is exactly one.
    return ratio(np.vecdot(values, weights), np.vecdot(np.ones(weights.shape[1], kind), weights))


def highest(values: Array, mask: Mask) -> Array:
    """The greatest value under the mask in each row. NaN where the mask is empty."""
    top = np.where(mask, values, -np.inf).max(axis=1, initial=-np.inf)
    return np.where(np.isfinite(top), top, np.nan)


def unit(matrix: Floats) -> Floats:
    """Scales each row to length one, in place."""
    matrix /= np.maximum(np.sqrt(np.einsum("ij,ij->i", matrix, matrix)), 1e-9)[:, None]
    return matrix


def ranges(starts: Ints, counts: Ints) -> Ints:
    """`range(start, start + count)` for each pair, one after another."""
    numbers = np.repeat(starts - (counts.cumsum() - counts), counts)
    numbers += np.arange(len(numbers))
    return numbers


def joined(major: Array, minor: Array) -> Pairs:
    """Two numbers of 32 bits, neither negative, as one that sorts as the pair does."""
    halves = np.empty((len(major), 2), "<u4")
    halves[:, 0], halves[:, 1] = minor, major
    return halves.view("<u8").reshape(-1)


def sorted_pairs(hashes: Hashes, rows: Array) -> tuple[Hashes, Rows]:
    """The distinct pairs, by hash and then by row."""
    pairs = distinct(joined(hashes, rows))
    return pairs.view("<u4")[1::2].copy(), pairs.view("<i4")[::2].copy()


class Places:
    """Where each value is in an array of numbers from -1, without a search of it all each time."""

    def __init__(self, values: Array) -> None:
        pairs = sorted_pairs(values + 1, np.arange(len(values)))
        self._values, self._places = (column.astype(np.int64) for column in pairs)

    def of(self, value: int) -> Ints:
        start, stop = self._values.searchsorted([value + 1, value + 2])
        return self._places[start:stop]


def run_starts(values: Array) -> Ints:
    """Where each run of equal values begins."""
    return np.flatnonzero(_is_first(values))


def _is_first(values: Array) -> Mask:
    is_first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    return is_first


def distinct(values: Array) -> Array:
    """As `np.unique`, which is slower and imports `numpy.ma`, at a cost to the hook."""
    ranked = np.sort(values)
    return ranked[_is_first(ranked)]


def find(ranked: Array, wanted: Array) -> Ints:
    """Where each of `wanted` is in a sorted array, or -1."""
    if not len(ranked):
        return np.full(len(wanted), -1)
    at = np.minimum(ranked.searchsorted(wanted), len(ranked) - 1)
    return np.where(ranked[at] == wanted, at, -1)
