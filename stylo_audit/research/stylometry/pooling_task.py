"""Trains the pooling encoder to put a snippet nearest to its author's other work."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from stylo_audit.encoder.features import FAMILY_SHIFT
from stylo_audit.encoder.pooling import MOST_REPEATS, Indexer
from stylo_audit.encoder.pooling_torch import join, parts
from stylo_audit.encoder.surface import FAMILIES
from stylo_audit.encoder.weights_file import write_weights
from stylo_audit.numeric.arrays import Floats, Hashes, Ints
from stylo_audit.research.stylometry.pooling_data import PoolingData
from stylo_audit.research.stylometry.training import Epoch

GATED, EMBEDDED = 220_000, 40_000
SKETCH, STYLE, INNER, HIDDEN = 736, 32, 64, 128
_STEPS, _VALIDATION_STEPS = 250, 30
_DROPOUT = 0.4
_SHARPNESS, _STYLE_SHARPNESS = 14, 10


class PoolingNetwork(nn.Module):
    """A gate is a curve over its feature's rarity, one for each family, plus its own offset."""

    family: Tensor
    terms: Tensor

    def __init__(self, keys: Hashes, rarity: Floats) -> None:
        super().__init__()
        family = np.append(keys >> FAMILY_SHIFT, np.arange(FAMILIES))
        unknown = np.full(FAMILIES, rarity[-1_000:].mean() + 1)
        log = torch.tensor(np.append(rarity, unknown), dtype=torch.float32).log()
        self.register_buffer("family", torch.tensor(family), persistent=False)
        terms = torch.stack([log, torch.ones_like(log), (log - 1.5) ** 2], 1)
        self.register_buffer("terms", terms, persistent=False)
        self.curves = nn.Parameter(torch.tensor([0.5, 0, 0]).repeat(FAMILIES, 1))
        self.offsets = nn.Parameter(torch.zeros(len(family)))
        counts = torch.arange(1, MOST_REPEATS + 1)
        self.repeats = nn.Parameter(counts.log().log1p().repeat(FAMILIES) / 2)
        self.table = nn.Parameter(0.02 * torch.randn(min(EMBEDDED, len(keys)), INNER))
        self.hidden = nn.Linear(INNER, HIDDEN)
        self.output = nn.Linear(INNER + HIDDEN, STYLE)
        self.output.bias.data *= 0.1

    def forward(self) -> dict[str, Tensor]:
        curve = (self.curves.index_select(0, self.family) * self.terms).sum(1)
        return {
            "gates": (curve + self.offsets).exp(),
            "repeats": self.repeats.exp(),
            "table": self.table,
            "hidden": self.hidden.weight,
            "hidden_bias": self.hidden.bias,
            "output": self.output.weight,
            "output_bias": self.output.bias,
        }


class PoolingTask:
    def __init__(self, data: PoolingData, epochs: int, device: str) -> None:
        self._data, self._epochs, self._device = data, epochs, device
        keys, snippets = data.vocabulary(GATED)
        torch.manual_seed(0)
        rarity = np.log1p(np.count_nonzero(~data.held) / snippets).astype(np.float32)
        self.network = net = PoolingNetwork(keys, rarity).to(device)
        self.reader = Indexer(keys, len(net.table), SKETCH)
        self.recipe = f"{hashlib.sha256(snippets.tobytes()).hexdigest()} {epochs}"
        groups: list[dict[str, Any]] = [
            {"params": [net.table, *net.hidden.parameters(), *net.output.parameters()]},
            {"params": [net.offsets], "lr": 0.007},
            {"params": [net.curves, net.repeats], "lr": 0.02, "weight_decay": 0},
        ]
        self.optimizer: torch.optim.Optimizer = torch.optim.AdamW(
            groups, lr=0.002, eps=1e-6, weight_decay=0.3, fused=True
        )

    def rate(self, done: float) -> float:
        return min(10 * done, 1 - done / self._epochs)

    def batches(self, random: np.random.Generator, training: bool) -> list[Ints]:
        return self._data.batches(random, training, _STEPS if training else _VALIDATION_STEPS)

    def loss(self, batch: Ints) -> Tensor:
        """The strict 1-NN made smooth: neighbours from one's own commit or file do not count."""
        inputs = self.reader.read(self._data.bags(batch))
        if self.network.training:
            kept = np.flatnonzero(torch.rand(len(inputs.style_rows)).numpy() > _DROPOUT)
            inputs = inputs._replace(
                style_rows=inputs.style_rows[kept],
                style_weights=inputs.style_weights[kept] / (1 - _DROPOUT),
                style_starts=np.searchsorted(kept, inputs.style_starts),
            )
        sketch, style = parts(self.network(), inputs, SKETCH)
        labels = self._data.snippets
        author, commit, file = (
            torch.from_numpy(column[batch, None] == column[batch]).to(self._device)
            for column in (labels.author, labels.commit, labels.file)
        )
        allowed = ~commit & ~file
        queries = (allowed & author).any(1)
        barred, wrong = -1e4 * ~allowed[queries], -1e4 * ~author[queries]

        def miss(vectors: Tensor, sharpness: float) -> Tensor:
            logits = sharpness * (vectors[queries] @ vectors.T).float() + barred
            total = (logits.logsumexp(1) - (logits + wrong).logsumexp(1)).sum()
            return total / max(len(logits), 1)

        whole = miss(join(sketch, style), _SHARPNESS)
        if not self.network.training:
            return whole
        # Each part must also work alone, or the style part memorises and the gates go idle.
        return whole / 2 + (miss(sketch, _SHARPNESS) + miss(style, _STYLE_SHARPNESS)) / 4

    def export(self, path: Path, history: list[Epoch]) -> None:
        tensors = {name: t.detach().cpu().numpy() for name, t in self.network().items()}
        scales = np.abs(tensors["table"]).max(axis=1) / 127
        table = np.rint(tensors["table"] / scales[:, None]).astype(np.int8)
        tensors |= {"keys": self.reader.keys, "table": table, "scales": scales}
        trained = self._data.snippets.author[~self._data.held]
        settings = {
            "snippets": len(trained),
            "authors": len(np.unique(trained)),
            "parameters": sum(p.numel() for p in self.network.parameters()),
            "history": msgspec.to_builtins(history),
        }
        write_weights(path, "pooling", SKETCH + STYLE, settings, tensors)
