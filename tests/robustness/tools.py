"""Runs the command line under caps, and boils a report down for comparing."""

import os
import re
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import TOOL, Outcome, run

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and /proc")


def capped(folder, *arguments, **caps):
    """Run in a process of its own. `AS=n` sets RLIMIT_AS, and so on."""

    def limit():
        for name, value in caps.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))

    done = subprocess.run(
        [*TOOL, *map(str, arguments)], cwd=folder, preexec_fn=limit, capture_output=True
    )
    return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())


def judged(folder, *arguments):
    """The commits of a JSON report, which must have been made, less what names a clone."""
    outcome = run(folder, *arguments, "--format", "json")
    assert outcome.status in (0, 1), outcome.err
    return [
        commit | {"repository": None, "refs": None, "fate": None}
        for commit in outcome.json["commits"]
    ]


def refusal(folder, *arguments):
    status, out, err = run(folder, *arguments)
    assert (status, out) == (2, ""), err
    return err


def cure(folder, complaint):
    """Run the first command that a complaint quotes, as a user would."""
    command = re.search(r"`(git [^`]+)`", complaint)[1]
    subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True)


def unavailable(why):
    """CI must not pass by skipping."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(why)


def path_with_reftable_git():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = f"{cache}/stylo-audit-tools/git/bin{os.pathsep}{os.environ['PATH']}"
    usage = subprocess.run(["git", "init", "-h"], env={"PATH": path}, capture_output=True)
    if b"ref-format" not in usage.stdout + usage.stderr:
        unavailable("needs git 2.45 or newer: run .ci/git")
    return path
