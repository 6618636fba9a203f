from pathlib import Path
from typing import Any

import click

from stylo_audit.cli import COULD_NOT_CHECK, FINDINGS, complain, options
from stylo_audit.errors import AuditError
from stylo_audit.records import Severity


@click.command("deps")
@click.argument("revision", metavar="[A..B]", required=False, callback=options.filled)
@options.budget_option
@options.fail_on_option("low")
@options.report_options
@options.model_options
def command(
    revision: str | None,
    fail_on: Severity | None,
    format: str,
    output: Path | None,
    **settings: Any,
) -> int:
    """Check what this repository pins from git, or what a range changes in that."""
    from stylo_audit.upgrades.deps import check_deps

    base, dots, tip = (revision or "").partition("..")
    if revision and (not (base and dots and tip) or tip.startswith(".")):
        raise AuditError(f"{revision!r} is no range", "Write it as TRUSTED..TIP, or leave it out.")
    pipeline = options.open_auditor(**settings).pipeline
    encoder = {"model": settings["model"], "device": settings["device"]}
    report = check_deps(pipeline, base or None, tip or "HEAD", **encoder)
    options.show(report, format, output)
    for failure in report.failures:
        complain(f"error: {failure.repository}: {failure.cause}", failure.cure)
    if report.failures:
        return COULD_NOT_CHECK
    return FINDINGS if options.fails(report, fail_on) else 0
