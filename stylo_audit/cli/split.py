"""`stylo-audit split`."""

import click


@click.command()
@click.argument("identifiers", nargs=-1, required=True)
def command(identifiers: tuple[str, ...]) -> None:
    """Split identifiers into lower-case words, a line each."""
    from stylo_audit.encoder.subtokens import subtokens

    click.echo("\n".join(" ".join(words) for words in subtokens(identifiers)))
