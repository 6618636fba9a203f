"""Weighs each recent commit of a repository against those before it, by content alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stylo_audit.content.mark import Mark
from stylo_audit.content.past import Precedents
from stylo_audit.content.risk import Risk, assess
from stylo_audit.content.survey import survey
from stylo_audit.history.changes import read_change
from stylo_audit.history.commits import read_commit
from stylo_audit.history.repo import Repo
from stylo_audit.research.corpus import Source

WARM_UP = 200
"""The first commits that are read only serve as the past of the rest."""


class Surveyed(NamedTuple):
    sha: str
    author: str
    marks: tuple[Mark, ...]
    lessons: tuple[Mark, ...]


def survey_commit(repo: Repo, sha: str) -> Surveyed:
    commit = read_commit(repo.objects, sha)
    change = read_change(repo.objects, commit)
    return Surveyed(sha, commit.author.name, *survey(change))


def surveys(repo: Repo, head: str, most: int) -> list[Surveyed]:
    """The latest commits, oldest first. Merges, bots and newcomers are among them."""
    shas = repo.git("rev-list", "--topo-order", "--reverse", f"-{most}", head).split()
    return [survey_commit(repo, sha) for sha in shas]


def replay(history: Sequence[Surveyed]) -> Iterator[tuple[str, Risk]]:
    """Nothing counts as accepted, as in a first audit. Commits that add nothing are left out."""
    past = Precedents.of([commit.lessons for commit in history], lambda row: False)
    authors, rows = np.array([commit.author for commit in history]), np.arange(len(history))
    for row, (sha, author, found, _) in enumerate(history):
        if row >= WARM_UP and found:
            yield sha, assess(found, past, rows < row, authors == author)


def risks(source: Source, most: int) -> list[tuple[str, Risk]]:
    return list(replay(surveys(Repo(source.path), source.head, most + WARM_UP)))
