"""The commits just before a commit: those that landed last, and its ancestors on a branch."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from stylo_audit.records import Judgement
from stylo_audit.tuning import NEIGHBOURS, RUN_LENGTH


class Judged(NamedTuple):
    """A commit with the verdict on its own evidence."""

    judgement: Judgement
    limit: int
    """Its position in the trusted history, or the length of that if it is new."""
    parents: tuple[str, ...]
    paths: tuple[str, ...]
    """The first few that it changes."""


def within_reach(starts: Iterable[str], steps: Callable[[str], Iterable[str]]) -> list[str]:
    """The commits that a few steps lead to, other than `starts`."""
    seen = dict.fromkeys(edge := list(starts))
    count = len(seen)
    for _ in range(NEIGHBOURS):
        edge = list(dict.fromkeys(sha for one in edge for sha in steps(one) if sha not in seen))
        seen.update(dict.fromkeys(edge))
    return list(seen)[count:]


class Neighbourhood:
    """`end` is the length of the trusted history."""

    def __init__(self, commits: Mapping[str, Judged], end: int) -> None:
        self.commits, self.end = commits, end

    def run_before(self, last: Judged) -> list[Judged]:
        """The same author's commits that lead up to one, the latest first.

        On a branch, other names in between do not end a run, since a forger could put them there.
        """
        found, commit = [], last
        for _ in range(NEIGHBOURS):
            if not commit.parents or commit.parents[0] not in self.commits:
                break
            commit = self.commits[commit.parents[0]]
            if commit.limit < last.limit - NEIGHBOURS:
                break
            if commit.judgement.author == last.judgement.author:
                found.append(commit)
            elif commit.limit < self.end:
                break
        return found[: RUN_LENGTH - 1]

    def after(self, first: Judged) -> Iterator[Judged]:
        """The commits that have `first` among their neighbours."""
        if first.limit == self.end:
            later = within_reach([first.judgement.sha], self._children.__getitem__)
            yield from map(self.commits.__getitem__, later)
        for limit in range(first.limit + 1, first.limit + NEIGHBOURS + 1):
            yield from self._by_limit.get(limit, ())

    @cached_property
    def _by_limit(self) -> dict[int, list[Judged]]:
        found = defaultdict(list)
        for commit in self.commits.values():
            found[commit.limit].append(commit)
        return found

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for commit in self._by_limit[self.end]:
            for parent in commit.parents:
                found[parent].append(commit.judgement.sha)
        return found
