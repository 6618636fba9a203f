from pathlib import Path

import click

from stylo_audit.research.commands._options import corpus_options, work_option


@click.command("additions")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@corpus_options
@work_option
def command(file: Path, list_file: Path, clones: Path, work: Path) -> None:
    """Plant the additions in FILE, each in its genuine commit, and count those flagged."""
    from stylo_audit.research.corpus import read_corpus
    from stylo_audit.research.verdict import additions

    sources = {source.name: source for source in read_corpus(list_file, clones, "test")}
    chosen = [one for one in additions.read(file) if one.repository in sources]
    judged = [additions.check(one, sources[one.repository], work) for one in chosen]
    click.echo(additions.table(chosen, judged))
