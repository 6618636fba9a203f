"""A snippet as path contexts: two leaves of its syntax tree, and the nodes that join them."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple
from zlib import crc32

import numpy as np
from tree_sitter import Node

from stylo_audit.encoder.surface import clean
from stylo_audit.languages import python
from stylo_audit.languages.isolation import NotParsedError, isolated
from stylo_audit.numeric.arrays import Ints

MAX_CHARS = 8_000
MAX_LEAVES = 512
MAX_WIDTH, MAX_LENGTH = 4, 7
"""The paper's bounds: how many leaves apart the two ends are, and how many nodes lie between."""
LONGEST_PATH = 32
"""Without the bounds, a longer path loses its middle."""
COMMENT = "comment"

_PUNCTUATION = frozenset("( ) [ ] { } , : ; . \\".split())  # noqa: SIM905
_WHOLE = frozenset({"string", "comment"})


class Contexts(NamedTuple):
    leaves: list[str]
    pairs: Ints
    """For each context, the numbers of its first and last leaf."""
    paths: list[tuple[int, ...]]
    """For each context, the kinds of the nodes from the first leaf's parent to the last's."""


@cache
def node_kinds() -> dict[str, int]:
    """The grammar's closed vocabulary. Zero stands for a node that did not parse."""
    language = python.LANGUAGE.tree_sitter
    ids = (i for i in range(language.node_kind_count) if language.node_kind_is_named(i))
    names = sorted({language.node_kind_for_id(i) or "" for i in ids})
    return {name: number for number, name in enumerate(names, 1)}


def contexts_of(texts: Sequence[str], most: int, bounded: bool) -> list[Contexts]:
    """`path_contexts` for texts that may crash the parser."""
    return isolated(partial(_each, most, bounded), texts)


def _each(most: int, bounded: bool, texts: Sequence[str]) -> list[Contexts]:
    return [path_contexts(text, most, bounded) for text in texts]


def path_contexts(text: str, most: int, bounded: bool) -> Contexts:
    """Up to `most` contexts in random order. The text seeds the draw, so it always repeats."""
    source = clean(text, MAX_CHARS).rstrip()
    try:
        leaves, ancestors, kinds = _leaves(python.LANGUAGE.parse(source).root_node)
    except NotParsedError:
        leaves, ancestors, kinds = [], [], []
    if len(leaves) < 2:
        return Contexts(leaves or [""], np.zeros((1, 2), np.int64), [(0,)])
    if bounded:
        first = np.repeat(np.arange(len(leaves)), MAX_WIDTH)
        last = first + np.tile(np.arange(1, MAX_WIDTH + 1), len(leaves))
        first, last = first[last < len(leaves)], last[last < len(leaves)]
    else:
        first, last = np.triu_indices(len(leaves), 1)
    random = np.random.default_rng(crc32(source))
    drawn = random.choice(len(first), len(first) if bounded else min(most, len(first)), False)
    pairs, paths = [], []
    for a, b in zip(first[drawn].tolist(), last[drawn].tolist(), strict=True):
        up, down = ancestors[a], ancestors[b]
        shared = min(len(up), len(down))
        while up[shared - 1] != down[shared - 1]:
            shared -= 1
        path = kinds[a][shared - 1 :][::-1] + kinds[b][shared:]
        if bounded and len(path) > MAX_LENGTH:
            continue
        if len(path) > LONGEST_PATH:
            path = path[: LONGEST_PATH // 2] + path[-LONGEST_PATH // 2 :]
        pairs.append((a, b))
        paths.append(path)
        if len(paths) == most:
            break
    return Contexts(leaves, np.array(pairs or [(0, 0)]), paths or [(0,)])


def _leaves(root: Node) -> tuple[list[str], list[tuple[int, ...]], list[tuple[int, ...]]]:
    """Each leaf's text, its ancestors from the root down, and their kinds."""
    numbers = node_kinds()
    leaves: list[str] = []
    ancestors, kinds = [], []
    stack: list[tuple[Node, tuple[int, ...], tuple[int, ...]]] = [(root, (), ())]
    visited = 0
    while stack and len(leaves) < MAX_LEAVES:
        node, above, above_kinds = stack.pop()
        kind = node.type
        if node.child_count and kind not in _WHOLE:
            visited += 1
            line = (*above, visited), (*above_kinds, numbers.get(kind, 0))
            stack += [(child, *line) for child in reversed(node.children)]
        elif above and kind not in _PUNCTUATION and node.text:
            prose = kind == "comment" or (kind == "string" and _stands_alone(node))
            leaves.append(COMMENT if prose else node.text.decode(errors="replace"))
            ancestors.append(above)
            kinds.append(above_kinds)
    return leaves, ancestors, kinds


def _stands_alone(string: Node) -> bool:
    """A docstring is natural language too, which the paper keeps out."""
    parent = string.parent
    return parent is not None and parent.type == "expression_statement" and parent.child_count == 1
