"""Fetches history that a check needs and a clone lacks."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path


def fetch(path: Path, *arguments: str, config: Mapping[str, str] | None = None) -> str | None:
    """Run `git fetch` without prompts. Returns git's complaint, or None if it worked.

    `config` goes through the environment, so that a token in it shows in no process list.
    """
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    for key, value in (config or {}).items():
        count = int(environment.get("GIT_CONFIG_COUNT") or 0)
        environment[f"GIT_CONFIG_KEY_{count}"] = key
        environment[f"GIT_CONFIG_VALUE_{count}"] = value
        environment["GIT_CONFIG_COUNT"] = str(count + 1)
    quiet = "--quiet --no-tags --no-recurse-submodules --no-write-fetch-head --no-auto-gc"
    done = subprocess.run(
        ["git", "fetch", *quiet.split(), "--no-filter", *arguments],
        cwd=path,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    return " ".join(done.stderr.decode(errors="replace").split()) if done.returncode else None
