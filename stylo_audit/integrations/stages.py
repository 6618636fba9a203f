"""One run of a git hook: what it checks."""

import os
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from stylo_audit.errors import AuditError
from stylo_audit.history.repo import Repo, run_git
from stylo_audit.integrations import pushes, staged
from stylo_audit.integrations.gate import Gate
from stylo_audit.integrations.graph import beyond
from stylo_audit.pipeline.batch import Batch

if TYPE_CHECKING:
    from stylo_audit.audit import Auditor


class Hook:
    def __init__(self, gate: Gate, open_auditor: "Callable[[Repo], Auditor]") -> None:
        self._gate, self._open = gate, open_auditor

    def run(self, arguments: Sequence[str]) -> int:
        """Returns the exit status: the usual one where the hook blocks, and otherwise 0."""
        gate = self._gate
        try:
            self._check(arguments)
        except (AuditError, OSError, MemoryError) as error:
            gate.fail(2, *f"NOT CHECKED: {error}".splitlines())
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # a panic in a compiled library is no Exception
            bug = "NOT CHECKED: this is a bug. Please report it."
            gate.fail(3, *traceback.format_exc().splitlines(), bug)
        if gate.stage == "pre-receive" and gate.status:
            self._record_rejection()
        elif gate.stage == "pre-receive":
            self._log_push()
        return gate.status

    @cached_property
    def _repo(self) -> Repo:
        return Repo()

    @cached_property
    def _auditor(self) -> "Auditor":
        return self._open(self._repo)

    @cached_property
    def _input(self) -> bytes:
        return b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()

    def _check(self, arguments: Sequence[str]) -> None:
        stage, framework = self._gate.stage, "PRE_COMMIT" in os.environ
        start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
        if stage == "commit-msg":
            file = Path(arguments[0]) if arguments else staged.message_file()
            self._judge_staged(staged.read_message(file))
        elif stage == "pre-receive" or (stage == "pre-push" and (arguments or not framework)):
            self._judge(self._push(arguments))
        elif stage == "pre-push" and "PRE_COMMIT_REMOTE_NAME" in os.environ:
            self._judge(pushes.pushed_by_framework(self._auditor.repo))
        elif start and end:
            repo = self._auditor.repo
            trusted = repo.resolve(start)
            commits = tuple(beyond(repo, [repo.resolve(end)], [trusted]))
            self._judge(Batch(commits, trusted, f"{start}..{end}"))
        elif stage == "pre-push" or staged.is_idle():
            self._gate.say(
                "NOT CHECKED: nothing is being committed or pushed. This judges commits, not files."
            )
            self._gate.say("For a range, run `pre-commit run --from-ref A --to-ref B`.")
        else:
            self._judge_staged(None)

    def _push(self, arguments: Sequence[str]) -> Batch:
        if self._gate.stage == "pre-receive":
            return pushes.received(self._auditor.repo, self._input)
        if not arguments:
            raise AuditError("the hook was not told where the push goes", pushes.PASS_INPUT)
        return pushes.pushed(self._auditor.repo, arguments[0], self._input)

    def _judge_staged(self, message: str | None) -> None:
        from stylo_audit.pipeline.staged import StagedChange

        change = StagedChange(self._repo, message)
        change.read_ahead(self._gate.choices.config)
        self._gate.settings = [self._auditor.policy(change.head).config]
        if staged.seems_an_amend(self._repo):
            self._gate.say("This seems to be an amend: only what it adds to HEAD is judged.")
        self._gate.show(self._auditor.check_change(change))

    def _judge(self, batch: Batch) -> None:
        if batch.commits:
            self._gate.settings = self._auditor.settings_of(batch)
            self._gate.show(self._auditor.check_batch(batch))
        else:
            self._gate.say(" ".join([f"No new commits in {batch.scope}.", *batch.notes]))

    def _log_push(self) -> None:
        from stylo_audit.integrations import push_log

        try:
            if git_dir := _git_dir():
                push_log.append(git_dir, self._input)
        except OSError as error:
            self._gate.say(f"The server could not add this push to its log: {error}")

    def _record_rejection(self) -> None:
        from stylo_audit.integrations import rejections

        gate = self._gate
        if gate.status == 1:
            gate.say(
                "An accept entry counts only once the default branch has it. A reviewer pushes it "
                "alone, or an administrator fetches it; then push again."
            )
        if not (git_dir := _git_dir()):
            return
        try:
            file = rejections.record(git_dir, self._input, gate.said, gate.report)
        except OSError as error:
            gate.say(f"The server could not keep a record of this: {error}")
        else:
            gate.say(f"The server keeps a record of this: {rejections.FOLDER}/{file.name}")


def _git_dir() -> Path | None:
    found = run_git("rev-parse", "--git-common-dir")
    return None if found.returncode else Path(os.fsdecode(found.stdout).removesuffix("\n"))
