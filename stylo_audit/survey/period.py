"""Which commits may have arrived since a date. A forger writes the dates, so they only add."""

from collections.abc import Container, Sequence

from stylo_audit.history.commits import read_commit
from stylo_audit.history.lineage import ALWAYS_RECENT
from stylo_audit.history.repo import Repo
from stylo_audit.survey.moves import Move
from stylo_audit.survey.refs import Graph, Tips


def arrived(graph: Graph, tips: Tips, moves: Sequence[Move], since: int) -> set[str]:
    """What no ref held at `since`, as far as reflogs and earlier audits tell."""
    then = dict(tips)
    for move in reversed(moves):
        if move.time >= since:
            then[move.ref] = move.old
    if then == tips:
        return set()
    return graph.reach(tips.values(), graph.reach(sha for sha in then.values() if sha))


def recent(
    repo: Repo, graph: Graph, side: Sequence[str], tips: Tips, new: Container[str], since: int
) -> list[str]:
    """Of `side`: each ref's last commits, and all that are or build on a new or late one."""
    distance = dict.fromkeys(tips.values(), 0)
    for sha in reversed(side):
        steps = distance.get(sha, ALWAYS_RECENT)
        for parent in graph.parents[sha]:
            distance[parent] = min(steps + 1, distance.get(parent, ALWAYS_RECENT))
    late = set()
    for sha in side:
        commit = read_commit(repo.objects, sha)
        if (
            sha in new
            or any(parent in late or parent in new for parent in commit.parents)
            or max(commit.author.time, commit.committer.time) >= since
        ):
            late.add(sha)
    return [sha for sha in side if sha in late or distance[sha] < ALWAYS_RECENT]
