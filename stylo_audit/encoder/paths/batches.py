"""Numbers the contexts of many snippets, and packs any few of them for a network."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from stylo_audit.encoder.paths.contexts import Contexts
from stylo_audit.encoder.paths.tries import Trie, build_trie
from stylo_audit.encoder.paths.vocabulary import PathVocabulary
from stylo_audit.numeric.arrays import Ints


class PathBatch(NamedTuple):
    """Each distinct leaf and path once, so that the network encodes it once."""

    subtokens: Tensor
    offsets: Tensor
    """Where each leaf starts in `subtokens`."""
    forwards: Trie
    backwards: Trie
    contexts: Tensor
    """A row for each context: first leaf, path, last leaf, and the places of the two leaves."""
    repeats: Tensor
    """A row for each context: how often its snippet has its first leaf, and its last."""
    mask: Tensor
    """Snippets by slots: true where a context fills the slot."""


class ContextTable:
    def __init__(self, snippets: Iterable[Contexts]) -> None:
        leaves: dict[str, int] = {}
        paths: dict[tuple[int, ...], int] = {}
        self._contexts, self._leaves = [], []
        for snippet in snippets:
            own = np.array([leaves.setdefault(x, len(leaves)) for x in snippet.leaves], np.int32)
            route = [paths.setdefault(path, len(paths)) for path in snippet.paths]
            first, last = own[snippet.pairs.T]
            self._leaves.append(own)
            repeats = (own[:, None] == own).sum(axis=1)[snippet.pairs]
            columns = [first, route, last, snippet.pairs, repeats]
            self._contexts.append(np.column_stack(columns).astype("i4"))
        self._names, self._paths = list(leaves), list(paths)

    def leaves(self, rows: Ints) -> Iterable[str]:
        return (self._names[leaf] for row in rows for leaf in self._leaves[row].tolist())

    def batch(
        self, rows: Ints, vocabulary: PathVocabulary, slots: int, device: str, shuffle: bool = False
    ) -> PathBatch:
        """The first `slots` contexts of each row; with `shuffle`, a fresh draw of that many."""
        chosen = [self._contexts[row] for row in rows]
        if shuffle:
            chosen = [own[torch.randperm(len(own)).numpy()] for own in chosen]
        contexts = np.concatenate([own[:slots] for own in chosen]).astype(np.int64)
        leaves, ends = np.unique(contexts[:, [0, 2]], return_inverse=True)
        contexts[:, [0, 2]] = ends.reshape(-1, 2)
        routes, contexts[:, 1] = np.unique(contexts[:, 1], return_inverse=True)
        paths = [self._paths[route] for route in routes.tolist()]
        subtokens = [vocabulary.encode(self._names[leaf]) for leaf in leaves.tolist()]
        sizes = np.array([len(pieces) for pieces in subtokens])
        mask = np.arange(slots) < np.array([len(own) for own in chosen])[:, None]
        return PathBatch(
            torch.tensor([x for pieces in subtokens for x in pieces], dtype=torch.int64).to(device),
            torch.from_numpy(np.cumsum(sizes) - sizes).to(device),
            build_trie(paths, device),
            build_trie([path[::-1] for path in paths], device),
            torch.from_numpy(contexts[:, :5]).to(device),
            torch.from_numpy(contexts[:, 5:]).float().to(device),
            torch.from_numpy(mask).to(device),
        )
