"""A second history for the commits of a branch with a long past of its own."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import pygit2

from stylo_audit.history.commits import read_commit
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.survey.refs import Graph
from stylo_audit.tuning import EPOCH, ESTABLISHED

_SHORTEST_LINE = 20


def own_pasts(
    objects: pygit2.Repository,
    graph: Graph,
    timeline: Timeline,
    side: Sequence[str],
    wanted: Collection[str],
) -> dict[str, list[str]]:
    """For the tip of each such branch, the wanted commits whose author is a regular only there.

    That happens when the trusted history was cut short. `side` has all the commits outside it.
    """
    lines = _long_lines(graph, side, min(max(len(timeline), _SHORTEST_LINE), EPOCH))
    if lines.keys().isdisjoint(wanted):
        return {}
    authors = {sha: read_commit(objects, sha).author.identity for sha in lines}
    people = {line: timeline.person_of(line) for line in set(authors.values())}
    known = {line: len(timeline.commits_of(people[line], len(timeline))) for line in people}
    on_line = Counter((lines[sha], authors[sha]) for sha in lines)
    found = defaultdict(list)
    for sha, top in lines.items():
        if sha in wanted and known[authors[sha]] < ESTABLISHED <= on_line[top, authors[sha]]:
            found[top].append(sha)
    return found


def _long_lines(graph: Graph, side: Sequence[str], long: int) -> dict[str, str]:
    """The tip of each branch of at least `long` commits, for those and for what left it."""
    depth: dict[str, int] = {}
    for sha in side:
        depth[sha] = 1 + max((depth.get(parent, 0) for parent in graph.parents[sha]), default=0)
    lines: dict[str, str] = {}
    taken = {parent for sha in side for parent in graph.parents[sha] if parent not in depth}
    for top in sorted(side, key=lambda sha: (-depth[sha], sha)):
        taken |= (own := graph.reach([top], taken))
        if len(own) >= long:
            lines |= dict.fromkeys(sorted(own), top)
    for sha in side:
        if sha not in lines and (left := [lines[p] for p in graph.parents[sha] if p in lines]):
            lines[sha] = left[0]
    return lines
