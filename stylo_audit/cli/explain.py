from pathlib import Path
from typing import Any

import click

from stylo_audit.cli import options


@click.command("explain")
@click.argument("commit")
@options.trusted_option(None, "The history to learn from. [default: what came before the commit]")
@options.pushes_option
@options.budget_option
@options.report_options
@options.model_options
def command(
    commit: str,
    trusted: str | None,
    pushes: Path | None,
    format: str,
    output: Path | None,
    **settings: Any,
) -> int:
    """Show all the evidence on a commit, whatever its verdict."""
    if trusted and pushes:
        raise click.UsageError("--trusted judges as `check` does, which reads no --pushes.")
    auditor = options.open_auditor(**settings)
    return options.publish(auditor, auditor.explain(commit, trusted, pushes), format, output)
