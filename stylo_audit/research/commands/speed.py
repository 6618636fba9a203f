from functools import partial
from pathlib import Path

import click
from msgspec.structs import asdict

from stylo_audit.cli import options


@click.command("speed")
@click.argument("path", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--generate",
    type=click.IntRange(1),
    nargs=2,
    metavar="COMMITS AUTHORS",
    help="First write a made-up history of this size to PATH, a new folder.",
)
@click.option("--audit/--no-audit", default=True, help="Time a full audit too.")
@click.option(
    "--beside",
    type=click.Path(exists=True, dir_okay=False, executable=True, path_type=Path),
    metavar="COMMAND",
    help="Also time the stylo-audit command of another installation.",
)
@click.option("--everything", is_flag=True, help="Also every other command, hook and format.")
@click.option(
    "--rounds",
    type=click.IntRange(1),
    default=33,
    show_default=True,
    help="Commits to time the hook after. The default takes in one refit of its model.",
)
@options.table_options
def command(
    path: Path,
    generate: tuple[int, int] | None,
    audit: bool,
    beside: Path | None,
    everything: bool,
    rounds: int,
    format: str,
    output: Path | None,
) -> None:
    """Time the commands against their baselines, on a scratch clone of PATH."""
    from stylo_audit.research.speed import benchmark, synthetic

    if generate:
        synthetic.generate(path, *generate)
    say = partial(click.echo, err=True)
    speed = benchmark.measure(path, rounds, audit, everything, beside, say)
    if format == "json":
        options.write(options.as_json(**asdict(speed)), output)
        return
    rows = (
        (
            r.what, f"{r.seconds:.2f} s", r.baseline, f"{r.baseline_seconds:.2f} s",
            f"{r.ratio:.2f}", r.target or "", f"{r.cpu_seconds:.2f} s",
            f"{r.baseline_cpu_seconds:.2f} s", f"{r.peak_bytes / 2**20:,.0f} MiB",
        )
        for r in speed.ratios
    )  # fmt: skip
    text = f"{speed.commits:,} commits, {speed.cores} cores\n"
    head = "", "time", "baseline", "time", "ratio", "target", "CPU", "baseline's", "memory"
    text += options.as_table(head, *rows)
    text += f"Cache after the scan: {speed.cache_bytes / 2**20:.1f} MiB, "
    text += f"{speed.cache_bytes / speed.commits / 1024:.2f} KiB a commit\n"
    if speed.splitter_share is not None:
        text += f"Identifier splitter: {speed.splitter_share:.1%} of the scan's CPU time\n"
    options.write(text, output)
