from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stylo_audit.profiles import epochs


@given(st.integers(0, 3_000))
def test_epochs_tile_history(end):
    spans = epochs.epochs(0, end)
    assert [position for span in spans for position in span] == list(range(end))
    assert all(epochs.epoch_at(span[-1], end) == span for span in spans)


def test_the_sample_is_bounded_and_a_prolific_author_leaves_room():
    writer = np.zeros(5_000, np.int64)
    writer[2_100:3_100:50] = 1
    chosen = epochs.members(SimpleNamespace(writer=writer), 4_864, 4_900)
    assert len(chosen) == epochs.SAMPLE + 36
    assert (np.diff(chosen) > 0).all()
    assert np.count_nonzero(writer[chosen] == 1) == 20
