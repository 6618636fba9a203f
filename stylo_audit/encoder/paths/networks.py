"""The shared context encoder, and the paper's three models on top of it."""

from typing import Literal

import msgspec
import torch
from torch import Tensor, nn
from torch.nn import functional

from stylo_audit.encoder.paths.batches import Batch
from stylo_audit.encoder.paths.contexts import MAX_LEAVES, node_kinds
from stylo_audit.encoder.paths.tries import final_states

Model = Literal["soft-attention", "self-attention", "infonce"]


class Design(msgspec.Struct, frozen=True):
    model: Model
    dimension: int
    width: int
    """Of the vector that the 1-NN compares."""
    subtokens: int
    contexts: int
    sentencepiece: bool
    bounded: bool
    authors: int = 104
    layers: int = 0
    heads: int = 8
    dropout: float = 0.0
    cls: bool = False
    """Self-attention only: read one added token instead of flattening all outputs."""
    position: bool = False
    """Tell each context where in the snippet its two leaves are."""


class ContextEncoder(nn.Module):
    """Summed subtokens at both ends, a BiLSTM over the path, and one projection of the three."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        d = design.dimension
        self.subtokens = nn.EmbeddingBag(design.subtokens, d, mode="sum")
        nn.init.normal_(self.subtokens.weight, std=0.5)
        self.nodes = nn.Embedding(len(node_kinds()) + 1, d)
        self.forwards, self.backwards = nn.LSTMCell(d, d), nn.LSTMCell(d, d)
        self.reduce = nn.Linear(2 * d, d, bias=False)
        self.project = nn.Linear(3 * d, d, bias=False)
        self.dropout = nn.Dropout(design.dropout)
        self.places = nn.Embedding(2 * MAX_LEAVES, d) if design.position else None
        if self.places:
            nn.init.normal_(self.places.weight, std=0.1)

    def forward(self, batch: Batch) -> Tensor:
        """A row for each context, before the activation."""
        leaves = self.subtokens(batch.subtokens, batch.offsets)
        forth = final_states(self.forwards, self.nodes.weight, batch.forwards)
        back = final_states(self.backwards, self.nodes.weight, batch.backwards)
        paths = self.reduce(torch.cat([forth, back], 1))
        # Projecting a concatenation is adding up the projections of its thirds.
        thirds = zip((leaves, paths, leaves), self.project.weight.chunk(3, 1), strict=True)
        first, path, last = (
            functional.linear(self.dropout(vectors), weight).index_select(0, batch.contexts[:, i])
            for i, (vectors, weight) in enumerate(thirds)
        )
        if self.places is None:
            return first + path + last
        places = self.places(batch.contexts[:, 3]) + self.places(batch.contexts[:, 4] + MAX_LEAVES)
        return first + path + last + places


class SoftAttention(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        d = design.dimension
        self.attention = nn.Linear(d, 1, bias=False)
        self.mlp = nn.Sequential(
            nn.Linear(d, 2 * d),
            nn.ReLU(),
            nn.Linear(2 * d, 2 * d),
            nn.ReLU(),
            nn.Linear(2 * d, design.width),
        )

    def forward(self, contexts: Tensor, mask: Tensor) -> Tensor:
        scores = torch.full(mask.shape, -torch.inf, device=mask.device)
        weights = scores.masked_scatter(mask, self.attention(contexts).float()).softmax(1)[mask]
        pooled = weights.new_zeros(len(mask), contexts.shape[1])
        return self.mlp(pooled.index_add(0, mask.nonzero()[:, 0], weights[:, None] * contexts))


class SelfAttention(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        d = design.dimension
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                d, design.heads, 4 * d, 0.0, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(design.layers)
        )
        self.norm = nn.LayerNorm(d)
        self.cls = nn.Parameter(0.02 * torch.randn(1, 1, d)) if design.cls else None
        self.output = nn.Linear(d if design.cls else d * design.contexts, design.width)

    def forward(self, contexts: Tensor, mask: Tensor) -> Tensor:
        x = contexts.new_zeros(*mask.shape, contexts.shape[1]).index_put((mask,), contexts)
        if self.cls is not None:
            x = torch.cat([self.cls.expand(len(x), -1, -1), x], 1)
            mask = functional.pad(mask, (1, 0), value=True)
        for layer in self.layers:
            x = layer(x, src_key_padding_mask=~mask)
        x = self.norm(x).masked_fill(~mask[..., None], 0)
        return self.output(x.flatten(1) if self.cls is None else x[:, 0]).relu()


class PathNetwork(nn.Module):
    """Gives the vector that the 1-NN compares. `head` names a training author from it."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.encoder = ContextEncoder(design)
        self.pool = (SelfAttention if design.model == "self-attention" else SoftAttention)(design)
        self.head = None if design.model == "infonce" else nn.Linear(design.width, design.authors)

    def forward(self, batch: Batch) -> Tensor:
        activation = torch.tanh if self.design.model == "soft-attention" else torch.relu
        return self.pool(activation(self.encoder(batch)), batch.mask)
