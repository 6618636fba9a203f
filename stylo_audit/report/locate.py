"""Chooses the line on which GitHub shows a finding."""

from collections.abc import Iterator
from functools import cached_property

from stylo_audit.history.follow import Follower, Spot
from stylo_audit.history.repo import Repo
from stylo_audit.records import STAGED, Excerpt, Judgement
from stylo_audit.report import words

_FILES_TRIED = 20


class Locator:
    def __init__(self, repo: Repo, revision: str) -> None:
        self._repo = repo
        self._revision = revision

    @cached_property
    def _follower(self) -> Follower:
        """Made on first use: a staged first commit has no revision to follow lines to."""
        return Follower(self._repo, self._repo.resolve(self._revision))

    def finding(self, commit: Judgement) -> Spot:
        """A line that the commit added and that survives, since a pull request shows no other.

        Failing that, a line of a file that it touched, or of any file.
        """
        stand_in = None
        for spot in filter(None, self._candidates(commit)):
            if spot.survived:
                return spot
            stand_in = stand_in or spot
        return stand_in or self._anchor

    def excerpt(self, excerpt: Excerpt) -> Spot | None:
        lines = words.code_lines(excerpt)
        if excerpt.commit == STAGED:
            return Spot(excerpt.path, max(excerpt.line, 1), lines[0], True)
        numbers = range(excerpt.line, excerpt.line + len(lines))
        return self._follower.follow(excerpt.commit, excerpt.path, numbers)

    def _candidates(self, commit: Judgement) -> Iterator[Spot | None]:
        if commit.hunk:
            yield self.excerpt(commit.hunk)
        for path in commit.paths[:_FILES_TRIED]:
            if commit.sha == STAGED:
                yield Spot(path, 1, "", False)
            else:
                added = self._follower.added(commit.sha, path)
                yield self._follower.follow(commit.sha, path, added)

    @cached_property
    def _anchor(self) -> Spot:
        # With no text file at all, a path that does not exist still makes an alert.
        return self._follower.anchor() or Spot("README.md", 1, "", False)


def describe(commit: Judgement, spot: Spot) -> list[str]:
    """A finding in raw sentences. The first stands alone, since GitHub may show no more."""
    name = words.clip(commit.name, 80)
    sentences = [
        f"{words.title(commit)}, which names {name}, is {words.oddity(commit)}.",
        f"Subject: {words.clip(commit.subject, 200)}" if commit.subject else "",
        f"{words.p(commit.p_value)}: {words.odds(commit.p_value)}." if commit.p_value else "",
        f"Views that disagree: {words.disagreeing(commit)}.",
        *(f"- {words.clip(reason.text, 250)}" for reason in commit.reasons[:8]),
    ]
    if commit.hunk:
        place = words.clip(words.place(commit.hunk), 300)
        sentences.append(f"Most foreign hunk: {place}, as numbered in that commit.")
    if not spot.survived:
        sentences.append("The line shown only anchors the finding; the commit did not add it.")
    if command := words.accept_command(commit):
        sentences.append(f"If it is genuine: {command}")
    return list(filter(None, sentences))
