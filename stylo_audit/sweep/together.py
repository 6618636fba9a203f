"""What shows only when all the repositories of a sweep are seen at once."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from stylo_audit.errors import AuditError
from stylo_audit.packed import collected
from stylo_audit.records import Judgement, Report, Verdict
from stylo_audit.rules.spread import Copy, with_spread
from stylo_audit.survey.fates import has_outgrown_its_fate
from stylo_audit.survey.record import was_pushed_by
from stylo_audit.survey.repository import Survey
from stylo_audit.survey.scope import Scope
from stylo_audit.sweep.people import by_author
from stylo_audit.verdict.episodes import Id, with_episodes

Follow = Callable[[str, Sequence[Judgement]], list[Judgement]]
"""Given a repository's name, tells what became of some of its findings."""


def together(
    report: Report, surveys: Mapping[str, Survey], scope: Scope, author: str | None, follow: Follow
) -> Report:
    """It holds only the findings and their copies, and passes the other commits through."""
    found = {(commit.repository, commit.sha) for commit in report.findings}
    found |= {id for id, copy in _copies(surveys) if copy.unaccepted}
    foreign = {copy.foreign for id, copy in _copies(surveys) if id in found}
    copies = {
        id: copy
        for id, copy in _copies(surveys)
        if id in found or not foreign.isdisjoint(copy.parts)
    }
    known = {id: c for c in report.commits if (id := (c.repository, c.sha)) in copies}
    raised, changes = with_spread(known, copies)
    raised |= _with_fates(known, raised, follow)
    commits = report.commits
    if account := scope.pusher:
        commits = [one for one in commits if was_pushed_by(one.pushes, account, scope.since)]
    if author is not None:
        identities = (who for one in surveys.values() for who in one.identities)
        commits = by_author(commits, identities, author) or []
    current = _replaced(commits, raised)
    grouped = with_episodes([c for c in current if c.verdict is Verdict.MISMATCH], changes)
    final = raised | {(commit.repository, commit.sha): commit for commit in grouped}
    return replace(report, commits=collected(Judgement, _replaced(commits, final)))


def _with_fates(
    before: Mapping[Id, Judgement], raised: Mapping[Id, Judgement], follow: Follow
) -> dict[Id, Judgement]:
    """Other grave findings are followed with them, so that none passes for a last good commit."""
    stale = {id for id, commit in raised.items() if has_outgrown_its_fate(before[id], commit)}
    groups: dict[str, list[Judgement]] = {name: [] for name, _ in sorted(stale)}
    for id, commit in {**before, **raised}.items():
        if id[0] in groups and (id in stale or commit.needs_response):
            groups[id[0]].append(commit)
    followed: dict[Id, Judgement] = {}
    for name, findings in groups.items():
        with suppress(AuditError, OSError):  # they are then reported without their state
            followed |= {(name, commit.sha): commit for commit in follow(name, findings)}
    return {id: commit for id, commit in followed.items() if id in stale}


def _copies(surveys: Mapping[str, Survey]) -> Iterator[tuple[Id, Copy]]:
    return (((name, sha), copy) for name, one in surveys.items() for sha, copy in one.copies)


def _replaced(commits: Iterable[Judgement], by: Mapping[Id, Judgement]) -> Iterator[Judgement]:
    return (by.get((commit.repository, commit.sha), commit) for commit in commits)
