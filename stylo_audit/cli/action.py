import os
from collections.abc import Mapping
from pathlib import Path

import click

from stylo_audit.errors import AuditError
from stylo_audit.integrations.checkout import Checkout
from stylo_audit.integrations.events import PERIODIC, read_payload
from stylo_audit.integrations.job import ActionJob, write_reports
from stylo_audit.records import Severity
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
        path = _workspace() / _input("path")
        server = _runner("GITHUB_SERVER_URL")
        checkout = Checkout(path, server, _input("token"), every_ref=event in PERIODIC)
        repository, ref, sha = map(_runner, ("GITHUB_REPOSITORY", "GITHUB_REF", "GITHUB_SHA"))
        name = " ".join(os.environ.get(f"GITHUB_{part}", "") for part in ("WORKFLOW_REF", "JOB"))
        record = Path(_runner("RUNNER_TEMP"), "stylo-audit-checked", "pushes.json")
        job = ActionJob(event, payload, checkout, repository, ref, sha, name, record)
        _output(job.cache_plan() if step == "prepare" else _check(job))
    except AuditError as error:
        message = plain(f"{error.cause}. {error.cure}").replace("%", "%25")
        click.echo(f"::error title=stylo-audit could not check::{message}")
        raise
    return 0


def _check(job: ActionJob) -> dict[str, object]:
    fail, sarif, artifact = map(_flag, ("fail-on-mismatch", "upload-sarif", "upload-report"))
    fail_on = _fail_on() or (Severity.LOW if fail else None)
    config = _input("config") and job.checkout.outside_file(_workspace() / _input("config"))
    report, cause = job.check(
        fail_on, deps=bool(_flag("deps")), budget=_budget(), config=config or None
    )
    unfold = fail_on or (None if cause else Severity.HIGH)
    files = write_reports(report, Path(_runner("RUNNER_TEMP")), unfold)
    _append("GITHUB_STEP_SUMMARY", render(report, "markdown", unfold=unfold))
    click.echo(render(report, "text", unfold=unfold), nl=False)
    if job.is_home:
        click.echo(render(report, "github", unfold=unfold), nl=False)
    return {
        "commits": len(report.commits),
        **{str(verdict): number for verdict, number in report.counts.items()},
        **{str(level): sum(c.severity is level for c in report.findings) for level in Severity},
        **files,
        "upload-sarif": sarif is not False and job.may_upload_sarif and not report.failures,
        "checkout": job.checkout.path,
        "artifact": "" if artifact is False else f"stylo-audit-{job.slug}",
        "fail": "" if fail is False and not report.failures else cause,
    }


def _runner(name: str) -> str:
    if not os.environ.get(name):
        raise AuditError(
            f"{name} is not set", "Outside GitHub Actions, run `stylo-audit check` or `audit`."
        )
    return os.environ[name]


def _workspace() -> Path:
    return Path(_runner("GITHUB_WORKSPACE"))


def _input(name: str) -> str:
    return os.environ.get("INPUT_" + name.upper().replace("-", "_"), "").strip()


def _flag(name: str) -> bool | None:
    value = _input(name)
    if value.lower() not in ("true", "false", ""):
        raise AuditError(f"the input {name} is {value!r}", "Set it to true or false.")
    return value.lower() == "true" if value else None


def _fail_on() -> Severity | None:
    value = _input("fail-on")
    try:
        return Severity(value.lower()) if value else None
    except ValueError:
        raise AuditError(f"the input fail-on is {value!r}", "Give high, medium or low.") from None


def _budget() -> float | None:
    value = _input("budget")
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
