"""Works out from a record of ref updates which push brought which commits."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from stylo_audit.forges.pushes import RefUpdate
from stylo_audit.survey.refs import Graph


class Brought(NamedTuple):
    """The commits that the server first saw in one update."""

    update: RefUpdate
    direct: list[str]
    """The new tip and its first parents."""
    merged: list[str]


class Deliveries:
    """`updates` are oldest first, and name commits. Those that `graph` lacks bring nothing.

    `settled` are the tips of the branches that no update touches.
    """

    def __init__(
        self, graph: Graph, updates: Sequence[RefUpdate], default: str, settled: Collection[str]
    ) -> None:
        self._graph = graph
        self.brought: list[Brought] = []
        self.pushes: dict[str, list[RefUpdate]] = defaultdict(list)
        """For each commit, the updates that brought it to a ref, until the default had it."""
        self.first: dict[str, int] = {}
        """When each commit came, for those that did so on record."""
        self.earlier: dict[str, int] = {}
        """For a commit that no update brought, a time by which the server had it."""
        self._held: dict[str, tuple[str, set[str]]] = {}
        """For a ref whose last update was forward: its tip, and the commits of its own."""
        starts = {update.ref: update.old for update in reversed(updates)}
        older = self._reach([*starts.values(), *settled])
        seen: set[str] = set()
        on_default: set[str] = set()
        for update in updates:
            there = self._reach([update.old], seen)
            self.earlier |= dict.fromkeys(there, update.time)
            seen |= there
            if update.ref == default:
                on_default |= self._reach([update.old], on_default)
            if update.new not in graph.parents:
                self._held.pop(update.ref, None)
                continue
            # A ref that is new, or was somewhere unknown, starts from what the others had.
            has_start = update.old in graph.parents
            if update.old and not has_start and starts[update.ref] == update.old:
                older |= self._reach(graph.parents[update.new], older)  # only the tip is sure
            new = self._reach([update.new], seen, () if has_start else older)
            if update.ref == default:
                reached = self._reach([update.new], on_default) if has_start else new
                on_default |= reached
            elif has_start:
                reached = new | self._added(update, on_default, older)
            else:
                reached = new
            for sha in reached | {update.new} if update.ref.startswith("refs/tags/") else reached:
                self.pushes[sha].append(update)
            if new:
                seen |= new
                self.first |= dict.fromkeys(new, update.time)
                self.brought.append(self._split(update, new))

    def _reach(self, starts: Sequence[str], *stops: Collection[str]) -> set[str]:
        return self._graph.reach((sha for sha in starts if sha in self._graph.parents), *stops)

    def _added(self, update: RefUpdate, *shared: Collection[str]) -> set[str]:
        """What an update adds to its ref, short of the `shared` commits."""
        tip, held = self._held.pop(update.ref, ("", set()))
        if tip != update.old:
            held = self._reach([update.old], *shared)
        added = self._reach([update.new], held, *shared)
        if any(update.old in self._graph.parents[sha] for sha in added):
            held |= added
            self._held[update.ref] = update.new, held
        return added

    def _split(self, update: RefUpdate, new: set[str]) -> Brought:
        direct, sha = [], update.new
        while sha in new:
            direct.append(sha)
            sha = next(iter(self._graph.parents[sha]), "")
        return Brought(update, direct, sorted(new.difference(direct)))
