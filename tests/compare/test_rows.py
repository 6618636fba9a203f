"""However many rows a sample has, each feature stays with the commit that wrote it."""

import numpy as np
import pytest

from stylo_audit.compare.neighbours import Usage
from stylo_audit.compare.reference import Sample
from stylo_audit.numeric.arrays import joined
from stylo_audit.numeric.bags import Postings


@pytest.mark.parametrize("count", [0, 5_000, 70_000])
def test_each_feature_is_credited_to_its_author_since_their_first_use(count):
    rng = np.random.default_rng(0)
    features = rng.integers(2**32 - 2_000, 2**32, count, np.uint32)
    persons, positions = rng.integers(0, 4, count) * 2**22, rng.permutation(count)
    every = np.ones(count, bool)
    sample = Sample(positions, persons, every, ~every, every, *[positions] * 5)
    usage = Usage.of([x.tobytes() for x in features], every, sample, count)

    first = {}
    for pair, position in zip(joined(features, persons + 1).tolist(), positions, strict=True):
        first[pair] = min(first.get(pair, count), position)
    assert dict(zip(usage.pairs.tolist(), usage.since, strict=True)) == first
    postings = usage.postings
    assert (features[postings.rows] == postings.features.repeat(np.diff(postings.starts))).all()


def test_postings_hold_over_a_million_rows():
    postings = Postings.of([b""] * 2**20 + [np.uint32(7).tobytes()])
    assert (postings.hashes.tolist(), postings.rows.tolist()) == ([7], [2**20])
