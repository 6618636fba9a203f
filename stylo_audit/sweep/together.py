"""What shows only when all the repositories of a sweep are seen at once."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from stylo_audit.packed import collected
from stylo_audit.records import Judgement, Report, Verdict
from stylo_audit.rules.spread import Copy, with_spread
from stylo_audit.survey.repository import Survey
from stylo_audit.sweep.people import by_author
from stylo_audit.verdict.episodes import Id, with_episodes


def together(report: Report, surveys: Mapping[str, Survey], author: str | None) -> Report:
    """It holds only the findings and their copies, and passes the other commits through."""
    found = {(commit.repository, commit.sha) for commit in report.findings}
    foreign = {copy.foreign for id, copy in _copies(surveys) if id in found}
    copies = {
        id: copy
        for id, copy in _copies(surveys)
        if id in found or not foreign.isdisjoint(copy.parts)
    }
    known = {id: c for c in report.commits if (id := (c.repository, c.sha)) in copies}
    raised, changes = with_spread(known, copies)
    commits = report.commits
    if author is not None:
        identities = (who for one in surveys.values() for who in one.identities)
        commits = by_author(commits, identities, author) or []
    current = _replaced(commits, raised)
    grouped = with_episodes([c for c in current if c.verdict is Verdict.MISMATCH], changes)
    final = raised | {(commit.repository, commit.sha): commit for commit in grouped}
    return replace(report, commits=collected(Judgement, _replaced(commits, final)))


def _copies(surveys: Mapping[str, Survey]) -> Iterator[tuple[Id, Copy]]:
    return (((name, sha), copy) for name, one in surveys.items() for sha, copy in one.copies)


def _replaced(commits: Iterable[Judgement], by: Mapping[Id, Judgement]) -> Iterator[Judgement]:
    return (by.get((commit.repository, commit.sha), commit) for commit in commits)
