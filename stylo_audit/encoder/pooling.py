"""The shipped encoder, in NumPy: gated pooling over a snippet's hashed features.

A vector has two parts. The *sketch* adds up every feature under a fixed signed hash, so it also
holds names that training never saw; only each feature's gate is learned. The *style* part adds
up learned embeddings of the most widespread features and passes them through a small network.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stylo_audit.encoder.features import FAMILY_SHIFT, Bags, featurize
from stylo_audit.encoder.surface import FAMILIES, with_surface
from stylo_audit.encoder.weights_file import Tensors
from stylo_audit.numeric.arrays import Floats, Hashes, Ints
from stylo_audit.numeric.threads import one_thread

_SLOT_BITS = 20
MOST_REPEATS = 16
STYLE_WEIGHT = 0.6
"""The length of the style part, where the sketch has length one."""
_DAMPED = np.sqrt(1 + np.log(np.arange(1, MOST_REPEATS + 1, dtype=np.float32)))


class Inputs(NamedTuple):
    """What the two parts read from a batch of snippets."""

    rows: Ints
    """Each feature's place in the vocabulary; unknown ones share a place for each family."""
    repeats: Ints
    """Indexes the learned weight of its count, which differs by family."""
    cells: Ints
    """Where it falls in the batch's sketches, laid end to end."""
    signs: Floats
    style_rows: Ints
    style_weights: Floats
    style_starts: Ints


def slots(ids: Hashes) -> Hashes:
    """No two keys of a vocabulary share a slot. A word's id in two families differs at the top."""
    return ids * np.uint32(0x9E3779B1) >> np.uint32(32 - _SLOT_BITS)


class Indexer:
    """Looks features up in `keys`, the first `embedded` of which have an embedding."""

    def __init__(self, keys: Hashes, embedded: int, sketch_width: int) -> None:
        self.keys, self.embedded, self.sketch_width = keys, embedded, sketch_width
        self._slots = np.zeros(1 << _SLOT_BITS, np.int32)
        self._slots[slots(keys)] = np.arange(len(keys), dtype=np.int32)

    def read(self, bags: Bags) -> Inputs:
        ids, snippet = bags.ids, bags.rows
        family = (ids >> FAMILY_SHIFT).astype(np.int64)
        guess = self._slots.take(slots(ids))
        rows = np.where(self.keys.take(guess) == ids, guess, len(self.keys) + family)
        repeats = np.minimum(bags.counts, MOST_REPEATS) - 1
        common = np.flatnonzero(rows < self.embedded)
        lengths = np.sqrt(np.diff(bags.starts).astype(np.float32))
        return Inputs(
            rows,
            family * MOST_REPEATS + repeats,
            snippet * self.sketch_width + (ids >> 1) % self.sketch_width,
            (ids & 1).astype(np.float32) * 2 - 1,
            rows[common],
            _DAMPED[repeats[common]] / lengths[snippet[common]],
            np.searchsorted(common, bags.starts),
        )


class Pooling:
    def __init__(self, tensors: Tensors, width: int) -> None:
        keys, (embedded, inner) = tensors["keys"], tensors["table"].shape
        hidden, style = len(tensors["hidden"]), len(tensors["output"])
        shapes = {
            "gates": (len(keys) + FAMILIES,),
            "repeats": (FAMILIES * MOST_REPEATS,),
            "scales": (embedded,),
            "hidden": (hidden, inner),
            "hidden_bias": (hidden,),
            "output": (style, inner + hidden),
            "output_bias": (style,),
        }
        for name, shape in shapes.items():
            if tensors[name].shape != shape or not np.isfinite(tensors[name]).all():
                raise ValueError(f"its tensor {name} is damaged")
        if width <= style or keys.dtype != np.uint32 or not len(keys):
            raise ValueError("its width or vocabulary is damaged")
        self.tensors = tensors
        self.reader = Indexer(keys, embedded, width - style)

    def read(self, texts: Sequence[str], bags: Bags | None) -> Inputs:
        return self.reader.read(with_surface(texts, featurize(texts) if bags is None else bags))

    @one_thread()
    def __call__(self, texts: Sequence[str], bags: Bags | None) -> Floats:
        t, x = self.tensors, self.read(texts, bags)
        values = x.signs * t["gates"].take(x.rows) * t["repeats"].take(x.repeats)
        sketch = np.bincount(x.cells, values, len(texts) * self.reader.sketch_width)

        weights = x.style_weights * t["scales"].take(x.style_rows)
        style = np.empty((len(texts), len(t["output"])), np.float32)
        # A snippet at a time: a matrix product would round differently in each size of batch.
        for i, span in enumerate(map(slice, x.style_starts[:-1], x.style_starts[1:])):
            pooled = weights[span] @ t["table"].take(x.style_rows[span], axis=0).astype(np.float32)
            hidden = np.maximum(t["hidden"] @ pooled + t["hidden_bias"], 0)
            style[i] = t["output"] @ np.concatenate([pooled, hidden]) + t["output_bias"]
        parts = _unit(sketch.reshape(len(texts), -1)), STYLE_WEIGHT * _unit(style)
        return _unit(np.hstack(parts))


def _unit(vectors: NDArray[np.number]) -> Floats:
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.maximum(norms, 1e-12)).astype(np.float32)
