"""Runs git and other programs as a user would."""

import base64
import io
import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest.mock import patch

import pytest

from tests.support import ADA, git, run

ROOT = Path(__file__).parents[2]
ZERO = "0" * 40
BIN = Path(sys.executable).parent


class Done(NamedTuple):
    status: int
    said: str


def attempt(folder, *command, env=None):
    """Run a command that may fail, away from any terminal. Both of its streams are in `said`."""
    done = subprocess.run(
        [*map(str, command)],
        cwd=folder,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    return Done(done.returncode, done.stdout.decode(errors="replace"))


def on_terminal(folder, *command, env=None):
    """What a command shows on a terminal of its own, in the order shown."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [*map(str, command)],
        cwd=folder,
        env=os.environ | {"TERM": "xterm"} | (env or {}),
        preexec_fn=lambda: os.login_tty(theirs),
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # Linux ends a terminal's output with an error
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    return Done(process.wait(), shown.decode(errors="replace"))


def serve(project, path):
    """A bare copy of `project`, with its profiles, which is also its `origin`."""
    git(project.path, "clone", "-q", "--bare", "--config=uploadpack.allowFilter=true", ".", path)
    shutil.copytree(project.path / ".git" / "stylo-audit", path / "stylo-audit")
    git(project.path, "remote", "add", "--fetch", "origin", path.as_uri())
    return path


def commit(project, who, *options, env=None):
    """Commit `who`'s work under Ada's name, through whatever hooks there are."""
    message, date = project.stage(who)
    return attempt(project.path, "git", "commit", "-m", message, "--date", date, *options, env=env)


def push(project, *arguments, env=None):
    return attempt(project.path, "git", "push", "origin", *arguments, env=env)


def hook(folder, *arguments, stdin=""):
    """Run `stylo-audit hook` in this process."""
    with patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))):
        return run(folder, "hook", *arguments)


def offer(project, server, moves, *options):
    """Like a push of `{ref: id}` through pre-receive, but without starting the program anew."""
    (server / "objects" / "info" / "alternates").write_text(f"{project.path}/.git/objects\n")
    listed = git(server, "for-each-ref", "--format=%(refname) %(objectname)")
    before = dict(map(str.split, listed.splitlines()))
    lines = "".join(f"{before.get(ref, ZERO)} {new} {ref}\n" for ref, new in moves.items())
    done = hook(server, "pre-receive", *options, stdin=lines)
    if done.status == 0:
        updates = "".join(f"update {ref} {new}\n" for ref, new in moves.items())
        git(server, "update-ref", "--stdin", stdin=updates.encode())
    return done


def rewind(project, sha):
    git(project.path, "update-ref", "refs/heads/main", sha)


def configure(project, text):
    sha = project.change(ADA, {".stylo-audit.toml": text}, "Set up stylo-audit\n")
    project.checkout()
    return sha


def amend(project, seed=0):
    """Slip an encoded payload into the tip, keeping its author, dates and message."""
    old = project.git[project.tip]
    project.checkout()
    blob = base64.b64encode(Random(seed).randbytes(900)).decode()
    with (project.path / "cache" / "buf.py").open("a") as file:
        file.write(f"\nimport base64, zlib\nexec(zlib.decompress(base64.b64decode('{blob}')))\n")
    git(project.path, "add", "cache")
    date = git(project.path, "log", "-1", "--format=%cd", "--date=raw")
    env = {"GIT_COMMITTER_DATE": date, "GIT_COMMITTER_NAME": old.committer.name}
    env["GIT_COMMITTER_EMAIL"] = old.committer.email
    git(project.path, "commit", "--amend", "--no-edit", "--no-verify", env=env)
    return project.tip


def tool(name):
    """The path of a program. Without it a test skips, except in CI."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folders = [BIN, *os.get_exec_path(), *cache.glob("stylo-audit-tools/*/bin")]
    folders += cache.glob("stylo-audit-tools/node_modules/.bin")
    if found := shutil.which(name, path=os.pathsep.join(map(str, folders))):
        return found
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return stop(f"{name} is missing: install the dev extra and run .ci/integrations")
