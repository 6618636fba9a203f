"""Recognises a commit that takes the place of a trusted one, as an amended tip does."""

from itertools import islice

import numpy as np
import pygit2

from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.lineage import Lineage
from stylo_audit.history.trees import UnwalkableError, differences, find_file

_MOST_FILES = 2_000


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


def is_amended(objects: pygit2.Repository, old: Commit, new: Commit) -> bool:
    """Whether `new`, with the same parents, keeps the subject of `old` or changes one of its files.

    Only the files of `old` are listed, so no padding of `new` hides them.
    """
    if old.subject == new.subject:
        return True
    base = read_commit(objects, old.parents[0]).tree
    try:
        deltas = list(islice(differences(objects, old.tree, [base]), _MOST_FILES + 1))
    except UnwalkableError:
        return True
    return len(deltas) > _MOST_FILES or any(
        find_file(objects, new.tree, delta.path) != delta.olds[0] for delta in deltas
    )
