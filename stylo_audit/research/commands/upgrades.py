from functools import partial
from pathlib import Path

import click

from stylo_audit.research.commands._options import corpus_options, log_progress, work_option


@click.command("upgrades")
@corpus_options
@work_option
@click.option("--use", type=click.Choice(["train", "test"]), default="test", show_default=True)
@click.option("--count", default=6, show_default=True, help="Upgrades of each repository.")
def command(list_file: Path, clones: Path, work: Path, use: str, count: int) -> None:
    """Judge upgrades between consecutive releases as `deps` does, and list the `high` ones."""
    from stylo_audit.profiles.workers import run_all
    from stylo_audit.records import Severity
    from stylo_audit.report.escape import plain
    from stylo_audit.research.corpus import read_corpus
    from stylo_audit.research.upgrades import upgrades_of

    measure = partial(upgrades_of, count=count, work=work)
    found = run_all(measure, read_corpus(list_file, clones, use), "Repositories", log_progress)
    upgrades = [upgrade for each in found for upgrade in each]
    stopped = 0
    for upgrade in upgrades:
        high = [one for one in upgrade.findings if one.severity is Severity.HIGH]
        stopped += bool(high)
        for one in high:
            why = f"{one.signals[0].rule}: {one.reasons[0].text}"
            click.echo(plain(f"{upgrade.name} ({upgrade.commits} commits) {one.sha[:10]} {why}"))
    click.echo(
        f"{len(upgrades)} upgrades with {sum(one.commits for one in upgrades):,} commits: "
        f"{sum(bool(one.findings) for one in upgrades)} flagged, {stopped} high, "
        f"{sum(not one.is_checked for one in upgrades)} not checked."
    )
