import click

from stylo_audit.integrations import installation
from stylo_audit.report.escape import plain


@click.command()
@click.argument("hooks", nargs=-1, type=click.Choice(installation.STAGES))
def command(hooks: tuple[str, ...]) -> int:
    """Remove the installed git hooks, and put back the earlier ones."""
    folder, _ = installation.locate()
    done = installation.uninstall(folder, hooks or installation.STAGES)
    for line in done or [f"No such stylo-audit hook is installed in {folder}"]:
        click.echo(plain(line))
    return 0
