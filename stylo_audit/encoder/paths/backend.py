"""Runs a trained path-context model."""

import os
from collections.abc import Callable, Sequence

import msgspec
import numpy as np
import torch
from torch import Tensor

from stylo_audit.encoder.features import Bags
from stylo_audit.encoder.paths.batches import ContextTable, PathBatch
from stylo_audit.encoder.paths.contexts import contexts_of
from stylo_audit.encoder.paths.design import Design
from stylo_audit.encoder.paths.networks import PathNetwork
from stylo_audit.encoder.paths.vocabulary import PathVocabulary
from stylo_audit.encoder.weights_file import WeightsFile
from stylo_audit.numeric.arrays import Floats

_BATCH = 64

if hasattr(os, "register_at_fork"):
    # A scan's workers would wait for ever for the threads that torch started before the fork.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class PathBackend:
    def __init__(self, file: WeightsFile, device: str) -> None:
        tensors = dict(file.tensors())
        try:
            self.design = msgspec.convert(file.header.settings["design"], Design)
            data = tensors.pop("vocabulary").tobytes()
            self._vocabulary = PathVocabulary(data, self.design.sentencepiece)
            self.network = PathNetwork(self.design)
            self.network.load_state_dict({name: torch.tensor(t) for name, t in tensors.items()})
        except (RuntimeError, msgspec.ValidationError) as error:
            raise ValueError(str(error)) from error
        self.network.to(device).eval()
        self._device = device

    def __call__(self, texts: Sequence[str], bags: Bags | None) -> Floats:
        return self._run(self.network.compared, texts).cpu().numpy()

    def outputs(self, texts: Sequence[str]) -> Tensor:
        """What the classification head reads."""
        return self._run(self.network, texts)

    @torch.no_grad()
    def _run(self, network: Callable[[PathBatch], Tensor], texts: Sequence[str]) -> Tensor:
        slots, vectors = self.design.contexts, []
        for start in range(0, len(texts), _BATCH):
            chunk = texts[start : start + _BATCH]
            table = ContextTable(contexts_of(chunk, slots, self.design.bounded))
            batch = table.batch(np.arange(len(chunk)), self._vocabulary, slots, self._device)
            vectors.append(network(batch))
        return torch.cat(vectors)
