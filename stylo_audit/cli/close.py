from typing import Any

import click

from stylo_audit.cli import options
from stylo_audit.cli.accept import tell


@click.command("close")
@click.argument("commits", nargs=-1, required=True, metavar="COMMIT...", callback=options.filled)
@click.option("--reason", required=True, help="What happened, or the incident's ticket.")
@options.model_options
def command(commits: tuple[str, ...], reason: str, **settings: Any) -> None:
    """Keep hostile commits quiet while their code is gone, and flag any repeat."""
    auditor = options.open_auditor(**settings)
    tell(auditor.close(commits, reason), auditor)
