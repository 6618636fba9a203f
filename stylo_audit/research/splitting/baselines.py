"""The splitters without a neural network. Each is fitted to names and splits joined texts."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal

import lightgbm
import numpy as np
import wordninja
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from stylo_audit.encoder.splitter import cut, letter_codes
from stylo_audit.research.splitting.dataset import Parts

Split = Callable[[Sequence[str]], list[Parts]]

_DEPTH = 11
_WINDOW = 10
_NEGATIVES_PER_POSITIVE = 4


class PrefixModel:
    """Unsmoothed counts of how often a word ends after the letters read since it began."""

    def __init__(self, words: Counter[str]) -> None:
        prefixes: Counter[str] = Counter()
        for word, count in words.items():
            for end in range(1, min(len(word), _DEPTH) + 1):
                prefixes[word[:end]] += count
        self._ending = {word: n / prefixes[word] for word, n in words.items() if word in prefixes}

    def boundaries(self, text: str) -> set[int]:
        """Take the prefix likeliest to end a word, again and again, sliding past the unknown."""
        found, start = set(), 0
        while start < len(text):
            ends = range(start + 1, min(start + _DEPTH, len(text)) + 1)
            chance, end = max((self._ending.get(text[start:end], 0), end) for end in ends)
            start = end if chance else start + 1
            if chance and end < len(text):
                found.add(end)
        return found


def language_model(names: Sequence[Parts], join: Callable[[set[int], set[int]], set[int]]) -> Split:
    words = _word_counts(names)
    forward = PrefixModel(words)
    backward = PrefixModel(Counter({word[::-1]: count for word, count in words.items()}))

    def split(text: str) -> Parts:
        mirrored = {len(text) - offset for offset in backward.boundaries(text[::-1])}
        return cut(text, sorted(join(forward.boundaries(text), mirrored)))

    return lambda texts: [split(text) for text in texts]


def wikipedia(texts: Sequence[str]) -> list[Parts]:
    return [tuple(wordninja.split(text)) for text in texts]


def dynamic_programming(names: Sequence[Parts], prior: Literal["zipf", "posterior"]) -> Split:
    """The likeliest sequence of independent words, each priced by its rank or by its count."""
    words = _word_counts(names)
    total = words.total()
    costs = {
        word: math.log(rank * math.log(len(words) + 1) if prior == "zipf" else total / count)
        for rank, (word, count) in enumerate(words.most_common(), 1)
    }
    unknown_letter = max(costs.values())

    def split(text: str) -> Parts:
        best: list[tuple[float, Parts]] = [(0, ())]
        for end in range(1, len(text) + 1):
            cost, start = min(
                (best[start][0] + costs.get(text[start:end], unknown_letter * (end - start)), start)
                for start in range(end)
            )
            best.append((cost, (*best[start][1], text[start:end])))
        return best[-1][1]

    return lambda texts: [split(text) for text in texts]


def boosted_trees(names: Sequence[Parts]) -> Split:
    windows = _windows(["".join(parts) for parts in names])
    labels = np.array([not i for parts in names for part in parts for i in range(len(part))])
    inside = windows[:, _WINDOW // 2 - 1] > 0
    positives, others = np.flatnonzero(labels & inside), np.flatnonzero(~labels)
    negatives = np.random.default_rng(0).permutation(others)
    rows = np.concatenate([positives, negatives[: _NEGATIVES_PER_POSITIVE * len(positives)]])
    settings = {"max_depth": 30, "num_leaves": 4096, "learning_rate": 0.3, "lambda_l2": 1}
    trees = lightgbm.train(
        settings | {"objective": "binary", "verbose": -1},
        lightgbm.Dataset(windows[rows], labels[rows]),
        num_boost_round=50,
    )

    def split(texts: Sequence[str]) -> list[Parts]:
        odds = np.asarray(trees.predict(_windows(texts), raw_score=True))
        return cut_at_positive(
            texts, np.split(odds, np.cumsum([len(t) for t in texts[:-1]], dtype=int))
        )

    return split


def cut_at_positive(texts: Sequence[str], logits: Sequence[NDArray[np.floating]]) -> list[Parts]:
    return [
        cut(text, np.flatnonzero(row[1:] > 0) + 1) for text, row in zip(texts, logits, strict=True)
    ]


def _windows(texts: Sequence[str]) -> NDArray[np.uint8]:
    """For each letter, the five letters before it and the five that start with it."""
    codes = letter_codes(texts, _WINDOW // 2)
    return sliding_window_view(codes, _WINDOW)[np.flatnonzero(codes) - _WINDOW // 2]


def _word_counts(names: Sequence[Parts]) -> Counter[str]:
    return Counter(part for parts in names for part in parts)
