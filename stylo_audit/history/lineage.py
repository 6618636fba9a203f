"""A commit's whole ancestry in one fixed order, which dates have no say in.

The spine is the chain of first parents. Each of its commits comes right after the side commits
that it merges. So the lineage of a later tip only appends to that of an earlier one, and "before"
means "had landed".
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pygit2
from msgspec import Struct, field
from numpy.typing import NDArray

from stylo_audit.history.commits import read_commit
from stylo_audit.history.identities import Identity
from stylo_audit.history.settings_files import settings_stamp

ROW = np.dtype([
    ("identity", "<i4"), ("time", "<i8"), ("committed", "<i8"), ("zone", "<i2"),
    ("merge", "?"), ("depth", "<i4"), ("spine", "?"), ("settings", "?"),
])  # fmt: skip
"""`settings`: the spine's settings files may change here."""

ALWAYS_RECENT = 20
"""How many of the spine's last commits count as recent, whatever their dates."""
_LEAST_LEAD, _MOST_LEAD = 10, 200


class Lineage(Struct, dict=True):
    shas: bytes = b""
    """Twenty bytes for each commit."""
    rows: NDArray[np.void] = field(default_factory=lambda: np.empty(0, ROW))
    identities: list[Identity] = []
    """The distinct author lines, in order of first use."""
    _lookups: int = 0

    def __len__(self) -> int:
        return len(self.rows)

    def sha(self, position: int) -> str:
        return self.shas[20 * position : 20 * position + 20].hex()

    @property
    def tip(self) -> str:
        return self.sha(len(self) - 1)

    def position(self, sha: str) -> int | None:
        if not self.shas:
            return None
        key = bytes.fromhex(sha)
        self._lookups += 1
        if self._lookups > 200:  # from here an index is quicker than searching
            return self._index.get(key)
        at = self.shas.rfind(key)
        while at > 0 and at % 20:
            at = self.shas.rfind(key, 0, at + 19)
        return at // 20 if at >= 0 else None

    @cached_property
    def _index(self) -> dict[bytes, int]:
        return {self.shas[20 * i : 20 * i + 20]: i for i in range(len(self))}

    @cached_property
    def spine(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.rows["spine"])

    def first_since(self, time: int) -> int:
        """Where the part of history starts that may have landed at `time` or later.

        A forger can backdate commits, also several in a row. So the last few are always in, and
        the last one left out must be older than `time` and no older than the hundred before it.
        """
        spine = self.spine[:-ALWAYS_RECENT]
        dates = self.rows["committed"][spine]
        for i in range(len(spine) - 1, -1, -1):
            if dates[i] < time and dates[i] >= dates[max(i - 100, 0) : i + 1].max():
                return int(spine[i]) + 1
        return 0

    def prefix(self, length: int) -> "Lineage":
        if length == len(self):
            return self
        rows = self.rows[:length]
        used = int(rows["identity"].max(initial=-1)) + 1
        return Lineage(self.shas[: 20 * length], rows, self.identities[:used])

    def landing_start(self, position: int) -> int:
        """The first of the commits that landed together with the one at `position`."""
        at = int(self.spine.searchsorted(position))
        return int(self.spine[at - 1]) + 1 if at else 0

    def moved_to(self, objects: pygit2.Repository, tip: str) -> tuple["Lineage", int]:
        """The lineage of `tip`, and how many commits of its spine this one could not supply."""
        graph = _Graph(objects, self)
        spine, kept = [], 0
        sha: str | None = tip
        while sha:
            known = self.position(sha)
            if known is not None and self.rows["spine"][known]:
                kept = known + 1
                break
            spine.append(sha)
            sha = graph.mainline(sha)
        return self.prefix(kept)._extended(graph, spine[::-1]), len(spine)

    def _extended(self, graph: "_Graph", spine: list[str]) -> "Lineage":
        if not spine:
            return self
        numbers = {identity: i for i, identity in enumerate(self.identities)}
        rows: dict[str, tuple[int, ...]] = {}
        objects = graph.objects
        stamp = settings_stamp(objects, graph.node(self.tip).tree) if self else []
        for top in spine:
            earlier, stamp = stamp, settings_stamp(objects, graph.node(top).tree)
            for sha in graph.walk(top, lambda sha: sha in rows or self.position(sha) is not None):
                node = graph.node(sha)
                identity = numbers.setdefault(node.identity, len(numbers))
                on_spine = sha == top
                changed = on_spine and stamp != earlier
                rows[sha] = (identity, *node.facts, graph.depth(sha), on_spine, changed)
                graph.drop(sha)
        return Lineage(
            self.shas + bytes.fromhex("".join(rows)),
            np.concatenate([self.rows, np.array(list(rows.values()), ROW)]),
            list(numbers),
        )


class _Node(NamedTuple):
    """The little of a commit that a walk must hold on to."""

    parents: tuple[str, ...]
    tree: str
    identity: Identity
    facts: tuple[int, int, int, bool]


class _Graph:
    """Reads each commit once, and takes what it can from a lineage that is already known."""

    def __init__(self, objects: pygit2.Repository, known: Lineage) -> None:
        self.objects, self._known = objects, known
        self._nodes: dict[str, _Node] = {}
        self._depths: dict[str, int] = {}
        self._identities: dict[Identity, Identity] = {}

    def node(self, sha: str) -> _Node:
        if sha not in self._nodes:
            commit = read_commit(self.objects, sha)
            author, committer = commit.author, commit.committer
            merge = len(commit.parents) > 1
            facts = (author.time, committer.time, author.zone, merge)
            identity = self._identities.setdefault(author.identity, author.identity)
            self._nodes[sha] = _Node(commit.parents, commit.tree, identity, facts)
        return self._nodes[sha]

    def drop(self, sha: str) -> None:
        """Free a commit that has its place, so that a long history is not held twice."""
        del self._nodes[sha]

    def walk(self, top: str, done: Callable[[str], bool]) -> Iterator[str]:
        """`top` and its ancestors that are not `done`, parents first."""
        stack = [(top, iter(self.node(top).parents))]
        while stack:
            parent = next(stack[-1][1], None)
            if parent is None:
                yield stack.pop()[0]
            elif not done(parent):
                stack.append((parent, iter(self.node(parent).parents)))

    def depth(self, top: str) -> int:
        """The length of the longest chain of parents that starts here."""
        if not self._has_depth(top):
            for sha in self.walk(top, self._has_depth):
                below = (self._depths[parent] for parent in self.node(sha).parents)
                self._depths[sha] = 1 + max(below, default=0)
        return self._depths[top]

    def _has_depth(self, sha: str) -> bool:
        if sha not in self._depths and (position := self._known.position(sha)) is not None:
            self._depths[sha] = int(self._known.rows["depth"][position])
        return sha in self._depths

    def mainline(self, sha: str) -> str | None:
        """The first parent, unless another has far more history behind it.

        A forger chooses the order of the parents, and could else put a commit of theirs first
        in the lineage, where nobody has a profile yet.
        """
        parents = self.node(sha).parents
        if len(parents) < 2:
            return next(iter(parents), None)
        first, deepest = self.depth(parents[0]), max(parents, key=self.depth)
        lead = min(max(first // 2, _LEAST_LEAD), _MOST_LEAD)
        return deepest if self.depth(deepest) > first + lead else parents[0]
