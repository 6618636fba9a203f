"""Says what a commit is able to do that lets its foreign code be `high`, and where."""

from collections.abc import Iterable

from stylo_audit.content.added import Added
from stylo_audit.content.mark import Act, Mark
from stylo_audit.content.places import line_of
from stylo_audit.content.reach import Reach, reach
from stylo_audit.content.risk import Risk
from stylo_audit.content.rules.weights import RULES, Host, Rule
from stylo_audit.content.survey import survey
from stylo_audit.content.weighing import rule_for
from stylo_audit.history.changes import Change
from stylo_audit.records import RAISES, Reason

_QUOTED = 100  # characters
_MAY_RUN = "in a place where a build, CI or an editor may run it"
# For a mark that meets no rule. An act's last rule asks the least, and so claims the least.
_PLAINEST = {rule.act: rule for rule in RULES} | {
    Act.READS_SECRET: Rule(Act.READS_SECRET, 0, "reads a secret from the environment")
}


def ability(marks: Iterable[Mark]) -> tuple[Reason, ...]:
    """It names only the file, since a trace lacks the line. `placed` adds that."""
    risk = _worst(marks)
    return (Reason("content", risk.reasons[0] + RAISES),) if risk else ()


def placed(reason: Reason, change: Change) -> Reason:
    """A reason from `ability`, with the number and the code of the line, if one line does it."""
    if reason.view != "content" or not reason.text.endswith(RAISES):
        return reason
    risk = _worst(survey(change).marks)
    if not risk or not (mark := risk.mark) or reason.text != risk.reasons[0] + RAISES:
        return reason
    # Code inside a page or a notebook comes after the file that holds it.
    for file in (file for file in reversed(change.files) if file.path == mark.path):
        added = Added(file, mark.role)
        if (line := line_of(mark, added)) in added.touched:
            code = added.touched[line].strip()
            code = code[:_QUOTED] + "…" * (len(code) > _QUOTED)
            does = reason.text.removeprefix(mark.path)
            if mark.act is Act.CONNECTS and not file.language:  # it may be read by its words alone
                does = f" has words that suggest a network call{RAISES}"
            return Reason(reason.view, f"{mark.path}:{line}{does}: `{code}`")
        if mark.act is Act.STEP and file.status == "added":
            return Reason(reason.view, f"{mark.path} is new, and {_MAY_RUN}{RAISES}")
    return reason


def _worst(marks: Iterable[Mark]) -> Risk | None:
    risks = []
    for mark in (mark for mark in marks if reach([mark]) >= Reach.CAPABLE):
        if (number := rule_for(mark, Host.KNOWN)) is not None:
            risks.append(Risk(RULES[number].points, mark, RULES[number]))
        elif mark.act in _PLAINEST:
            risks.append(Risk(0, mark, _PLAINEST[mark.act]))
    return max(risks, key=lambda risk: risk.score, default=None)
