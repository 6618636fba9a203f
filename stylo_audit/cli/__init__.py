"""The command line: one module per command, imported on demand, behind one error boundary."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import click

from stylo_audit import __version__
from stylo_audit.errors import AuditError, redact

FINDINGS, COULD_NOT_CHECK, BUG, INTERRUPTED = 1, 2, 3, 130
_ELSEWHERE = {"research": "stylo_audit.research.commands"}


class LazyGroup(click.Group):
    """Command `a-b` is the attribute `command` of the module `a_b` in `package`."""

    package = __name__
    names: tuple[str, ...] = (
        "audit", "check", "deps", "explain", "accept", "close", "authors", "who", "evaluate",
        "demo", "scan", "install", "uninstall", "hook", "action", "split", "research",
    )  # fmt: skip

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.names:
            return None
        module = _ELSEWHERE.get(cmd_name, f"{self.package}.{cmd_name.replace('-', '_')}")
        return import_module(module).command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _past_click():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _past_click():
            return super().invoke(ctx)


@contextmanager
def _past_click() -> Iterator[None]:
    """click would exit 1, which here means a mismatch."""
    try:
        yield
    except BrokenPipeError:
        raise AuditError(
            "the output was closed before all of it was written", "Use --output FILE to keep it."
        ) from None


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="stylo-audit")
def cli() -> None:
    """Flag commits that do not look like the work of the person they name.

    Exit status: 0 no mismatch, 1 mismatch, 2 could not check, 3 a bug.
    """


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    try:
        if sys.stdout is None:
            raise AuditError("standard output is closed", "Redirect it instead.")
        _import_pygit2()
        return cli.main(arguments, "stylo-audit", standalone_mode=False) or 0
    except click.ClickException as error:
        shown = io.StringIO()
        error.show(shown)
        complain(*shown.getvalue().splitlines())
        return COULD_NOT_CHECK
    except (click.Abort, KeyboardInterrupt):
        complain("Interrupted. The next run resumes from here.")
        return INTERRUPTED
    except AuditError as error:
        complain(f"error: {error.cause}", error.cure)
        return COULD_NOT_CHECK
    except OSError as error:
        complain(f"error: {error}", "Check the path, its permissions and the free disk space.")
        return COULD_NOT_CHECK
    except MemoryError:
        complain("error: out of memory", "Free some, or set STYLO_AUDIT_WORKERS=1, and run again.")
        return COULD_NOT_CHECK
    except SystemExit:
        raise
    except BaseException:  # a panic in a compiled library is no Exception
        import traceback

        complain(*traceback.format_exc().splitlines(), "This is a bug. Please report it.")
        return BUG


def _import_pygit2() -> None:
    """Without its parsing the system's bundle of certificates, which is a twentieth of a hook.

    Only the git program fetches. The import can fail unless a folder of certificates is left.
    """
    import ssl

    chosen = os.environ.get("SSL_CERT_FILE")
    if ssl.get_default_verify_paths().capath:
        os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        import_module("pygit2")
    finally:
        os.environ.pop("SSL_CERT_FILE", None)
        if chosen is not None:
            os.environ["SSL_CERT_FILE"] = chosen


def complain(*lines: str) -> None:
    """Write to standard error. If nobody reads that, the exit status must still be right."""
    from stylo_audit.report.escape import plain

    with suppress(OSError):
        for line in lines:
            click.echo(plain(redact(line)), err=True)


def main() -> None:
    statuses: list[int] = []
    atexit.register(_leave, statuses)  # the first to be registered runs last

    from stylo_audit.languages import isolation

    if sys.argv[1:2] != ["research"]:
        # Work is spread over processes. BLAS threads on top only cost start-up time.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        isolation.allow_fork()
    # A scan makes millions of short-lived objects and hardly any cycles.
    gc.set_threshold(100_000)
    # Once glibc has freed so large a block, it reuses memory instead of mapping each array anew.
    bytes(30 * 2**20)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    statuses.append(run(sys.argv[1:]))
    sys.exit(statuses[0])


def _leave(statuses: list[int]) -> None:
    """End without freeing every object, which would be a twentieth of a hook's time."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    if statuses:
        os._exit(statuses[0])
