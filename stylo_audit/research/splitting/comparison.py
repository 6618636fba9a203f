"""Every model of Markovtsev et al. (2018), table 2, fitted to the same names."""

import operator
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from stylo_audit.research.splitting import baselines, training
from stylo_audit.research.splitting.baselines import Split
from stylo_audit.research.splitting.dataset import Parts
from stylo_audit.research.splitting.metrics import Score, score
from stylo_audit.research.splitting.networks import Preset


class Row(NamedTuple):
    model: str
    score: Score
    names_per_second: float
    paper: Score


def compare(train: Sequence[Parts], validation: Sequence[Parts], preset: Preset) -> Iterator[Row]:
    def network(chosen: Preset) -> Split:
        model = training.fit(chosen, train)
        return lambda texts: baselines.cut_at_positive(texts, training.logits(model, texts))

    convolutional = replace(preset, kind="cnn", width=32, rate=min(preset.rate, 0.002))
    models: list[tuple[str, Score, Callable[[], Split]]] = [
        ("Character LM, either way", Score(0.563, 0.936, 0.703),
         lambda: baselines.language_model(train, operator.or_)),
        ("Character LM, both ways", Score(0.966, 0.573, 0.719),
         lambda: baselines.language_model(train, operator.and_)),
        ("Dynamic programming, Wikipedia", Score(0.741, 0.912, 0.818),
         lambda: baselines.wikipedia),
        ("Dynamic programming, Zipf", Score(0.937, 0.783, 0.853),
         lambda: baselines.dynamic_programming(train, "zipf")),
        ("Dynamic programming, posterior", Score(0.931, 0.892, 0.911),
         lambda: baselines.dynamic_programming(train, "posterior")),
        ("Boosted trees", Score(0.931, 0.924, 0.928), lambda: baselines.boosted_trees(train)),
        ("Character CNN", Score(0.922, 0.938, 0.930), lambda: network(convolutional)),
        ("BiGRU", Score(0.945, 0.955, 0.949), lambda: network(replace(preset, kind="gru"))),
        ("BiLSTM", Score(0.947, 0.958, 0.952), lambda: network(preset)),
    ]  # fmt: skip
    texts = ["".join(parts) for parts in validation]
    for name, paper, fit in models:
        split = fit()
        start = time.process_time()
        predicted = split(texts)
        seconds = max(time.process_time() - start, 1e-6)
        yield Row(name, score(validation, predicted), len(texts) / seconds, paper)
