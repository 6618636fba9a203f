"""Hook managers own the hooks folder, so `install` tells how to add the hook to them."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from stylo_audit.integrations.gate import Choices

# Managers install one script under many names, or source a helper that reads the name.
_READS_ITS_NAME = re.compile(rb"basename|\$\{0#|^[ \t]*(\.|source)[ \t].*\$\{?0", re.MULTILINE)
_LEFTHOOK_SETTINGS = ("lefthook.*", ".lefthook.*", ".config/lefthook.*", "lefthook-local.*")


def advice(
    folder: Path, work_tree: Path | None, stages: Sequence[str], choices: Choices
) -> list[str]:
    """What to do in place of installing. Nothing, where no manager is in use."""
    if folder.name == "_" and (folder / "husky.sh").exists():
        steps = (f"Add this line to {folder.parent / s}: {command(s, choices)}" for s in stages)
        return [f"husky writes {folder} anew at each install.", *steps]
    if work_tree and any(any(work_tree.glob(pattern)) for pattern in _LEFTHOOK_SETTINGS):
        cause = "lefthook's next install would displace the hooks."
        return [cause, *_lefthook_steps(stages, choices)]
    return []


def depends_on_its_name(script: bytes) -> bool:
    return bool(_READS_ITS_NAME.search(script))


def command(stage: str, choices: Choices) -> str:
    return shlex.join(["stylo-audit", "hook", stage, *choices.arguments, "--"]) + ' "$@"'


def _lefthook_steps(stages: Sequence[str], choices: Choices) -> Iterator[str]:
    """Scripts, because lefthook skips a command when HEAD has no file to push."""
    for stage in stages:
        yield f"Add this line to .lefthook/{stage}/stylo-audit: {command(stage, choices)}"
    yield "Add this to lefthook.yml, and run `lefthook install`:"
    for stage in stages:
        stdin = ", use_stdin: true" if stage == "pre-push" else ""
        yield from (f"{stage}:", "  scripts:", f"    stylo-audit: {{runner: sh{stdin}}}")
