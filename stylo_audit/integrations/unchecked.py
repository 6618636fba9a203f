"""Commits that reached a ref without a run of the Action, as after `[skip ci]`.

A push's old tip may never have been checked. So each run writes down the tip that it checked, and
the next starts there. Losing that record makes a run check more, never less.
"""

import time
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from stylo_audit.history.repo import Repo
from stylo_audit.integrations.checkout import Checkout
from stylo_audit.integrations.events import Payload, Sha, push_batch
from stylo_audit.integrations.graph import beyond
from stylo_audit.integrations.updates import Update
from stylo_audit.pipeline.batch import Batch
from stylo_audit.records import Report
from stylo_audit.report.words import count

if TYPE_CHECKING:
    from stylo_audit.audit import Auditor

_PUSHES_KEPT = 100


class _Checked(Struct):
    """A push that was checked."""

    old: Sha | None
    new: Sha
    start: Sha | None
    """The last checked commit at that time."""


class Record:
    """The pushes to one ref that were checked, in a file that outlives the job."""

    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            self._pushes = msgspec.json.decode(file.read_bytes(), type=list[_Checked])
        except (OSError, ValueError, msgspec.DecodeError):
            self._pushes = []

    def start_of(self, update: Update) -> str | None:
        """The last checked commit. A run that is repeated gets the same, and so fails again."""
        for push in self._pushes:
            if (push.old, push.new) == (update.old, update.new):
                return push.start
        return self._pushes[-1].new if self._pushes else None

    def add(self, update: Update) -> None:
        if update.new:
            self._pushes.append(_Checked(update.old, update.new, self.start_of(update)))
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.write_bytes(msgspec.json.encode(self._pushes[-_PUSHES_KEPT:]))


def check_push(
    auditor: "Auditor", update: Update, payload: Payload, checkout: Checkout, record: Record
) -> tuple[Batch, Report]:
    """Judge a push, with whatever came before it that no run is known to have checked."""
    batch = push_batch(update, payload, checkout)
    if update.old is None or update.new is None:  # a new ref is judged whole anyway
        return batch, auditor.check_batch(batch)

    start = record.start_of(update)
    start = start and checkout.find(start)
    if start is None and update.ref == f"refs/heads/{payload.repository.default_branch}":
        return batch, _with_earlier_findings(auditor.check_batch(batch), auditor, update.new)

    overtaken = start is not None and checkout.repo.is_ancestor(update.new, start)
    if start != update.old and not overtaken:
        whole = push_batch(Update(update.ref, start, update.new), payload, checkout)
        batch = _widened(batch, whole)
    return batch, auditor.check_batch(batch)


def _widened(push: Batch, whole: Batch) -> Batch:
    """The push's old tip still judges, since it may show an amend, but only for the worse."""
    included = set(whole.commits)
    looks = dict(whole.second_looks)
    for trusted, commits in (*push.second_looks.items(), (push.trusted, push.commits)):
        if trusted and trusted != whole.trusted:
            both = dict.fromkeys((*looks.get(trusted, ()), *commits))
            looks[trusted] = tuple(sha for sha in both if sha in included)
    notes = [*push.notes, *whole.notes]
    if earlier := len(included - set(push.commits)):
        notes.append(
            f"This takes in {count(earlier, 'commit')} from before the push that no run is known "
            "to have checked."
        )
    rolls_back = push.rolls_back or whole.rolls_back
    return replace(whole, second_looks=looks, notes=tuple(notes), rolls_back=rolls_back)


def _with_earlier_findings(report: Report, auditor: "Auditor", tip: str) -> Report:
    """Add what an audit finds in all that the Action was ever meant to check on this branch."""
    if report.trusted is None:
        return report
    before, since = _set_up(auditor.repo, tip)
    earlier = beyond(auditor.repo, [report.trusted], before)
    if not earlier:
        return report
    audit = auditor.audit(since, report.trusted)
    if earlier.keys() - {commit.sha for commit in audit.commits}:  # many were backdated
        audit = auditor.audit(None, report.trusted)
    flagged = earlier.keys() & {commit.sha for commit in audit.findings}
    findings = (commit for commit in audit.commits if commit.sha in flagged)
    note = (
        "The record of the last checked commit is missing, so this also has the findings among "
        f"{count(len(earlier), 'earlier commit')}."
    )
    return msgspec.structs.replace(
        report, commits=(*findings, *report.commits), notes=(*report.notes, note)
    )


def _set_up(repo: Repo, tip: str) -> tuple[list[str], str | None]:
    """The last commit before a workflow first named this tool, if any, and when that happened."""
    listed = repo.git(
        "log", "--first-parent", "--reverse", "--no-patch", "--text", "--no-textconv",
        "--no-show-signature", "--regexp-ignore-case", "-Gstylo.audit", "--format=0%ct %P",
        tip, "--", ":(top).github/workflows",
    )  # fmt: skip
    if not listed:
        return [], None
    seconds, *parents = listed.splitlines()[0].split()
    return parents[:1], datetime.fromtimestamp(min(int(seconds), time.time()), UTC).isoformat()
