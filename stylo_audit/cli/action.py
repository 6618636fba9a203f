import os
from collections.abc import Mapping
from pathlib import Path

import click

from stylo_audit.cli.options import open_auditor
from stylo_audit.errors import AuditError
from stylo_audit.integrations.checkout import Checkout
from stylo_audit.integrations.events import read_payload
from stylo_audit.integrations.job import Job, write_reports
from stylo_audit.report import render
from stylo_audit.report.escape import plain


@click.command()
@click.argument("step", type=click.Choice(["prepare", "check"]))
def command(step: str) -> int:
    """Run a step of the GitHub Action, with its inputs in the environment.

    `prepare` completes the checkout. `check` writes the reports and exits 0 even on a mismatch,
    so that the action can upload them before it fails.
    """
    try:
        event = _runner("GITHUB_EVENT_NAME")
        payload = read_payload(event, Path(_runner("GITHUB_EVENT_PATH")))
        path = Path(_runner("GITHUB_WORKSPACE"), os.environ.get("INPUT_PATH", ""))
        checkout = Checkout(path, _runner("GITHUB_SERVER_URL"), os.environ.get("INPUT_TOKEN", ""))
        run = map(_runner, ("GITHUB_REPOSITORY", "GITHUB_REF", "GITHUB_SHA"))
        job = Job(event, payload, checkout, *run)
        _output(job.cache_plan() if step == "prepare" else _check(job))
    except AuditError as error:
        message = plain(f"{error.cause}. {error.cure}").replace("%", "%25")
        click.echo(f"::error title=stylo-audit could not check::{message}")
        raise
    return 0


def _check(job: Job) -> dict[str, object]:
    fail, sarif, artifact = map(_flag, ("fail-on-mismatch", "upload-sarif", "upload-report"))
    report = job.check(open_auditor(job.checkout.path, budget=_budget()))
    files = write_reports(report, Path(_runner("RUNNER_TEMP")))
    _append("GITHUB_STEP_SUMMARY", render(report, "markdown"))
    click.echo(render(report, "text"), nl=False)
    if job.is_home:
        click.echo(render(report, "github"), nl=False)
    return {
        "commits": len(report.commits),
        **{str(verdict): number for verdict, number in report.counts.items()},
        **files,
        **job.sarif_plan(report, sarif),
        "checkout": job.checkout.path,
        "artifact": f"stylo-audit-{job.slug}" if artifact else "",
        "fail": fail and bool(report.findings),
    }


def _runner(name: str) -> str:
    if not os.environ.get(name):
        raise AuditError(
            f"{name} is not set", "Outside GitHub Actions, run `stylo-audit check` or `audit`."
        )
    return os.environ[name]


def _flag(name: str) -> bool:
    value = os.environ.get("INPUT_" + name.upper().replace("-", "_"), "true")
    if value.strip().lower() not in ("true", "false"):
        raise AuditError(f"the input {name} is {value!r}", "Set it to true or false.")
    return value.strip().lower() == "true"


def _budget() -> float | None:
    value = os.environ.get("INPUT_BUDGET", "").strip()
    try:
        return float(value) if value else None
    except ValueError:
        raise AuditError(f"the input budget is {value!r}", "Give a share, as in 0.01.") from None


def _output(values: Mapping[str, object]) -> None:
    for name, value in values.items():
        _append("GITHUB_OUTPUT", f"{name}={str(value).lower() if type(value) is bool else value}\n")


def _append(variable: str, text: str) -> None:
    with Path(_runner(variable)).open("a", encoding="utf-8") as file:
        file.write(text)
