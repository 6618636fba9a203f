import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylo_audit.research.stylometry.edits import blacken, rename
from stylo_audit.research.stylometry.neighbours import Neighbours
from stylo_audit.research.stylometry.snippets import Snippets
from tests.support import run


@given(st.integers(0, 1000), st.booleans())
def test_accuracy_equals_a_plain_search(seed, strict):
    random = np.random.default_rng(seed)
    author, commit, file = random.permutation(30) % 3, *random.integers(8, size=(2, 30))
    vectors = random.normal(size=(30, 4))
    right = 0
    for i in range(30):
        barred = (commit == commit[i]) | (file == file[i]) if strict else np.arange(30) == i
        right += author[np.where(barred, -np.inf, vectors @ vectors[i]).argmax()] == author[i]
    found = Neighbours(Snippets([""] * 30, author, author, commit, file, file, file > 0), vectors)
    assert found.accuracies(3, strict) == pytest.approx([right / 30] * 5)


def test_renaming_touches_only_what_the_function_binds():
    code = "def größe(self, n=1):\n    for k in n:\n        out = g(n=k).n\n    return 'n', out"
    expected = "def v0(self, v1=1):\n    for v2 in v1:\n        v3 = g(n=v2).n\n    return 'n', v3"
    assert rename(code) == expected


def test_black_formats_what_it_can_read():
    assert blacken("def f( x ):\n  return 'a'") == 'def f(x):\n    return "a"'
    assert blacken("def f():\n  print 'a'") == "def f():\n  print 'a'"


def test_one_command_prints_the_tables_and_draws_the_figure(corpus, trained, tmp_path):
    options = ["--edits", "--figure", "map.png"]
    outcome = run(tmp_path, "research", "benchmark", corpus.dataset, *trained.values(), *options)
    assert outcome.status == 0, outcome.err
    seen, unseen, heads, costs, edits = (
        {row.split(" | ")[0][2:]: row.strip("| ").split(" | ")[1:] for row in table.split("\n")[4:]}
        for table in outcome.out.split("### ")[1:]
    )
    assert "shipped" not in seen
    assert float(unseen["shipped"][-1]) > 90
    assert float(heads["soft-attention"][0]) > 60
    assert "infonce" not in heads
    assert costs["self-attention, published"][0] == "114.0M"
    assert edits["infonce"][0] == " / ".join(unseen["infonce"])
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
