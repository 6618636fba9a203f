"""Measures false alarms and detection on a list of repositories."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stylo_audit.analyses import forgeries
from stylo_audit.analyses.plantings import DISGUISES, UNDISGUISED
from stylo_audit.audit import Auditor
from stylo_audit.encoder import subtokens
from stylo_audit.encoder.conventions import split_by_convention
from stylo_audit.numeric.arrays import Array
from stylo_audit.profiles import epochs
from stylo_audit.records import Report, Severity, Verdict
from stylo_audit.research.corpus import Source
from stylo_audit.research.verdict import branches, reasons, runs
from stylo_audit.research.verdict.examples import Examples, lender
from stylo_audit.research.verdict.tables import BY_RULE
from stylo_audit.research.verdict.windows import windows
from stylo_audit.scoring.judge import Judge
from stylo_audit.snippets.vocabulary import Counts
from stylo_audit.sweep import audit_all
from stylo_audit.tuning import ESTABLISHED, MIN_PROFILE
from stylo_audit.views.foreign import Foreign

_PLANTED_EPOCHS = 2
_DISGUISED = tuple(name for name in DISGUISES if name not in (*UNDISGUISED, "renamed"))
_PLANTED = {UNDISGUISED: 80, ("renamed",): 40, _DISGUISED: 80}  # in each


@dataclass(frozen=True)
class Benchmark:
    work: Path
    lenders: Sequence[Source] = ()
    count: int = 12
    """Windows, or pull requests, of each repository."""
    splitter: bool = True
    """Without it, traces go to a cache of their own."""

    def auditor(self, source: Source) -> Auditor:
        if not self.splitter:
            subtokens.subtokens = lambda names: [split_by_convention(name) for name in names]
        return Auditor(source.path, cache=self.work if self.splitter else self.work / "no-splitter")

    def _judge(self, source: Source) -> Judge:
        auditor = self.auditor(source)
        return auditor.judge(auditor.repo.resolve(source.head))

    def _audited(self, source: Source) -> Report:
        """With every branch and tag."""
        return audit_all(source.path, trusted=source.head, cache=self.work)

    def audit(self, source: Source) -> Counter[str]:
        return tally(self._audited(source))

    def reasons(self, source: Source) -> reasons.Outcome:
        return reasons.check(self.auditor(source).repo, self._audited(source))

    def pull_requests(self, source: Source) -> Counter[str]:
        """Merged pull requests, each checked against the commit that it landed on."""
        auditor, counts = self.auditor(source), Counter[str]()
        for base, head in branches.merged(auditor.repo, source.head)[: self.count]:
            found = tally(auditor.check([f"{base}..{head}"]))
            counts.update(["all", *(name for name in ("judged", "flagged", "high") if found[name])])
        return counts

    def runs(self, source: Source) -> list[Array]:
        return runs.p_values(self._judge(source))

    def colleagues(self, source: Source) -> list[Examples]:
        judge = self._judge(source)
        found = windows(judge.scorer, source.glob, self.count)
        return [_judged(judge, range(epochs.epoch_start(end), end), cases) for end, cases in found]

    def outsiders(self, source: Source) -> list[Examples]:
        """Plantings in the latest commits, by authors with a thin profile or an established one."""
        judge, rng = self._judge(source), random.Random(source.name)
        timeline, traces, found = judge.scorer.timeline, judge.scorer.traces, []
        common = Counts(**judge.scorer.model.views[Foreign.name].tables)
        lenders = [
            lender(x, common)
            for x in self.lenders
            if x.glob == source.glob and x.name != source.name
        ]
        for span in epochs.epochs(0, len(timeline))[-_PLANTED_EPOCHS - 1 :] if lenders else ():
            cases = [
                case
                for disguises, most in _PLANTED.items()
                for case in forgeries.planted(timeline, traces, span, most, lenders, rng, disguises)
                if case.planting or disguises is UNDISGUISED
            ]
            if judged := [case for case in cases if case.claim.commits >= MIN_PROFILE]:
                found.append(_judged(judge, span, judged))
        return found


def tally(report: Report) -> Counter[str]:
    flagged = report.counts[Verdict.MISMATCH]
    high = [finding for finding in report.findings if finding.severity is Severity.HIGH]
    return Counter(BY_RULE + finding.signals[0].rule for finding in high) + Counter(
        all=len(report.commits),
        judged=flagged + report.counts[Verdict.MATCH],
        flagged=flagged,
        high=len(high),
    )


def _judged(judge: Judge, span: range, cases: list[forgeries.Specimen]) -> Examples:
    levels, traces, claims, plantings = zip(*cases, strict=True)
    scores, explain = judge.scorer.assess(span, traces, claims)
    decider = judge.decider()
    flagged, shown = decider.flagged(scores), np.zeros(len(cases), bool)
    for i, planting in enumerate(plantings):
        if planting and flagged[i] and (said := explain(i).get(Foreign.name)) and said.place:
            path, line, lines = said.place
            shown[i] = path == planting.path and not planting.lines.isdisjoint(
                range(line, line + lines)
            )
    return {
        "level": np.array(levels),
        "form": np.array([planting.form if planting else "" for planting in plantings]),
        "disguise": np.array([x.disguise if x else UNDISGUISED[0] for x in plantings]),
        "thin": np.array([claim.commits < ESTABLISHED for claim in claims]),
        "p": np.array(decider.p_values(scores)),
        "flagged": np.array(flagged),
        "shown": shown,
        "scores": scores,
    }
