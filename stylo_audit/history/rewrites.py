"""Recognises a commit that takes the place of a trusted one, as an amended tip does."""

import numpy as np
import pygit2

from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.lineage import Lineage


def replaced_position(objects: pygit2.Repository, lineage: Lineage, commit: Commit) -> int | None:
    """The trusted commit with the same parents and author, and the same date or subject."""
    parent = lineage.position(commit.parents[0]) if commit.parents else None
    if parent is None or parent == len(lineage) - 1:
        return None
    later = lineage.rows[parent + 1 :]
    same_date = np.flatnonzero(later["time"] == commit.author.time)[:20]
    for offset in {0, int(later["spine"].argmax()), *same_date.tolist()}:
        old = read_commit(objects, lineage.sha(parent + 1 + offset))
        if (old.parents, old.author.email) == (commit.parents, commit.author.email) and (
            old.author.time == commit.author.time or old.subject == commit.subject
        ):
            return parent + 1 + offset
    return None
