"""`stylo-audit research benchmark`."""

from pathlib import Path

import click

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("dataset", type=_FILE)
@click.argument("models", type=_FILE, nargs=-1)
@click.option("--edits", is_flag=True, help="Also measure what Black and renaming cost.")
@click.option(
    "--figure", type=click.Path(dir_okay=False, path_type=Path), help="Draw t-SNE maps here."
)
@click.option("--device", default="auto", help="auto, cpu, cuda, cuda:N or mps.")
def command(
    dataset: Path, models: tuple[Path, ...], edits: bool, figure: Path | None, device: str
) -> None:
    """Print the paper's tables 3 to 6 for MODELS, the shipped encoder and character n-grams."""
    if figure and (figure.suffix.lower() not in (".png", ".svg") or not figure.parent.is_dir()):
        raise click.UsageError("--figure takes a .png or .svg file in a folder that exists.")
    from stylo_audit.research.stylometry.benchmark import Benchmark
    from stylo_audit.research.stylometry.dataset import read_dataset

    # What only an option needs is imported only for it, but before the long work.
    if edits:
        import black  # noqa: F401
    if figure:
        from stylo_audit.research.stylometry.figure import draw

    benchmark = Benchmark(read_dataset(dataset), models, device)
    for table in benchmark.tables(edits):
        click.echo(table)
    if figure:
        draw(benchmark, figure)
