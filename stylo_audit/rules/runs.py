"""The rule against a run of one author's commits that are each only a little foreign."""

from collections.abc import Iterator

from stylo_audit.records import Kind, Reason, Severity, Signal
from stylo_audit.rules.neighbours import Judged, Neighbourhood
from stylo_audit.tuning import RUN_BAR, RUN_MEMBER
from stylo_audit.verdict.runs import combined


def _suspect_runs(around: Neighbourhood) -> Iterator[list[Judged]]:
    """Each run that ends in a commit which is a little foreign and no finding, the latest first."""
    for last in around.commits.values():
        if not last.judgement.signals and _p_value(last) < RUN_MEMBER:
            yield [last, *(one for one in around.run_before(last) if one.judgement.p_value)]


def odd_runs(around: Neighbourhood, budget: float) -> Iterator[tuple[str, Signal]]:
    bar = budget * RUN_BAR
    for run in _suspect_runs(around):
        sha = run[0].judgement.sha
        # A finding is reported by itself, and must not drag ordinary commits along.
        p_values = [max(_p_value(commit), bar) for commit in run]
        # The branch counts by itself too, or its author's real work before it would dilute it.
        on_branch = sum(commit.limit == around.end for commit in run)
        sizes = {size for size in (on_branch, len(run)) if size > 1}
        p_value, size = min(((combined(p_values[:n]), n) for n in sizes), default=(1.0, 0))
        if p_value < bar:
            text = (
                f"it ends a run of {size} commits under this name, from "
                f"{run[size - 1].judgement.sha[:10]}, that together are unlike the author's work; "
                f"about 1 in {1 / p_value:,.0f} honest runs differs as much"
            )
            reasons = (Reason("headers", text),)
            yield (
                sha,
                Signal(Kind.UNLIKE_AUTHOR, Severity.LOW, "run", reasons, basis="surroundings"),
            )


def _p_value(commit: Judged) -> float:
    return commit.judgement.p_value or 1
