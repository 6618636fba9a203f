"""What the commands share: their options, and how a report becomes an exit status."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from stylo_audit.cli import FINDINGS
from stylo_audit.cli.output import write as write
from stylo_audit.cli.progress import progress_bar
from stylo_audit.complete import complete
from stylo_audit.errors import AuditError
from stylo_audit.records import Report, Severity
from stylo_audit.report import FORMATS, pieces
from stylo_audit.report.escape import plain

if TYPE_CHECKING:
    from stylo_audit.audit import Auditor
    from stylo_audit.history.repo import Repo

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


def filled(_context: click.Context, _option: click.Parameter, value: Any) -> Any:
    """An empty value comes from an unset variable, and must not pass for the default."""
    given = value if isinstance(value, tuple) else [value]
    if any(text is not None and not text.strip() for text in given):
        raise click.BadParameter("it is empty.")
    return value


def _severity(_context: click.Context, _option: click.Parameter, name: str | None) -> Any:
    return name and Severity(name)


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


report_options = _together(
    _output_options(FORMATS),
    click.option(
        "--show-all",
        is_flag=True,
        expose_value=False,
        callback=lambda context, _option, value: context.meta.update(show_all=value),
        help="Also list the minor findings about style, which are otherwise only counted.",
    ),
)
table_options = _output_options(("text", "json"))
config_option = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Settings from outside the repository, in place of its own.",
)
model_options = _together(
    config_option,
    click.option(
        "--model",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="An encoder of your own, in place of the shipped one.",
    ),
    click.option("--device", default="auto", show_default=True, help="auto, cpu, cuda or mps."),
)
pushes_option = click.option(
    "--pushes",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A record of pushes, in place of asking the forge.",
)
budget_option = click.option(
    "--budget", type=float, help="The share of honest commits that may be flagged. [default: 0.01]"
)


def fail_on_option(default: str) -> Callable[[Command], Command]:
    """Gives a `Severity`, or None. `default` says in the help what holds without the setting."""
    return click.option(
        "--fail-on",
        type=click.Choice([severity.value for severity in reversed(Severity)], False),
        callback=_severity,
        help=f"The least severity that fails. [default: the setting, or else {default}]",
    )


def trusted_option(default: str | None, help: str) -> Callable[[Command], Command]:
    return click.option("--trusted", metavar="REF", default=default, callback=filled, help=help)


def open_auditor(path: "str | Path | Repo" = ".", **options: Any) -> "Auditor":
    from stylo_audit.audit import Auditor

    given = {name: value for name, value in options.items() if value is not None}
    return Auditor(path, progress=progress_bar(), **given)


def publish(
    auditor: "Auditor",
    report: Report,
    format: str,
    output: Path | None,
    fail_on: Severity | None = None,
) -> int:
    """Write a report, and return the exit status that goes with it."""
    show(complete(auditor, report, [format]), format, output)
    return FINDINGS if fails(report, fail_on) else 0


def fails(report: Report, fail_on: Severity | None) -> bool:
    return report.fails(fail_on or Severity(report.settings.get("fail-on", Severity.LOW)))


def unfolded() -> Severity | None:
    """The least severity that the running command must show, where its options say."""
    context = click.get_current_context()
    return Severity.LOW if context.meta.get("show_all") else context.params.get("fail_on")


def show(report: Report, format: str, output: Path | None) -> None:
    color = not output and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    text = pieces(report, format, color=color, unfold=unfolded())
    if output or format == "text":
        write(text, output)
    else:  # these formats are UTF-8 whatever the terminal is
        for piece in text:
            click.echo(piece.encode(), nl=False)


def as_json(**fields: object) -> str:
    encoded = msgspec.json.encode({"schema_version": 1, **fields})
    return msgspec.json.format(encoded).decode() + "\n"


def as_table(*rows: tuple[object, ...]) -> str:
    cells = [[plain(str(cell)) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 44) for column in zip(*cells, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    return "".join(plain(line) + "\n" for line in lines)
