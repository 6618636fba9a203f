"""What a repository's refs have held and done, from reflogs, earlier audits and pushes."""

from collections.abc import Sequence

from stylo_audit.history.repo import Repo
from stylo_audit.records import Arrival, Push
from stylo_audit.survey.moves import Move, is_shared
from stylo_audit.survey.period import Period, moved_in
from stylo_audit.survey.record import OnRecord, ids_of, lately
from stylo_audit.survey.refs import Graph, default_branches, peel
from stylo_audit.survey.rewrites import Rewrites
from stylo_audit.survey.scope import Scope
from stylo_audit.survey.state import State


class RefHistory:
    """`tip` is the trusted commit. The graph also takes in `more`."""

    def __init__(
        self, repo: Repo, scope: Scope, state: State, tip: str, more: Sequence[str] = ()
    ) -> None:
        self._repo, self._scope, self._state = repo, scope, state
        tips, record = state.tips, state.record
        self.tips, self._defaults = tips, default_branches(repo)
        self.chosen = {ref: sha for ref, sha in tips.items() if scope.takes(ref)}
        recorded = filter(None, peel(repo, ids_of(record) if record else ()).values())
        olds = (move.old for move in state.moves if move.old)
        self.graph = graph = Graph(repo, [tip, *tips.values(), *olds, *recorded, *more])
        self.trunk = graph.reach([tip])
        self.held = self.trunk | graph.reach(tips.values(), self.trunk)
        self.record = record and OnRecord(repo, record, graph, tips, tip)
        self._lately = lately(record, scope.since) if record else 0
        self.gone = self._gone()
        """What the chosen refs held in the period, and no ref does now. Parents come first."""
        moves = sorted([*state.moves, *self._forced()], key=lambda move: move.time)
        self.rewrites = Rewrites(repo, graph, tips, tip, self.trunk, self.held).find(
            self.chosen, moves
        )

    @property
    def names(self) -> list[str]:
        """Of the chosen refs, and of those that were deleted."""
        return [*self.chosen, *(move.ref for move in self.deletions())]

    def pushes(self, sha: str) -> tuple[Push, ...]:
        return self.record.pushes(sha) if self.record else ()

    def pushed(self) -> list[Move]:
        """All the record's moves in the period. `rewrites` has only a topic branch's last one."""
        return self.record.moves(self._lately) if self.record else []

    def period(self, since: int) -> Period:
        state, record = self._state, self.record
        earlier = record.came_before(since) if record else set()
        fetched = moved_in(self.graph, state.tips, state.moves, since)
        # What reached a default branch counts, though another ref may have had it before.
        for ref in self._defaults.intersection(state.tips):
            own = [move for move in state.moves if move.ref == ref and move.old]
            fetched |= moved_in(self.graph, {ref: state.tips[ref]}, own, since)
        # A clone learns of a commit only when it fetches, and the record knows better.
        known = dict.fromkeys(fetched - earlier, Arrival.REF)
        known |= dict.fromkeys(record.came_since(since) if record else (), Arrival.PUSH)
        return Period(self._repo.objects, self.graph, since, known, earlier)

    def deletions(self) -> list[Move]:
        since, tips = self._scope.since or 0, self._state.tips
        found = {m.ref: m for m in self._shared_moves(since) if m.old and m.ref not in tips}
        found |= {m.ref: m for m in self.record.deletions(self._lately)} if self.record else {}
        return [move for move in found.values() if self._takes(move.ref)]

    def _takes(self, ref: str) -> bool:
        """The trusted branch's past belongs to any audit."""
        return self._scope.takes(ref) or self._state.tips.get(ref) == self._state.tip

    def _shared_moves(self, since: int) -> list[Move]:
        moves = self._state.moves
        return [move for move in moves if move.time >= since and is_shared(self._repo, move.ref)]

    def _gone(self) -> list[str]:
        moves = self._shared_moves(self._scope.since or 0)
        moves += self.pushed()
        ends = (sha for move in moves if self._takes(move.ref) for sha in (move.old, move.new))
        gone = self.graph.reach(filter(None, ends), self.held)
        return [sha for sha in self.graph.parents if sha in gone] if gone else []

    def _forced(self) -> list[Move]:
        """The record's moves other than forward, also by deleting a ref and making it again.

        Topic branches are rebased often, so only their last move counts.
        """
        if not self.record:
            return []
        tips, defaults = self._state.tips, self._defaults
        return [
            move
            for move in self.record.moves(self._lately)
            if move.old and move.ref in tips and move.old != move.new
            if move.ref.startswith("refs/tags/")
            or (
                (move.ref in defaults or move.new == tips[move.ref])
                and not (move.new and self._repo.objects.descendant_of(move.new, move.old))
            )
        ]
