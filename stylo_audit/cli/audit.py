import re
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import click

from stylo_audit.cli import COULD_NOT_CHECK, FINDINGS, complain, options
from stylo_audit.cli.progress import progress_bar
from stylo_audit.records import Report, Severity
from stylo_audit.report import render
from stylo_audit.report.merge import split


def _text_option(
    name: str, metavar: str, help: str, *names: str, **more: Any
) -> Callable[[options.Command], options.Command]:
    return click.option(name, *names, metavar=metavar, help=help, callback=options.filled, **more)


@click.command("audit")
@click.argument("locations", metavar="[PATH|URL]...", nargs=-1, callback=options.filled)
@click.option(
    "--list", "listing", type=click.File("rb"), help="A file with a path or URL on each line."
)
@_text_option("--org", "NAME", "A GitHub organisation.", "organisations", multiple=True)
@_text_option("--since", "DATE", 'Only what may have come since: 2026-01-31, "2 weeks ago".')
@_text_option("--until", "DATE", "Leave out what is dated later.")
@_text_option("--author", "TEXT", "Only this author or committer, and their look-alikes.")
@_text_option("--pusher", "LOGIN", "Only what this account pushed, findings or not.")
@_text_option("--ref", "PATTERN", 'Only these refs, as in "refs/pull/*".', "refs", multiple=True)
@options.pushes_option
@click.option(
    "--ask-forge/--no-ask-forge",
    default=None,
    help="Ask GitHub or GitLab who pushed. [default: for a URL or --org]",
)
@options.trusted_option(None, "The trusted history. Without --ref, only it is audited.")
@click.option(
    "--new-since",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Leave out what this earlier JSON report had.",
)
@_text_option("--scheduler", "ADDRESS", "Run on this Dask cluster.")
@options.budget_option
@options.fail_on_option("low")
@options.report_options
@click.option(
    "--sarif-folder",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="Also write a SARIF file for each repository here.",
)
@options.model_options
def command(
    locations: tuple[str, ...],
    listing: IO[bytes] | None,
    refs: tuple[str, ...],
    trusted: str | None,
    new_since: Path | None,
    fail_on: Severity | None,
    format: str,
    output: Path | None,
    sarif_folder: Path | None,
    **settings: Any,
) -> int:
    """Judge every branch and tag, each commit against what came before it."""
    from stylo_audit.report.earlier import only_new, read_earlier
    from stylo_audit.sweep import audit_all
    from stylo_audit.sweep.sources import read_list

    if new_since and format == "sarif":
        raise click.UsageError("--new-since would close the alerts that a SARIF upload lacks.")
    earlier = read_earlier(new_since.read_bytes(), str(new_since)) if new_since else None
    if sarif_folder:
        sarif_folder.mkdir(parents=True, exist_ok=True)
    given = [*locations, *(read_list(listing.read(), listing.name) if listing else ())]
    report = audit_all(
        given if given or settings["organisations"] else ".",
        refs=refs or (() if trusted else ("*",)),
        trusted=trusted or "HEAD",
        formats=(format, "sarif") if sarif_folder else (format,),
        progress=progress_bar(),
        **settings,
    )
    shown = only_new(report, earlier) if earlier else report
    options.show(shown, format, output)
    if sarif_folder:
        _write_each(report, sarif_folder)
    for failure in report.failures:
        complain(f"error: {failure.repository}: {failure.cause}", failure.cure)
    if report.failures:
        return COULD_NOT_CHECK
    return FINDINGS if any(options.fails(part, fail_on) for part in split(shown)) else 0


def _write_each(report: Report, folder: Path) -> None:
    used = set()
    for part in split(report):
        name = re.sub(r"[^\w.-]+", "+", part.repository).strip("+.")[-200:]
        while name.casefold() in used:
            name += "+"
        used.add(name.casefold())
        options.write(render(part, "sarif"), folder / f"{name}.sarif")
