import tempfile
from pathlib import Path

import click

from stylo_audit.cli import options
from stylo_audit.errors import AuditError


@click.command("demo")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="Build the repository in this new folder, to try other commands on it.",
)
@options.report_options
@click.pass_context
def command(context: click.Context, /, keep: Path | None, format: str, output: Path | None) -> int:
    """Audit a small made-up repository with one forged commit. Exits 1, as any finding does."""
    from stylo_audit.demo import build

    path = keep or Path(context.with_resource(tempfile.TemporaryDirectory()), "demo")
    if path.exists() and any(path.iterdir()):
        raise AuditError(f"{path} is not empty", "Give --keep a new folder.")
    forged = build(path)
    click.echo(f"Demo data: three made-up authors. Commit {forged[:10]} is forged.\n", err=True)
    auditor = options.open_auditor(path)
    return options.publish(auditor, auditor.audit(), format, output)
