"""Trains one of the paper's models."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stylo_audit.encoder.paths.batches import PathBatch
from stylo_audit.encoder.paths.design import Design
from stylo_audit.encoder.paths.networks import PathNetwork
from stylo_audit.encoder.weights_file import write_weights
from stylo_audit.numeric.arrays import Ints
from stylo_audit.research.stylometry.neighbours import Neighbours
from stylo_audit.research.stylometry.pairs import author_pairs, info_nce
from stylo_audit.research.stylometry.paths_data import PathData
from stylo_audit.research.stylometry.presets import Schedule
from stylo_audit.research.stylometry.training import Epoch, validation_loss

_WHITENING_SAMPLE = 16
"""Training snippets for each column of the compared vector."""


class PathTask:
    def __init__(self, data: PathData, design: Design, schedule: Schedule, device: str) -> None:
        self._data, self._schedule, self._device = data, schedule, device
        # The number of epochs is part of a linear schedule only; the paper's can be extended.
        plan = (
            msgspec.structs.replace(schedule, epochs=0) if schedule.decay == "steps" else schedule
        )
        self.recipe = f"{data.digest} {design} {plan}"
        torch.manual_seed(0)
        self.network = PathNetwork(msgspec.structs.replace(design, authors=data.authors)).to(device)
        subtokens = self.network.encoder.subtokens.weight
        if schedule.rarity:
            subtokens.data *= torch.from_numpy(data.rarity(len(subtokens)))[:, None].to(device)
        own_rate = schedule.subtoken_rate
        groups: list[dict[str, Any]] = [
            {"params": [subtokens], "lr": schedule.rate if own_rate is None else own_rate},
            {"params": [p for p in self.network.parameters() if p is not subtokens]},
        ]
        self.optimizer: torch.optim.Optimizer = (
            torch.optim.Adam(groups, schedule.rate, fused=True)
            if schedule.optimizer == "adam"
            else torch.optim.SGD(groups, schedule.rate)
        )

    def rate(self, done: float) -> float:
        schedule = self._schedule
        rising = done / schedule.warm_up if schedule.warm_up else 1
        falling = 0.95 ** (done // 50) if schedule.decay == "steps" else 1 - done / schedule.epochs
        return min(rising, falling)

    def batches(self, random: np.random.Generator, training: bool) -> list[Ints]:
        rows = self._data.training if training else self._data.validation
        if self.network.head is None:
            pairs = author_pairs(self._data.labels[rows], self._schedule.batch, random)
            return [rows[batch] for batch in pairs]
        return self._in_batches(random.permutation(rows))

    def loss(self, batch: Ints) -> Tensor:
        vectors = self.network(self._contexts(batch))
        if self.network.head is None:
            return info_nce(vectors)
        labels = torch.from_numpy(self._data.labels[batch]).to(self._device)
        return functional.cross_entropy(self.network.head(vectors), labels)

    def validate(self) -> float:
        """Fits the whitening. Returns the 1-NN's errors among the tuning authors, or the loss."""
        network, data = self.network, self._data
        if network.whitening:
            size = _WHITENING_SAMPLE * network.design.compared_width
            sample = np.random.default_rng(0).permutation(data.training)[:size]
            network.whitening.fit(self._run(network.unscaled, sample))
        if not data.zero_shot:
            return validation_loss(self)
        vectors = self._run(network.compared, data.validation).cpu().numpy()
        found = Neighbours(data.validated, vectors)
        return 1 - float(found.accuracies(found.authors, strict=False).mean())

    def export(self, path: Path, history: list[Epoch]) -> None:
        tensors = {name: t.cpu().numpy() for name, t in self.network.state_dict().items()}
        tensors["vocabulary"] = np.frombuffer(self._data.vocabulary.data, np.uint8)
        settings = {
            "design": msgspec.to_builtins(self.network.design),
            "schedule": msgspec.to_builtins(self._schedule),
            "data": self._data.name,
            "parameters": sum(p.numel() for p in self.network.parameters()),
            "history": msgspec.to_builtins(history),
        }
        write_weights(path, "paths", self.network.design.compared_width, settings, tensors)

    def _in_batches(self, rows: Ints) -> list[Ints]:
        """Of even sizes, since batch normalisation cannot take a single row."""
        return np.array_split(rows, -(-len(rows) // self._schedule.batch))

    def _contexts(self, rows: Ints) -> PathBatch:
        training, slots = self.network.training, self.network.design.contexts
        if training and not self.network.design.flattens:
            slots = self._schedule.drawn or slots
        return self._data.table.batch(rows, self._data.vocabulary, slots, self._device, training)

    def _run(self, network: Callable[[PathBatch], Tensor], rows: Ints) -> Tensor:
        return torch.cat(
            [network(self._contexts(batch)).float() for batch in self._in_batches(rows)]
        )
