"""The shared context encoder, and the paper's three models on top of it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from stylo_audit.encoder.paths.batches import PathBatch
from stylo_audit.encoder.paths.contexts import MAX_LEAVES, node_kinds
from stylo_audit.encoder.paths.design import Design
from stylo_audit.encoder.paths.tries import final_states
from stylo_audit.encoder.paths.whitening import Whitening


class ContextEncoder(nn.Module):
    """Summed subtokens at both ends, a BiLSTM over the path, and one projection of the three."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        d, p = design.dimension, design.path_dimension or design.dimension
        self._subtoken_dropout, self._damping = design.subtoken_dropout, design.damping
        self.subtokens = nn.EmbeddingBag(design.subtokens, d, mode="sum")
        nn.init.normal_(self.subtokens.weight, std=0.5)
        self.nodes = nn.Embedding(len(node_kinds()) + 1, p)
        self.forwards, self.backwards = nn.LSTMCell(p, p), nn.LSTMCell(p, p)
        self.reduce = nn.Linear(2 * p, p, bias=False)
        self.project = nn.Linear(d + p + d, d, bias=False)
        self.dropout = nn.Dropout(design.dropout)
        self.places = nn.Embedding(2 * MAX_LEAVES, d) if design.position else None
        if self.places:
            nn.init.normal_(self.places.weight, std=0.1)

    def forward(self, batch: PathBatch) -> Tensor:
        """A row for each context, before the activation."""
        kept = torch.ones_like(batch.subtokens, dtype=torch.float32)
        kept = functional.dropout(kept, self._subtoken_dropout, self.training)
        leaves = self.subtokens(batch.subtokens, batch.offsets, kept)
        forth = final_states(self.forwards, self.nodes.weight, batch.forwards)
        back = final_states(self.backwards, self.nodes.weight, batch.backwards)
        paths = self.reduce(torch.cat([forth, back], 1))
        # Projecting a concatenation is adding up the projections of its parts.
        parts = (leaves, paths, leaves)
        weights = torch.split(self.project.weight, [part.shape[1] for part in parts], 1)
        tables = [
            functional.linear(self.dropout(part), weight).float()
            for part, weight in zip(parts, weights, strict=True)
        ]
        if self.places:
            tables += self.places.weight.chunk(2)
        starts = torch.tensor([0, *map(len, tables[:-1])], device=leaves.device).cumsum(0)
        rows = batch.contexts[:, : len(tables)] + starts
        shares = torch.ones(rows.shape, device=rows.device)
        shares[:, [0, 2]] = batch.repeats**-self._damping
        return functional.embedding_bag(
            rows, torch.cat(tables), mode="sum", per_sample_weights=shares
        )


class SoftAttention(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        d = design.dimension
        self.attention = nn.Linear(d, 1, bias=False)
        if design.mlp:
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
        rows, sizes = torch.arange(len(contexts), device=mask.device), mask.sum(1)
        return functional.embedding_bag(
            rows, contexts.float(), sizes.cumsum(0) - sizes, mode="sum", per_sample_weights=weights
        )

    def finish(self, pooled: Tensor) -> Tensor:
        return self.mlp(pooled)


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
        if design.mlp:
            self.output = nn.Linear(design.pooled_width, design.width)
        self._flattens = design.flattens

    def forward(self, contexts: Tensor, mask: Tensor) -> Tensor:
        if not self._flattens:
            mask = mask[:, : int(mask.sum(1).max())]
        x = contexts.new_zeros(*mask.shape, contexts.shape[1]).index_put((mask,), contexts)
        if self.cls is not None:
            x = torch.cat([self.cls.expand(len(x), -1, -1), x], 1)
            mask = functional.pad(mask, (1, 0), value=True)
        for layer in self.layers:
            x = layer(x, src_key_padding_mask=~mask)
        x = self.norm(x).masked_fill(~mask[..., None], 0)
        if self.cls is not None:
            return x[:, 0]
        return x.flatten(1) if self._flattens else x.sum(1) / mask.sum(1, keepdim=True)

    def finish(self, pooled: Tensor) -> Tensor:
        return self.output(pooled).relu()


class PathNetwork(nn.Module):
    """Gives the vector that the loss reads. `head` names a training author from it."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.encoder = ContextEncoder(design)
        self.pool: SelfAttention | SoftAttention = (
            SelfAttention(design) if design.model == "self-attention" else SoftAttention(design)
        )
        self.head = (
            None if design.model == "infonce" else nn.Linear(design.loss_width, design.authors)
        )
        self.standardise = (
            nn.BatchNorm1d(design.pooled_width, affine=False)
            if design.batch_norm
            else nn.Identity()
        )
        self.whitening = None
        if design.scaling != "none":
            self.whitening = Whitening(design.compared_width, design.scaling == "centre")

    def forward(self, batch: PathBatch) -> Tensor:
        vectors = self.standardise(self._pooled(batch))
        return self.pool.finish(vectors) if self.design.mlp else vectors

    def unscaled(self, batch: PathBatch) -> Tensor:
        """What `whitening` is fitted to."""
        return self._pooled(batch) if self.design.pooled else self(batch)

    def compared(self, batch: PathBatch) -> Tensor:
        """The unit vectors that the 1-NN compares."""
        vectors = self.unscaled(batch)
        return functional.normalize(self.whitening(vectors) if self.whitening else vectors)

    def _pooled(self, batch: PathBatch) -> Tensor:
        activation = torch.tanh if self.design.model == "soft-attention" else torch.relu
        return self.pool(activation(self.encoder(batch)), batch.mask)
