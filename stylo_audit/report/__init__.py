"""Turns a Report into text, JSON, SARIF, HTML, Markdown or GitHub annotations."""

from collections.abc import Iterable
from importlib import import_module

from stylo_audit.errors import AuditError
from stylo_audit.records import Report, Severity

FORMATS = ("text", "json", "sarif", "html", "markdown", "github")


def render(
    report: Report, format: str, *, color: bool = False, unfold: Severity | None = None
) -> str:
    """The whole report, ending in a newline. Only `text` has colours.

    Findings about style alone are only counted, unless they are as severe as `unfold`. JSON,
    HTML and SARIF hold them all: GitHub closes an alert that an upload leaves out. Each format is
    imported on first use, so that a commit hook does not wait for the others.
    """
    if format not in FORMATS:
        raise AuditError(f"{format!r} is not a format", f"Choose one of {', '.join(FORMATS)}.")
    module = import_module(f"{__name__}.{format}")
    if format == "text":
        return module.render(report, color=color, unfold=unfold)
    if format in ("markdown", "github"):
        return module.render(report, unfold)
    return module.render(report)


def pieces(
    report: Report, format: str, *, color: bool = False, unfold: Severity | None = None
) -> Iterable[str]:
    """What `render` gives, in parts where it can be too long to hold at once."""
    if format == "json":
        return import_module(f"{__name__}.json").pieces(report)
    return [render(report, format, color=color, unfold=unfold)]
