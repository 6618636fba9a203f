"""Networks that give each letter the log odds that a word starts there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from stylo_audit.encoder.splitter import ALPHABET, GRAMS, gram_rows, letter_codes

_GRAM_WIDTH = 16


@dataclass(frozen=True)
class Preset:
    kind: Literal["lstm", "gru", "cnn"] = "lstm"
    width: int = 256
    gram_rows: int = 0  # 0 reads one-hot letters
    dropout: float = 0.0
    batch: int = 512
    epochs: int = 10
    rate: float = 0.001
    anneal: bool = False


PAPER = Preset()
SMALL = Preset(width=64, batch=128, epochs=5, rate=0.008, anneal=True)
SHIPPED = replace(SMALL, gram_rows=32768, dropout=0.15)


class Inception(nn.Module):
    """Kernels over 2, 4, 8 and 16 letters side by side, reduced to 32 channels."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.spans = nn.ModuleList(
            nn.Conv1d(channels, width, span, padding=span // 2) for span in (2, 4, 8, 16)
        )
        self.reduce = nn.Conv1d(4 * width, 32, 1)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        spans = torch.cat([span(values)[..., :-1] for span in self.spans], dim=1)
        return self.reduce(spans.relu()).relu()


class Tagger(nn.Module):
    """Reads batches of texts of one length, so that nothing is padded or masked."""

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        self.preset = preset
        if preset.gram_rows:
            table = torch.randn(preset.gram_rows, _GRAM_WIDTH) * 0.05
            table[:ALPHABET] *= 10
        else:
            table = torch.eye(ALPHABET)
        self.embedding = nn.Parameter(table, requires_grad=bool(preset.gram_rows))
        channels = GRAMS * _GRAM_WIDTH if preset.gram_rows else ALPHABET
        self.body: nn.Module
        if preset.kind == "cnn":
            self.body = nn.Sequential(*(Inception(n, preset.width) for n in (channels, 32, 32)))
        else:
            cell = nn.LSTM if preset.kind == "lstm" else nn.GRU
            self.body = cell(channels, preset.width, 2, batch_first=True, bidirectional=True)
        self.output = nn.Linear(32 if preset.kind == "cnn" else 2 * preset.width, 1)

    def encode(self, texts: Sequence[str]) -> torch.Tensor:
        table = self.preset.gram_rows
        rows = gram_rows(texts, table) if table else letter_codes(texts, 0).astype(np.intp)
        return torch.from_numpy(rows).view(len(texts), len(texts[0]), -1).to(self.embedding.device)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        values = nn.functional.embedding(rows, self.embedding)
        if self.training and self.preset.dropout:
            # Whole n-grams are hidden, which teaches the network to manage on words it never saw.
            kept = nn.functional.dropout(values.new_ones(rows.shape), self.preset.dropout)
            kept[..., 0] = 1
            values = values * kept[..., None]
        values = values.flatten(2)
        if self.preset.kind == "cnn":
            values = self.body(values.transpose(1, 2)).transpose(1, 2)
        else:
            values = self.body(values)[0]
        return self.output(values)[..., 0].float()

    def export(self, threshold: float) -> dict[str, NDArray[np.float16]]:
        """The arrays that `encoder.splitter.Splitter` reads, from an LSTM with n-grams."""
        state = self.body.state_dict()
        halves = torch.tensor([0.5, 0.5, 1, 0.5]).repeat_interleave(self.preset.width)
        tensors = {
            "embedding": self.embedding,
            "output": self.output.weight[0],
            "output_bias": self.output.bias,
            "threshold": torch.tensor([threshold]),
        }
        for layer in range(2):
            both = {
                name: torch.stack(
                    [state[f"{name}_l{layer}{way}"] for way in ("", "_reverse")]
                ).cpu()
                for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            }
            tensors[f"input{layer}"] = both["weight_ih"].mT * halves
            tensors[f"recurrent{layer}"] = both["weight_hh"].mT * halves
            tensors[f"bias{layer}"] = (both["bias_ih"] + both["bias_hh"])[:, None] * halves
        return {name: t.detach().cpu().half().contiguous().numpy() for name, t in tensors.items()}
