"""Fetches history that a check needs and a clone lacks."""

from collections.abc import Sequence
from pathlib import Path

from stylo_audit.history.git import run_git

_QUIET = (
    "--quiet",
    "--no-tags",
    "--no-recurse-submodules",
    "--no-write-fetch-head",
    "--no-auto-gc",
)


def fetch(path: Path, *arguments: str, config: Sequence[tuple[str, str]] = ()) -> str | None:
    """Run `git fetch` without prompts. Returns git's complaint, or None if it worked."""
    done = run_git(
        "fetch", *_QUIET, "--no-filter", *arguments,
        cwd=path, config=config, environment={"GIT_TERMINAL_PROMPT": "0"},
    )  # fmt: skip
    return " ".join(done.stderr.decode(errors="replace").split()) if done.returncode else None
