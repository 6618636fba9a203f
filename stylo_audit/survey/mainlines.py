"""The states that a ref went through, for a search that need not visit them all."""

from stylo_audit.history.lineage import Lineage
from stylo_audit.survey.refs import Graph


class Mainlines:
    """A tip's line is its first parents down to the trusted history's spine, and then that."""

    def __init__(self, graph: Graph, lineage: Lineage) -> None:
        self._graph, self._lineage = graph, lineage
        self._spine = [*map(lineage.sha, lineage.spine.tolist())]
        self._steps = {sha: step for step, sha in enumerate(self._spine)}
        self._own: dict[str, tuple[list[str], int]] = {}

    def since(self, sha: str, tip: str) -> list[str]:
        """The line of a tip that holds `sha`, oldest first, from the commit that brought it."""
        own, shared = self._split(tip)
        position = self._lineage.position(sha)
        step = len(self._spine) if position is None else self._lineage.spine.searchsorted(position)
        if step < shared:
            return self._spine[step:shared] + own
        if sha in own:
            return own[own.index(sha) :]
        seen: set[str] = set()
        for start, commit in enumerate(own):
            brought = self._graph.reach([commit], seen, self._steps)
            merged = (self._steps.get(x, -1) for one in brought for x in self._graph.parents[one])
            if sha in brought or max(merged, default=-1) >= step:
                return own[start:]
            seen |= brought
        return own or [tip]

    def before(self, sha: str) -> str | None:
        """The commit before this one on its line."""
        if step := self._steps.get(sha):
            return self._spine[step - 1]
        return next(iter(self._graph.parents[sha]), None)

    def is_on_spine(self, sha: str) -> bool:
        return sha in self._steps

    def _split(self, tip: str) -> tuple[list[str], int]:
        """A tip's own commits, and how many of the spine's come before them."""
        if tip not in self._own:
            own, sha = [], tip
            while sha and sha not in self._steps:
                own.append(sha)
                sha = next(iter(self._graph.parents[sha]), "")
            self._own[tip] = own[::-1], self._steps[sha] + 1 if sha else 0
        return self._own[tip]
