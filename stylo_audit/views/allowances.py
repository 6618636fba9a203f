"""Kinds of commit that are unlike their author's usual work, but that the author is known for.

Each needs precedents in the trusted history, so a forger gets no more from one than from copying
one of the author's commits. None has a say in the clock, foreign-code or content views.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from stylo_audit.compare.comparison import Comparison
from stylo_audit.numeric.arrays import Floats, Mask


def excused(comparison: Comparison, scores: Mapping[str, Floats]) -> Iterator[tuple[str, Mask]]:
    """Views, each with the commits that it may not count against."""
    # A staged change may yet get any message.
    unwritten = np.array([trace.answer("form") is None for trace in comparison.traces], bool)

    def precedents(*habits: str) -> Mask:
        alike = comparison.own.copy()
        for now, past in map(comparison.habit, habits):
            alike &= ((now[:, None] == past) | (unwritten & (now == 0))[:, None]) & (past != 0)
        return alike

    # A release, say: the same subject, numbers aside, on the same files.
    recurring = precedents("form", "files")
    for view in ("text", "paths", "fit", "message"):
        yield view, recurring.sum(axis=1) >= 2
    yield "headers", (recurring & precedents("route", "committer")).sum(axis=1) >= 2

    is_themselves = ~(scores["clock"] > 0) & ~(scores["headers"] > 0)
    assisted = precedents("assistant").any(axis=1) & is_themselves
    for view in ("code", "text", "message"):
        yield view, assisted

    merges = (comparison.theirs & comparison.sample.merge).any(axis=1)
    by_git = [t.envelope.is_merge and bool(t.answer("merge")) for t in comparison.traces]
    for view in ("fit", "message"):
        yield view, merges & np.array(by_git, bool)
