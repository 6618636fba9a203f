"""The record that a rejected push leaves on a server. Git throws away the commits themselves."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from stylo_audit.files import replacing
from stylo_audit.integrations.push_log import PUSHER
from stylo_audit.integrations.sharing import make_folder
from stylo_audit.records import Report
from stylo_audit.report import render
from stylo_audit.report.escape import plain

FOLDER = "stylo-audit-rejected"
MOST_RECORDS = 500
LARGEST_FILE = 256 * 2**10

_MOST_REFS = 100
_ADDRESS = ("SSH_CONNECTION", "REMOTE_ADDR")  # as sshd and web servers give the pusher's


def record(git_dir: Path, updates: bytes, said: Sequence[str], report: Report | None) -> Path:
    """Write what the hook was given and what it said, with any report as JSON beside it."""
    make_folder(git_dir, folder := git_dir / FOLDER)
    now = datetime.now(UTC)
    file = folder / f"{now:%Y%m%dT%H%M%S%f}Z-{os.getpid()}.txt"
    refs = os.fsdecode(updates).split("\n")[:_MOST_REFS]
    head = [f"Rejected at {now:%Y-%m-%d %H:%M:%S} UTC"]
    head += [f"{name}={os.environ[name]}" for name in (*PUSHER, *_ADDRESS) if name in os.environ]
    lines = [*(plain(line[:500]) for line in [*head, *refs]), *said]
    _write(file, "".join(f"{line}\n" for line in lines)[: LARGEST_FILE // 4])
    if report and (document := _as_json(report)):
        _write(file.with_suffix(".json"), document)
    for old in sorted(folder.glob("*Z-*.txt"))[:-MOST_RECORDS]:
        old.with_suffix(".json").unlink(missing_ok=True)
        old.unlink(missing_ok=True)
    return file


def _as_json(report: Report) -> str | None:
    """The whole report, or else as many of the worst findings as fit."""
    shown, worst = report, report.findings
    while len(document := render(shown, "json")) > LARGEST_FILE:
        if not worst:
            return None
        note = f"Of {len(report.commits)} commits, this record keeps the {len(worst)} worst."
        shown = replace(report, commits=tuple(worst), runs=(), notes=(*report.notes, note))
        worst = worst[: len(worst) // 2]
    return document


def _write(file: Path, text: str) -> None:
    with replacing(file) as draft:
        draft.write_text(text, encoding="utf-8")
