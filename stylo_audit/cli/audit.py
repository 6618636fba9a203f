import tempfile
from pathlib import Path
from typing import Any

import click

from stylo_audit.cli import options
from stylo_audit.history.clone import clone, is_url


@click.command("audit")
@click.argument("location", metavar="[PATH|URL]", default=".")
@click.option("--since", metavar="DATE", help='Only what landed since: 2026-01-31, "2 weeks ago".')
@options.trusted_option("HEAD", "The tip of the history to audit. [default: HEAD]")
@options.budget_option
@options.report_options
@options.model_options
@click.pass_context
def command(
    context: click.Context,
    /,
    location: str,
    since: str | None,
    trusted: str,
    format: str,
    output: Path | None,
    **settings: Any,
) -> int:
    """Judge each commit against only what came before it."""
    if is_url(location):
        target = Path(context.with_resource(tempfile.TemporaryDirectory()), "repository")
        clone(location, target)
        location = str(target)
    auditor = options.open_auditor(location, **settings)
    return options.publish(auditor, auditor.audit(since, trusted), format, output)
