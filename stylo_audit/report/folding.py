"""Which findings a report only counts: those that rest on changed habits and nothing else."""

from typing import NamedTuple

from stylo_audit.records import STAGED, Judgement, Report, Severity
from stylo_audit.report import words
from stylo_audit.report.kinds import is_about_habits
from stylo_audit.report.queue import Entry, shown


class Folded(NamedTuple):
    """Both in the order of the queue."""

    shown: list[Entry]
    folded: list[Entry]

    @property
    def size(self) -> int:
        """Of the folded commits."""
        return sum(len(entry.commits) for entry in self.folded)

    @property
    def sentence(self) -> str:
        """Counts the folded ones."""
        number = self.size
        differ = "differs" if number == 1 else "differ"
        return (
            f"{words.count(number, 'more commit' if self.shown else 'commit')} only {differ} "
            "from the usual style, as honest work often does."
        )

    def notice(self, report: Report) -> str:
        """The count with the way to open it, for a format that has no folds. It may be empty."""
        if not self.folded:
            return ""
        if self.folded[0].lead.sha == STAGED:
            return f"{self.sentence} Once committed, `stylo-audit explain HEAD` says how."
        return f"{self.sentence} To see how, run `stylo-audit {report.command}` with --show-all."


def fold(report: Report, unfold: Severity | None = None) -> Folded:
    """Findings as severe as `unfold` are always shown. It is the least that the caller fails on."""
    parts = Folded([], [])
    for entry in shown(report):
        is_minor = all(_is_minor(one, unfold or _least(report, one)) for one in entry.commits)
        (parts.folded if is_minor and report.command != "explain" else parts.shown).append(entry)
    # An audit fails on any finding by default, and must show one that it fails on.
    if not unfold and parts.folded and not parts.shown:
        first = parts.folded[0].lead
        if "fail-on" not in report.source_of(first).settings:
            parts.shown.append(parts.folded.pop(0))
    return parts


def _least(report: Report, commit: Judgement) -> Severity:
    default = Severity.HIGH if report.command == "audit" else Severity.LOW
    return Severity(report.source_of(commit).settings.get("fail-on", default))


def _is_minor(commit: Judgement, least: Severity) -> bool:
    only_habits = bool(commit.signals) and all(map(is_about_habits, commit.signals))
    return only_habits and words.severity(commit).rank < least.rank
