"""The benchmark for runs: an author's consecutive commits, and a colleague's under their name."""

import random
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from stylo_audit.analyses import forgeries
from stylo_audit.profiles import epochs
from stylo_audit.profiles.timeline import NOBODY
from stylo_audit.scoring.judge import Judge
from stylo_audit.scoring.scorer import Scorer
from stylo_audit.trace import Claim

_DEPTH = 1792
_SHORTEST, _LONGEST = 2, 20
_REGULAR = 15


def p_values(judge: Judge) -> list[np.ndarray]:
    """For each run in recent history: a row for each commit, honest and then at each level."""
    scorer, rng, found = judge.scorer, random.Random(0), []
    end = len(scorer.timeline)
    for span in epochs.epochs(max(end - _DEPTH, 0), end):
        if runs := list(_runs(scorer, span, rng)):
            _, traces, claims, _ = zip(*(case for run in runs for case in run), strict=True)
            scores, _ = scorer.assess(span, traces, claims)
            judged = np.array(judge.decider().p_values(scores))
            edges = pairwise(np.cumsum([0, *map(len, runs)]))
            found += [judged[a:b].reshape(-1, 1 + len(forgeries.COLLEAGUES)) for a, b in edges]
    return found


def _runs(scorer: Scorer, span: range, rng: random.Random) -> Iterator[list[forgeries.Specimen]]:
    timeline, traces = scorer.timeline, scorer.traces
    known = dict(zip(span, traces.get(timeline.shas(span)), strict=True))
    groups = [
        (int(writer), [position for position in group if known[position].content.added])
        for writer, group in groupby(span, timeline.writer.__getitem__)
    ]
    groups = [(who, run) for who, run in groups if who != NOBODY and len(run) >= _SHORTEST]
    for victim, own in groups:
        if others := [run for who, run in groups if who != victim]:
            source = rng.choice(others)
            cut = min(timeline.claim_at(own[0]).cut, source[0])
            claim = Claim(victim, cut, len(timeline.commits_of(victim, cut)))
            if claim.commits >= _REGULAR:
                yield [
                    case
                    for a, b in zip(own[:_LONGEST], source, strict=False)
                    for case in forgeries.with_forgeries(traces, known[a], known[b], claim)
                ]
