import click

from stylo_audit.cli import options


@click.command("accept")
@click.argument("commit")
@click.option("--reason", required=True, help="How you know that the commit is genuine.")
def command(commit: str, reason: str) -> None:
    """Keep a reviewed finding quiet, also after a rebase."""
    path = options.open_auditor().accept(commit, reason)
    click.echo(f"Recorded in {path.name}. It counts once that is committed to the trusted branch.")
