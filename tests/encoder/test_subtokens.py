import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylo_audit.cli import run
from stylo_audit.encoder.conventions import split_by_convention
from stylo_audit.encoder.splitter import Splitter
from stylo_audit.encoder.subtokens import LONGEST_NAME, Memo, subtokens

quick = settings(derandomize=True, max_examples=40, deadline=None)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("metamodelength", "meta mode length"),
        ("simpleblogsearch", "simple blog search"),
        ("ID_REQUESTRESPONSE", "id request response"),
        ("test_writestartdocument2", "test write start document 2"),
        ("größe_getuserpassword", "größe get user password"),
        ("12345678", "12345678"),
        ("", ""),
    ],
)
def test_run_together_words_come_apart(name, words):
    assert subtokens([name]) == [tuple(words.split())]


def test_whole_words_stay_whole():
    words = ["interface", "information", "threshold", "password", "notification", "format"]
    assert subtokens(words) == [(word,) for word in words]


def test_a_long_name_is_split_and_a_blob_is_not():
    words = ("request", "handler", "timeout", "message") * 5
    blob = "requesthandler" * LONGEST_NAME
    assert subtokens(["".join(words), f"{blob}_end"]) == [words, (blob, "end")]


@quick
@given(st.lists(st.text(max_size=20) | st.text("aeinrstAT_1", max_size=60), max_size=8))
def test_splitting_only_adds_boundaries(names):
    for name, words in zip(names, subtokens(names), strict=True):
        assert all(words)
        assert "".join(words) == "".join(split_by_convention(name))
        assert len(words) >= len(split_by_convention(name))


def test_a_close_call_does_not_depend_on_the_batch():
    splitter, text = Splitter(), "metamodelength"
    others = ["readallfiles" + "s" * extra for extra in range(9)]
    for logit in splitter.logits([text])[0][1:]:
        for threshold in (logit, np.nextafter(logit, -np.inf)):
            splitter.threshold = float(threshold)
            assert splitter.split([text, *others])[0] == splitter.split([text])[0]


def test_each_text_is_computed_once_until_the_memo_is_full():
    batches = []
    memo = Memo(lambda texts: batches.append(texts) or [tuple(text) for text in texts], limit=3)
    memo(["ab", "c", "ab"])
    memo(["c"])
    assert memo(["c", "d", "e"]) == {"c": ("c",), "d": ("d",), "e": ("e",)}
    memo(["c"])
    assert batches == [["ab", "c"], ["d", "e"], ["c"]]


def test_the_command_prints_a_line_for_each_identifier(capsys):
    assert run(["split", "getuserName", "", "two\nlines\x1b"]) == 0
    assert capsys.readouterr().out == "get user name\n\ntwo lines\n"


def test_the_command_runs_without_torch():
    code = "import sys; sys.modules['torch'] = None; from stylo_audit.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "split", "getuser"], capture_output=True)
    assert (done.returncode, done.stdout.split()) == (0, [b"get", b"user"])
