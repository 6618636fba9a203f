"""Places a batch's commits in the trusted history, and adds their neighbours."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import pygit2

from stylo_audit.history.commits import read_commit
from stylo_audit.history.lineage import Lineage
from stylo_audit.pipeline.batch import Batch
from stylo_audit.rules.follow_ups import may_follow
from stylo_audit.rules.neighbours import Neighbourhood, within_reach
from stylo_audit.rules.runs import suspect_runs
from stylo_audit.scoring.decide import Doubt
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


def worth_settling(
    doubts: Mapping[str, Doubt], around: Neighbourhood, asked: Collection[str]
) -> list[str]:
    """The neighbours whose exact p-value could change the verdict on a commit asked about."""
    runs = (run for run in suspect_runs(around) if run[0].judgement.sha in asked)
    found = {one.judgement.sha for run in runs for one in run} & doubts.keys()
    for sha, doubt in doubts.items():
        first = around.commits[sha]
        later = (one for one in around.after(first) if one.judgement.sha in asked)
        if doubt is Doubt.HIGH and any(may_follow(one, first, around) for one in later):
            found.add(sha)
    return sorted(found)
