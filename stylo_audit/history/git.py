"""Runs the git program."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from stylo_audit.errors import AuditError

_FIXED = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": f"{os.devnull}/none",  # parents are what the commits say
    "GIT_NO_LAZY_FETCH": "1",
    "LC_ALL": "C",
}

if sys.platform == "win32":  # or else `git` would be a git.exe in the audited checkout
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


def run_git(
    *arguments: str,
    cwd: Path | None = None,
    input: bytes = b"",
    config: Iterable[tuple[str, str]] = (),
    environment: Mapping[str, str] = {},
    watch: Callable[[], None] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """`config` goes through the environment, so that a token in it shows in no process list.

    `watch` is called now and then while git runs, and may stop it by raising.
    """
    variables = {**os.environ, **_FIXED, **environment}
    for key, value in config:
        count = int(variables.get("GIT_CONFIG_COUNT") or 0)
        variables[f"GIT_CONFIG_KEY_{count}"] = key
        variables[f"GIT_CONFIG_VALUE_{count}"] = value
        variables["GIT_CONFIG_COUNT"] = str(count + 1)
    try:
        if watch:
            return _watched(["git", *arguments], cwd, variables, watch)
        return subprocess.run(
            ["git", *arguments],
            cwd=cwd,
            env=variables,
            input=input,
            capture_output=True,
            check=False,
        )
    except FileNotFoundError as error:
        raise AuditError("git was not found", "Install git and put it on the PATH.") from error


def _watched(
    command: list[str], cwd: Path | None, variables: dict[str, str], watch: Callable[[], None]
) -> subprocess.CompletedProcess[bytes]:
    """In a session of its own, so that the programs which git starts can be stopped with it."""
    pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        command, cwd=cwd, env=variables, stdin=nothing, stdout=pipe, stderr=pipe,
        start_new_session=True,
    ) as process:  # fmt: skip
        try:
            while process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    output = process.communicate(timeout=0.2)
                watch()
        finally:
            if process.returncode is None and sys.platform != "win32":
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
    return subprocess.CompletedProcess(command, process.wait(), *output)
