"""From the update of a ref to the commits that it brings and the commit to trust."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from stylo_audit.history.repo import Repo
from stylo_audit.records import Report
from stylo_audit.verdict.runs import runs

if TYPE_CHECKING:
    from stylo_audit.audit import Auditor


@dataclass(frozen=True)
class Update:
    """A ref that moves. An id is None where git writes zeros: the ref is new, or is deleted."""

    ref: str
    old: str | None
    new: str | None

    @classmethod
    def of(cls, ref: str, old: str, new: str) -> "Update":
        return cls(ref, old if old.strip("0") else None, new if new.strip("0") else None)

    @property
    def is_branch(self) -> bool:
        return self.ref.startswith("refs/heads/")


@dataclass(frozen=True)
class Batch:
    """Commits, oldest first, to judge by the profiles and settings of one trusted commit."""

    commits: tuple[str, ...]
    trusted: str | None
    scope: str
    notes: tuple[str, ...] = ()

    def check(self, auditor: "Auditor") -> Report:
        report = auditor.check_commits(self.commits, self.trusted, self.scope)
        together = runs(report.commits, report.budget)
        return replace(report, notes=self.notes + report.notes, runs=together)


def commits_beyond(repo: Repo, tip: str, known: Sequence[str]) -> tuple[str, ...]:
    """Every commit of `tip`, side branches too, that `known` (rev-list arguments) lacks."""
    return tuple(
        repo.git("rev-list", "--reverse", "--topo-order", tip, "--not", *known, "--").split()
    )


def merge_base(repo: Repo, tip: str, known: Sequence[str]) -> str | None:
    """The last commit of `known` that `tip` builds on. Unrelated histories have none."""
    listed = repo.git("rev-list", "--boundary", tip, "--not", *known, "--").split()
    edge = [sha[1:] for sha in listed if sha.startswith("-")]
    return repo.git("merge-base", "--independent", *edge).split()[0] if edge else None


def plan(repo: Repo, update: Update, default: str | None, known: Sequence[str]) -> Batch:
    """What `update` brings to a remote that has `known`, with `default` as its default branch.

    The trusted commit is always one that the remote had before: a branch's old tip, even after a
    force push, so that an amended commit meets the one that it replaces.
    """
    scope = "the push to " + update.ref.removeprefix("refs/heads/")
    if update.new is None:
        return Batch((), default, scope, ("The ref is deleted.",))
    if update.ref.startswith("refs/notes/"):
        return Batch((), default, scope, ("Notes are not checked: git writes their commits.",))
    if repo.git("cat-file", "-t", update.new + "^{}") != "commit":
        return Batch((), default, scope, ("The ref does not name a commit.",))

    tip = repo.resolve(update.new)
    old = repo.find(update.old) if update.old else None
    known = [*known, old] if old else known
    commits = commits_beyond(repo, tip, known)
    if old and update.is_branch:
        return Batch(commits, old, scope)

    notes = []
    lost = update.old if update.is_branch else None
    trusted = None if lost else default
    if trusted is None and known:
        trusted = merge_base(repo, tip, known) or default
        trusted = trusted or repo.git("rev-list", "-1", *known, "--") or None
    if lost:
        notes.append(
            f"The old tip {lost[:10]} is not in this clone and could not be fetched, so the check "
            "starts from the merge base. An amended commit is judged whole, not by what changed."
        )
    if commits and trusted is None:
        notes.append("The remote has no history yet, so there are no profiles to compare with.")
    return Batch(commits, trusted, scope, tuple(notes))
