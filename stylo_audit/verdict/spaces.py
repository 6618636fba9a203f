"""Turns traces into unit vectors, weighted by what is rare in this repository."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from stylo_audit.verdict.ridge import Floats
from stylo_audit.views.bag import FEATURE_BITS, unpack
from stylo_audit.views.trace import Trace

WIDTHS = {"form": 2048, "words": 2048, "text": 1024, "paths": 1024, "message": 2048, "headers": 512}
"""The bags, and how many dimensions each is folded into."""

_DAMPED = (1 + np.log(np.maximum(np.arange(256), 1))).astype(np.float32)


def rarity(bags: Sequence[bytes]) -> Floats:
    """Each feature's inverse document frequency, with the sign that it is folded with."""
    seen = np.bincount(unpack(bags)[1] >> 8, minlength=1 << FEATURE_BITS)
    weights = (np.log((len(bags) + 2) / (np.arange(len(bags) + 1) + 2)) + 0.5).astype(np.float32)
    signed = weights[seen]
    signed[len(signed) // 2 :] *= -1
    return signed


def vectors(bags: Sequence[bytes], weights: Floats, width: int) -> Floats:
    rows, entries = unpack(bags)
    features = entries >> 8
    values = weights.take(features) * _DAMPED.take(entries & 255)
    folded = np.bincount(rows * width + (features & width - 1), values, len(bags) * width)
    return unit(folded.astype(np.float32).reshape(len(bags), width))


def snippet_vectors(traces: Sequence[Trace], width: int) -> tuple[NDArray[np.int64], Floats]:
    """The encoder's vector for every embedded snippet, and the trace that each belongs to."""
    rows = np.repeat(np.arange(len(traces)), [len(t.content.places) for t in traces] or 0)
    raw = np.frombuffer(b"".join(t.content.vectors for t in traces), np.int8)
    return rows, unit(raw.reshape(len(rows), width).astype(np.float32))


def unit(matrix: Floats) -> Floats:
    matrix /= np.maximum(np.sqrt(np.einsum("ij,ij->i", matrix, matrix)), 1e-9)[:, None]
    return matrix
