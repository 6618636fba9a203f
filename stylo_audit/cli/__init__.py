"""The command line: one module per command, imported on demand, behind one error boundary."""

import gc
import io
import os
import sys
from importlib import import_module

import click

from stylo_audit import __version__
from stylo_audit.errors import AuditError

FINDINGS, COULD_NOT_CHECK, BUG, INTERRUPTED = 1, 2, 3, 130


class LazyGroup(click.Group):
    """Command `a-b` is the attribute `command` of the module `a_b` in `package`."""

    package = __name__
    names: tuple[str, ...] = (
        "audit", "check", "explain", "accept", "authors", "who", "evaluate", "demo", "scan",
        "install", "uninstall", "hook", "action", "split", "research",
    )  # fmt: skip

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.names:
            return None
        return import_module(f"{self.package}.{cmd_name.replace('-', '_')}").command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="stylo-audit")
def cli() -> None:
    """Flag commits that do not look like the work of the person they name.

    Exit status: 0 no mismatch, 1 mismatch, 2 could not check, 3 a bug.
    """


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    try:
        return cli.main(arguments, "stylo-audit", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return COULD_NOT_CHECK
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted. The next run resumes from here.", err=True)
        return INTERRUPTED
    except AuditError as error:
        _complain(f"error: {error.cause}", error.cure)
        return COULD_NOT_CHECK
    except OSError as error:
        _complain(f"error: {error}", "Check the path, its permissions and the free disk space.")
        return COULD_NOT_CHECK
    except Exception:
        import traceback

        _complain(*traceback.format_exc().splitlines(), "This is a bug. Please report it.")
        return BUG


def _complain(*lines: str) -> None:
    from stylo_audit.report.escape import plain

    for line in lines:
        click.echo(plain(line), err=True)


def main() -> None:
    if sys.argv[1:2] != ["research"]:
        # Work is spread over processes. BLAS threads on top only cost start-up time.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A scan makes millions of short-lived objects and hardly any cycles.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))
