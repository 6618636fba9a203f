"""Boosted trees, evaluated for all rows and trees at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stylo_audit.numeric.arrays import Floats, Ints

_FAIR_PART = 0.03
_NOISE = 1e-6
_STEPS = 2**13
_ROWS = 128  # at a time, so that the work stays in the processor's cache


class Forest(NamedTuple):
    """Complete binary trees, a row each. The children of node `n` are `2n + 1` and `2n + 2`."""

    columns: NDArray[np.int16]
    """The column that each node tests; past the last column, it is one where NaN goes left."""
    thresholds: Floats
    leaves: Floats

    def __call__(self, table: Floats) -> Floats:
        """The log-odds for each row."""
        return self.in_parts(table, 1)[0]

    def in_parts(self, table: Floats, parts: int) -> Floats:
        """The same for each of several forests of one size, whose trees follow each other."""
        scores = np.empty((parts, len(table)), np.float32)
        # Sums of doubles do not depend on the order of adding, which varies with the batch.
        leaves = self.leaves.astype(np.float64)
        for start in range(0, len(table), _ROWS):
            rows = slice(start, start + _ROWS)
            values = leaves.take(self._reached(table[rows]))
            scores[:, rows] = values.reshape(parts, -1, values.shape[1]).sum(axis=1)
        return scores

    def _reached(self, table: Floats) -> Ints:
        """For each tree and row, a place in `leaves`.

        To make every test on whole columns is quicker than to follow each row down.
        """
        trees, inner = self.columns.shape
        both = np.ascontiguousarray(_with_gaps(table).T)

        def leaf_below(node: int) -> NDArray[np.uint8]:
            if node >= inner:
                return np.array(node - inner, np.uint8)
            left, right = leaf_below(2 * node + 1), leaf_below(2 * node + 2)
            goes_right = both[self.columns[:, node]] > self.thresholds[:, node, None]
            return left + goes_right * (right - left)

        return np.arange(trees)[:, None] * (inner + 1) + leaf_below(0)

    def raised_by(self, row: Floats) -> list[int]:
        """The columns that raised one row's score by a fair part of the whole, the most first.

        Each test on the way down is credited with the change in the mean of the leaves below.
        """
        both = _with_gaps(row[None])[0]
        trees, inner = self.columns.shape
        every, nodes, credit = np.arange(trees), np.zeros(trees, np.int64), np.zeros(len(row))
        before = self.leaves.mean(axis=1)
        for depth in range(1, inner.bit_length() + 1):
            columns = self.columns[every, nodes]
            nodes = 2 * nodes + 1 + (both[columns] > self.thresholds[every, nodes])
            below = self.leaves.reshape(trees, 2**depth, -1)[every, nodes + 1 - 2**depth]
            after = below.mean(axis=1)
            credit += np.bincount(columns % len(row), after - before, len(row))
            before = after
        ranked = np.argsort(-credit, kind="stable")
        return ranked[credit[ranked] > _FAIR_PART * np.maximum(credit, 0).sum()].tolist()


def _with_gaps(table: Floats) -> Floats:
    """The table twice: with NaN as the greatest value, and as the least."""
    table, gaps = steadied(table), np.isnan(table)
    return np.hstack([np.where(gaps, np.inf, table), np.where(gaps, -np.inf, table)])


def steadied(table: Floats) -> Floats:
    """Rounded to about four digits.

    A sum's last digits depend on which other commits are in the batch, and a threshold can lie
    right at a value that many commits share, such as a cosine of one.
    """
    fractions, exponents = np.frexp(np.where(np.abs(table) < _NOISE, 0, table))
    return np.ldexp(np.rint(fractions * _STEPS) / _STEPS, exponents)
