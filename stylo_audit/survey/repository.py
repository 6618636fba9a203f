"""Chooses the commits of an audit from a repository's refs, and has them judged."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from stylo_audit.forges.pushes import PushRecord
from stylo_audit.history.commits import read_commit
from stylo_audit.history.lineage import ALWAYS_RECENT
from stylo_audit.packed import Packed
from stylo_audit.pipeline.batch import Batch
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.records import Judgement, Report, Verdict
from stylo_audit.report.words import count, listed, short
from stylo_audit.rules.acceptance import unused_note
from stylo_audit.rules.rewrites import Rewrite, moved_refs
from stylo_audit.rules.spread import Copy, with_spread
from stylo_audit.survey.approvals import Approvals
from stylo_audit.survey.copies import parts_of, shown_part
from stylo_audit.survey.fates import Fates, has_outgrown_its_fate
from stylo_audit.survey.highlights import with_highlights
from stylo_audit.survey.past import RefHistory
from stylo_audit.survey.period import Period
from stylo_audit.survey.refs import short_name
from stylo_audit.survey.scope import Scope
from stylo_audit.survey.side import own_pasts
from stylo_audit.survey.state import State, read_state
from stylo_audit.verdict.episodes import with_episodes
from stylo_audit.verdict.resolve import Cover, with_closure


class Survey(Struct, frozen=True):
    """An audit, with what a sweep of many repositories needs to know of it."""

    report: Report
    copies: Sequence[tuple[str, Copy]] = ()
    """For findings, commits outside the trusted history, and the last ones in it."""
    identities: list[tuple[str, str]] = []
    """The author lines of the trusted history, also from before the period."""
    idle: list[str] = []
    """The patterns that match no ref."""
    accounts: list[str] = []
    """Those in the record of pushes, in lower case."""
    unanswered: str = ""
    """Why a record of pushes that the user asked for could not be had."""

    def packed(self) -> "Survey":
        """To be kept beside those of many other repositories."""
        report = replace(self.report, commits=Packed(Judgement, self.report.commits))
        return replace(self, report=report, copies=Packed(tuple[str, Copy], self.copies))


def survey(pipeline: Pipeline, scope: Scope, state: State) -> Survey:
    if state.tip is None:
        return Survey(pipeline.report("audit", "", None, [], ["It has no commit."]))
    return Surveyor(pipeline, scope, state, state.tip).survey()


def as_audited(
    pipeline: Pipeline,
    shas: Sequence[str],
    *,
    explain: bool = False,
    record: PushRecord | None = None,
) -> tuple[str, list[Judgement]]:
    """The trusted commit of a plain audit, and what that audit says of these commits."""
    state = read_state(pipeline, Scope(), record=record, remember=False)
    tip = state.tip or shas[0]  # no ref holds any commit
    return tip, Surveyor(pipeline, Scope(), state, tip, shas).verdicts(shas, explain=explain)


class Surveyor:
    """`tip` is the trusted commit. `asked` are commits that no ref may ever have held."""

    def __init__(
        self, pipeline: Pipeline, scope: Scope, state: State, tip: str, asked: Sequence[str] = ()
    ) -> None:
        self._pipeline, self._scope, self._tip = pipeline, scope, tip
        self._tips, self._objects = state.tips, pipeline.repo.objects
        self._past = past = RefHistory(pipeline.repo, scope, state, tip, asked)
        self._graph, self._trunk = past.graph, past.trunk
        self._lineage = pipeline.trust.lineage(tip)
        outside = past.graph.reach(past.chosen.values(), self._trunk)
        self._side = [sha for sha in past.graph.parents if sha in outside]
        last = range(len(self._lineage))[-2 * ALWAYS_RECENT :]
        self._fresh = outside.union(map(self._lineage.sha, last))
        """Those outside the trusted history and its last few: copies count as spread there."""

    def survey(self) -> Survey:
        scope, past = self._scope, self._past
        self._pipeline.trust.require_readable(self._tip)
        period = None if scope.since is None else self._period(scope.since)
        approvals = Approvals(
            self._pipeline, self._tip, period.arrived if period else (), scope.since
        )
        judged = self._judge_all(self._wanted(period), approvals)
        copies = self._copies(judged | approvals.unaccepted)
        for sha, finding in approvals.unaccepted.items():
            copies[sha] = replace(copies[sha], unaccepted=finding)
        judged = self._completed(judged, copies)
        notes = self._notes(judged.values()) + approvals.notes(judged.values())
        if period:
            judged, told = period.shown(judged, kept=set(past.gone), pusher=scope.pusher)
            notes += told
        commits = sorted(judged.values(), key=self._order)
        report = self._pipeline.report("audit", "", self._tip, commits, notes)
        report = with_highlights(report, past, scope, approvals.highlights(commits, past.pushes))
        patterns = (pattern for pattern in scope.refs if pattern != "*")
        idle = [p for p in patterns if not any(map(Scope(refs=(p,)).takes, past.names))]
        kept = [(sha, copy) for sha, copy in copies.items() if sha in judged]
        accounts = past.record.accounts if past.record else []
        return Survey(report, kept, self._lineage.identities, idle, accounts)

    def verdicts(self, shas: Sequence[str], *, explain: bool = False) -> list[Judgement]:
        """What the audit says of these commits, for which it judges only what bears on them.

        Looking for their copies takes a reading of every branch, so only `explain` does that.
        """
        self._pipeline.trust.require_readable(self._tip, mended_by=shas)
        wanted = {*shas, *(self._alike(shas) if explain else ())}
        rewrites = [r for r in self._past.rewrites if not wanted.isdisjoint(r.commits)]
        judged = self._judge(self._pipeline, sorted(wanted), rewrites, explain=explain)
        copies = self._copies(judged)
        judged = self._completed(judged, copies)
        raised, _ = with_spread(
            {("", sha): one for sha, one in judged.items()},
            {("", sha): copy for sha, copy in copies.items()},
        )
        final = {sha: raised.get(("", sha), one) for sha, one in judged.items()}
        if stale := {sha for sha in shas if has_outgrown_its_fate(judged[sha], final[sha])}:
            followed = self._with_fates([one for one in final.values() if one.signals])
            final |= {one.sha: one for one in followed if one.sha in stale}
        return list(with_episodes([final[sha] for sha in shas]))

    def _period(self, since: int) -> Period:
        period = self._past.period(since)
        period.take_trunk(self._lineage)
        period.take_side([*self._side, *self._past.gone], self._past.chosen)
        return period

    def _wanted(self, period: Period | None) -> list[str]:
        past, scope = self._past, self._scope
        landed, side = [*map(self._lineage.sha, range(len(self._lineage)))], self._side
        if period:
            taken = period.maybe.union(period.arrived)
            if scope.pusher and past.record:
                taken |= past.record.pushed_by(scope.pusher, scope.since or 0)
            landed, side = ([sha for sha in shas if sha in taken] for shas in (landed, side))
        return landed + [sha for sha in (*side, *past.gone) if not self._is_too_late(sha)]

    def _judge_all(self, wanted: Sequence[str], approvals: Approvals) -> dict[str, Judgement]:
        pipeline, rewrites = self._pipeline, self._past.rewrites
        pipeline.judge(self._tip).scorer.traces.prepare(wanted, pipeline.progress)
        judged = approvals.verdicts(
            lambda changed: self._judge(changed, wanted, rewrites, has_whole_branches=True)
        )
        self._pipeline = pipeline.without(approvals.withheld)
        return {sha: one for sha, one in judged.items() if not self._is_too_late(sha)}

    def _is_too_late(self, sha: str) -> bool:
        scope = self._scope
        return scope.until is not None and scope.is_too_late(read_commit(self._objects, sha))

    def _judge(
        self,
        pipeline: Pipeline,
        shas: Iterable[str],
        rewrites: Sequence[Rewrite],
        *,
        has_whole_branches: bool = False,
        explain: bool = False,
    ) -> dict[str, Judgement]:
        wanted = dict.fromkeys(shas)
        for move in rewrites:
            wanted |= dict.fromkeys(move.commits if move.severity else move.amended)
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
        if record := self._past.record:
            by_pusher = record.signals(pipeline, self._tip)
            traces = pipeline.judge(self._tip).scorer.traces
            for trace in traces.get([sha for sha in by_pusher if sha in judged]):
                one = judged[trace.sha]
                judged[trace.sha] = replace(one, paths=one.paths or trace.content.paths)
            judged = pipeline.with_signals(judged, by_pusher, policy)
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
            """A key takes a diff to make, so only a commit that is likely to need one gets it."""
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

    def _completed(
        self, judged: dict[str, Judgement], copies: dict[str, Copy]
    ) -> dict[str, Judgement]:
        """With each commit's pushes, and with each finding's refs and what became of it."""
        past, closed = self._past, self._pipeline.policy(self._tip).closed
        if past.record:
            judged = {sha: replace(one, pushes=past.pushes(sha)) for sha, one in judged.items()}
        findings = [replace(c, refs=copies[c.sha].refs) for c in judged.values() if c.signals]
        return judged | {
            one.sha: with_closure(one, closed[one.sha].reason) if one.sha in closed else one
            for one in self._with_fates(findings)
        }

    def _with_fates(self, findings: Sequence[Judgement]) -> list[Judgement]:
        if not findings:
            return []
        fates = Fates(self._pipeline, self._graph, self._tip, self._tips)
        return fates.of(findings, self._past.rewrites, self._past.pushed())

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
        if closed := self._pipeline.policy(self._tip).closed.keys() - {one.sha for one in judged}:
            commits = listed(map(short, sorted(closed)), 10)
            notes.append(f"Closed as hostile, and not in this audit: {commits}.")
        return notes
