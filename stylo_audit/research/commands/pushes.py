from collections import Counter
from functools import partial
from pathlib import Path

import click

from stylo_audit.research.commands._options import corpus_options, log_progress


@click.command("pushes")
@corpus_options
@click.option("--use", type=click.Choice(["train", "test"]), default="test", show_default=True)
@click.option(
    "--pushes",
    type=click.IntRange(1),
    default=1_000,
    show_default=True,
    help="The length of each repository's simulated record.",
)
def command(list_file: Path, clones: Path, use: str, pushes: int) -> None:
    """Measure the rule on pushers, with simulated records."""
    from stylo_audit.errors import AuditError
    from stylo_audit.profiles.workers import run_all
    from stylo_audit.report.escape import plain
    from stylo_audit.research.corpus import read_corpus
    from stylo_audit.research.pushes.simulation import measure

    if not (sources := read_corpus(list_file, clones, use)):
        raise AuditError(f"{list_file} lists no `{use}` repository", "Add one, or change --use.")
    found = list(run_all(partial(measure, pushes=pushes), sources, "Repositories", log_progress))
    rows = [*zip((one.name for one in sources), found, strict=True), ("All", sum(found, Counter()))]
    click.echo("| Repository | Honest commits | Flagged | Forged pushes | Flagged |")
    click.echo("|---|--:|--:|--:|--:|")
    for name, counts in rows:
        cells = (
            f"{counts[kind]:,} | {counts[f'{kind} flagged'] / max(counts[kind], 1):.2%}"
            for kind in ("honest", "forged")
        )
        click.echo(plain(f"| {name} | {' | '.join(cells)} |"))
