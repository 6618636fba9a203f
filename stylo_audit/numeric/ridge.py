"""Kernel ridge regression, one author against the rest, for every prefix of history at once.

With commits in order, the leading corner of the Cholesky factor is the factor of that prefix.
One factorisation therefore serves commits that may see different histories.

NumPy has no triangular solver, and its factorisation works in doubles. So both are done here, a
block at a time, with matrix products.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stylo_audit.numeric.arrays import Floats, Mask

_BLOCK = 64


class Regression(NamedTuple):
    factor: Floats
    """The lower Cholesky factor, with each block on its diagonal inverted. The rest is unused."""
    whitened: Floats
    """The labels, divided by the factor."""
    foreseen: Floats
    """Each row's prediction from the rows before it."""


def fit(gram: Floats, noise: Floats, labels: Floats) -> Regression:
    """Reads only the lower triangle of `gram`, and overwrites it."""
    gram[np.diag_indices_from(gram)] += noise
    for before, block, after in _blocks(len(gram)):
        gram[block.start :, block] -= gram[block.start :, before] @ gram[block, before].T
        inverse = np.tril(np.linalg.inv(np.linalg.cholesky(gram[block, block])))
        gram[block, block] = inverse
        gram[after, block] = gram[after, block] @ inverse.T
    whitened = _solved(gram, labels)
    return Regression(gram, whitened, labels - whitened / gram.diagonal()[:, None])


def predict(model: Regression, similarities: Floats, visible: Mask) -> tuple[Floats, Floats]:
    """Each query's score for every label, and how much of it the visible prefix explains."""
    projected = _solved(model.factor, np.ascontiguousarray(similarities.T))
    projected *= visible.T
    return projected.T @ model.whitened, np.einsum("ij,ij->j", projected, projected)


def _solved(factor: Floats, columns: Floats) -> Floats:
    """The `x` for which the Cholesky factor times `x` is `columns`."""
    solved = np.empty_like(columns)
    for before, block, _ in _blocks(len(factor)):
        rest = columns[block] - factor[block, before] @ solved[before]
        solved[block] = factor[block, block] @ rest
    return solved


def _blocks(size: int) -> Iterator[tuple[slice, slice, slice]]:
    for start in range(0, size, _BLOCK):
        yield slice(start), slice(start, start + _BLOCK), slice(start + _BLOCK, None)
