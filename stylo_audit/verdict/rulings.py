"""Turns scores into judgements, and gives the ones that matter their evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice

import numpy as np
from msgspec.structs import replace

from stylo_audit.config import Policy
from stylo_audit.history.commits import Commit
from stylo_audit.history.keys import change_key
from stylo_audit.profiles.timeline import MIN_PROFILE, Claim
from stylo_audit.records import Judgement, Reason, Verdict, View, ViewEvidence
from stylo_audit.verdict import excerpts, rarity, reasons
from stylo_audit.verdict.calibration import p_values
from stylo_audit.verdict.fusion import COLUMNS, FORGERS
from stylo_audit.verdict.panel import Panel
from stylo_audit.verdict.ridge import Floats
from stylo_audit.verdict.scorer import Scorer
from stylo_audit.views.trace import Trace

_REASONS_PER_VIEW = 2
_SHOWN_AS: dict[str, View] = {
    "code": "code", "text": "text", "paths": "paths", "fit": "message", "message": "message",
    "clock": "clock", "headers": "headers", "content": "content", "oddity": "headers",
}  # fmt: skip


@dataclass(frozen=True)
class Case:
    commit: Commit
    trace: Trace
    claim: Claim
    limit: int
    """How much of the trusted history came before the commit."""
    scores: Floats
    addition: "tuple[Commit, Trace] | None" = None
    """What an amended commit adds to the one it replaces, if `scores` are for that alone."""


@dataclass
class Rulings:
    """For the commits of one epoch."""

    scorer: Scorer
    policy: Policy
    span: range
    background: Floats
    blind: Sequence[str] = ()
    """Columns that these commits cannot have, such as the message of a staged change."""

    @cached_property
    def _reference(self) -> tuple[Floats, Floats]:
        return self._masked(self.background), self._masked(self.scorer.fusion.honest)

    def _masked(self, scores: Floats) -> Floats:
        return np.where([name in self.blind for name in COLUMNS], np.float32("nan"), scores)

    def p_values(self, scores: Floats) -> list[float]:
        fuse = self.scorer.fusion.fuse
        return p_values(fuse(self._masked(scores)), *map(fuse, self._reference)).tolist()

    def rule(self, cases: Sequence[Case], *, explain: bool = False) -> list[Judgement]:
        found = self.p_values(np.stack([case.scores for case in cases]))
        judgements = [self._plain(case, p) for case, p in zip(cases, found, strict=True)]
        chosen = [i for i, j in enumerate(judgements) if explain or j.verdict is Verdict.MISMATCH]
        if chosen:
            timeline, traces = self.scorer.timeline, self.scorer.traces
            panel = Panel.convene(timeline, traces, self.span, [cases[i].claim for i in chosen], ())
        for i in chosen:
            judgement = replace(judgements[i], key=change_key(traces.objects, cases[i].commit))
            if cases[i].trace.content.files:
                judgement = self._detailed(judgement, cases[i], panel, explain)
            reason = self.policy.accepted.get(judgement.key)
            if reason is not None and judgement.verdict is Verdict.MISMATCH:
                quiet = {
                    "verdict": Verdict.SKIPPED,
                    "p_value": None,
                    "why": "reviewed and accepted",
                }
                judgement = replace(judgement, accepted=reason, **quiet)
            judgements[i] = judgement
        return judgements

    def _plain(self, case: Case, p_value: float) -> Judgement:
        commit, claim = case.commit, case.claim
        verdict, why = _standing(case)
        if verdict is not Verdict.SKIPPED and p_value < self.policy.config.budget:
            verdict, why = Verdict.MISMATCH, None
        return Judgement(
            sha=commit.sha,
            name=commit.author.name,
            email=commit.author.email,
            author=self.scorer.timeline.label(claim.person)
            if claim.person >= 0
            else commit.author.name,
            time=commit.author.time,
            zone=commit.author.zone,
            subject=commit.subject[:300],
            verdict=verdict,
            p_value=None if why else float(f"{p_value:.6g}"),
            why=why,
            profile_commits=claim.commits,
            unread=case.trace.content.unread,
        )

    def _views(self, scores: Floats) -> dict[View, float]:
        own, prior = self._reference
        views: dict[View, list[float]] = {}
        for i, name in enumerate(COLUMNS):
            if not np.isnan(scores[i]) and name not in self.blind:
                # Lowered a little, so that a commit counts among those that tie with it.
                p = p_values(scores[i : i + 1] - 0.2 * (name == "oddity"), own[:, i], prior[:, i])
                views.setdefault(_SHOWN_AS[name], []).append(float(p[0]))
        return {view: min(min(found) * len(found), 1.0) for view, found in views.items()}

    def _detailed(self, judgement: Judgement, case: Case, panel: Panel, explain: bool) -> Judgement:
        timeline, traces, fusion = self.scorer.timeline, self.scorer.traces, self.scorer.fusion
        commit, trace = case.addition or (case.commit, case.trace)
        claim = case.claim
        trial = panel.hear([trace], [claim])
        own = [panel.known[row] for row in np.flatnonzero(trial.own[0]).tolist()]
        views = self._views(case.scores)
        ((surprisal, rarest),) = rarity.rarest(trial, fusion.mark_rates)
        found = [*reasons.of_mark(surprisal, rarest)]
        if "oddity" not in self.blind:
            found += reasons.of_oddities(int(rarity.oddities(trial)[0]), trace, judgement.author)
        if claim.commits >= MIN_PROFILE:
            found += reasons.of_zone(trace, timeline, claim.person, claim.cut)
            found += reasons.of_habits(trace, own)
            found += reasons.of_neighbours(trial)
            found += reasons.of_paths(trace, own)
            found += reasons.of_fit(trace)
        found = sorted((r for r in found if r.view in views), key=lambda r: (views[r.view], r.view))
        if not explain:
            by_view = groupby((r for r in found if views[r.view] < 0.25), lambda r: r.view)
            found = [r for _, group in by_view for r in islice(group, _REASONS_PER_VIEW)]
        if judgement.verdict is Verdict.MISMATCH and not found:
            view = min(views, key=views.__getitem__)
            text = f"no one habit stands out; {views[view]:.0%} of honest commits differ as much in {view}"
            found = [Reason(view, text)]
        if case.addition:
            text = f"it replaces the trusted commit {commit.parents[0][:10]}; this is about what it adds"
            found.insert(0, Reason("headers", text))
        burst = len(timeline.commits_of(claim.person, case.limit)) - claim.commits
        if burst and any("this author's last" in reason.text for reason in found):
            latest = "latest commit" if burst == 1 else f"latest {burst} commits"
            note = f"(The counts leave out their {latest}, since a burst cannot vouch for itself.)"
            found.append(Reason(found[-1].view, note))

        by_mark = fusion.alarms(self._masked(case.scores[None])).argmax() >= len(FORGERS)
        mark = rarest.mark if rarest and by_mark and views["content"] < 0.05 else None
        hunk = excerpts.foreign_hunk(traces, trial, commit, mark)
        nearest = excerpts.nearest_own(traces, panel, trial, hunk) if hunk else None
        return replace(
            judgement,
            reasons=tuple(found),
            views=tuple(ViewEvidence(view, float(f"{p:.4g}")) for view, p in views.items()),
            hunk=excerpts.excerpt(commit.sha, hunk) if hunk else None,
            nearest=nearest[0] if nearest else None,
            similarity=round(nearest[1], 4) if nearest else None,
            paths=tuple(dict.fromkeys([*([mark.path] if mark else []), *trace.content.paths])),
        )


def _standing(case: Case) -> tuple[Verdict, str | None]:
    """The verdict on a commit that raises no alarm. Only what was fully judged is a match."""
    content = case.trace.content
    if not content.files:
        if content.excluded:
            return Verdict.SKIPPED, "it changes only excluded paths"
        if case.trace.envelope.is_merge:
            return Verdict.SKIPPED, "a merge that adds nothing to its parents"
        return Verdict.SKIPPED, "it changes no file"
    if not case.claim.commits:
        return Verdict.UNKNOWN_AUTHOR, "the author has no earlier commit in the trusted history"
    if case.claim.commits < MIN_PROFILE:
        return Verdict.INSUFFICIENT, f"the author has fewer than {MIN_PROFILE} earlier commits"
    if content.unread:
        return Verdict.INSUFFICIENT, "a part of it could not be read"
    if content.added < 3 and content.python_size + content.text_size < 24:
        return Verdict.INSUFFICIENT, "it adds too little to show a style"
    return Verdict.MATCH, None
