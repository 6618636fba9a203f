"""From a GitHub event to the commits that it brings. Ids come from the payload, not from refs."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from stylo_audit.errors import AuditError
from stylo_audit.integrations.checkout import Checkout
from stylo_audit.integrations.graph import beyond
from stylo_audit.integrations.ranges import Remote, plan
from stylo_audit.integrations.remotes import lost_history
from stylo_audit.integrations.updates import Update
from stylo_audit.pipeline.batch import Batch

PERIODIC = ("schedule", "workflow_dispatch")
SUPPORTED = ("pull_request", "push", "merge_group", *PERIODIC)
MOST_LISTED = 2048
"""GitHub cuts a push's list of commits here."""

Sha = Annotated[str, Meta(pattern=r"\A[0-9a-f]{40,64}\Z")]


class _Side(Struct):
    sha: Sha
    ref: str = ""


class PullRequest(Struct):
    class Head(_Side):
        class Repository(Struct):
            full_name: str

        repo: Repository | None = None  # None once a fork is deleted

    number: int
    base: _Side
    head: Head


class _MergeGroup(Struct):
    base_sha: Sha
    head_sha: Sha
    base_ref: str = ""


class _Repository(Struct):
    default_branch: str = ""


class _Listed(Struct):
    id: Sha


class Payload(Struct):
    """The parts of an event's payload that matter here."""

    repository: _Repository = msgspec.field(default_factory=_Repository)
    pull_request: PullRequest | None = None
    merge_group: _MergeGroup | None = None
    ref: str = ""
    before: Sha | None = None
    after: Sha | None = None
    commits: tuple[_Listed, ...] = ()


def read_payload(event: str, file: Path) -> Payload:
    if event not in SUPPORTED:
        raise AuditError(
            f"the event {event} is not supported", f"Run this on one of {', '.join(SUPPORTED)}."
        )
    try:
        return msgspec.json.decode(file.read_bytes(), type=Payload)
    except msgspec.DecodeError as error:
        raise _malformed(event, str(error)) from error


def batch_for(event: str, payload: Payload, checkout: Checkout, built: str) -> Batch:
    """The commits of an event that is not periodic. `built` is the job's GITHUB_SHA."""
    default = payload.repository.default_branch
    if event == "pull_request" and (request := payload.pull_request):
        base, scope = _true_base(request, checkout, built), f"pull request {request.number}"
        return _proposal(checkout, _Side(base, request.base.ref), request.head.sha, default, scope)
    if event == "merge_group" and (group := payload.merge_group):
        target = _Side(group.base_sha, group.base_ref.removeprefix("refs/heads/"))
        return _proposal(checkout, target, group.head_sha, default, "the merge queue")
    if event == "push":
        return push_batch(pushed(payload), payload, checkout)
    raise _malformed(event, "it names no commits")


def pushed(payload: Payload) -> Update:
    if not (payload.before and payload.after and payload.repository.default_branch):
        raise _malformed("push", "it names no commits")
    return Update.of(payload.ref, payload.before, payload.after)


def _true_base(request: PullRequest, checkout: Checkout, built: str) -> str:
    """`base.sha` can be stale. GitHub's trial merge has the true base as its first parent."""
    parents = checkout.repo.git("rev-parse", f"{built}^@").split() if checkout.find(built) else []
    return parents[0] if parents[1:] == [request.head.sha] else request.base.sha


def _proposal(checkout: Checkout, base: _Side, head: str, default: str, scope: str) -> Batch:
    """Its author chooses the base, so the default branch judges it, as it does a push."""
    checkout.require(base.sha)
    checkout.require(head)
    if base.ref in ("", default):
        return Batch(tuple(beyond(checkout.repo, [head], [base.sha])), base.sha, scope)
    update = Update(f"refs/heads/{base.ref}", base.sha, head)
    remote = Remote(f"refs/heads/{default}", checkout.branch(default))
    return replace(plan(checkout.repo, [update], remote), scope=scope)


def push_batch(update: Update, payload: Payload, checkout: Checkout) -> Batch:
    """The clone shows the remote after the push, so its other branches vouch for nothing."""
    repo, default = checkout.repo, payload.repository.default_branch
    if update.new is None:
        return plan(repo, [update], Remote())
    checkout.require(update.new)
    old = checkout.find(update.old) if update.old else None
    if update.ref != f"refs/heads/{default}":
        return plan(repo, [update], Remote(f"refs/heads/{default}", checkout.branch(default)))
    if old is None:
        known = _kept_history(payload, checkout) if update.old else []
        return plan(repo, [update], Remote(update.ref, known=known))
    batch = plan(repo, [update], Remote(update.ref, old))
    if lost := lost_history(repo, old, update.new):
        note = (
            f"This push takes {lost} commit(s) off the default branch, whose old tip was {old}. "
            "Later checks learn nothing from them."
        )
        return replace(batch, notes=(*batch.notes, note), rolls_back=True)
    return batch


def _kept_history(payload: Payload, checkout: Checkout) -> list[str]:
    """What a force push left of the default branch: the parents of the commits that it lists."""
    listed = {commit.id for commit in payload.commits}
    if payload.after not in listed or len(listed) >= MOST_LISTED:
        raise AuditError(
            f"the old tip {payload.before} cannot be fetched, and the event does not list every "
            "pushed commit",
            "Audit the whole branch: run this action on workflow_dispatch.",
        )
    parents = checkout.repo.git("rev-parse", *(f"{sha}^@" for sha in listed)).split()
    return sorted(set(parents) - listed)


def _malformed(event: str, why: str) -> AuditError:
    return AuditError(
        f"the payload of the {event} event cannot be used: {why}",
        "Leave GITHUB_EVENT_NAME and GITHUB_EVENT_PATH as the runner sets them.",
    )
