"""One p-value for several commits of one author, which may each be only a little foreign."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import erfc, sqrt

from stylo_audit.records import Judgement, Run, Verdict
from stylo_audit.tuning import RUN_CORRELATION


def combined(p_values: Sequence[float], correlation: float = RUN_CORRELATION) -> float:
    """Stouffer's method, allowing for what commits written together have in common."""
    from statistics import NormalDist  # slow to import, and a hook has no runs

    count = len(p_values)
    total = -sum(NormalDist().inv_cdf(min(max(p, 1e-12), 0.999)) for p in p_values)
    return erfc(total / sqrt(2 * count * (1 + (count - 1) * correlation))) / 2


def runs(commits: Iterable[Judgement], budget: float) -> tuple[Run, ...]:
    """Sums up each author's judged commits. `rules.runs` has made a finding of any odd run."""
    by_author = defaultdict(list)
    for commit in commits:
        if commit.p_value is not None:
            by_author[commit.author].append(commit)
    found = []
    for author, judged in by_author.items():
        if len(judged) > 1:
            p_value = float(f"{combined([commit.p_value or 0 for commit in judged]):.6g}")
            is_odd = p_value < budget and any(commit.signals for commit in judged)
            verdict = Verdict.MISMATCH if is_odd else Verdict.MATCH
            found.append(Run(author, tuple(commit.sha for commit in judged), verdict, p_value))
    return tuple(found)
