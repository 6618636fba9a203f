"""The narrow tables of a comparison hold just what its masks say."""

import numpy as np
import pytest

from stylo_audit.compare.comparison import Comparison
from stylo_audit.compare.reference import Reference, Sample
from stylo_audit.numeric.arrays import Places
from stylo_audit.trace import Claim


@pytest.mark.parametrize("count", [0, 1, 300])
def test_a_history_is_the_authors_earlier_commits_from_the_newest(count):
    rng = np.random.default_rng(count)
    positions, persons = rng.permutation(count), rng.integers(0, 6, count)
    shared, merge = np.arange(count) < count // 2, rng.random(count) < 0.2
    sample = Sample(positions, persons, shared, merge, ~merge, *[positions] * 5)
    claims = [Claim(person, cut, 0) for person in range(-1, 7) for cut in (0, count // 3, count)]
    comparison = Comparison(Reference(sample, (), {}, {}, None, list), [], claims)
    for commit, claim in enumerate(claims):
        expected = positions[(persons == claim.person) & (positions < claim.cut) & ~merge]
        assert positions[comparison.own_rows(commit)].tolist() == sorted(expected, reverse=True)
        assert np.count_nonzero(comparison.recent[commit]) == len(expected)


@pytest.mark.parametrize("count", [0, 500])
def test_places_are_those_that_a_search_finds(count):
    values = np.random.default_rng(0).integers(-1, 20, count)
    places = Places(values)
    for value in range(-1, 22):
        assert places.of(value).tolist() == np.flatnonzero(values == value).tolist()
