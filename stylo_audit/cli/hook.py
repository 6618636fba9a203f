import os
from contextlib import ExitStack, redirect_stderr, suppress
from pathlib import Path

import click

from stylo_audit.cli.options import open_auditor
from stylo_audit.integrations.installation import STAGES
from stylo_audit.integrations.stages import Hook


@click.command()
@click.argument("stage", type=click.Choice(STAGES))
@click.argument("arguments", nargs=-1)
@click.option(
    "--block/--no-block",
    default=None,
    help="Fail on a mismatch or when the check cannot run, or only warn. Without either, "
    "pre-receive fails and the others follow the `block` setting.",
)
def command(stage: str, arguments: tuple[str, ...], block: bool | None) -> int:
    """Run as a git hook, with the ARGUMENTS that git gives it."""
    with ExitStack() as stack:
        if "PRE_COMMIT" in os.environ:
            # The framework holds a hook's output back until it ends, too late for progress.
            with suppress(OSError):
                terminal = stack.enter_context(Path("/dev/tty").open("w"))
                stack.enter_context(redirect_stderr(terminal))
        return Hook(stage, block, open_auditor).run(arguments)
