"""Which commits arrived since a date, and which may have. Dates can only add to them."""

from collections.abc import Collection, Mapping, Sequence

import pygit2
from msgspec.structs import replace

from stylo_audit.history.commits import read_commit
from stylo_audit.history.lineage import Lineage
from stylo_audit.records import MOVED, Arrival, Judgement, Severity
from stylo_audit.report.words import count
from stylo_audit.survey.moves import Move
from stylo_audit.survey.record import was_pushed_by
from stylo_audit.survey.refs import Graph, Tips
from stylo_audit.tuning import MAYBE_ON_REF, MAYBE_ON_TRUNK


def moved_in(graph: Graph, tips: Tips, moves: Sequence[Move], since: int) -> set[str]:
    """What refs have held since then and did not before, by reflogs and earlier audits."""
    then, later = dict(tips), [move for move in moves if move.time >= since]
    for move in reversed(later):
        then[move.ref] = move.old
    if not later:
        return set()
    held = [*tips.values(), *(move.old for move in later if move.old)]
    return graph.reach(held, graph.reach(sha for sha in then.values() if sha))


class Period:
    """`known` is what servers saw arrive in it, and `earlier` what they had before."""

    def __init__(
        self,
        objects: pygit2.Repository,
        graph: Graph,
        since: int,
        known: Mapping[str, Arrival],
        earlier: Collection[str],
    ) -> None:
        self._objects, self._graph, self._since, self._earlier = objects, graph, since, earlier
        self._known = known
        self.arrived: dict[str, Arrival] = {}
        self.maybe: set[str] = set()
        self._nearest: set[str] = set()
        """The doubtful commits that are close enough to a tip for any finding to matter."""
        self._on_trunk: set[str] = set()

    def take_trunk(self, lineage: Lineage) -> None:
        known = [at for sha in self._known if (at := lineage.position(sha)) is not None]
        first = min([lineage.first_since(self._since), *map(lineage.landing_start, known)])
        landing: list[str] = []
        start = len(lineage)
        for position in range(first, len(lineage)):
            self._classify(sha := lineage.sha(position))
            landing.append(sha)
            if lineage.rows["spine"][position]:
                if sha in self.arrived:
                    start = min(start, position + 1 - len(landing))
                    self.arrived |= {
                        one: Arrival.ANCESTRY for one in landing if one not in self.arrived
                    }
                landing = []
        changes = landings = 0
        for position in reversed(range(start)):
            if position < first and changes >= MAYBE_ON_TRUNK and landings >= MAYBE_ON_REF:
                break
            if (sha := lineage.sha(position)) in self._earlier:
                continue
            self._classify(sha)
            self._doubt(sha, is_near=landings < MAYBE_ON_REF)
            if self._changes_files(sha):
                changes += 1
                landings += bool(lineage.rows["spine"][position])
        for position in range(start, len(lineage)):
            self._doubt(lineage.sha(position), is_near=True)
        self._on_trunk = set(self.maybe)

    def take_side(self, side: Sequence[str], tips: Tips) -> None:
        """After the trunk. `side` has the other commits, parents first."""
        distance = dict.fromkeys(tips.values(), 0)
        for sha in reversed(side):
            if (steps := distance.get(sha, MAYBE_ON_REF)) < MAYBE_ON_REF:
                steps += self._changes_files(sha)
                for parent in self._graph.parents[sha]:
                    distance[parent] = min(steps, distance.get(parent, MAYBE_ON_REF))
        branches = {sha for ref, sha in tips.items() if not ref.startswith("refs/tags/")}
        for sha in side:
            self._classify(sha)
            if not self._nearest.isdisjoint(self._graph.parents[sha]):
                self._doubt(sha, is_near=True)
            elif distance.get(sha, MAYBE_ON_REF) < MAYBE_ON_REF:
                self._doubt(sha, is_near=False)
        self._nearest |= branches

    def shown(
        self, judged: Mapping[str, Judgement], kept: Collection[str], pusher: str | None
    ) -> tuple[dict[str, Judgement], list[str]]:
        """Each with its arrival, and a note. Doubtful ones stay if they matter or are `kept`."""
        shown, doubtful, lesser = {}, 0, 0
        for sha, commit in judged.items():
            arrival = self.arrived.get(sha)
            if not arrival and pusher and was_pushed_by(commit.pushes, pusher, self._since):
                arrival = Arrival.PUSH  # an older commit, to one more ref
            arrival = arrival or (Arrival.EARLIER if sha in self._earlier else Arrival.MAYBE)
            is_doubtful = arrival in (Arrival.MAYBE, Arrival.EARLIER) and sha not in kept
            doubtful += is_doubtful
            if not is_doubtful or self._matters(commit):
                shown[sha] = replace(commit, arrival=arrival)
            else:
                lesser += bool(commit.signals)
        if not doubtful:
            return shown, []
        note = f"Since dates can be forged, the audit also judged {count(doubtful, 'commit')} from "
        note += f"before the period. It leaves out {len(judged) - len(shown):,} of them"
        note += f", with {count(lesser, 'lesser finding')}" if lesser else ""
        return shown, [f"{note}. Only an audit without --since takes in every backdated commit."]

    def _matters(self, commit: Judgement) -> bool:
        if commit.approval or commit.closed is not None or commit.severity is Severity.HIGH:
            return True
        if any(signal.rule == MOVED for signal in commit.signals):
            return True
        is_worse = commit.severity is Severity.MEDIUM and commit.sha in self._on_trunk
        return bool(commit.live) and (is_worse or commit.sha in self._nearest)

    def _classify(self, sha: str) -> None:
        commit = read_commit(self._objects, sha)
        if sha in self._known:
            self.arrived[sha] = self._known[sha]
        elif max(commit.author.time, commit.committer.time) >= self._since:
            self.arrived[sha] = Arrival.DATE
        elif any(parent in self.arrived for parent in commit.parents):
            self.arrived[sha] = Arrival.ANCESTRY

    def _doubt(self, sha: str, *, is_near: bool) -> None:
        if sha not in self.arrived and sha not in self._earlier:
            self.maybe.add(sha)
            if is_near:
                self._nearest.add(sha)

    def _changes_files(self, sha: str) -> bool:
        commit = read_commit(self._objects, sha)
        return (
            not commit.parents or read_commit(self._objects, commit.parents[0]).tree != commit.tree
        )
