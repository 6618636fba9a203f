"""Trains one of the paper's models on the in-distribution authors."""

import hashlib
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stylo_audit.encoder.features import Ints
from stylo_audit.encoder.paths.batches import ContextTable
from stylo_audit.encoder.paths.contexts import path_contexts
from stylo_audit.encoder.paths.networks import Design, PathNetwork
from stylo_audit.encoder.paths.vocabulary import learn_vocabulary
from stylo_audit.encoder.weights_file import write_weights
from stylo_audit.research.stylometry.presets import TEMPERATURE, Schedule
from stylo_audit.research.stylometry.progress import track
from stylo_audit.research.stylometry.snippets import Snippets
from stylo_audit.research.stylometry.training import Epoch

_SPARE = 2
"""This many times the contexts that fit are kept, for each epoch to draw from."""


def digest(snippets: Snippets) -> str:
    return hashlib.sha256(
        msgspec.json.encode([snippets.text, snippets.author.tolist()])
    ).hexdigest()


def author_pairs(labels: Ints, pairs: int, random: np.random.Generator) -> list[Ints]:
    """Batches of two distinct snippets from each of `pairs` distinct authors, halves aligned."""
    own = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    own = [rows for rows in own if len(rows) > 1]
    pairs = min(pairs, len(own))
    batches = []
    for _ in range(max(1, len(labels) // (2 * pairs))):
        authors = random.choice(len(own), pairs, replace=False)
        batches.append(np.array([random.choice(own[a], 2, False) for a in authors]).T.ravel())
    return batches


def info_nce(vectors: Tensor) -> Tensor:
    """The symmetric loss between the two halves of a batch."""
    left, right = functional.normalize(vectors.float()).chunk(2)
    logits = left @ right.T / TEMPERATURE
    diagonal = torch.arange(len(logits), device=logits.device)
    forth, back = (functional.cross_entropy(x, diagonal) for x in (logits, logits.T))
    return (forth + back) / 2


class PathTask:
    def __init__(
        self, train: Snippets, validation: Snippets, design: Design, schedule: Schedule, device: str
    ) -> None:
        self._schedule, self._device, self._split = schedule, device, len(train)
        authors, self._labels = np.unique(
            np.append(train.author, validation.author), return_inverse=True
        )
        texts = track(train.text + validation.text, "Reading syntax trees")
        most = _SPARE * design.contexts
        self._table = ContextTable(path_contexts(text, most, design.bounded) for text in texts)
        leaves = self._table.leaves(np.arange(len(train)))
        self._vocabulary = learn_vocabulary(leaves, design.subtokens, design.sentencepiece)
        self._data = digest(train)
        # The number of epochs is part of a linear schedule only; the paper's can be extended.
        plan = (
            msgspec.structs.replace(schedule, epochs=0) if schedule.decay == "steps" else schedule
        )
        self.recipe = f"{self._data} {design} {plan}"
        torch.manual_seed(0)
        self.network = PathNetwork(msgspec.structs.replace(design, authors=len(authors))).to(device)
        self.optimizer: torch.optim.Optimizer = (
            torch.optim.Adam(self.network.parameters(), schedule.rate, fused=True)
            if schedule.optimizer == "adam"
            else torch.optim.SGD(self.network.parameters(), schedule.rate)
        )

    def rate(self, done: float) -> float:
        if self._schedule.decay == "steps":
            return 0.95 ** (done // 50)
        return min(20 * done, 1 - done / self._schedule.epochs)

    def batches(self, random: np.random.Generator, training: bool) -> list[Ints]:
        rows = np.arange(self._split) if training else np.arange(self._split, len(self._labels))
        size = self._schedule.batch
        if self.network.head is None:
            return [rows[batch] for batch in author_pairs(self._labels[rows], size, random)]
        return np.split(random.permutation(rows), range(size, len(rows), size))

    def loss(self, batch: Ints) -> Tensor:
        net = self.network
        slots = net.design.contexts
        vectors = net(self._table.batch(batch, self._vocabulary, slots, self._device, net.training))
        if net.head is None:
            return info_nce(vectors)
        labels = torch.from_numpy(self._labels[batch]).to(self._device)
        return functional.cross_entropy(net.head(vectors), labels)

    def export(self, path: Path, history: list[Epoch]) -> None:
        tensors = {name: t.cpu().numpy() for name, t in self.network.state_dict().items()}
        tensors["vocabulary"] = np.frombuffer(self._vocabulary.data, np.uint8)
        settings = {
            "design": msgspec.to_builtins(self.network.design),
            "data": self._data,
            "parameters": sum(p.numel() for p in self.network.parameters()),
            "history": msgspec.to_builtins(history),
        }
        write_weights(path, "paths", self.network.design.width, settings, tensors)
