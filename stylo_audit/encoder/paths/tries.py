"""Runs an LSTM over many paths, once for each distinct prefix. Paths share most of theirs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional


class Trie(NamedTuple):
    levels: list[tuple[Tensor, Tensor]]
    """For each prefix of one length: its parent in the level before, and its last node."""
    ends: Tensor
    """Where each whole path is among the prefixes of all levels."""


def build_trie(paths: Sequence[tuple[int, ...]], device: str) -> Trie:
    lengths = np.array([len(path) for path in paths])
    nodes = np.zeros((len(paths), lengths.max()), np.int64)
    nodes[np.arange(lengths.max()) < lengths[:, None]] = [x for path in paths for x in path]
    place, ends = np.zeros((2, len(paths)), np.int64)
    levels, before = [], 0
    for depth in range(lengths.max()):
        going = lengths > depth
        keys, place[going] = np.unique(
            place[going] << 16 | nodes[going, depth], return_inverse=True
        )
        ends[going] = before + place[going]
        before += len(keys)
        level = torch.from_numpy(keys).to(device)
        levels.append((level >> 16, level & 0xFFFF))
    return Trie(levels, torch.from_numpy(ends).to(device))


def final_states(cell: nn.LSTMCell, embeddings: Tensor, trie: Trie) -> Tensor:
    """The hidden state that `cell` has after reading each path."""
    inputs = functional.linear(embeddings, cell.weight_ih, cell.bias_ih)
    hidden = memory = inputs.new_zeros(1, cell.hidden_size)
    states = []
    for parents, nodes in trie.levels:
        carried = functional.linear(hidden, cell.weight_hh, cell.bias_hh).index_select(0, parents)
        admit, keep, new, show = (inputs.index_select(0, nodes) + carried).chunk(4, 1)
        memory = keep.sigmoid() * memory.index_select(0, parents) + admit.sigmoid() * new.tanh()
        hidden = show.sigmoid() * memory.tanh()
        states.append(hidden)
    return torch.cat(states).index_select(0, trie.ends)
