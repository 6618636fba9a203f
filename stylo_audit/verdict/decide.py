"""Turns a commit's scores into a verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from stylo_audit import tuning
from stylo_audit.content.reach import Reach
from stylo_audit.explain.finding import Draft, explained
from stylo_audit.history.commits import Commit
from stylo_audit.numeric.arrays import Floats
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.records import Judgement, Kind, Severity, Verdict
from stylo_audit.trace import Claim, Trace
from stylo_audit.verdict import severity
from stylo_audit.verdict.calibration import Calibration
from stylo_audit.verdict.model import REACH, Explanations, Model
from stylo_audit.views.table import VIEWS
from stylo_audit.views.view import Source

Vouches = Callable[[Commit, Claim], bool]
"""Whether a commit has a verified signature by a key that its claimed author has long used."""


@dataclass(frozen=True)
class Case:
    """One way to read a commit, with its scores."""

    commit: Commit
    trace: Trace
    claim: Claim
    limit: int
    """How much of the trusted history came before the commit."""
    scores: Floats
    explain: Callable[[], Explanations]
    replaces: str | None = None
    """The trusted commit that it takes the place of, if the case is about what it adds to that."""


def without(scores: Floats, sources: Sequence[Source]) -> Floats:
    """The scores with the views that need one of these parts of a commit made silent."""
    scores = scores.copy()
    scores[..., [i for i, view in enumerate(VIEWS) if view.source in sources]] = np.nan
    return scores


@dataclass
class Decider:
    """For the commits of one epoch."""

    model: Model
    timeline: Timeline
    budget: float
    background: Callable[[], Floats]
    """Gives the scores of the repository's own earlier commits."""
    unknown: Sequence[Source] = ()
    """What these commits do not have yet, as a staged change has no committer."""
    vouches: Vouches | None = None

    @cached_property
    def _own(self) -> Floats:
        return without(self.background(), self.unknown)

    @cached_property
    def _prior(self) -> Floats:
        return without(self.model.honest, self.unknown)

    @cached_property
    def _calibration(self) -> Calibration:
        return Calibration(lambda: self.model.fuse(self._own), self.model.fuse(self._prior))

    @cached_property
    def _view_calibrations(self) -> dict[int, Calibration]:
        def of(view: int) -> Calibration:
            return Calibration(lambda: self._own[:, view], self._prior[:, view])

        return {i: of(i) for i in range(len(VIEWS)) if not np.isnan(self._prior[:, i]).all()}

    def p_values(self, scores: Floats) -> list[float]:
        found = self._calibration(self.model.fuse(without(scores, self.unknown)))
        # Raising the odds keeps a p-value under 1, and keeps the order.
        factor = tuning.MARGIN * np.where(scores[:, REACH] == Reach.INERT, tuning.INERT_FACTOR, 1)
        return (found * factor / (1 + found * (factor - 1))).tolist()

    def flagged(self, scores: Floats) -> list[bool]:
        """Which rows of scores are findings."""
        found = zip(self.p_values(scores), scores, strict=True)
        return [p < self.budget or severity.risk_of(row) is not None for p, row in found]

    def decide(self, cases: Sequence[Case], *, explain: bool = False) -> list[Draft]:
        """A finding gets its reasons. With `explain`, every commit gets all of them."""
        found = self.p_values(np.stack([case.scores for case in cases]))
        return [self._draft(case, p, explain) for case, p in zip(cases, found, strict=True)]

    def _draft(self, case: Case, p_value: float, explain: bool) -> Draft:
        judgement, scores = self._plain(case, p_value), case.scores
        if not case.trace.content.files:
            return Draft(judgement)
        if p_value < self.budget and self.vouches and self.vouches(case.commit, case.claim):
            scores = without(scores, [Source.MESSAGE, Source.AUTHOR_DATE, Source.COMMITTER])
            p_value = max(p_value, self.p_values(scores[None])[0])
            judgement = self._plain(case, p_value)
        scores = without(scores, self.unknown)
        if p_value < self.budget:
            for kind in severity.kinds(self.model.alarms(scores[None])[0], self.budget):
                judgement = judgement.flagged(kind, severity.severity(p_value, scores, kind))
        if risk := severity.risk_of(scores):
            judgement = judgement.flagged(Kind.RISKY_CONTENT, risk)
        if judgement.verdict is Verdict.MISMATCH:
            judgement = replace(judgement, p_value=_rounded(p_value))
            if case.replaces:
                judgement = judgement.flagged(Kind.REWRITTEN_HISTORY, Severity.LOW)
        elif not explain:
            return Draft(judgement)
        left_out = len(self.timeline.commits_of(case.claim.person, case.limit)) - case.claim.commits
        return explained(
            judgement,
            case.trace,
            self._view_p_values(scores),
            case.explain(),
            left_out=left_out,
            replaces=case.replaces,
            everything=explain,
        )

    def _plain(self, case: Case, p_value: float) -> Judgement:
        commit, claim = case.commit, case.claim
        verdict, why = _standing(case)
        return Judgement(
            sha=commit.sha,
            name=commit.author.name,
            email=commit.author.email,
            author=self.timeline.label(claim.person) if claim.person >= 0 else commit.author.name,
            time=commit.author.time,
            zone=commit.author.zone,
            subject=commit.subject[:300],
            verdict=verdict,
            p_value=None if why else _rounded(p_value),
            why=why,
            committer=f"{commit.committer.name} <{commit.committer.email}>",
            profile_commits=claim.commits,
            unread=case.trace.content.unread,
        )

    def _view_p_values(self, scores: Floats) -> dict[str, float]:
        """For each view that has a say: the share of honest commits that it scores as high."""
        return {
            # Lowered a little, so that a commit counts among those that tie with it.
            VIEWS[i].name: float(calibration(scores[i : i + 1] - 0.2)[0])
            for i, calibration in self._view_calibrations.items()
            if not np.isnan(scores[i])
        }


def _rounded(p_value: float) -> float:
    return float(f"{p_value:.6g}")


def _standing(case: Case) -> tuple[Verdict, str | None]:
    """The verdict on a commit that raises no alarm. Only what was fully judged is a match."""
    content = case.trace.content
    if not content.files:
        if content.excluded:
            return Verdict.SKIPPED, "it changes only excluded paths"
        if len(case.commit.parents) > 1:
            return Verdict.SKIPPED, "a merge that adds nothing to its parents"
        return Verdict.SKIPPED, "it changes no file"
    if not case.claim.commits:
        return Verdict.UNKNOWN_AUTHOR, "the author has no earlier commit in the trusted history"
    if case.claim.commits < tuning.MIN_PROFILE:
        return (
            Verdict.INSUFFICIENT,
            f"the author has fewer than {tuning.MIN_PROFILE} earlier commits",
        )
    if content.unread:
        return Verdict.INSUFFICIENT, "a part of it could not be read"
    if content.added < 3 and content.code_size + content.text_size < 24:
        return Verdict.INSUFFICIENT, "it adds too little to show a style"
    return Verdict.MATCH, None
