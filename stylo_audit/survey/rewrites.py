"""Finds the branches that were rewritten and the tags that were moved, and what that brought."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from stylo_audit.history.commits import read_commit
from stylo_audit.history.repo import Repo
from stylo_audit.history.tags import is_release
from stylo_audit.records import Severity
from stylo_audit.rules.rewrites import Rewrite
from stylo_audit.survey.moves import Move
from stylo_audit.survey.refs import Graph, Tips, default_branches

_TAGS = "refs/tags/"
_OLD_TIPS = 8  # for each ref


@dataclass
class Rewrites:
    repo: Repo
    graph: Graph
    tips: Tips
    trusted: str
    trunk: set[str]
    """The commits of the trusted history."""
    held: set[str]
    """The commits of any ref."""

    def find(self, chosen: Tips, moves: Sequence[Move]) -> list[Rewrite]:
        found, between = [], cache(self._between)
        last = {(move.ref, move.old): move for move in sorted(moves, key=lambda m: bool(m.new))}
        for ref, old, forward in _odd_moves(self.graph, chosen, moves):
            move = last[ref, old]
            # A tag is judged by where it is now, and a branch by where the record has it go.
            new = move.new if move.new and not ref.startswith(_TAGS) else chosen[ref]
            brought, amended = between(old, new)
            if not (severity := self._by_itself(ref, old, new, forward)):
                # A branch that is reset or rebased takes in trusted commits, and changes none.
                brought = [sha for sha in brought if sha not in self.trunk or sha in amended]
            dropped = tuple(sorted(self.graph.reach([old], self.held)))
            commits = tuple(brought), tuple(amended)
            found.append(
                Rewrite(ref, old, new, *commits, severity, dropped, move.pusher, move.time)
            )
        return found

    def _between(self, old: str, new: str) -> tuple[list[str], list[str]]:
        """What `new` has and `old` lacks, and which of that may be an amended commit."""
        listed = self.repo.git("rev-list", "--left-right", f"{old}...{new}", "--").split()
        dropped = {mark for line in listed if line[0] == "<" for mark in self._marks(line[1:])}
        brought = [line[1:] for line in reversed(listed) if line[0] == ">"]
        return brought, [sha for sha in brought if dropped.intersection(self._marks(sha))]

    def _marks(self, sha: str) -> list[object]:
        """An amended commit keeps its parents, and its date or its subject."""
        commit = read_commit(self.repo.objects, sha)
        return [(commit.parents, commit.author.time), (commit.parents, commit.subject)]

    def _by_itself(self, ref: str, old: str, new: str, forward: bool) -> Severity | None:
        """How much a move matters where no commit that it brings is a finding."""
        if len({read_commit(self.repo.objects, sha).tree for sha in (old, new)}) == 1:
            return None
        if not ref.startswith(_TAGS):
            return Severity.LOW if ref in self._defaults else None
        if is_release(ref) or new not in self._on_branches:
            return Severity.MEDIUM
        return None if forward else Severity.LOW

    @cached_property
    def _defaults(self) -> set[str]:
        return default_branches(self.repo)

    @cached_property
    def _on_branches(self) -> set[str]:
        branches = (sha for ref, sha in self.tips.items() if not ref.startswith(_TAGS))
        return self.graph.reach([self.trusted, *branches])


def _odd_moves(graph: Graph, tips: Tips, moves: Sequence[Move]) -> Iterator[tuple[str, str, bool]]:
    """Each ref with an old tip, and whether it moved forward from there. Branches may do that."""
    olds = defaultdict(list)
    for move in moves:
        if move.old and move.ref in tips:
            olds[move.ref].append(move.old)
    moved = {ref: tips[ref] for ref in sorted(olds)}
    holders = graph.holders({old for shas in olds.values() for old in shas}, moved)
    for bit, (ref, new) in enumerate(moved.items()):
        is_tag = ref.startswith(_TAGS)
        # A release's tag that is back where it began has been restored.
        earlier = olds[ref][:1] if is_tag and is_release(ref) else dict.fromkeys(olds[ref])
        forward = {old: bool(holders[old] >> bit & 1) for old in earlier if old != new}
        odd = [old for old in forward if is_tag or not forward[old]]
        yield from ((ref, old, forward[old]) for old in odd[:1] + odd[1:][-_OLD_TIPS:])
