from collections import Counter
from pathlib import Path

import click

from stylo_audit.cli.research._options import corpus_options, log_progress, work_option


@click.command("detection")
@corpus_options
@work_option
@click.option("--use", default="test", show_default=True, help="Which rows of the list.")
@click.option("--source", "glob", default="*.py", show_default=True, help="Which language's rows.")
@click.option("--windows", default=12, show_default=True, help="For each repository.")
@click.option("--audit", is_flag=True, help="Count the alarms in whole, untouched histories.")
@click.option("--runs", is_flag=True, help="Judge runs of commits by one author together.")
@click.option(
    "--rival",
    "rivals",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Another model from `research fit`, to try on the same commits.",
)
@click.option("--without-splitter", is_flag=True, help="Split names by their conventions only.")
def command(
    list_file: Path,
    clones: Path,
    work: Path,
    use: str,
    glob: str,
    windows: int,
    audit: bool,
    runs: bool,
    rivals: tuple[Path, ...],
    without_splitter: bool,
) -> None:
    """Measure false alarms, and detection of three kinds of forger."""
    from stylo_audit.errors import AuditError
    from stylo_audit.profiles.workers import run_all
    from stylo_audit.records import Verdict
    from stylo_audit.research.corpus import read_corpus
    from stylo_audit.research.verdict import branches
    from stylo_audit.research.verdict.detection import Benchmark, tables

    sources = [source for source in read_corpus(list_file, clones, use) if source.glob == glob]
    benchmark = Benchmark(work, windows, rivals=rivals, splitter=not without_splitter)
    nothing = AuditError("no repository gave a case", "Check --use and --source against the list.")
    if runs:
        each = run_all(benchmark.runs, sources, "Repositories", log_progress)
        if not (found := [run for one in each for run in one]):
            raise nothing
        click.echo(branches.table(found))
        return
    if not audit:
        results = list(run_all(benchmark.impersonate, sources, "Repositories", log_progress))
        if not any(results):
            raise nothing
        click.echo(tables(results))
        return

    def show(name: str, counts: Counter[Verdict]) -> None:
        flagged = counts[Verdict.MISMATCH]
        judged = flagged + counts[Verdict.MATCH]
        click.echo(f"| {name} | {counts.total():,} | {judged:,} | {flagged / max(judged, 1):.2%} |")

    click.echo("| Repository | Commits | Judged | Flagged |\n|---|---|---|---|")
    total: Counter[Verdict] = Counter()
    for source in sources:
        show(source.name, counts := benchmark.audit(source))
        total += counts
    show("all", total)
