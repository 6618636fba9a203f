"""The content view: what a change is able to do, and how usual that is here."""

import msgspec
import numpy as np

from stylo_audit.compare.comparison import Comparison
from stylo_audit.content.mark import Mark
from stylo_audit.content.past import Precedents
from stylo_audit.content.reach import reach
from stylo_audit.content.risk import assess
from stylo_audit.content.survey import lessons, missing_mark, survey
from stylo_audit.history.changes import MISSING, Change
from stylo_audit.snippets.extract import Snippet
from stylo_audit.trace import Claim, Facts, Trace
from stylo_audit.views.view import Explanation, Fitted, Opinion, Past, View

_NOTABLE = 4.0  # about 2% of honest commits are as risky
_DECODER = msgspec.msgpack.Decoder(tuple[Mark, ...])


class RiskView(View):
    """The `content` package has its rules and its weights."""

    name = "content"
    alarms = ("content", "odd content")
    table_type = Precedents
    is_style = False

    def read_change(self, change: Change, snippets: list[Snippet]) -> Facts:
        return _packed(**survey(change)._asdict())

    def learn_change(self, change: Change, snippets: list[Snippet]) -> Facts:
        return _packed(lessons=lessons(change))

    def tabulate(self, past: Past) -> Precedents:
        shared = past.traces[: int(past.sample.shared.sum())]
        return Precedents.of([_unpacked(trace, "lessons") for trace in shared], past.is_accepted)

    def assess(self, comparison: Comparison, fitted: Fitted) -> Opinion:
        past = comparison.reference.tables[self.name]
        found = [*map(_marks, comparison.traces, comparison.claims)]
        masks = zip(found, comparison.visible, comparison.theirs, strict=True)
        risks = [assess(own, past, visible, theirs) for own, visible, theirs in masks]

        def explain(commit: int) -> Explanation:
            risk = risks[commit]
            if not risk.severity and risk.surprise < _NOTABLE:
                return Explanation()
            lines = (risk.mark.line, risk.mark.old_line) if risk.mark else (0, 0)
            return Explanation(risk.reasons, risk.place, (), risk.severity is not None, *lines)

        return Opinion(
            np.array([risk.surprise for risk in risks], np.float32),
            explain,
            {
                "reach": np.array([reach(own) for own in found]),
                "severity": np.array([r.severity.rank if r.severity else np.nan for r in risks]),
            },
        )


def marks_of(trace: Trace) -> tuple[Mark, ...]:
    return _unpacked(trace, "marks")


def _packed(**bags: tuple[Mark, ...]) -> Facts:
    return Facts({name: msgspec.msgpack.encode(marks) for name, marks in bags.items() if marks})


def _unpacked(trace: Trace, bag: str) -> tuple[Mark, ...]:
    return _DECODER.decode(data) if (data := trace.bag(bag)) else ()


def _marks(trace: Trace, claim: Claim) -> tuple[Mark, ...]:
    """A gap in an old clone is not the author's doing, but a new commit cannot pass with one."""
    missing = [part.path for part in trace.content.unread if part.why == MISSING]
    return *marks_of(trace), *map(missing_mark, missing[:20] if claim.under_test else ())
