"""The rule against a commit that carries on the work of a `high` finding."""

import re
from collections.abc import Callable, Iterator

from stylo_audit.history.changes import Change
from stylo_audit.history.file_change import FileChange
from stylo_audit.history.hunks import Hunk, lines_of
from stylo_audit.records import Excerpt, Judgement, Kind, Reason, Severity, Signal
from stylo_audit.rules.neighbours import Judged, Neighbourhood
from stylo_audit.trace import LISTED_PATHS
from stylo_audit.views.clock import ZONE

_TELLING = 8  # characters; a shorter line is the same in two commits by chance
_WORD = re.compile(r"\w+")


def follow_ups(
    around: Neighbourhood, change_of: Callable[[str], Change]
) -> Iterator[tuple[str, Signal]]:
    """Taking the finding's lines out again, or restoring what it replaced, is no follow-up."""
    for first in around.commits.values():
        finding = first.judgement
        if finding.severity is not Severity.HIGH:
            continue
        is_risky = Kind.RISKY_CONTENT in finding.kinds
        planted = _Planted(finding.hunk, change_of(finding.sha)) if finding.hunk else None
        for later in around.after(first):
            hunks = planted.new_work(later, change_of) if planted else []
            name = f"commit {finding.sha[:10]}, a high finding"
            if planted and any(planted.is_edited(*found) for found in hunks):
                text = f"it edits the flagged lines of {name}"
                severity = Severity.HIGH if is_risky else Severity.MEDIUM
            elif not any(one is first for one in around.run_before(later)):
                continue
            elif hunks:
                text = f"it changes {hunks[0][0].path} soon after {name} in that file"
                severity = Severity.MEDIUM
            elif later.paths and _has_odd_zone(finding, later.judgement):
                text = f"it comes soon after {name}, from the same unusual time zone"
                severity = Severity.MEDIUM
            else:
                continue
            yield (
                later.judgement.sha,
                Signal(
                    Kind.RISKY_CONTENT if is_risky else Kind.FOREIGN_CODE,
                    severity,
                    "follow-up",
                    (Reason("content", text),),
                    basis="surroundings",
                    follows=finding.sha,
                ),
            )


class _Planted:
    """The lines that a finding shows, and those that it took away."""

    def __init__(self, shown: Excerpt, change: Change) -> None:
        self._path = shown.path
        hunks = [hunk for file in change.files if file.path == shown.path for hunk in file.hunks]
        numbers = range(shown.line, shown.line + shown.text.count("\n") + 1)
        added = (pair for hunk in hunks for pair in enumerate(hunk.added, hunk.line))
        solid = (_solid(line) for number, line in added if number in numbers)
        self._lines = {line for line in solid if len(line) >= _TELLING}
        self._replaced = {_solid(line) for hunk in hunks for line in hunk.removed} - self._lines

    def new_work(
        self, commit: Judged, change_of: Callable[[str], Change]
    ) -> list[tuple[FileChange, Hunk]]:
        """A later commit's hunks that add to the file, as long as some of the lines stay in it."""
        if self._path not in commit.paths and len(commit.paths) < LISTED_PATHS:
            return []
        found = []
        for file in change_of(commit.judgement.sha).files:
            if file.path == self._path:
                stays = not self._lines.isdisjoint(map(_solid, lines_of(file.after)))
                found += [
                    (file, hunk)
                    for hunk in file.hunks
                    if {*map(_solid, _code(file, hunk))} - self._replaced - {""}
                    and (stays or self._rewrites(file, hunk))
                ]
        return found

    def is_edited(self, file: FileChange, hunk: Hunk) -> bool:
        lines, start = lines_of(file.after), hunk.line - 1
        sides = [*lines[start - 1 : start], *lines[start + len(hunk.added) :][:1]]
        is_inside = len(sides) == 2 and self._lines.issuperset(map(_solid, sides))
        return is_inside or self._rewrites(file, hunk)

    def _rewrites(self, file: FileChange, hunk: Hunk) -> bool:
        """Whether it replaces one of the lines, and keeps most of that line's words."""
        words = set(_WORD.findall("\n".join(_code(file, hunk))))
        replaced = (
            set(_WORD.findall(line)) for line in hunk.removed if _solid(line) in self._lines
        )
        return any(2 * len(old & words) > len(old) for old in replaced)


def _code(file: FileChange, hunk: Hunk) -> list[str]:
    """The added lines that are more than a comment. To comment a line out is to remove it."""
    comment = re.compile(file.language.comment if file.language else "#.*")
    lines = (line.strip() for line in hunk.added)
    return [line for line in lines if not (found := comment.match(line)) or found[0] != line]


def _has_odd_zone(finding: Judgement, later: Judgement) -> bool:
    is_odd = any(reason.habit == ZONE.name for reason in finding.reasons)
    return is_odd and later.zone == finding.zone


def _solid(line: str) -> str:
    return "".join(line.split())
