from pathlib import Path

import click

from stylo_audit.cli import COULD_NOT_CHECK, complain, options
from stylo_audit.cli.hook import block_option
from stylo_audit.integrations import managers
from stylo_audit.integrations.gate import STAGES, Choices
from stylo_audit.integrations.installation import Hooks
from stylo_audit.records import Severity
from stylo_audit.report.escape import plain
from stylo_audit.settings.config import load_outside

force_option = click.option(
    "--force", is_flag=True, help="Go on even if a hook was edited, and keep a copy of it."
)
global_option = click.option(
    "--global",
    "everywhere",
    is_flag=True,
    help="Go on even if a global core.hooksPath makes this change every repository.",
)


@click.command()
@click.argument("stages", metavar="[HOOK]...", nargs=-1, type=click.Choice(STAGES))
@block_option
@options.fail_on_option("high")
@options.config_option
@force_option
@global_option
def command(
    stages: tuple[str, ...],
    block: bool | None,
    fail_on: Severity | None,
    config: Path | None,
    force: bool,
    everywhere: bool,
) -> int:
    """Install git hooks, keeping any that exist: pre-commit, commit-msg, pre-push, pre-receive.

    Without names: pre-commit and pre-push, or pre-receive in a bare repository.
    """
    if config:
        load_outside(config)  # refuse now, and not at every push
    hooks = Hooks.locate()
    stages = stages or (("pre-receive",) if hooks.is_bare else ("pre-commit", "pre-push"))
    choices = Choices(block, fail_on, config and config.absolute())
    if steps := managers.advice(hooks.folder, hooks.work_tree, stages, choices):
        complain("error: nothing was installed, because a hook manager is in use", *steps)
        return COULD_NOT_CHECK
    for line in hooks.install(stages, choices, force=force, everywhere=everywhere):
        click.echo(plain(line))
    return 0
