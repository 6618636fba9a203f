"""What a push brings, as the pre-push and pre-receive hooks see it."""

import os
from collections.abc import Iterator

from stylo_audit.errors import AuditError
from stylo_audit.history.repo import Repo, run_git
from stylo_audit.integrations.fetch import fetch
from stylo_audit.integrations.ranges import Batch, Update, plan

_USUAL_DEFAULTS = ("main", "master")


def received(repo: Repo, stdin: bytes) -> Iterator[Batch]:
    """A batch for each `OLD NEW REF` line that git gives a pre-receive hook."""
    head = os.fsdecode(run_git("symbolic-ref", "--quiet", "HEAD", cwd=repo.path).stdout).strip()
    candidates = [head, *(f"refs/heads/{name}" for name in _USUAL_DEFAULTS)]
    default_ref, default = _first_found(repo, candidates)
    for old, new, ref in _fields(stdin, 3):
        update = Update.of(ref, old, new)
        # Whoever pushes a side branch also writes its settings and accepted findings. So having
        # passed there does not count: the default branch judges all that is new to it.
        known = [] if ref == default_ref else ["--branches", "--tags"]
        yield plan(repo, update, default, known)


def pushed(repo: Repo, remote: str, stdin: bytes) -> Iterator[Batch]:
    """A batch for each `LOCAL_REF NEW REMOTE_REF OLD` line that git gives a pre-push hook."""
    default, known = _remote_state(repo, remote)
    for _, new, ref, old in _fields(stdin, 4):
        update = Update.of(ref, old, new)
        if update.old and update.new and update.is_branch and not repo.find(update.old):
            fetch(repo.path, "--", remote, update.old)  # `plan` says so if this fails
        yield plan(repo, update, default, known)


def pushed_by_framework(repo: Repo) -> Batch:
    """The one ref of a push that the pre-commit framework tells its hooks about."""
    remote, ref = os.environ["PRE_COMMIT_REMOTE_NAME"], os.environ["PRE_COMMIT_REMOTE_BRANCH"]
    new = os.environ.get("PRE_COMMIT_TO_REF") or os.environ["PRE_COMMIT_LOCAL_BRANCH"]
    start = os.environ.get("PRE_COMMIT_FROM_REF")
    default, known = _remote_state(repo, remote)
    # FROM_REF is the old tip of a branch that exists, and the fork point of a new one.
    exists = repo.find(f"refs/remotes/{remote}/{ref.removeprefix('refs/heads/')}")
    if start:
        known.append(start)
    return plan(repo, Update(ref, start if exists else None, repo.resolve(new)), default, known)


def _remote_state(repo: Repo, remote: str) -> tuple[str | None, list[str]]:
    """The tip of a remote's default branch, and what the remote has, as last fetched."""
    if repo.git("for-each-ref", "--count=1", f"refs/remotes/{remote}/"):
        known = f"--remotes={remote}"
    else:  # A bare address or a new fork: the other remotes show what is published.
        remote, known = "origin", "--remotes"
    candidates = [f"refs/remotes/{remote}/{name}" for name in ("HEAD", *_USUAL_DEFAULTS)]
    return _first_found(repo, candidates)[1], [known]


def _first_found(repo: Repo, refs: list[str]) -> tuple[str | None, str | None]:
    for ref in refs:
        # Unlike rev-parse, show-ref does not take a tag named `refs/heads/main` for the branch.
        if not run_git("show-ref", "--verify", "--quiet", ref, cwd=repo.path).returncode:
            return ref, repo.resolve(ref)
    return None, None


def _fields(stdin: bytes, count: int) -> Iterator[list[str]]:
    for line in stdin.splitlines():
        # From the right, since the local side of a push can be `main@{1 day ago}`.
        fields = [os.fsdecode(field) for field in line.rsplit(b" ", count - 1)]
        if len(fields) != count:
            raise AuditError(
                f"{os.fsdecode(line)!r} is not a line that git gives this hook",
                "Pass git's standard input on to stylo-audit unchanged.",
            )
        yield fields
