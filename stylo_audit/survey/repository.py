"""Chooses the commits of an audit from a repository's refs, and has them judged."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from stylo_audit.history.commits import read_commit
from stylo_audit.history.lineage import ALWAYS_RECENT
from stylo_audit.packed import Packed
from stylo_audit.pipeline.batch import Batch
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.records import Judgement, Report, Verdict
from stylo_audit.report.words import count
from stylo_audit.rules.acceptance import unused_note
from stylo_audit.rules.rewrites import Rewrite, moved_refs
from stylo_audit.rules.spread import Copy, with_spread
from stylo_audit.survey import period
from stylo_audit.survey.copies import parts_of, shown_part
from stylo_audit.survey.moves import Move
from stylo_audit.survey.refs import Graph, Tips, short_name
from stylo_audit.survey.rewrites import Rewrites
from stylo_audit.survey.scope import Scope
from stylo_audit.survey.side import own_pasts
from stylo_audit.verdict.episodes import with_episodes
from stylo_audit.verdict.resolve import Cover

_LISTED = 10


class Survey(Struct, frozen=True):
    """An audit, with what a sweep of many repositories needs to know of it."""

    report: Report
    copies: Sequence[tuple[str, Copy]] = ()
    """For findings, commits outside the trusted history, and the last ones in it."""
    identities: list[tuple[str, str]] = []
    """The author lines of the trusted history, also from before the period."""
    idle: list[str] = []
    """The patterns that match no ref."""

    def packed(self) -> "Survey":
        """To be kept beside those of many other repositories."""
        report = replace(self.report, commits=Packed(Judgement, self.report.commits))
        return replace(self, report=report, copies=Packed(tuple[str, Copy], self.copies))


class Surveyor:
    """`tips` are all the refs, and `moves` their past, oldest first."""

    def __init__(
        self, pipeline: Pipeline, scope: Scope, tip: str, tips: Tips, moves: Sequence[Move]
    ) -> None:
        self._pipeline, self._scope, self._tip = pipeline, scope, tip
        self._tips, self._moves, self._objects = tips, moves, pipeline.repo.objects
        self._chosen = {ref: sha for ref, sha in tips.items() if scope.takes(ref)}
        graph = Graph(pipeline.repo, [tip, *tips.values(), *(m.old for m in moves if m.old)])
        self._graph, self._lineage = graph, pipeline.trust.lineage(tip)
        self._trunk = graph.reach([tip])
        outside = graph.reach(self._chosen.values(), self._trunk)
        self._side = [sha for sha in graph.parents if sha in outside]
        last = range(len(self._lineage))[-2 * ALWAYS_RECENT :]
        self._fresh = outside.union(map(self._lineage.sha, last))
        """The commits that a change may have spread to."""
        rewrites = Rewrites(pipeline.repo, graph, tips, tip, self._trunk)
        self._rewrites = rewrites.find(self._chosen, moves)

    def survey(self) -> Survey:
        pipeline, scope = self._pipeline, self._scope
        pipeline.trust.require_readable(self._tip)
        wanted = self._in_period()
        pipeline.judge(self._tip).scorer.traces.prepare(wanted, pipeline.progress)
        judged = self._judge(wanted, self._rewrites, has_whole_branches=True)
        if scope.until is not None:
            judged = {sha: one for sha, one in judged.items() if not self._is_too_late(sha)}
        copies = self._copies(judged)
        commits = sorted(self._with_refs(judged, copies), key=self._order)
        notes = self._notes(commits)
        report = pipeline.report("audit", "", self._tip, commits, notes)
        patterns = (pattern for pattern in scope.refs if pattern != "*")
        idle = [p for p in patterns if not any(map(Scope(refs=(p,)).takes, self._chosen))]
        return Survey(report, [*copies.items()], self._lineage.identities, idle)

    def verdicts(self, shas: Sequence[str], *, explain: bool = False) -> list[Judgement]:
        """What the audit says of these commits, for which it judges only what bears on them.

        Looking for their copies takes a reading of every branch, so only `explain` does that.
        """
        self._pipeline.trust.require_readable(self._tip, mended_by=shas)
        wanted = {*shas, *(self._alike(shas) if explain else ())}
        rewrites = [r for r in self._rewrites if not wanted.isdisjoint([r.new, *r.brought])]
        judged = self._judge(sorted(wanted), rewrites, explain=explain)
        held = {sha: one for sha, one in judged.items() if sha in self._graph.parents}
        copies = self._copies(held)
        judged |= {one.sha: one for one in self._with_refs(held, copies)}
        raised, _ = with_spread(
            {("", sha): one for sha, one in judged.items()},
            {("", sha): copy for sha, copy in copies.items()},
        )
        return list(with_episodes([raised.get(("", sha), judged[sha]) for sha in shas]))

    def _in_period(self) -> list[str]:
        lineage, since = self._lineage, self._scope.since
        first = 0 if since is None else lineage.first_since(since)
        landed, side = [lineage.sha(at) for at in range(first, len(lineage))], self._side
        if since is not None:
            new = period.arrived(self._graph, self._tips, self._moves, since)
            landed += sorted((new & self._trunk).difference(landed))
            repo = self._pipeline.repo
            side = period.recent(repo, self._graph, side, self._chosen, new.union(landed), since)
        return landed + [sha for sha in side if not self._is_too_late(sha)]

    def _is_too_late(self, sha: str) -> bool:
        scope = self._scope
        return scope.until is not None and scope.is_too_late(read_commit(self._objects, sha))

    def _judge(
        self,
        shas: Iterable[str],
        rewrites: Sequence[Rewrite],
        *,
        has_whole_branches: bool = False,
        explain: bool = False,
    ) -> dict[str, Judgement]:
        pipeline, wanted = self._pipeline, dict.fromkeys(shas)
        for move in rewrites:
            wanted |= dict.fromkeys([*move.brought, move.new] if move.severity else move.amended)
        policy = pipeline.policy(self._tip)
        timeline = pipeline.trust.timeline(self._tip, policy)
        looks = defaultdict(
            list, own_pasts(self._objects, self._graph, timeline, self._side, wanted)
        )
        for move in (move for move in rewrites if move.amended):
            looks[move.old] += move.amended
        batch = Batch(
            tuple(wanted),
            self._tip,
            second_looks={history: tuple(commits) for history, commits in looks.items()},
            looks_share_settings=True,
            has_whole_branches=has_whole_branches,
        )
        judged = {one.sha: one for one in pipeline.run(batch, explain=explain)}
        return pipeline.with_signals(judged, moved_refs(rewrites, judged), policy)

    def _alike(self, shas: Sequence[str]) -> list[str]:
        """The commits that share a change with one of these, where that could count as spread."""
        if not self._side or not (fresh := self._fresh.intersection(shas)):
            return []
        traces = self._pipeline.judge(self._tip).scorer.traces
        found = parts_of(traces, sorted(self._fresh), self._pipeline.progress)
        digests = {sha: {part.digest for part in parts} for sha, parts in found}
        own = set().union(*(digests[sha] for sha in fresh))
        return [sha for sha, theirs in digests.items() if not own.isdisjoint(theirs)]

    def _copies(self, judged: dict[str, Judgement]) -> dict[str, Copy]:
        pipeline, policy = self._pipeline, self._pipeline.policy(self._tip)
        shas = [
            sha
            for sha, one in judged.items()
            if one.signals or (sha in self._fresh and one.verdict is not Verdict.SKIPPED)
        ]
        traces = pipeline.judge(self._tip).scorer.traces
        refs = self._graph.refs_of({*shas}, self._tips)
        names = {(sha, short_name(ref)) for ref, sha in self._tips.items()}
        ends = Counter(sha for sha, _ in names if sha not in self._trunk)
        parts, foreign = {}, {}
        for sha, found in parts_of(traces, shas, pipeline.progress):
            hunk = judged[sha].hunk
            shown = shown_part(traces, hunk, found) if hunk else None
            parts[sha] = {part.digest: part.path for part in (*found, shown) if part}
            foreign[sha] = shown.digest if shown else next(iter(parts[sha]), "")
        suspect = {foreign[sha] for sha in shas if judged[sha].signals}

        def cover(sha: str) -> Cover:
            """A key costs a diff, so it is made only where spread may well make a finding."""
            if not policy.accepted and judged[sha].key:
                return Cover(judged[sha].key)
            is_latest = sha in ends or sha in self._trunk
            if policy.accepted or is_latest or not suspect.isdisjoint(parts[sha]):
                return pipeline.cover(sha, policy)
            return Cover()

        return {
            sha: Copy(
                parts[sha], foreign[sha], cover(sha), refs[sha], ends[sha], sha not in self._fresh
            )
            for sha in shas
        }

    def _with_refs(self, judged: dict[str, Judgement], copies: dict[str, Copy]) -> list[Judgement]:
        return [replace(c, refs=copies[c.sha].refs) if c.signals else c for c in judged.values()]

    def _order(self, commit: Judgement) -> tuple[bool, int, str]:
        """The trusted history as it landed, and then the rest by date."""
        position = self._lineage.position(commit.sha)
        return position is None, commit.time if position is None else position, commit.sha

    def _notes(self, judged: Collection[Judgement]) -> list[str]:
        notes = []
        if self._scope.since is None and self._scope.until is None:
            notes += unused_note(self._pipeline.policy(self._tip).accepted, list(judged))
        seen = self._trunk.union(self._side)
        if unseen := sum(sha not in seen for sha in self._tips.values()):
            notes.append(f"Left out, as asked: {count(unseen, 'ref')} with other commits.")
        told = list({one.ref: f"{one}." for one in self._rewrites}.values())
        notes += told[:_LISTED]
        if told[_LISTED:]:
            notes.append(f"{count(len(told) - _LISTED, 'more ref')} moved or were rewritten.")
        return notes
