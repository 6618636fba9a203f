"""A repository's branches, remote branches and tags, and the graph of their commits."""

import re
from collections.abc import Callable, Collection, Container, Iterable
from contextlib import suppress

from stylo_audit.errors import AuditError
from stylo_audit.history.git import run_git
from stylo_audit.history.repo import Repo

Tips = dict[str, str]
"""The commit that each ref leads to, by the ref's full name."""

USUAL_REFS = ("refs/heads/", "refs/remotes/", "refs/tags/")


def read_tips(repo: Repo, others: Callable[[str], bool] | None = None) -> Tips:
    """Branches and tags, and the `others` that are asked for. A tag of a file has no tip."""
    columns = "--format=%(objectname) %(refname) %(symref)"
    listed = run_git("for-each-ref", columns, *(() if others else USUAL_REFS), cwd=repo.path)
    complaints = listed.stderr.decode(errors="replace").splitlines()
    if listed.returncode or any("broken" in line for line in complaints):  # git only warns
        raise AuditError(f"a ref is damaged: {' '.join(complaints)}", "Restore it or delete it.")
    # No ref's name has a backslash, so those that are not UTF-8 stay apart.
    text = listed.stdout.decode(errors="backslashreplace")
    lines = (line.split(" ") for line in text.split("\n")[:-1])
    named = {ref: oid for oid, ref, target in lines if not target}
    if others:
        named = {k: oid for k, oid in named.items() if k.startswith(USUAL_REFS) or others(k)}
    peeled = peel(repo, named.values())
    if damaged := [ref for ref, oid in named.items() if oid not in peeled]:
        raise AuditError(
            f"the object store lacks what {damaged[0]} names", "Fetch it again, or delete the ref."
        )
    return {ref: sha for ref, oid in named.items() if (sha := peeled[oid])}


def short_name(ref: str) -> str:
    """The same for a branch and for a remote's copy of it."""
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]


def peel(repo: Repo, oids: Iterable[str]) -> dict[str, str | None]:
    """The commit behind each object that the repository has, or None for other objects."""
    if not (wanted := list(dict.fromkeys(oids))):
        return {}
    questions = "".join(f"{oid}^{{}}\n" for oid in wanted)
    answers = repo.git("cat-file", "--batch-check=%(objectname) %(objecttype)", input=questions)
    found = zip(wanted, (line.split(" ") for line in answers.split("\n")), strict=True)
    return {
        oid: sha if kind == "commit" else None for oid, (sha, kind) in found if kind != "missing"
    }


def trusted_tip(repo: Repo, trusted: str, tips: Tips) -> str | None:
    """A new orphan branch has no commit yet, so another ref stands in for it."""
    if trusted != "HEAD":
        return repo.resolve(trusted)
    usual = (tips.get(f"refs/heads/{name}") for name in ("main", "master"))
    return repo.head() or next(filter(None, (*usual, *tips.values())), None)


def default_branches(repo: Repo) -> set[str]:
    """The default branch as others see it. In a work tree, HEAD is only its owner's."""
    listed = repo.git("for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD")
    found = set(listed.split("\n")) - {""}
    if repo.work_tree is None:
        with suppress(AuditError):  # HEAD is detached
            found.add(repo.git("symbolic-ref", "HEAD"))
    return found


class Graph:
    def __init__(self, repo: Repo, tips: Iterable[str]) -> None:
        given = "".join(f"{sha}\n" for sha in sorted(set(tips)))
        listed = repo.git("rev-list", "--parents", "--topo-order", "--stdin", input=given)
        rows = (line.split() for line in reversed(listed.splitlines()))
        self.parents = {row[0]: row[1:] for row in rows}
        """Parents come before their children."""

    def reach(self, starts: Iterable[str], *stops: Container[str]) -> set[str]:
        """These commits and their ancestors, short of those in any of `stops`."""
        found, stack = set(), list(starts)
        while stack:
            if (sha := stack.pop()) not in found and not any(sha in stop for stop in stops):
                found.add(sha)
                stack += self.parents[sha]
        return found

    def holders(self, shas: Collection[str], tips: Tips) -> dict[str, int]:
        """For each of `shas`, a bit for each of `tips` that holds it. One pass serves all refs."""
        pending: dict[str, int] = {}
        for bit, tip in enumerate(tips.values()):
            pending[tip] = pending.get(tip, 0) | 1 << bit
        found: dict[str, int] = {}
        for sha in reversed(self.parents):
            if len(found) == len(shas):
                break
            bits = pending.pop(sha, 0)
            if sha in shas:
                found[sha] = bits
            for parent in self.parents[sha]:
                pending[parent] = pending.get(parent, 0) | bits
        return found

    def refs_of(self, shas: Collection[str], tips: Tips) -> dict[str, tuple[str, ...]]:
        names = list(tips)
        return {
            sha: tuple(names[bit.start()] for bit in re.finditer("1", f"{bits:b}"[::-1]))
            for sha, bits in self.holders(shas, tips).items()
        }
