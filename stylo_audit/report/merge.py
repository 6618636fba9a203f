"""Joins the reports of several repositories into one, and takes one apart again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from msgspec.structs import asdict, replace

from stylo_audit.errors import AuditError
from stylo_audit.packed import Packed, collected
from stylo_audit.records import Failure, Judgement, Report, Repository
from stylo_audit.report.words import count


def merge(reports: Iterable[Report], failures: Iterable[Failure] = ()) -> Report:
    """One report, by repository name whatever the order given. Merged reports can be merged."""
    given = list(reports)
    parts = sorted((part for one in given for part in split(one)), key=lambda r: r.repository)
    failed = [*failures, *(failure for one in given for failure in one.failures)]
    sources: dict[str, Repository] = {}
    for part in parts:
        if part.repository in sources:
            raise AuditError(
                f"two repositories are named {part.repository}", "Give each repository once."
            )
        sources |= part.sources
    if len(parts) == 1 and not failed:
        whole = parts[0]
    else:
        scopes = {part.scope for part in parts}
        whole = Report(
            command=given[0].command if given else "audit",
            repository=count(len(parts) + len(failed), "repository", "repositories"),
            scope=scopes.pop() if len(scopes) == 1 else "history",
            budget=max((part.budget for part in parts), default=0.0),
            commits=(),
            repositories=tuple(sources.values()),
            failures=tuple(sorted(failed, key=lambda failure: failure.repository)),
            notes=tuple(dict.fromkeys(n for one in given if one.merged for n in one.notes)),
            made=max((one.made for one in given if one.made is not None), default=None),
        )
    named = (replace(c, repository=r.repository) for r in parts for c in r.commits)
    return replace(
        whole,
        commits=collected(Judgement, named),
        runs=tuple(replace(run, repository=r.repository) for r in parts for run in r.runs),
    )


def split(report: Report) -> list[Report]:
    """A report for each repository that was checked. Findings keep their episodes."""
    if not report.merged:
        return [report]
    commits, runs = _by_repository(report.commits), defaultdict(list)
    for run in report.runs:
        runs[run.repository].append(run)
    return [
        Report(
            command=report.command,
            repository=source.name,
            commits=commits.get(source.name, ()),
            runs=tuple(runs[source.name]),
            made=report.made,
            **{field: value for field, value in asdict(source).items() if field != "name"},
        )
        for source in report.repositories
    ]


def _by_repository(commits: Sequence[Judgement]) -> Mapping[str, Sequence[Judgement]]:
    name = attrgetter("repository")
    if isinstance(commits, Packed):  # `merge` has put them in that order
        return {key: Packed(Judgement, group) for key, group in groupby(commits, name)}
    return {key: tuple(group) for key, group in groupby(sorted(commits, key=name), name)}
