"""Chooses the line on which GitHub shows a finding."""

from collections.abc import Iterator
from functools import cached_property

from stylo_audit.history.follow import Follower
from stylo_audit.history.repo import Repo
from stylo_audit.records import Excerpt, Judgement, Spot

_FILES_TRIED = 20


class Locator:
    """Finds lines as they are numbered in the commit `target`."""

    def __init__(self, repo: Repo, target: str) -> None:
        self._follower = Follower(repo, target)

    def finding(self, commit: Judgement) -> Spot | None:
        """A line that the commit added and that survives, since a pull request shows no other.

        Failing that, a file that it touched stands in, or any text file.
        """
        stand_in = None
        for spot in filter(None, self._candidates(commit)):
            if spot.survived:
                return spot
            stand_in = stand_in or spot
        return stand_in or self._anchor

    def excerpt(self, excerpt: Excerpt) -> Spot | None:
        numbers = range(excerpt.line, excerpt.line + excerpt.text.count("\n") + 1)
        if excerpt.text.endswith("\n"):
            numbers = numbers[:-1]
        return self._follower.follow(excerpt.commit, excerpt.path, numbers)

    def _candidates(self, commit: Judgement) -> Iterator[Spot | None]:
        if commit.hunk:
            yield self.excerpt(commit.hunk)
        for path in commit.paths[:_FILES_TRIED]:
            # The rest of a commit may be genuine, and stay after the flagged lines have gone.
            added = () if commit.is_about_lines else self._follower.added(commit.sha, path)
            yield self._follower.follow(commit.sha, path, added)

    @cached_property
    def _anchor(self) -> Spot | None:
        return self._follower.anchor()
