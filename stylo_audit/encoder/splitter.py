"""The character BiLSTM that finds where run-together words meet, in NumPy."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from stylo_audit.numeric.arrays import Floats
from stylo_audit.numeric.threads import one_thread
from stylo_audit.resources import WEIGHTS

Indices = NDArray[np.intp]

SHIPPED = WEIGHTS / "splitter.safetensors"
ALPHABET = 27  # a to z, and 0 for what lies beyond either end
GRAMS = 5
_SHORTEST = 4
_BATCH = 512
_CLOSE_CALL = 1e-3
_HALF = np.float32(0.5)


def splittable(part: str) -> bool:
    """Whether the network reads this lower-case part."""
    return len(part) >= _SHORTEST and part.isascii() and part.isalpha()


def cut(text: str, offsets: Iterable[int]) -> tuple[str, ...]:
    return tuple(text[start:end] for start, end in pairwise((0, *offsets, len(text))))


def letter_codes(texts: Sequence[str], gap: int) -> NDArray[np.uint8]:
    """The letters of all texts in a row as 1 to 26, with `gap` zeros around each text."""
    joined = (" " * gap).join(("", *texts, ""))
    return np.frombuffer(joined.encode("ascii"), np.uint8) & np.uint8(31)


def gram_rows(texts: Sequence[str], rows: int) -> Indices:
    """For each letter, the embedding rows of itself and of the 2- to 5-grams centred on it."""
    codes = letter_codes(texts, GRAMS // 2).astype(np.uint64)
    centres = np.flatnonzero(codes)
    key = codes[centres]
    columns = [key]
    for size, offset in enumerate((-1, 1, -2, 2), 2):
        key = key * ALPHABET + codes[centres + offset]
        mixed = ((key * 8 + size) * np.uint64(0x9E3779B97F4A7C15)) >> 32
        columns.append(ALPHABET + mixed % (rows - ALPHABET))
    return np.stack(columns, axis=1).astype(np.intp)


class Splitter:
    """Splits lower-case parts with the weights that `research splitter-train` writes."""

    def __init__(self, path: Path = SHIPPED) -> None:
        stored = load_file(path)
        self._embedding = stored.pop("embedding")
        self._weights = {name: array.astype(np.float32) for name, array in stored.items()}
        self.threshold = float(self._weights["threshold"][0])

    @one_thread()
    def split(self, parts: Sequence[str]) -> list[tuple[str, ...]]:
        """The words of each part. A part that is not `splittable` stays whole."""
        found: dict[str, tuple[str, ...]] = {}
        texts = sorted(dict.fromkeys(filter(splittable, parts)), key=len)
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            for text, row in zip(batch, self.logits(batch), strict=True):
                scores = row.tolist()
                if any(abs(score - self.threshold) < _CLOSE_CALL for score in scores):
                    # Rounding varies with the shape of a batch, and must not decide the result.
                    scores = self.logits([text])[0].tolist()
                starts = (i for i, score in enumerate(scores) if i and score > self.threshold)
                found[text] = cut(text, starts)
        return [found.get(part, (part,)) for part in parts]

    def logits(self, texts: Sequence[str]) -> list[Floats]:
        """For each letter of each text, the log odds that a word starts there."""
        lengths = np.array([len(text) for text in texts])
        ends = np.cumsum(lengths)
        # Longest first, so that the texts still being read at any step are a prefix of the batch.
        order = np.argsort(-lengths, kind="stable")
        step, rank = np.nonzero(np.arange(lengths.max())[:, None] < lengths[order])
        text = order[rank]
        visits = np.stack([(ends - lengths)[text] + step, ends[text] - 1 - step])
        active = np.bincount(step).tolist()

        rows = gram_rows(texts, len(self._embedding))
        values = self._embedding.take(rows, axis=0).reshape(len(rows), -1).astype(np.float32)
        for layer in range(2):
            values = self._layer(layer, values, visits, active)
        scores = values @ self._weights["output"] + self._weights["output_bias"]
        return [scores[start:end] for start, end in pairwise([0, *ends.tolist()])]

    def _layer(self, layer: int, values: Floats, visits: Indices, active: list[int]) -> Floats:
        """Run both directions at once. `visits` lists the letters in each direction's order."""
        recurrent = self._weights[f"recurrent{layer}"]
        width = recurrent.shape[1]
        inputs = values[visits] @ self._weights[f"input{layer}"]
        inputs += self._weights[f"bias{layer}"]
        states = np.empty((2, len(values), width), np.float32)
        hidden: Floats = np.zeros((2, active[0], width), np.float32)
        cell, start = hidden, 0
        for count in active:
            gates = hidden[:, :count] @ recurrent
            gates += inputs[:, start : start + count]
            # sigmoid(x) = (1 + tanh(x / 2)) / 2, and the stored weights of its gates are halved.
            np.tanh(gates, out=gates)
            opened = gates * _HALF + _HALF
            cell = opened[..., width : 2 * width] * cell[:, :count]
            cell += opened[..., :width] * gates[..., 2 * width : 3 * width]
            hidden = opened[..., 3 * width :] * np.tanh(cell)
            states[:, start : start + count] = hidden
            start += count
        result = np.empty((len(values), 2 * width), np.float32)
        result[visits[0], :width], result[visits[1], width:] = states
        return result
