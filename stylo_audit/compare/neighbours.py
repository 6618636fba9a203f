"""The zero-shot check of single snippets: who used their features before, and who is nearest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylo_audit.compare.comparison import Comparison
from stylo_audit.compare.reference import Sample
from stylo_audit.numeric import sparse
from stylo_audit.numeric.arrays import Floats, Hashes, Ints, Mask, Pairs, find, joined, run_starts

_BATCH = 2_048


class Usage(NamedTuple):
    """Which commits of a sample wrote each feature."""

    postings: sparse.Index
    pairs: Pairs
    """Each feature with each person who wrote it, sorted."""
    since: Ints
    """The position at which that person first did."""

    @classmethod
    def of(cls, bags: Sequence[bytes], learned: Mask, sample: Sample, start: int) -> "Usage":
        """`learned` says which commits show their author's own writing."""
        settled = int(np.count_nonzero(sample.shared & (sample.positions < start)))
        postings = sparse.build(bags, settled)
        keep = learned[postings.rows]
        features, rows = (
            np.repeat(postings.features, np.diff(postings.starts))[keep],
            postings.rows[keep],
        )
        keys = _pairs(features, sample.persons[rows])
        order = np.argsort(keys, kind="stable")  # quick, since the features are in order already
        firsts = run_starts(keys[order])
        since = np.minimum.reduceat(sample.positions[rows[order]], firsts)
        return cls(postings, keys[order[firsts]], since)

    def written(self, comparison: Comparison, commits: Ints, features: Hashes) -> tuple[Mask, Mask]:
        """For each feature of a commit: had anyone written it before, and had its author?"""
        anyone, own = np.zeros((2, len(features)), bool)
        at = find(self.postings.features, features)
        first = self.postings.rows[self.postings.starts[at[at >= 0]]]
        anyone[at >= 0] = comparison.visible[commits[at >= 0], first]
        at = find(self.pairs, _pairs(features, comparison.persons[commits]))
        own[at >= 0] = self.since[at[at >= 0]] < comparison.cuts[commits[at >= 0]]
        return anyone, own

    def cosines(self, bags: Sequence[bytes], rows: int) -> Floats:
        """Between each bag and each commit of the sample."""
        batches = (bags[i : i + _BATCH] for i in range(0, len(bags), _BATCH))
        known = self.postings
        return np.concatenate(
            [sparse.cosines(sparse.build(x, like=known), known, (len(x), rows)) for x in batches]
        )


def _pairs(features: Hashes, persons: Ints) -> Pairs:
    return joined(features, persons + 1)  # an unknown author is -1
