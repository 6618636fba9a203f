"""Turns a commit's scores into p-values, and those into signals."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from stylo_audit import tuning
from stylo_audit.content.reach import Reach
from stylo_audit.history.commits import Commit
from stylo_audit.numeric.arrays import Floats
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.records import Judgement, Kind, Reason, Severity, Signal, Verdict
from stylo_audit.scoring.ability import ability
from stylo_audit.scoring.counted import Counted
from stylo_audit.scoring.model import PROFILE, REACH, SEVERITY, THIN, Explanations, Model
from stylo_audit.scoring.reasons import small_differences, tell
from stylo_audit.trace import Claim, Trace
from stylo_audit.verdict import severity
from stylo_audit.verdict.calibration import Calibration
from stylo_audit.verdict.resolve import ADDS, AMEND, Lines, Reading
from stylo_audit.views.risk import marks_of
from stylo_audit.views.table import VIEWS
from stylo_audit.views.view import CommitPart

Vouches = Callable[[Commit, Claim], bool]
"""Whether a commit has a verified signature by a key that its claimed author has long used."""

HEADERS = (CommitPart.MESSAGE, CommitPart.AUTHOR_DATE, CommitPart.COMMITTER)
_RULES = {Kind.UNLIKE_AUTHOR: "style", Kind.FOREIGN_CODE: "foreign", Kind.RISKY_CONTENT: "rarity"}
_KIND_OF_VIEW = {"foreign": Kind.FOREIGN_CODE, "content": Kind.RISKY_CONTENT}


class Case(Struct, frozen=True):
    """One way to read a commit, with its scores."""

    commit: Commit
    trace: Trace
    claim: Claim
    limit: int
    """How much of the trusted history it is compared with."""
    scores: Floats
    explain: Callable[[], Explanations]
    replaces: str | None = None
    """The trusted commit that it takes the place of, if the case is about what it adds to that."""
    is_amended: bool = False
    """It shares more with that one than its parent, author and date."""
    is_neighbour: bool = False
    """Nobody asked about it. It needs reasons only if it may be `high`."""


def without(scores: Floats, sources: Sequence[CommitPart]) -> Floats:
    """The scores with the views that need one of these parts of a commit made silent."""
    scores = scores.copy()
    scores[..., _columns(sources)] = np.nan
    return scores


class Decider(Struct, dict=True):
    model: Model
    timeline: Timeline
    learned: Callable[[Sequence[str]], list[Trace]]
    """Gives the traces of trusted commits."""
    budget: float
    unknown: Sequence[CommitPart] = ()
    """What these commits do not have yet, as a staged change has no committer."""
    vouches: Vouches | None = None

    def __post_init__(self) -> None:
        self._calibration = Calibration(self.model.fuse(self.model.honest))

    def p_values(self, scores: Floats) -> list[float]:
        found = self._calibration(self.model.fuse(self._kindly(scores)))
        # Raising the odds keeps a p-value under 1, and keeps the order.
        factor = np.where(scores[:, REACH] == Reach.INERT, tuning.INERT_FACTOR, 1)
        return (found * factor / (1 + found * (factor - 1))).tolist()

    def flagged(self, scores: Floats) -> list[bool]:
        """Which rows of scores give a signal."""
        found = zip(self.p_values(scores), scores, strict=True)
        return [any(self._signals(p_value, row)) for p_value, row in found]

    def read(self, cases: Sequence[Case], *, explain: bool = False) -> list[Reading]:
        """A reading with signals gets its reasons. With `explain`, each gets all of them."""
        found = zip(cases, self.p_values(np.stack([c.scores for c in cases])), strict=True)
        return [self._reading(case, p, explain and not case.is_neighbour) for case, p in found]

    def _kindly(self, scores: Floats) -> Floats:
        """What is not known yet is taken to turn out well, so a hook is never the stricter."""
        if not self.unknown:
            return scores
        scores, columns = scores.copy(), _columns(self.unknown)
        scores[:, columns] = np.nanmin(self.model.honest[:, columns], axis=0)
        return scores

    def _signals(self, p_value: float, scores: Floats) -> Iterator[Signal]:
        if risk := _risk(scores):
            yield Signal(Kind.RISKY_CONTENT, risk, "content", raises=risk is Severity.MEDIUM)
        if p_value < self.budget:
            levels = self.model.alarms(self._kindly(scores[None]))[0]
            for kind in severity.kinds(levels, self.budget, has_profile=scores[PROFILE] > 0):
                is_thin = scores[PROFILE] == THIN
                found = severity.severity(p_value, _reach(scores), kind, is_thin=is_thin)
                yield Signal(kind, found, _RULES[kind])

    def _reading(self, case: Case, p_value: float, explain: bool) -> Reading:
        scores = without(case.scores, self.unknown) if self.unknown else case.scores
        if not case.trace.content.files:
            return Reading(self._plain(case, p_value))
        if p_value < self.budget and self.vouches and self.vouches(case.commit, case.claim):
            scores = without(scores, HEADERS)
            p_value = max(p_value, self.p_values(scores[None])[0])
        plain, signals = self._plain(case, p_value), list(self._signals(p_value, scores))
        if signals:
            plain = replace(plain, p_value=_rounded(p_value))
        may_be_high = case.claim.disguised or any(
            signal.severity is Severity.HIGH or signal.raises for signal in signals
        )
        if not (signals or explain) or (case.is_neighbour and not may_be_high):
            return Reading(plain)
        return self._explained(case, scores, plain, signals, explain)

    def _explained(
        self, case: Case, scores: Floats, plain: Judgement, signals: list[Signal], everything: bool
    ) -> Reading:
        p_values = self._view_p_values(scores)
        reasons, views, lines, cites_profile = tell(p_values, case.explain(), everything=everything)
        counted = Counted(
            self.timeline, self.learned, case.commit, case.trace, case.claim, case.limit
        )
        reasons = [*map(counted.reworded, reasons)]
        if signals and not reasons:
            reasons.append(small_differences(p_values))
        signals = [replace(one, reasons=_about(one.kind, reasons)) for one in signals]
        if cites_profile:
            reasons += [Reason(reasons[-1].view, text) for text in counted.notes()]
        for i, one in enumerate(signals):
            if one.kind is Kind.FOREIGN_CODE and one.severity is Severity.HIGH:
                reasons += (able := ability(marks_of(case.trace)))
                signals[i] = replace(one, reasons=one.reasons + able)
        if case.replaces and case.is_amended:
            text = f"it looks like an amended {case.replaces[:10]}{ADDS}"
            reasons.insert(0, said := Reason("headers", text))
            kind = Kind.REWRITTEN_HISTORY
            signals.append(Signal(kind, Severity.LOW, AMEND, (said,), basis="other signals"))
        elif case.replaces:
            text = f"it has the same parent, author and date as {case.replaces[:10]}{ADDS}"
            reasons.insert(0, Reason("headers", text))
        paths = [*([lines.place[0]] if lines and lines.place else []), *case.trace.content.paths]
        return Reading(
            replace(plain, reasons=tuple(reasons), views=views, paths=tuple(dict.fromkeys(paths))),
            tuple(signals),
            Lines(lines.place, lines.alike, case.replaces, lines.focus, lines.old_line)
            if lines
            else None,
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

    @cached_property
    def _view_calibrations(self) -> dict[int, Calibration]:
        honest = self.model.honest[:, : len(VIEWS)].T
        return {i: Calibration(own) for i, own in enumerate(honest) if not np.isnan(own).all()}


def _columns(sources: Sequence[CommitPart]) -> list[int]:
    return [i for i, view in enumerate(VIEWS) if view.source in sources]


def _risk(scores: Floats) -> Severity | None:
    """The severity of a commit's content, if that is a finding whoever wrote it."""
    return None if np.isnan(scores[SEVERITY]) else list(Severity)[int(scores[SEVERITY])]


def _reach(scores: Floats) -> str:
    return Reach(int(scores[REACH])).name


def _about(kind: Kind, reasons: list[Reason]) -> tuple[Reason, ...]:
    """The reasons of the views behind one kind, or else all of them."""
    own = [one for one in reasons if _KIND_OF_VIEW.get(one.view, Kind.UNLIKE_AUTHOR) is kind]
    return tuple(own or reasons)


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
