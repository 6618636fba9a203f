"""What shows only when all the repositories of a sweep are seen at once."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

from msgspec.structs import replace

from stylo_audit.episodes import with_episodes
from stylo_audit.records import Report, Verdict
from stylo_audit.sweep.elsewhere import compare_elsewhere
from stylo_audit.sweep.people import by_author
from stylo_audit.sweep.spread import weigh_spread
from stylo_audit.sweep.survey import Survey

LookUp = Callable[[Mapping[str, list[str]]], Mapping[str, Survey]]
"""Surveys these repositories again, with these commits among their copies."""


def together(
    report: Report,
    surveys: Mapping[str, Survey],
    forks: Collection[str],
    look_up: LookUp,
    author: str | None,
) -> Report:
    habits = {name: one.habits for name, one in surveys.items()}
    budgets = {name: one.report.budget for name, one in surveys.items()}
    changed = compare_elsewhere(report.commits, habits, forks, budgets)
    flagged = [id for id, commit in changed.items() if commit.verdict is Verdict.MISMATCH]
    lacking = defaultdict(list)
    for name, sha in flagged:
        if sha not in surveys[name].copies:
            lacking[name].append(sha)
    surveys = {**surveys, **(look_up(lacking) if lacking else {})}
    copies = {(name, sha): c for name, one in surveys.items() for sha, c in one.copies.items()}
    for id in flagged:
        if (copy := copies.get(id)) and copy.accepted:
            del changed[id]
        elif copy:
            paths = tuple(dict.fromkeys(copy.parts.values()))
            changed[id] = replace(changed[id], key=copy.key, refs=copy.refs, paths=paths)

    compared = [changed.get((c.repository, c.sha), c) for c in report.commits]
    commits, changes = weigh_spread(compared, copies)
    if author is not None:
        identities = (who for one in surveys.values() for who in one.identities)
        commits = by_author(commits, identities, author) or []
    return replace(report, commits=with_episodes(commits, changes))
