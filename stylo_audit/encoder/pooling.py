"""The shipped encoder, in NumPy: gated pooling over a snippet's hashed features.

A vector has two parts. The *sketch* adds up every feature under a fixed signed hash, so it also
holds names that training never saw; only each feature's gate is learned. The *style* part adds
up learned embeddings of the features that many repositories share, and passes them through a
small network.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from stylo_audit.encoder.features import FAMILY_SHIFT, Bags, Family, Hashes, Ints, featurize
from stylo_audit.encoder.weights_file import Tensors

SLOTS = 2**20
"""No two features of a vocabulary are equal modulo this."""
MOST_REPEATS = 16
TINY = 1e-12

Floats = NDArray[np.float32]


class Vocabulary:
    """Gives each known feature its own row, and all unknown features of a family one row."""

    def __init__(self, keys: Hashes) -> None:
        self.keys = keys
        self.rows = len(keys) + len(Family)
        self._slots = np.zeros(SLOTS, np.min_scalar_type(len(keys)))
        self._slots[keys % SLOTS] = np.arange(len(keys))

    def find(self, ids: Hashes) -> Ints:
        rows = self._slots[ids % SLOTS].astype(np.int64)
        return np.where(self.keys[rows] == ids, rows, len(self.keys) + (ids >> FAMILY_SHIFT))


def repeat_classes(ids: Hashes, counts: Ints) -> Ints:
    """Indexes the learned weight of a count, which differs by family."""
    return (ids >> FAMILY_SHIFT) * MOST_REPEATS + np.minimum(counts, MOST_REPEATS) - 1


def signed_cells(ids: Hashes, width: int) -> tuple[Ints, Floats]:
    """Where each feature falls in a sketch, and with which sign."""
    signs = (ids & 1).astype(np.float32) * 2 - 1
    return ((ids >> 1) % np.uint32(width)).astype(np.int64), signs


class Pooling:
    def __init__(self, tensors: Tensors, width: int) -> None:
        self.tensors = tensors
        self.vocabulary = Vocabulary(tensors["keys"].astype(np.uint32))
        rows, (hidden, inner) = self.vocabulary.rows, tensors["hidden"].shape
        style = len(tensors["output"])
        self.sketch_width = width - style
        shapes = {
            "gates": (rows,),
            "table": (rows, inner),
            "scales": (rows,),
            "repeats": (2, len(Family) * MOST_REPEATS),
            "hidden_bias": (hidden,),
            "output": (style, inner + hidden),
            "output_bias": (style,),
            "balance": (1,),
        }
        for name, shape in shapes.items():
            if tensors[name].shape != shape or self.sketch_width < 1:
                raise ValueError(f"the tensor {name} has the wrong shape")

    def __call__(self, texts: Sequence[str], bags: Bags | None) -> Floats:
        bags = featurize(texts) if bags is None else bags
        t = self.tensors
        rows = self.vocabulary.find(bags.ids)
        repeats = repeat_classes(bags.ids, bags.counts)
        cells, signs = signed_cells(bags.ids, self.sketch_width)
        sketch = np.bincount(
            bags.rows * self.sketch_width + cells,
            signs * t["gates"][rows] * t["repeats"][0][repeats],
            len(bags) * self.sketch_width,
        ).reshape(len(bags), self.sketch_width)

        weights = t["scales"][rows] * t["repeats"][1][repeats]
        weights /= np.sqrt(np.diff(bags.starts), dtype=np.float32)[bags.rows]
        style = np.empty((len(bags), len(t["output"])), np.float32)
        # A snippet at a time: a matrix product would round differently in each size of batch.
        for i, span in enumerate(map(slice, bags.starts[:-1], bags.starts[1:])):
            pooled = weights[span] @ t["table"].take(rows[span], axis=0).astype(np.float32)
            hidden = np.maximum(t["hidden"] @ pooled + t["hidden_bias"], 0)
            style[i] = t["output"] @ np.concatenate([pooled, hidden]) + t["output_bias"]
        return _unit(np.hstack([_unit(sketch), t["balance"] * _unit(style)]))


def _unit(vectors: NDArray[np.floating]) -> Floats:
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.maximum(norms, TINY)).astype(np.float32)
