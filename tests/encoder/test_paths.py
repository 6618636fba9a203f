import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from stylo_audit.encoder.paths.batches import ContextTable
from stylo_audit.encoder.paths.contexts import node_kinds, path_contexts
from stylo_audit.encoder.paths.design import Design
from stylo_audit.encoder.paths.networks import ContextEncoder
from stylo_audit.encoder.paths.tries import build_trie, final_states
from stylo_audit.encoder.paths.vocabulary import UNKNOWN, PathVocabulary, learn_vocabulary

CODE = (
    "def f(a, b):\n    # why\n    if a:\n        return [g(b[0] + 1) for c in a]\n    return None"
)


def triples(text, most=10_000, bounded=False):
    found = path_contexts(text, most, bounded)
    names = {number: name for name, number in node_kinds().items()}
    return {
        (found.leaves[a], tuple(names.get(kind) for kind in path), found.leaves[b])
        for (a, b), path in zip(found.pairs, found.paths, strict=True)
    }


def test_a_path_climbs_to_the_lowest_common_ancestor_and_down():
    assert triples("f(x) + y") >= {
        ("f", ("call", "argument_list"), "x"),
        ("x", ("argument_list", "call", "binary_operator"), "y"),
        ("+", ("binary_operator",), "y"),
    }


def test_comments_are_one_token_and_punctuation_is_gone():
    code = 'def f():\n    """Prose."""\n    return g("a b")  # more prose'
    leaves = ["def", "f", "comment", "return", "g", '"a b"', "comment"]
    assert path_contexts(code, 9, True).leaves == leaves


def test_the_bounds_keep_exactly_the_near_and_short_paths():
    free, bounded = (path_contexts(CODE, 10_000, bounded) for bounded in (False, True))
    assert len(free.pairs) == len(free.leaves) * (len(free.leaves) - 1) // 2
    near = [(a, b, p) for (a, b), p in zip(free.pairs, free.paths, strict=True) if b - a <= 4]
    short = {(a, b) for a, b, path in near if len(path) <= 7}
    assert set(map(tuple, bounded.pairs)) == short
    assert len(short) < len(near)


def test_the_draw_repeats_however_the_file_was_saved():
    assert triples(CODE, 20) == triples("\ufeff" + CODE.replace("\n", "\r\n") + "\r\n", 20)


@given(st.text() | st.text("abc ()[]:=#'\n"), st.booleans())
def test_any_text_has_some_contexts(text, bounded):
    found = path_contexts(text, 5, bounded)
    assert 1 <= len(found.pairs) == len(found.paths) <= 5
    assert np.all(found.pairs < len(found.leaves))


def test_sentencepiece_covers_the_names_that_whole_words_lose():
    leaves = ["arraySplitter", "split_array", "join", "+="] * 5
    pieces, whole = (learn_vocabulary(leaves, 1_000, pieces) for pieces in (True, False))
    for vocabulary in (pieces, whole, PathVocabulary(pieces.data, True)):
        assert vocabulary.encode("arraySplit") == vocabulary.encode("split_array")[::-1]
        assert UNKNOWN not in vocabulary.encode("+=")
    assert whole.encode("joinarray") == (UNKNOWN,)
    assert pieces.encode("joinarray") == pieces.encode("join") + pieces.encode("array")


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=5).map(tuple), min_size=1))
def test_sharing_prefixes_gives_what_a_plain_lstm_gives(paths):
    torch.manual_seed(0)
    cell, embeddings = torch.nn.LSTMCell(4, 4), torch.randn(3, 4)
    found = final_states(cell, embeddings, build_trie(paths, "cpu"))
    for path, hidden in zip(paths, found, strict=True):
        state = None
        for node in path:
            state = cell(embeddings[node], state)
        assert torch.allclose(hidden, state[0], atol=1e-6)


def test_damping_changes_only_the_contexts_of_a_repeated_leaf():
    found = path_contexts("f(x, x, y)", 99, True)
    batch = ContextTable([found]).batch(np.arange(1), PathVocabulary(b"f\nx\ny", False), 99, "cpu")

    def encoded(damping):
        torch.manual_seed(0)
        return ContextEncoder(Design("infonce", 4, 4, 4, 99, False, True, damping=damping))(batch)

    changed = (encoded(0) != encoded(0.5)).any(dim=1).tolist()
    assert changed == ["x" in (found.leaves[a], found.leaves[b]) for a, b in found.pairs]
    assert not all(changed)
