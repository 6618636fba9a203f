"""What the commands share: options, progress and output."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from stylo_audit.cli import FINDINGS
from stylo_audit.errors import AuditError
from stylo_audit.records import Report
from stylo_audit.report import FORMATS, render
from stylo_audit.report.escape import plain

if TYPE_CHECKING:
    from rich.progress import Progress

    from stylo_audit.audit import Auditor

Command = Callable[..., Any]


def _together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _writable(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """Refuse now, and not after a long scan."""
    if path and not (path.exists() or (path.parent.is_dir() and os.access(path.parent, os.W_OK))):
        raise AuditError(
            f"cannot write {path}", "Give --output a file in a folder that you can write to."
        )
    return path


def _output_options(formats: tuple[str, ...]) -> Callable[[Command], Command]:
    return _together(
        click.option(
            "--format", type=click.Choice(formats, False), default="text", show_default=True
        ),
        click.option(
            "--output",
            type=click.Path(dir_okay=False, writable=True, path_type=Path),
            callback=_writable,
            help="Write here instead of to standard output.",
        ),
    )


report_options = _output_options(FORMATS)
table_options = _output_options(("text", "json"))
model_options = _together(
    click.option(
        "--model",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="An encoder of your own, in place of the shipped one.",
    ),
    click.option("--device", default="auto", show_default=True, help="auto, cpu, cuda or mps."),
)
budget_option = click.option(
    "--budget", type=float, help="The share of honest commits that may be flagged. [default: 0.01]"
)


def trusted_option(default: str | None, help: str) -> Callable[[Command], Command]:
    return click.option("--trusted", metavar="REF", default=default, help=help)


class _Bar:
    """A progress bar on standard error. It draws from this thread, since workers are forked."""

    def __init__(self) -> None:
        self._bar: Progress | None = None

    def __call__(self, label: str, done: int, total: int) -> None:
        from rich.console import Console
        from rich.progress import Progress

        if self._bar is None:
            self._bar = Progress(console=Console(stderr=True), auto_refresh=False, transient=True)
            self._bar.add_task(label)
            self._bar.start()
            click.get_current_context().call_on_close(self.close)
        self._bar.update(
            self._bar.task_ids[0], description=label, completed=done, total=total, refresh=True
        )
        if done == total:
            self.close()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None


def open_auditor(path: str | Path = ".", **options: Any) -> "Auditor":
    from stylo_audit.audit import Auditor

    return Auditor(path, progress=_Bar() if sys.stderr.isatty() else None, **options)


def write(text: str, output: Path | None) -> None:
    if output:
        output.write_text(text, encoding="utf-8")
    else:
        click.echo(text, nl=False, color=True)


def publish(auditor: "Auditor", report: Report, format: str, output: Path | None) -> int:
    """Write a report, and return the exit status that goes with it."""
    if format == "html" and report.trusted:
        report = msgspec.structs.replace(report, authors=auditor.authors(report.trusted))
    color = not output and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    text = render(report, format, color=color)
    if output or format == "text":
        write(text, output)
    else:  # these formats are UTF-8 whatever the terminal is
        click.echo(text.encode(), nl=False)
    return FINDINGS if report.findings else 0


def as_json(**fields: object) -> str:
    encoded = msgspec.json.encode({"schema_version": 1, **fields})
    return msgspec.json.format(encoded).decode() + "\n"


def as_table(*rows: tuple[object, ...]) -> str:
    cells = [[plain(str(cell)) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 44) for column in zip(*cells, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    return "".join(plain(line) + "\n" for line in lines)
