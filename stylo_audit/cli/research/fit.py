from functools import partial
from pathlib import Path

import click

from stylo_audit.cli.research._options import corpus_options, log_progress, work_option


@click.command("fit")
@corpus_options
@click.option(
    "--only",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file that names the repositories to use: those that the encoder never saw.",
)
@work_option
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), required=True)
@click.option("--depth", default=1792, show_default=True, help="Latest commits of each repository.")
@click.option("--model", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--without-encoder", is_flag=True, help="Leave out what the encoder measures.")
def command(
    list_file: Path,
    clones: Path,
    only: Path | None,
    work: Path,
    output: Path,
    depth: int,
    model: Path | None,
    without_encoder: bool,
) -> None:
    """Fit the verdict model on the list's `train` repositories."""
    from stylo_audit.errors import AuditError
    from stylo_audit.profiles.workers import run_all
    from stylo_audit.research.corpus import read_corpus
    from stylo_audit.research.verdict import examples

    sources = read_corpus(list_file, clones, "train")
    if only:
        names = only.read_text(encoding="utf-8-sig").lower().split()
        sources = [source for source in sources if source.name.lower() in names]
    collect = partial(examples.collect, work=work, depth=depth, model=model)
    found = [one for one in run_all(collect, sources, "Repositories", log_progress) if one]
    if len(found) < 2:
        raise AuditError(
            "too little to fit on", "List at least two repositories with several regular authors."
        )

    from stylo_audit.research.verdict import fit

    fit.fit(found, output, fit.ENCODER_MEASURES if without_encoder else ())
    click.echo(f"Fitted on {sum(len(one['honest.marks']) for one in found):,} honest commits.")
