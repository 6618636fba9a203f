"""What a server, or a clone's copy of a remote, has: above all, its default branch."""

import os
from collections.abc import Mapping

from msgspec.structs import replace

from stylo_audit.history.repo import Repo, run_git
from stylo_audit.history.settings_files import SETTINGS_FILES
from stylo_audit.integrations.graph import beyond, reached
from stylo_audit.integrations.ranges import FEW, Remote
from stylo_audit.integrations.sharing import make_folder

REMEMBERED = "30.days.ago"
"""As long as `git gc` keeps the commits that only a reflog holds."""
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


def of_server(repo: Repo) -> Remote:
    """This also starts the default branch's reflog, and may write down which branch that is."""
    branches = _tips(repo, "refs/heads/")
    known = [*branches.values(), *_tips(repo, "refs/tags/").values()]
    head = _ask(repo, "symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    if not branches:
        return Remote(known=known)
    name = _default_of_server(repo, head or "HEAD", branches)
    ref = f"refs/heads/{name}"
    _keep_log(repo, ref)
    return Remote(ref, branches[name], known, _former(repo, ref, branches[name]))


def of_clone(repo: Repo, remote: str) -> Remote:
    """As last fetched. For a bare address or a new fork, `origin` shows what is published."""
    prefix = f"refs/remotes/{remote}/"
    if not (branches := _tips(repo, prefix)):
        return (
            replace(of_clone(repo, "origin"), default_ref=None) if remote != "origin" else Remote()
        )
    head = _ask(repo, "symbolic-ref", "--quiet", f"{prefix}HEAD").removeprefix(prefix)
    name = head if head in branches else _likely_default(repo, branches)
    former = _former(repo, prefix + name, branches[name])
    return Remote(f"refs/heads/{name}", branches[name], [*branches.values()], former)


def lost_history(repo: Repo, old: str, new: str) -> int:
    """How many commits a branch lost from `old` to `new`. A few that are replaced do not count."""
    lost, gained = map(
        int, repo.git("rev-list", "--left-right", "--count", f"{old}...{new}").split()
    )
    return lost if lost >= FEW or lost > gained else 0


def _default_of_server(repo: Repo, head: str, branches: Mapping[str, str]) -> str:
    """HEAD's branch. `git init --bare` often leaves HEAD naming none, and then another stands in.

    Anyone could then push a branch of HEAD's name, so the choice is written down. It holds
    until HEAD's branch has all that the stand-in has.
    """
    key = f"stylo-audit.{head}.standIn"
    name = _ask(repo, "config", "--local", key)
    if name in branches:
        if head not in branches or not repo.is_ancestor(branches[name], branches[head]):
            return name
        repo.git("config", "--local", "--unset", key)
    if head in branches:
        return head
    name = _likely_default(repo, branches)
    repo.git("config", "--local", "--", key, name)
    return name


def _likely_default(repo: Repo, branches: Mapping[str, str]) -> str:
    for name in _USUAL_DEFAULTS:
        if name in branches:
            return name
    graph = beyond(repo, branches.values(), [])
    return max(branches, key=lambda name: len(reached(graph, branches[name])))


def _keep_log(repo: Repo, ref: str) -> None:
    """A bare repository has no reflogs, but git adds to one that exists, from this push on."""
    log = repo.common_dir / "logs" / ref
    if (repo.common_dir / "reftable").is_dir():
        if _ask(repo, "config", "core.logAllRefUpdates") != "true":
            repo.git("config", "--local", "core.logAllRefUpdates", "true")
    elif not log.exists():
        mode = make_folder(repo.common_dir, log.parent)
        log.touch()
        log.chmod(mode)


def _former(repo: Repo, ref: str, tip: str) -> str | None:
    """The earliest recent tip of `ref` from which a force push took history or settings.

    The earliest, because a forger can add later ones.
    """
    logged = _ask(repo, "rev-list", "--walk-reflogs", f"--since={REMEMBERED}", ref, "--").split()
    if not logged:
        return None
    first = repo.find(f"{ref}@{{{REMEMBERED}}}")
    tips = [*filter(None, [first]), *reversed(logged)]
    dropped = beyond(repo, tips, [tip])
    passed = {parent for parents in dropped.values() for parent in parents}
    for old in dict.fromkeys(tips):
        if (old in dropped and old not in passed) and (
            lost_history(repo, old, tip) or beyond(repo, [old], [tip], *SETTINGS_FILES)
        ):
            return old
    return None


def _tips(repo: Repo, prefix: str) -> dict[str, str]:
    listed = repo.git("for-each-ref", "--format=%(objectname) %(refname)", prefix)
    pairs = (line.split(" ", 1) for line in listed.split("\n") if line)
    return {ref.removeprefix(prefix): sha for sha, ref in pairs}


def _ask(repo: Repo, *arguments: str) -> str:
    return os.fsdecode(run_git(*arguments, cwd=repo.path).stdout).strip()
