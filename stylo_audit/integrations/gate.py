"""Decides whether a hook stops git, and says so."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click
from msgspec import Struct

from stylo_audit.errors import AuditError, redact
from stylo_audit.history.repo import run_git
from stylo_audit.records import Report, Severity
from stylo_audit.report import render, words
from stylo_audit.report.escape import plain
from stylo_audit.report.text import FEW_COMMITS
from stylo_audit.settings.config import CONFIG_FILE, Config, load_outside, parse_config

STAGES = ("pre-commit", "commit-msg", "pre-push", "pre-receive")

_COMMIT_ANYWAY = (
    "Take the change out. If it is genuine, run `git commit --no-verify`, and then have a reviewer "
    "run `stylo-audit accept COMMIT --reason TEXT`."
)
_PUSH_LATER = (
    "Take the commit out. If it is genuine, have a reviewer run the `accept` command on the "
    "default branch and push that first."
)
_NEXT = dict(zip(STAGES, (_COMMIT_ANYWAY, _COMMIT_ANYWAY, _PUSH_LATER, _PUSH_LATER), strict=True))


class Choices(Struct, frozen=True):
    """What the command line says. None leaves it to the trusted settings."""

    block: bool | None = None
    fail_on: Severity | None = None
    config: Path | None = None

    @property
    def arguments(self) -> list[str]:
        block = {True: ["--block"], False: ["--no-block"], None: []}[self.block]
        fail_on = [f"--fail-on={self.fail_on}"] if self.fail_on else []
        return block + fail_on + ([f"--config={self.config}"] if self.config else [])

    def blocks(self, stage: str) -> bool | None:
        if self.block is None and (self.fail_on or stage == "pre-receive"):
            return True
        return self.block


def threshold(chosen: Severity | None, settings: Sequence[Config]) -> Severity:
    """The least severity that stops a push or a build."""
    levels = [Severity.HIGH, *(one.fail_on for one in settings if one.fail_on)]
    return chosen or min(levels, key=lambda level: level.rank)


class Gate(Struct):
    stage: str
    choices: Choices
    settings: Sequence[Config] = ()
    """Those of each trusted commit, once they are known. The strictest count."""
    status: int = 0
    report: Report | None = None
    said: list[str] = []

    def say(self, text: str) -> None:
        self._print(plain(redact(f"stylo-audit: {text}")))

    def show(self, report: Report) -> None:
        self.report = report
        if len(report.commits) > FEW_COMMITS:  # The report then lists mismatches alone.
            tally = Counter((words.claimed(commit), commit.verdict) for commit in report.commits)
            for (author, verdict), number in tally.most_common(FEW_COMMITS):
                self._print(plain(f"{words.count(number, 'commit')} by {author}: {verdict}"))
        color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        least = threshold(self.choices.fail_on, self.settings)
        self._print(render(report, "text", color=color, unfold=least).removesuffix("\n"))
        if report.fails(least):
            self.fail(1, *([_NEXT[self.stage]] if self._blocks() else []))
        elif report.findings:
            below = f"no finding is as severe as `{least}`, so " if self._blocks() else ""
            self.say(f"WARNING only: {below}this does not stop the {self._subject}.")

    def fail(self, status: int, *lines: str) -> None:
        blocks = self._blocks()
        self.status = status if blocks else 0
        for line in lines:
            self.say(line)
        if blocks:
            self.say(f"The {self._subject} is stopped.")
        else:
            self.say(f"WARNING only: this does not stop the {self._subject}.")

    @property
    def _subject(self) -> str:
        return "push" if self.stage in ("pre-push", "pre-receive") else "commit"

    def _blocks(self) -> bool:
        if (chosen := self.choices.blocks(self.stage)) is not None:
            return chosen
        if self.settings:
            return any(one.block for one in self.settings)
        return _unverified_block(self.choices.config)

    def _print(self, text: str) -> None:
        self.said.append(click.unstyle(text))
        with suppress(OSError):  # Whether anyone reads changes neither the status nor the record.
            click.echo(text, color=True)


def _unverified_block(outside: Path | None) -> bool:
    """The `block` setting where the repository cannot be opened, as in a shallow clone.

    Settings that cannot be read may say `block = true`, so they block.
    """
    try:
        if outside:
            return load_outside(outside).config.block
        for name in (CONFIG_FILE, "pyproject.toml"):
            blob = run_git("cat-file", "blob", f"HEAD:{name}")
            if blob.returncode == 0 and (name == CONFIG_FILE or b"stylo" in blob.stdout):
                return parse_config(blob.stdout, name).block
    except AuditError:
        return True
    return False
