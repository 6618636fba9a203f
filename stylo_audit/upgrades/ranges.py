"""The check of a range of someone else's repository."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from stylo_audit.audit import Auditor
from stylo_audit.errors import AuditError
from stylo_audit.pipeline.batch import Batch
from stylo_audit.pipeline.checks import check_batch
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.records import Report
from stylo_audit.sweep import mirrors
from stylo_audit.sweep.sources import Location, Source
from stylo_audit.upgrades.overview import overview


def open_upstream(location: Location, **options: Any) -> Auditor:
    """Its own settings and acceptances do not count, since an intruder could have written them."""
    source, path = Source.of(location), Path(location).expanduser()
    if source.is_remote:
        options["cache"] = mirrors.cache_folder(options.get("cache"))
        path = mirrors.update(source.address, options["cache"], prompts=True)
    auditor = Auditor(path, own_settings=False, **options)
    source.confirm(auditor.repo)
    return auditor


def check_upgrade(auditor: Auditor, revision: str) -> Report:
    """`revision` is a range, or a single commit."""
    old, shas = auditor.repo.expand(revision)
    if old is None:
        raise AuditError(f"{revision} has no parent to compare with", "Give a range: OLD..NEW.")
    report = check_commits(auditor.pipeline, old, shas, revision)
    end = auditor.repo.resolve(revision.partition("..")[2] or "HEAD") if not shas else old
    if end != old:
        note = f"{revision} goes backwards: the old version has all of the new one's commits."
        return replace(report, overview=(note,))
    return report


def check_commits(pipeline: Pipeline, old: str, shas: list[str], scope: str) -> Report:
    """They are released, so they have landed as they are. The newest is last."""
    report = check_batch(pipeline, Batch(tuple(shas), old, scope, on_branch=False))
    if not shas:
        return report
    commits = tuple(replace(one, is_upstream=True) for one in report.commits)
    brought = tuple(overview(pipeline, old, shas[-1], commits))
    return replace(report, commits=commits, overview=brought)
