"""From a GitHub event to the commits that it brings. Ids come from the payload, not from refs."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from stylo_audit.errors import AuditError
from stylo_audit.integrations.checkout import Checkout
from stylo_audit.integrations.ranges import Batch, Update, commits_beyond, plan

PERIODIC = ("schedule", "workflow_dispatch")
SUPPORTED = ("pull_request", "push", "merge_group", *PERIODIC)
MOST_LISTED = 2048
"""GitHub cuts a push's list of commits here."""

Sha = Annotated[str, Meta(pattern=r"\A[0-9a-f]{40,64}\Z")]


class _Side(Struct):
    sha: Sha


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
    if event == "pull_request" and payload.pull_request:
        return _pull_request(payload.pull_request, checkout, built)
    if event == "merge_group" and (group := payload.merge_group):
        return _between(checkout, group.base_sha, group.head_sha, "the merge queue")
    if event == "push" and payload.before and payload.after and payload.repository.default_branch:
        return _push(Update.of(payload.ref, payload.before, payload.after), payload, checkout)
    raise _malformed(event, "it names no commits")


def _pull_request(request: PullRequest, checkout: Checkout, built: str) -> Batch:
    base, head = request.base.sha, request.head.sha
    # `base.sha` can be stale. GitHub's trial merge has the true base as its first parent.
    if checkout.find(built):
        parents = checkout.repo.git("rev-parse", f"{built}^@").split()
        if parents[1:] == [head]:
            base = parents[0]
    return _between(checkout, base, head, f"pull request {request.number}")


def _between(checkout: Checkout, base: str, head: str, scope: str) -> Batch:
    checkout.require(base)
    checkout.require(head)
    return Batch(commits_beyond(checkout.repo, head, [base]), base, scope)


def _push(update: Update, payload: Payload, checkout: Checkout) -> Batch:
    """The clone shows the remote after the push, so its other branches vouch for nothing."""
    if update.new is None:
        return plan(checkout.repo, update, None, [])
    checkout.require(update.new)
    lost = update.old and not checkout.find(update.old)
    branch = payload.repository.default_branch
    if update.ref != f"refs/heads/{branch}":
        default = checkout.branch(branch)
        return plan(checkout.repo, update, default, [default] if default else [])
    return plan(checkout.repo, update, None, _kept_history(payload, checkout) if lost else [])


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
