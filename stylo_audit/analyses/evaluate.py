"""Replays recent history with forgeries, to say what to expect in this repository."""

import random
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from stylo_audit.analyses import forgeries
from stylo_audit.analyses.lenders import Lender
from stylo_audit.errors import AuditError
from stylo_audit.history.repo import Repo
from stylo_audit.numeric.arrays import Array
from stylo_audit.profiles import epochs, references
from stylo_audit.profiles.workers import Progress, run_all
from stylo_audit.records import Evaluation, Rate
from stylo_audit.scoring.judge import Judge
from stylo_audit.snippets.vocabulary import Counts
from stylo_audit.tuning import MIN_PROFILE
from stylo_audit.views.foreign import Foreign

_DEPTH = 2_048
_SWAPPED, _PLANTED = 100, 40  # in each epoch


def evaluate(judge: Judge, lender: Repo | None, progress: Progress | None) -> Evaluation:
    end = len(judge.scorer.timeline)
    spans = epochs.epochs(max(end - _DEPTH, 0), end)
    references.prepare_epochs(judge.scorer.timeline, judge.scorer.traces, spans, progress)
    found = defaultdict(list)
    common = Counts(**judge.scorer.model.views[Foreign.name].tables)
    if lender:
        code = Lender.of_repository(lender.objects, lender.resolve("HEAD"), common)
    else:
        code = Lender.at_hand(common)
    replay = partial(_replay, judge, code)
    for results in run_all(replay, spans, "Replaying", progress):
        for level, p_value, flagged in results:
            found[level].append((p_value, flagged))
    if not found:
        raise AuditError(
            "there is nothing to replay",
            f"This needs an author with over {MIN_PROFILE} commits, and code or another author.",
        )
    honest, rates = [p for p, _ in found["honest"]], {}
    for level in (level for level in ("honest", *forgeries.LEVELS) if level in found):
        p_values, flags = zip(*found[level], strict=True)
        area = None if level == "honest" else auc(honest, p_values)
        rates[level] = Rate(len(p_values), sum(flags), area)
    return Evaluation(judge.policy.config.budget, rates)


def _replay(judge: Judge, lender: Lender, span: range) -> list[tuple[str, float, bool]]:
    timeline, traces, rng = judge.scorer.timeline, judge.scorer.traces, random.Random(span.start)
    cases = [
        *forgeries.swapped(timeline, traces, span, _SWAPPED, rng),
        *forgeries.planted(timeline, traces, span, _PLANTED, [lender], rng),
    ]
    honest = {case.trace.sha: case for case in cases if case.level == "honest"}
    cases = [*honest.values(), *(case for case in cases if case.level != "honest")]
    if not (cases := [case for case in cases if case.claim.commits >= MIN_PROFILE]):
        return []
    levels, found, claims, _ = zip(*cases, strict=True)
    scores, _ = judge.scorer.assess(span, found, claims)
    decider = judge.decider()
    return list(zip(levels, decider.p_values(scores), decider.flagged(scores), strict=True))


def auc(honest: Sequence[float] | Array, forged: Sequence[float] | Array) -> float:
    """The chance that a forgery has a lower p-value than an honest commit."""
    ranked = np.sort(honest)
    below = ranked.searchsorted(forged) + ranked.searchsorted(forged, "right")
    return float(1 - below.mean() / 2 / len(ranked))
