"""What a push brings, as the pre-push and pre-receive hooks see it."""

import os
import re
from collections.abc import Iterator

from msgspec.structs import replace

from stylo_audit.errors import AuditError
from stylo_audit.history.fetch import fetch
from stylo_audit.history.repo import Repo
from stylo_audit.integrations import remotes
from stylo_audit.integrations.ranges import plan
from stylo_audit.integrations.updates import Update
from stylo_audit.pipeline.batch import Batch

PASS_INPUT = "Pass git's arguments and standard input on to stylo-audit unchanged."

_ID = rb"[0-9a-f]{40,64}"
_RECEIVED = re.compile(rb"(?P<old>%b) (?P<new>%b) (?P<ref>refs/[^ ]+)" % (_ID, _ID))
# The local side of a push can be `main@{1 day ago}`.
_PUSHED = re.compile(rb"\A.+ (?P<new>%b) (?P<ref>[^ ]+) (?P<old>%b)" % (_ID, _ID))


def received(repo: Repo, stdin: bytes) -> Batch:
    """From the `OLD NEW REF` lines that git gives a pre-receive hook."""
    if not (updates := [*_updates(stdin, _RECEIVED)]):
        raise AuditError("the hook was not told what is being pushed", PASS_INPUT)
    remote = remotes.of_server(repo)
    if any(update.ref == remote.default_ref and not update.new for update in updates):
        raise AuditError(
            f"the push deletes {remote.default_ref}, which every push is judged by",
            "On the server, point HEAD at another branch and delete this one there.",
        )
    return plan(repo, updates, remote)


def pushed(repo: Repo, name: str, stdin: bytes) -> Batch:
    """From the `LOCAL_REF NEW REMOTE_REF OLD` lines that git gives a pre-push hook."""
    updates = [*_updates(stdin, _PUSHED)]
    remote = remotes.of_clone(repo, name)
    if not updates:
        # Either all is up to date, or something before this hook kept the lines to itself.
        tips = repo.git("rev-list", "--no-walk", "--branches", *filter(None, [repo.head()]), "--")
        batch = plan(repo, [Update("refs/heads/*", None, tip) for tip in tips.split()], remote)
        note = "No ref was named, so every local commit that the remote lacks is judged."
        return replace(batch, scope="the local branches", notes=(note, *batch.notes))
    for update in updates:
        if update.old and update.new and update.namespace == "heads":
            if not update.old_tip(repo):
                fetch(repo.path, "--", name, update.old)  # `plan` says so if this fails
            if update.ref == remote.default_ref:
                remote = replace(remote, default=update.old_tip(repo))
    return plan(repo, updates, remote)


def pushed_by_framework(repo: Repo) -> Batch:
    """The one ref of a push that the pre-commit framework tells its hooks about."""
    name, ref = os.environ["PRE_COMMIT_REMOTE_NAME"], os.environ["PRE_COMMIT_REMOTE_BRANCH"]
    new = os.environ.get("PRE_COMMIT_TO_REF") or os.environ["PRE_COMMIT_LOCAL_BRANCH"]
    # FROM_REF is the old tip of a branch that exists, and the fork point of a new one.
    start = os.environ.get("PRE_COMMIT_FROM_REF")
    exists = repo.find(f"refs/remotes/{name}/{ref.removeprefix('refs/heads/')}")
    update = Update(ref, start if exists else None, repo.resolve(new))
    return plan(repo, [update], remotes.of_clone(repo, name))


def _updates(stdin: bytes, form: re.Pattern[bytes]) -> Iterator[Update]:
    for line in filter(None, stdin.splitlines()):
        if not (found := form.fullmatch(line)):
            raise AuditError(
                f"{os.fsdecode(line)!r} is not a line that git gives this hook", PASS_INPUT
            )
        yield Update.of(*map(os.fsdecode, found.group("ref", "old", "new")))
