"""What shows only when all the repositories of a sweep are seen at once."""

from collections.abc import Mapping

from msgspec.structs import replace

from stylo_audit.records import Report
from stylo_audit.rules.spread import with_spread
from stylo_audit.survey.repository import Survey
from stylo_audit.sweep.people import by_author
from stylo_audit.verdict.episodes import with_episodes


def together(report: Report, surveys: Mapping[str, Survey], author: str | None) -> Report:
    copies = {(name, sha): c for name, one in surveys.items() for sha, c in one.copies.items()}
    known = {(c.repository, c.sha): c for c in report.commits if (c.repository, c.sha) in copies}
    raised, changes = with_spread(known, copies)
    commits = [raised.get((c.repository, c.sha), c) for c in report.commits]
    if author is not None:
        identities = (who for one in surveys.values() for who in one.identities)
        commits = by_author(commits, identities, author) or []
    return replace(report, commits=with_episodes(commits, changes))
