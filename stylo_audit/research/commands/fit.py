from functools import partial
from pathlib import Path

import click

from stylo_audit.research.commands._options import corpus_options, log_progress, work_option


@click.command("fit")
@corpus_options
@click.option(
    "--only",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file that names the repositories to take commits from. All of them lend code.",
)
@work_option
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), required=True)
@click.option("--depth", default=1024, show_default=True, help="Latest commits of each repository.")
def command(
    list_file: Path, clones: Path, only: Path | None, work: Path, output: Path, depth: int
) -> None:
    """Fit the verdict model on the list's `train` repositories."""
    from stylo_audit.errors import AuditError
    from stylo_audit.profiles.workers import run_all
    from stylo_audit.research.corpus import read_corpus
    from stylo_audit.research.verdict import common_names, examples

    sources = chosen = read_corpus(list_file, clones, "train")
    if only:
        names = only.read_text(encoding="utf-8-sig").lower().split()
        chosen = [source for source in sources if source.name.lower() in names]
    work.mkdir(parents=True, exist_ok=True)
    count = partial(common_names.of_project, work=work)
    list(run_all(count, sources, "Counting names", log_progress))
    census = common_names.Census.of(sources, work)
    collect = examples.Collector(sources, census, work, depth)
    found = [one for one in run_all(collect, chosen, "Repositories", log_progress) if one]
    if len(found) < 2:
        raise AuditError(
            "too little to fit on", "List at least two repositories with several regular authors."
        )

    from stylo_audit.research.verdict import fit

    data, _ = fit.fit(found, census.table(), output)
    landed, forged = (data["set"] == 0).sum(), (data["level"] > 0).sum()
    click.echo(f"Fitted on {landed:,} commits of history and {forged:,} forgeries.")
