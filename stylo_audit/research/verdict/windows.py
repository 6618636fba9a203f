"""The impersonation benchmark: learn up to a point, then judge the next 45 days.

Half of the commits judged are honest; the other half are someone else's under the same name.
"""

import dataclasses
import random
import re
from collections.abc import Iterator
from fnmatch import fnmatch

import numpy as np

from stylo_audit.analyses import forgeries
from stylo_audit.history.commits import read_commit
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.scoring.scorer import Scorer
from stylo_audit.trace import Trace
from stylo_audit.views.view import DAY

_DAYS = 45
_REGULAR = 15
_PER_WINDOW = 25
_BOT = re.compile(r"(?i)\bbot\b|robot|jenkins")


def windows(
    scorer: Scorer, glob: str, count: int
) -> Iterator[tuple[int, list[forgeries.Specimen]]]:
    """The length of the trusted history and the cases, for each of the latest usable windows."""
    timeline, traces, rng = scorer.timeline, scorer.traces, random.Random(0)
    for span, opening in _spans(timeline):
        found = zip(span, traces.get(timeline.shas(span)), strict=True)
        work = [(p, t) for p, t in found if t.envelope.time > opening and _is_source_work(t, glob)]
        regular = [
            w
            for w in work
            if len(timeline.commits_of(timeline.person[w[0]], span.start)) >= _REGULAR
        ]
        cases: list[forgeries.Specimen] = []
        for position, honest in rng.sample(regular, min(len(regular), _PER_WINDOW)):
            if others := [t for p, t in work if timeline.person[p] != timeline.person[position]]:
                claim = timeline.claim(read_commit(traces.objects, honest.sha), span.start)
                claim = dataclasses.replace(claim, on_branch=True)  # as `check` takes it
                cases += forgeries.with_forgeries(traces, honest, rng.choice(others), claim)
        if cases:
            yield span.start, cases
            if not (count := count - 1):
                return


def _spans(timeline: Timeline) -> Iterator[tuple[range, int]]:
    """Newest first, through the later three quarters of history."""
    spine = np.flatnonzero(timeline.rows["spine"])
    end, closing = len(timeline), timeline.rows["committed"][-1]
    for position in spine[spine >= len(timeline) // 4][::-1].tolist():
        opening = int(timeline.rows["committed"][position])
        if opening <= closing - _DAYS * DAY:
            yield range(position + 1, end), opening
            end, closing = position + 1, opening


def _is_source_work(trace: Trace, glob: str) -> bool:
    content = trace.content
    return (
        not trace.envelope.is_merge
        and content.added >= 3
        and content.files <= 40
        and any(fnmatch(path, glob) for path in content.paths)
        and not _BOT.search(trace.answer("address") or "")
    )
