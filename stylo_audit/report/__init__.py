"""Turns a Report into text, JSON, SARIF, HTML, Markdown or GitHub annotations."""

from collections.abc import Iterable
from importlib import import_module

from stylo_audit.errors import AuditError
from stylo_audit.records import Report

FORMATS = ("text", "json", "sarif", "html", "markdown", "github")


def render(report: Report, format: str, *, color: bool = False) -> str:
    """The whole report, ending in a newline. Only `text` has colours.

    Each format is imported on first use, so that a commit hook does not wait for the others.
    """
    if format not in FORMATS:
        raise AuditError(f"{format!r} is not a format", f"Choose one of {', '.join(FORMATS)}.")
    module = import_module(f"{__name__}.{format}")
    return module.render(report, color=color) if format == "text" else module.render(report)


def pieces(report: Report, format: str, *, color: bool = False) -> Iterable[str]:
    """What `render` gives, in parts where it can be too long to hold at once."""
    if format == "json":
        return import_module(f"{__name__}.json").pieces(report)
    return [render(report, format, color=color)]
