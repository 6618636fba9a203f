"""From the refs that a push moves to the commits that it brings and the commit to trust.

Whoever pushes chooses a ref's name, where it starts and the settings on it. So every commit is
judged by the default branch, whatever ref it goes to, and once, however many refs hold it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from msgspec import Struct

from stylo_audit.history.repo import Repo
from stylo_audit.history.settings_files import SETTINGS_FILES
from stylo_audit.integrations.graph import Graph, beyond, fork_points, merge_base, reached
from stylo_audit.integrations.updates import Update, written_as_notes
from stylo_audit.pipeline.batch import Batch

FEW = 10
"""A branch with fewer commits of its own knows no author whom the default branch does not."""


class Remote(Struct, frozen=True):
    """What the receiving repository had before a push."""

    default_ref: str | None = None
    default: str | None = None
    """The tip of the default branch."""
    known: Sequence[str] = ()
    """The tips of branches and tags, whose commits were judged when they arrived."""
    former: str | None = None
    """A recent tip of the default branch with history that a force push took from it."""


def plan(repo: Repo, updates: Sequence[Update], remote: Remote) -> Batch:
    tips = {update: tip for update in updates if (tip := update.new_tip(repo))}
    olds = {update: old for update in tips if (old := update.old_tip(repo))}
    new = _new_commits(repo, tips, olds, remote)
    branches = {u: old for u, old in olds.items() if u.namespace == "heads"}
    trusted = remote.default or next(iter(branches.values()), None) or merge_base(repo, new)
    trusted = trusted or next(filter(None, map(repo.find, remote.known)), None)

    forks, moves = fork_points(new), defaultdict(list)
    for update, tip in tips.items():
        if (start := branches.get(update) or forks.get(tip)) and start != trusted:
            moves[start].append(tip)
    looks = _own_looks(repo, moves, trusted) if moves and trusted else {}
    commits = tuple(dict.fromkeys([*new, *(sha for look in looks.values() for sha in look)]))
    notes = [_note(update, update in tips, update in olds) for update in updates]
    if commits and trusted is None:
        notes.append("The remote has no history yet, so there are no profiles to compare with.")
    if commits and remote.former:
        looks[remote.former] = commits
    said = tuple(filter(None, dict.fromkeys(notes)))
    final = (tip for u, tip in tips.items() if u.ref == remote.default_ref or u.namespace == "tags")
    on_branch = new.keys().isdisjoint(final)
    return Batch(commits, trusted, _scope(updates), said, looks, on_branch=on_branch)


def _new_commits(
    repo: Repo, tips: Mapping[Update, str], olds: Mapping[Update, str], remote: Remote
) -> Graph:
    """The default branch judges all that is new to it. Other refs leave out what is known."""
    groups = defaultdict(list)
    for update in tips:
        groups[None if update.ref == remote.default_ref else update.namespace].append(update)
    new: dict[str, list[str]] = {}
    for namespace, group in groups.items():
        had = [*filter(None, [remote.default, *map(olds.get, group)])]
        had += [] if namespace is None and remote.default else remote.known
        found = beyond(repo, [tips[update] for update in group], had)
        notes = written_as_notes(repo, found) if namespace == "notes" else set()
        new |= {sha: parents for sha, parents in found.items() if sha not in notes}
    return new


def _own_looks(
    repo: Repo, moves: Mapping[str, list[str]], trusted: str
) -> dict[str, tuple[str, ...]]:
    """For refs that move from a commit to new tips, what that commit is to judge too.

    It can know more than `trusted`: its own authors, its own settings, or an amend's original.
    """
    graph = beyond(repo, chain(moves, *moves.values()), [trusted])
    settings = beyond(repo, moves, [trusted], *SETTINGS_FILES)
    looks = {}
    for start, tips in moves.items():
        before, after = reached(graph, start), reached(graph, *tips)
        look = after - before
        if len(before) < FEW and before.isdisjoint(settings):
            vacated = [graph[sha][:1] for sha in before - after]
            look = {sha for sha in look if graph[sha][:1] in vacated}
        if look:
            looks[start] = tuple(sha for sha in graph if sha in look)
    return looks


def _note(update: Update, has_tip: bool, has_old_tip: bool) -> str | None:
    if update.new is None:
        return "A ref is deleted."
    if not has_tip:
        return f"{update.ref} does not name a commit."
    if update.namespace == "notes":
        return "The text of notes is not checked."
    if update.namespace == "heads" and update.old and not has_old_tip:
        return (
            f"The old tip {update.old:.10} is not in this clone and could not be fetched, so the "
            "check starts from the merge base. An amended commit is judged whole, not by what "
            "changed."
        )
    return None


def _scope(updates: Sequence[Update]) -> str:
    names = ", ".join(update.name for update in updates[:3])
    return f"the push to {names}" + (f" and {len(updates) - 3} more" if len(updates) > 3 else "")
