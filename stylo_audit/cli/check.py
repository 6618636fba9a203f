from pathlib import Path
from typing import Any

import click

from stylo_audit.cli import options
from stylo_audit.cli.progress import progress_bar
from stylo_audit.records import Severity


@click.command("check")
@click.argument("revisions", metavar="[A..B | COMMIT]...", nargs=-1, callback=options.filled)
@click.option("--staged", is_flag=True, help="Judge what is staged, against HEAD.")
@click.option(
    "--repo",
    "location",
    metavar="PATH|URL",
    callback=options.filled,
    help="Someone else's repository. Its settings and acceptances do not count.",
)
@options.trusted_option(None, "The history to learn from. [default: A, or the first parent]")
@options.budget_option
@options.fail_on_option("low")
@options.report_options
@options.model_options
def command(
    revisions: tuple[str, ...],
    staged: bool,
    location: str | None,
    trusted: str | None,
    fail_on: Severity | None,
    format: str,
    output: Path | None,
    **settings: Any,
) -> int:
    """Judge a range, single commits or the staged change."""
    if staged == bool(revisions) or (staged and trusted):
        raise click.UsageError("Give either --staged alone, or a range or commits.")
    if location is None and staged:
        from stylo_audit.history.repo import Repo
        from stylo_audit.pipeline.staged import StagedChange

        change = StagedChange(Repo())
        change.read_ahead(settings["config"])
        auditor = options.open_auditor(change.repo, **settings)
        report = auditor.check_change(change)
    elif location is None:
        auditor = options.open_auditor(**settings)
        report = auditor.check(revisions, trusted)
    elif len(revisions) == 1 and not trusted:
        from stylo_audit.upgrades.ranges import check_upgrade, open_upstream

        given = {name: value for name, value in settings.items() if value is not None}
        auditor = open_upstream(location, progress=progress_bar(), **given)
        report = check_upgrade(auditor, revisions[0])
    else:
        raise click.UsageError("With --repo, give one range, OLD..NEW.")
    return options.publish(auditor, report, format, output, fail_on)
