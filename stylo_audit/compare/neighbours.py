"""The zero-shot check of single snippets: who used their features before, and who is nearest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylo_audit.compare.comparison import Comparison
from stylo_audit.compare.reference import Sample
from stylo_audit.numeric import sparse
from stylo_audit.numeric.arrays import Floats, Hashes, Ints, Mask, Pairs, find, joined, run_starts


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

    def written(
        self, comparison: Comparison, commits: Ints, hashes: Hashes, which: Ints
    ) -> tuple[Mask, Mask]:
        """For each feature `hashes[which]` of a commit: had anyone written it, and its author?"""
        anyone, own = np.zeros((2, len(which)), bool)
        at = find(self.postings.features, hashes)[which]
        (known,) = (at >= 0).nonzero()
        commits, first = commits[known], self.postings.rows[self.postings.starts[at[known]]]
        anyone[known] = comparison.visible[commits, first]
        at = find(self.pairs, _pairs(hashes[which[known]], comparison.persons[commits]))
        own[known[at >= 0]] = self.since[at[at >= 0]] < comparison.cuts[commits[at >= 0]]
        return anyone, own

    def cosines(self, bag: bytes, rows: int) -> Floats:
        """Between a bag and each commit of the sample."""
        return sparse.cosines(sparse.build([bag], like=self.postings), self.postings, (1, rows))[0]


def _pairs(features: Hashes, persons: Ints) -> Pairs:
    return joined(features, persons + 1)  # an unknown author is -1
