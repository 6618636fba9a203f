from pathlib import Path
from typing import Any

import click

from stylo_audit.cli import options


@click.command("who")
@click.argument("target", metavar="FILE|COMMIT")
@click.option("--top", type=click.IntRange(1), default=10, show_default=True)
@options.table_options
@options.model_options
def command(target: str, top: int, format: str, output: Path | None, **settings: Any) -> None:
    """Rank this repository's authors by whose code is nearest."""
    ranked = options.open_auditor(**settings).who(target)[:top]
    text = options.as_table(
        ("Author", "Nearest for", "Similarity", "Their nearest snippet"),
        *(
            (
                c.author,
                f"{c.votes} of {c.snippets}",
                f"{c.similarity:.2f}",
                f"{c.commit[:10]} {c.path}:{c.line}",
            )
            for c in ranked
        ),
    )
    text += "Likeness follows topic as well as style. It does not prove who wrote this.\n"
    options.write(options.as_json(authors=ranked) if format == "json" else text, output)
