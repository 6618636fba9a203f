from collections import Counter
from pathlib import Path

import click

from stylo_audit.report.escape import plain
from stylo_audit.research.commands._options import corpus_options, log_progress, work_option


@click.command("detection")
@corpus_options
@work_option
@click.option("--use", default="test", show_default=True, help="Which rows of the list.")
@click.option(
    "--source", "glob", default="*.py", show_default=True, help='Which language\'s rows, or "*".'
)
@click.option("--windows", default=12, show_default=True, help="For each repository.")
@click.option("--outsiders", is_flag=True, help="Plant code from the list's `test` repositories.")
@click.option("--audit", is_flag=True, help="Count the alarms in whole, untouched histories.")
@click.option(
    "--reasons",
    is_flag=True,
    help="Check the reasons on all refs against git; fail if one is untrue.",
)
@click.option("--pull-requests", type=int, metavar="N", help="Replay N of each repository.")
@click.option("--runs", is_flag=True, help="Judge runs of commits by one author together.")
@click.option("--without-splitter", is_flag=True, help="Split names by their conventions only.")
def command(
    list_file: Path,
    clones: Path,
    work: Path,
    use: str,
    glob: str,
    windows: int,
    outsiders: bool,
    audit: bool,
    reasons: bool,
    pull_requests: int | None,
    runs: bool,
    without_splitter: bool,
) -> None:
    """Measure false alarms and detection: by default, of colleagues under a borrowed name."""
    from stylo_audit.errors import AuditError
    from stylo_audit.profiles.workers import run_all
    from stylo_audit.research.corpus import read_corpus
    from stylo_audit.research.verdict import tables
    from stylo_audit.research.verdict.detection import Benchmark

    sources = read_corpus(list_file, clones, use, glob)
    lenders = read_corpus(list_file, clones, "test", glob) if outsiders else ()
    benchmark = Benchmark(work, lenders, pull_requests or windows, not without_splitter)
    nothing = AuditError("no repository gave a case", "Check --use and --source against the list.")
    if not sources:
        raise nothing
    if reasons:
        total: Counter[str] = Counter()
        for source, outcome in zip(
            sources, run_all(benchmark.reasons, sources, "Repositories", log_progress), strict=True
        ):
            total += outcome.counts
            for line in outcome.false:
                click.echo(plain(f"{source.name} {line}"))
        click.echo(", ".join(f"{count:,} {verdict}" for verdict, count in total.most_common()))
        if total["false"]:
            raise click.exceptions.Exit(1)
    elif audit or pull_requests:
        count = benchmark.audit if audit else benchmark.pull_requests
        counts = zip(sources, run_all(count, sources, "Repositories", log_progress), strict=True)
        click.echo(
            tables.alarms({x.name: n for x, n in counts}, "Commits" if audit else "Pull requests")
        )
    elif runs:
        each = run_all(benchmark.runs, sources, "Repositories", log_progress)
        if not (found := [run for one in each for run in one]):
            raise nothing
        click.echo(tables.runs(found))
    else:
        measure = benchmark.outsiders if outsiders else benchmark.colleagues
        if not any(results := list(run_all(measure, sources, "Repositories", log_progress))):
            raise nothing
        click.echo(tables.outsiders(results) if outsiders else tables.colleagues(results))
