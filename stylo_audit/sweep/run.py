"""The whole sweep: from locations to one report."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from stylo_audit.errors import AuditError
from stylo_audit.forges.pushes import read_records
from stylo_audit.history.dates import parse_date, parse_end
from stylo_audit.profiles.workers import Progress
from stylo_audit.records import Failure, Report
from stylo_audit.report.merge import merge
from stylo_audit.survey.moves import Find
from stylo_audit.survey.repository import Survey
from stylo_audit.survey.scope import Scope
from stylo_audit.sweep.asking import Asking
from stylo_audit.sweep.cluster import run_on_cluster
from stylo_audit.sweep.job import Job
from stylo_audit.sweep.local import run_locally
from stylo_audit.sweep.matches import require_matches
from stylo_audit.sweep.sources import Location, gather
from stylo_audit.sweep.together import together

if TYPE_CHECKING:
    from stylo_audit.forges.activity import Hosted


def audit_all(
    locations: Location | Iterable[Location] = (),
    *,
    organisations: Sequence[str] = (),
    since: str | None = None,
    until: str | None = None,
    author: str | None = None,
    pusher: str | None = None,
    pushes: Location | None = None,
    ask_forge: "bool | Hosted | None" = None,
    refs: Sequence[str] = ("*",),
    trusted: str = "HEAD",
    scheduler: str | None = None,
    formats: Collection[str] = (),
    progress: Progress | None = None,
    find: Find | None = None,
    **options: Any,
) -> Report:
    """Audit the branches and tags of repositories. `options` are those of `Auditor`.

    Of several repositories, one that cannot be checked is in `Report.failures`. Alone, it raises
    `AuditError`. `formats` are those that the report will be rendered in. `find` is for a single
    clone that is made anew for each run: it fetches what a ref held at the last audit.
    `pushes` is a file with a record of pushes. Without it, the forge of an address or of an
    organisation is asked; `ask_forge` says otherwise, or names the project to ask about. With
    `pushes`, `pusher` or `ask_forge=True`, a record that cannot be had is in `Report.failures`.
    """
    scope = Scope(
        trusted,
        (refs,) if isinstance(refs, str) else tuple(refs),
        None if since is None else parse_date(since),
        None if until is None else parse_end(until),
        pusher and pusher.strip().removeprefix("@"),
    )
    if scope.since is not None and scope.until is not None and scope.until < scope.since:
        raise AuditError(f"{until!r} is before {since!r}", "Swap the dates.")
    started = _now()
    sources, failures, notes = gather(locations, organisations)
    alone = len(sources) == 1 and not failures
    with ExitStack() as stack:
        options = {name: value for name, value in options.items() if value is not None}
        for name in options.keys() & {"model", "config", "cache"}:
            options[name] = _lasting(options[name], stack)
        asking = Asking(_lasting(pushes, stack) if pushes else None, ask_forge)
        if asking.file and "" in read_records(asking.file) and len(sources) > 1:
            raise AuditError(
                f"{asking.file.name} is one repository's record of pushes, and there are several",
                'Give a JSON object with a list for each, as in {"acme/api": [...]}.',
            )
        jobs = [Job(source, scope, tuple(formats), options, alone, asking) for source in sources]
        if alone and not scheduler:
            results: Sequence[Survey | Failure] = [jobs[0].run(progress, find)]
        else:
            results = _run(jobs, scheduler, progress)
        failures += [result for result in results if isinstance(result, Failure)]
        if alone and failures:
            raise AuditError(failures[0].cause, failures[0].cure)
        done = _named([(j, r) for j, r in zip(jobs, results, strict=True) if isinstance(r, Survey)])
        surveys = {name: found for name, (_, found) in done.items()}
        require_matches(scope, author, surveys.values(), failures)
        report = _merged(surveys, failures, _scope_in_words(scope, since, until, author))
        report = replace(report, notes=(*report.notes, *notes), made=started, pusher=scope.pusher)
        return together(
            report, surveys, scope, author, lambda name, found: done[name][0].follow(found)
        )


def _lasting(location: Location, stack: ExitStack) -> Path:
    """A path that every job can read. A pipe gives its contents only once, so they are copied."""
    path = Path(location).absolute()
    if not path.exists() or path.is_file() or path.is_dir():
        return path
    copy = Path(stack.enter_context(TemporaryDirectory()), path.name)
    copy.write_bytes(path.read_bytes())
    return copy


def _merged(surveys: Mapping[str, Survey], failures: Sequence[Failure], scope: str) -> Report:
    """A repository that lacks the record of pushes that was asked for fails, with its results."""
    parts = (replace(one.report, repository=name, scope=scope) for name, one in surveys.items())
    report = merge(parts, failures)
    cure = "Its commits were judged, but not who pushed them. Mend that, and run this again."
    more = (Failure(name, one.unanswered, cure) for name, one in surveys.items() if one.unanswered)
    return replace(report, failures=(*report.failures, *more))


def _now() -> int:
    """The usual variable fixes it, for whoever compares two reports byte for byte."""
    fixed = os.environ.get("SOURCE_DATE_EPOCH", "")
    return int(fixed) if fixed.isdecimal() and len(fixed) <= 10 else int(time.time())


def _run(
    jobs: Sequence[Job], scheduler: str | None, progress: Progress | None
) -> list[Survey | Failure]:
    if scheduler is None:
        return run_locally(jobs, progress)
    return run_on_cluster(jobs, scheduler, progress)


def _scope_in_words(scope: Scope, since: str | None, until: str | None, author: str | None) -> str:
    words = f"history of {scope.trusted}"
    if scope.refs:
        words += " and every ref" if "*" in scope.refs else f" and of {', '.join(scope.refs)}"
    limits = {"since": since, "until": until, "by": author, "pushed by": scope.pusher}
    words += "".join(f" {name} {value}" for name, value in limits.items() if value)
    return os.fsencode(words).decode(errors="replace")


def _named(done: Sequence[tuple[Job, Survey]]) -> dict[str, tuple[Job, Survey]]:
    """Repositories that have one name go by as much of their locations as tells them apart."""
    namesakes = defaultdict(list)
    for job, found in done:
        namesakes[found.report.repository].append((job, found))
    named = {name: group[0] for name, group in namesakes.items() if len(group) == 1}
    for group in (group for group in namesakes.values() if len(group) > 1):
        places = [job.source.label.replace(os.sep, "/").split("/") for job, _ in group]
        for length in range(1, max(map(len, places)) + 1):
            names = ["/".join(parts[-length:]) for parts in places]
            if len(set(names) - named.keys()) == len(group):
                break
        named.update(zip(names, group, strict=True))
    return named
