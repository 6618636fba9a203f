import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylo_audit.numeric import ridge, sparse
from stylo_audit.numeric.bags import pack_hashes
from stylo_audit.numeric.forest import Forest
from stylo_audit.scoring.model import COLUMNS, PROFILE, shipped_model
from stylo_audit.verdict.calibration import Calibration


def p_values(scores, honest):
    return Calibration(honest)(scores)


bags = st.lists(st.sets(st.sampled_from([*range(25), 2**32 - 1]), min_size=1), max_size=30)


@given(known=bags, asked=bags, settled=st.integers(0, 30))
def test_sparse_cosines_equal_dense_ones(known, asked, settled):
    settled, features = min(settled, len(known)), [*range(25), 2**32 - 1]
    seen = np.array([sum(f in bag for bag in known[:settled]) for f in features])
    weights = (np.log((settled + 2) / (seen + 2)) + 0.5) ** sparse.POWER

    def dense(rows):
        matrix = np.array([[f in bag for f in features] for bag in rows]).reshape(-1, 26) * weights
        return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)

    index = sparse.build([pack_hashes(bag, None) for bag in known], settled)
    query = sparse.build([2 * pack_hashes(bag, None) for bag in asked], like=index)  # as sets
    for left, rows in ((index, known), (query, asked)):
        found = sparse.cosines(left, index, (len(rows), len(known)))
        np.testing.assert_allclose(found, dense(rows) @ dense(known).T, atol=1e-5)
    first = dense(known[:settled])
    lower = np.tril(sparse.lower_cosines(index, settled))
    np.testing.assert_allclose(lower, np.tril(first @ first.T), atol=1e-5)


@given(known=bags, asks=st.integers(0, 200))
def test_totals_sum_the_weights_of_the_bags_that_have_a_feature(known, asks):
    rng, index = np.random.default_rng(0), sparse.build([pack_hashes(bag, None) for bag in known])
    weights = rng.random((3, len(known)), np.float32)
    rows, places = (rng.choice(x, asks if known else 0) for x in (3, len(index.features)))
    expected = [
        sum(weight for weight, bag in zip(weights[row], known, strict=True) if feature in bag)
        for row, feature in zip(rows, index.features[places], strict=True)
    ]
    np.testing.assert_allclose(sparse.totals(index, [weights], rows, places)[0], expected, 1e-4)


@pytest.mark.parametrize("prefix", [1, 40, 64, 65, 150])
def test_one_factor_solves_ridge_for_every_prefix(prefix):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(151, 20)).astype(np.float32) / 4
    known, asked = points[:150], points[150:]
    labels = np.eye(3, dtype=np.float32)[rng.integers(3, size=150)]
    noise = rng.uniform(0.5, 2, 150).astype(np.float32)
    model = ridge.fit(known @ known.T, noise, labels)

    def solved(point, size):
        gram = known[:size] @ known[:size].T + np.diag(noise[:size])
        return point @ known[:size].T @ np.linalg.solve(gram, labels[:size])

    found, _ = ridge.predict(model, asked @ known.T, np.arange(150)[None] < prefix)
    np.testing.assert_allclose(found, solved(asked, prefix), atol=1e-3)
    np.testing.assert_allclose(
        model.foreseen[prefix - 1], solved(known[prefix - 1], prefix - 1), atol=1e-3
    )


def test_p_values_fall_strictly_even_past_everything_seen():
    prior = np.random.default_rng(0).normal(size=5_000)
    found = p_values(np.linspace(-2, 60, 2_000), prior)
    assert (np.diff(found) < 0).all()
    assert 0 < found[-1] < found[0] <= 1


@pytest.mark.parametrize("shape", [0.05, 0.25])
def test_the_tail_is_as_heavy_as_the_scores(shape):
    rng = np.random.default_rng(0)
    prior, new = (rng.pareto(1 / shape, size) for size in (16_000, 1_000_000))
    found = p_values(new, prior)
    for share in (1e-3, 1e-4):
        assert share / 3 < (found < share).mean() < share * 3


def test_the_shipped_honest_scores_fit_their_own_tail():
    model = shipped_model()
    scores = model.fuse(model.honest)
    found = p_values(scores, scores)
    assert (found < 1e-3).sum() < 2e-3 * len(found)
    assert (found < 1e-5).sum() <= 1


@pytest.mark.parametrize("view", ["code", "message", "foreign", "content", "oddity"])
def test_a_view_can_raise_the_alarm_whatever_the_clock_and_headers_say(view):
    model = shipped_model()
    scores = np.zeros((1, len(COLUMNS)), np.float32)
    scores[0, [COLUMNS.index("clock"), COLUMNS.index("headers")]] = -8
    scores[0, [COLUMNS.index(view), PROFILE]] = 11, 2
    assert p_values(model.fuse(scores), model.fuse(model.honest))[0] < 0.01


def test_a_score_is_credited_to_the_measure_that_raised_it():
    columns = np.array([[0, 1, 1]], np.int16)
    leaves = np.array([[-3, -2, 2, 3]], np.float32)
    forest = Forest(columns, np.zeros((1, 3), np.float32), leaves)
    assert forest.raised_by(np.array([1, 1, 1], np.float32)) == [0, 1]
    assert forest.raised_by(np.array([1, -1, 1], np.float32)) == [0]
    assert forest.raised_by(np.array([-1, 1, 1], np.float32)) == [1]


@pytest.mark.parametrize("value", [0, 1 / 3, 1, 250])
def test_rounding_noise_does_not_choose_a_tree_s_branch(value):
    forest = Forest(np.zeros((1, 1), np.int16), np.float32([[value]]), np.float32([[0, 1]]))
    noisy = value + max(value, 1) * np.float32([[-3e-7], [0], [3e-7]])
    assert len(set(forest(noisy).tolist())) == 1
