"""Real temporary repositories, written by the demo's made-up authors."""

import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from stylo_audit import Auditor, cli
from stylo_audit.demo.history import History
from stylo_audit.demo.personas import ADA, BEN, CLEO, PERSONAS

__all__ = ["ADA", "BEN", "CLEO", "PERSONAS", "TOOL", "Project", "git", "run"]

TOOL = (sys.executable, "-m", "stylo_audit")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def git(folder, *arguments, env=None, stdin=None):
    done = subprocess.run(
        ["git", *map(str, arguments)],
        cwd=folder,
        env=os.environ | (env or {}),
        input=stdin,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode(errors="replace").strip()


def run(folder, *arguments):
    """Run the command line in this process."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with chdir(folder), redirect_stdout(out), redirect_stderr(err):
        status = cli.run([*map(str, arguments)])
    return Outcome(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


class Project(History):
    """`work`, `grow` and `commit` write to `main` only; `checkout` brings the work tree along."""

    def __init__(self, path, seed=1):
        self.path = Path(path)
        if not (self.path / ".git").exists():
            self.path.mkdir(parents=True, exist_ok=True)
            git(self.path, "init", "-q", "-b", "main")
            git(self.path, "config", "user.name", ADA.name)
            git(self.path, "config", "user.email", ADA.email)
        super().__init__(self.path, seed)

    def copy(self, path):
        """The same repository with its cache, which is quicker than building it again."""
        shutil.copytree(self.path, path, symlinks=True)
        return Project(path, seed=2)

    def checkout(self):
        git(self.path, "reset", "-q", "--hard")

    def change(self, who, files, message="Update files\n", **options):
        return self.commit(self.signature(who), files, message, **options)

    def stage(self, who):
        """Stage a change in `who`'s style. Returns its message, and a date in their habits."""
        path, code, message = who.work(self.rng)
        with (self.path / path).open("a") as file:
            file.write(f"\n\n{code}")
        git(self.path, "add", path)
        when = self.signature(who)
        return message, f"{when.time} {'-' if who.zone < 0 else '+'}{abs(who.zone) // 60:02}00"

    def run(self, *arguments):
        return run(self.path, *arguments)

    def auditor(self, **options):
        return Auditor(self.path, **options)

    def check(self, revision, trusted=None):
        """The judgement on one commit."""
        (judgement,) = self.auditor().check([revision], trusted).commits
        return judgement
