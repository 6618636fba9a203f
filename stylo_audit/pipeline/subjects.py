"""Places a batch's commits in the trusted history, and adds their neighbours."""

from collections.abc import Iterable, Sequence

import pygit2

from stylo_audit.history.commits import read_commit
from stylo_audit.history.lineage import Lineage
from stylo_audit.pipeline.batch import Batch
from stylo_audit.rules.neighbours import within_reach
from stylo_audit.scoring.judge import Subject
from stylo_audit.tuning import NEIGHBOURS


def subjects_of(shas: Iterable[str], lineage: Lineage, batch: Batch) -> list[Subject]:
    found = []
    for sha in dict.fromkeys(shas):
        position = lineage.position(sha)
        limit = len(lineage) if position is None else position
        if sha in batch.landed:
            found.append(Subject(sha, limit, under_test=True))
        elif position is None:
            found.append(Subject(sha, limit, under_test=True, on_branch=batch.on_branch))
        else:
            found.append(Subject(sha, limit))
    return found


def neighbours_of(
    subjects: Sequence[Subject], objects: pygit2.Repository, lineage: Lineage, batch: Batch
) -> list[Subject]:
    """They follow from the commit graph, so no verdict depends on what else was asked about."""
    limits = sorted({subject.limit for subject in subjects})
    gaps = zip([-1, *limits], limits, strict=False)
    positions = (p for last, limit in gaps for p in range(max(last + 1, limit - NEIGHBOURS), limit))
    shas = [lineage.sha(position) for position in positions]

    def new_parents(sha: str) -> list[str]:
        return [one for one in read_commit(objects, sha).parents if lineage.position(one) is None]

    if not batch.has_whole_branches:
        shas += within_reach((s.sha for s in subjects if s.limit == len(lineage)), new_parents)
    return [one._replace(is_neighbour=True) for one in subjects_of(shas, lineage, batch)]
