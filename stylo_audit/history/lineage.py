"""A commit's whole ancestry in one fixed order, which dates have no say in.

Each commit on the first-parent chain comes right after the side commits that it merges. So the
lineage of a later tip only appends to that of an earlier one, and "before" means "had landed".
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pygit2
from numpy.typing import NDArray

from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.identities import Identity

ROW = np.dtype([
    ("identity", "<i4"), ("time", "<i8"), ("committed", "<i8"), ("zone", "<i2"),
    ("merge", "?"), ("spine", "?"),
])  # fmt: skip


@dataclass
class Lineage:
    shas: bytes = b""
    """Twenty bytes for each commit."""
    rows: NDArray[np.void] = field(default_factory=lambda: np.empty(0, ROW))
    identities: list[Identity] = field(default_factory=list)
    """The distinct author lines, in order of first use."""
    _lookups: int = 0

    def __len__(self) -> int:
        return len(self.rows)

    def sha(self, position: int) -> str:
        return self.shas[20 * position : 20 * position + 20].hex()

    def position(self, sha: str) -> int | None:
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

    def first_since(self, time: int) -> int:
        """Where the part of history starts that may have landed at `time` or later.

        A forger can backdate commits, also several in a row. So the last commit that is left
        out must be both older than `time` and no older than the hundred before it.
        """
        spine = np.flatnonzero(self.rows["spine"])
        dates = self.rows["committed"][spine]
        for i in range(len(spine) - 1, -1, -1):
            if dates[i] < time and dates[i] >= dates[max(i - 100, 0) : i + 1].max():
                return int(spine[i]) + 1
        return 0

    def prefix(self, length: int) -> "Lineage":
        rows = self.rows[:length]
        used = int(rows["identity"].max(initial=-1)) + 1
        return Lineage(self.shas[: 20 * length], rows, self.identities[:used])

    def moved_to(self, objects: pygit2.Repository, tip: str) -> tuple["Lineage", int]:
        """The lineage of `tip`, and how many of its commits this one could not supply."""
        spine, kept, sha = [], 0, tip
        while True:
            known = self.position(sha)
            if known is not None and self.rows["spine"][known]:
                kept = known + 1
                break
            spine.append(_Node(read_commit(objects, sha)))
            if not spine[-1].parents:
                break
            sha = spine[-1].parents[0]
        base = self.prefix(kept)
        return base._extended(objects, spine[::-1]), len(spine)

    def _extended(self, objects: pygit2.Repository, spine: list["_Node"]) -> "Lineage":
        if not spine:
            return self
        numbers = {identity: i for i, identity in enumerate(self.identities)}
        rows: dict[str, tuple[int, int, int, int, bool, bool]] = {}
        for top in spine:
            stack = [top]
            while stack:
                node = stack[-1]
                parent = next(node.unvisited, None)
                if parent is None:
                    identity = numbers.setdefault(node.identity, len(numbers))
                    rows[node.sha] = (identity, *node.facts, stack.pop() is top)
                elif parent not in rows and self.position(parent) is None:
                    stack.append(_Node(read_commit(objects, parent)))
        return Lineage(
            self.shas + bytes.fromhex("".join(rows)),
            np.concatenate([self.rows, np.array(list(rows.values()), ROW)]),
            list(numbers),
        )


class _Node:
    """The little of a commit that the walk must hold on to."""

    __slots__ = ("facts", "identity", "parents", "sha", "unvisited")

    def __init__(self, commit: Commit) -> None:
        author = commit.author
        self.sha, self.parents, self.unvisited = commit.sha, commit.parents, iter(commit.parents)
        self.identity = (author.name[:200], author.email[:200])
        self.facts = (author.time, commit.committer.time, author.zone, len(commit.parents) > 1)
