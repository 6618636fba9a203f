import re
from typing import TYPE_CHECKING, Any

import click

from stylo_audit.cli import options
from stylo_audit.errors import AuditError
from stylo_audit.records import Judgement, Kind
from stylo_audit.report.escape import plain

if TYPE_CHECKING:
    from stylo_audit.accepting import Receipt
    from stylo_audit.audit import Auditor

_EPISODE = re.compile(r"E[0-9a-f]{11}")


@click.command("accept")
@click.argument("names", nargs=-1, metavar="[COMMIT|A..B|EPISODE]...", callback=options.filled)
@click.option("--reason", help="How you know that they are genuine.")
@click.option(
    "--baseline",
    metavar="LABEL",
    callback=options.filled,
    help="Accept all present findings, marked as not reviewed one by one.",
)
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice([kind.value for kind in Kind], False),
    help="Also cover this kind, which a report showed and this clone may not.",
)
@options.model_options
def command(
    names: tuple[str, ...],
    reason: str | None,
    baseline: str | None,
    kinds: tuple[str, ...],
    **settings: Any,
) -> None:
    """Keep reviewed findings quiet, also after a rebase or a squash."""
    if bool(names) == bool(baseline):
        raise click.UsageError("Give either commits or --baseline.")
    if reason is None and not baseline:
        raise click.UsageError("Missing option '--reason'.")
    auditor = options.open_auditor(**settings)
    episodes = [name for name in names if _EPISODE.fullmatch(name)]
    present = _present_findings(settings) if baseline or episodes else []
    if unknown := set(episodes) - {finding.episode for finding in present}:
        raise AuditError(
            f"no episode is called {min(unknown)}; the name changes when its findings do",
            "Run `stylo-audit audit` again, or give the commits.",
        )
    receipt = auditor.accept_all(
        [name for name in names if name not in episodes],
        "In the baseline, and not reviewed" if reason is None else reason,
        findings=[one for one in present if baseline or one.episode in episodes],
        kinds=[*map(Kind, kinds)],
        baseline=baseline or "",
    )
    tell(receipt, auditor)


def tell(receipt: "Receipt", auditor: "Auditor") -> None:
    for warning in receipt.warnings:
        click.echo(plain(f"Warning: {warning}"), err=True)
    if count := len(receipt.commits):
        text = f"Recorded {count:,} commit{'s' * (count > 1)} in {receipt.path.name}."
        if not auditor.pipeline.accepted_outside:
            text += (
                " Commit that file to the default branch. Where the repository has established"
                " authors, one of them must."
            )
        click.echo(text)
    else:
        click.echo("There is no finding to accept.")


def _present_findings(settings: dict[str, Any]) -> list[Judgement]:
    from stylo_audit.cli.progress import progress_bar
    from stylo_audit.sweep import audit_all

    return audit_all(".", progress=progress_bar(), **settings).findings
