import click

from stylo_audit.integrations import installation
from stylo_audit.report.escape import plain


@click.command()
@click.argument("hooks", nargs=-1, type=click.Choice(installation.STAGES))
@click.option(
    "--block/--no-block",
    default=None,
    help="Stop the commit or push, or only warn. Without either, pre-receive stops it and the "
    "others follow the `block` setting.",
)
def command(hooks: tuple[str, ...], block: bool | None) -> int:
    """Install git hooks, keeping any that exist.

    Without names: pre-commit and pre-push, or pre-receive in a bare repository.
    """
    folder, bare = installation.locate()
    stages = hooks or (("pre-receive",) if bare else ("pre-commit", "pre-push"))
    for line in installation.install(folder, stages, block):
        click.echo(plain(line))
    return 0
