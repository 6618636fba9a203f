"""Parsers that crash or never finish, and the process that contains them."""

import ctypes
import os
import signal
import time

import pytest

from stylo_audit import embed
from stylo_audit.errors import AuditError
from stylo_audit.languages import isolation, python, ruby, shell
from stylo_audit.languages.isolation import MOST_CRASHES, NotParsedError, isolated, watched
from tests.languages import fuzz

# Each overflows the buffer that a scanner keeps its state in.
OVERFLOWS = [
    (ruby.LANGUAGE, b"f " + (b"<<" + b"A" * 240 + b",") * 4 + b"<<" + b"B" * 43 + b"\n"),
    (python.LANGUAGE, b"".join(b" " * i + b"if x:\n" for i in range(600)) + b" " * 600 + b'"a"'),
]


@pytest.fixture
def child(request, monkeypatch):
    isolation.stop()
    monkeypatch.setattr(isolation, "_may_fork", getattr(request, "param", True))
    yield
    isolation.stop()


def obey(items):
    """Each item is a list of sources, which say what their parser does. Gives those that parsed."""
    isolation._job.spare_seconds = 0.1
    parsed = [[] for _ in items]
    for found, sources in zip(parsed, items, strict=True):
        for source in sources:
            try:
                with watched(source[:1].decode(), source, seconds=0.01):
                    while b"loop" in source:
                        pass
                    until = time.process_time() + (0.07 if b"slow" in source else 0)
                    while time.process_time() < until:
                        pass
                    if b"crash" in source:
                        ctypes.string_at(0)
            except NotParsedError:
                continue
            if b"later" in source:
                os.abort()
            if b"kill" in source:
                os.kill(os.getpid(), signal.SIGKILL)
            found.append(source.decode("ascii"))
    return parsed


@pytest.mark.parametrize("child", [True, False], ids=["forked", "spawned"], indirect=True)
def test_only_the_source_that_kills_the_child_is_refused(child):
    items = [[b"a"], [b"a", b"b crash", b"c"], [b"b loop", b"b"], [b"b later", b"b"]]
    assert isolated(obey, items) == [["a"], ["a", "c"], ["b"], ["b"]]


@pytest.mark.usefixtures("child")
def test_many_crashes_end_one_grammar_for_one_item():
    crashes = [b"a crash %d" % number for number in range(100 * MOST_CRASHES)]
    assert isolated(obey, [[*crashes, b"a", b"b"], [b"a"]]) == [["b"], ["a"]]


@pytest.mark.usefixtures("child")
def test_slow_sources_share_one_allowance():
    (parsed,) = isolated(obey, [[*(b"a slow %d" % number for number in range(1000)), b"b"]])
    assert len(parsed) <= 3 and parsed[-1] == "b"


@pytest.mark.usefixtures("child")
def test_other_failures_are_not_blamed_on_a_parser():
    with pytest.raises(AuditError, match="killed"):
        isolated(obey, [[b"a", b"kill"]])
    with pytest.raises(UnicodeDecodeError):
        isolated(obey, [[b"a\xff"]])
    assert isolated(obey, [[b"a"]]) == [["a"]]


@pytest.mark.parametrize("start", ["{", "{1", "{1..", "{12..3", "{.."])
def test_wide_characters_after_a_brace_parse_as_any_word_does(start):
    plain, wide = (
        f"for x in {start}{x},b}}; do :; done\n".encode() for x in ("abcd", "\U000f008e")
    )
    root = shell.LANGUAGE.parse(wide).root_node
    assert str(root) == str(shell.LANGUAGE.parse(plain).root_node)
    assert root.text == wide


@pytest.mark.parametrize("opener", ["<<{}", "<<~{}", "<<-'{}'", '<<"{}"'])
def test_a_heredoc_word_that_would_abort_the_ruby_parser_never_reaches_it(opener):
    def heredoc(word):
        return f"x = {opener.format(word)}\na\n{word}\n".encode()

    assert not ruby.LANGUAGE.parse(heredoc("A" * 255)).root_node.has_error
    with pytest.raises(NotParsedError):
        ruby.LANGUAGE.parse(heredoc("A" * 256))


def test_work_that_grows_faster_than_the_source_is_given_up_without_a_clock():
    commented_out = b"#     assert store.get(key, default) == expected\n" * 1_000
    assert python.LANGUAGE.parse(b"def f():\n    pass\n" + commented_out + b"x = 1\n")
    with pytest.raises(NotParsedError):
        shell.LANGUAGE.parse(b"a=(" * 20_000)


def test_generated_input_gets_the_same_outcome_every_time():
    cases = [case for language in fuzz.GRAMMARS for case in fuzz.sources(language, 20)]
    first = isolated(fuzz.outcomes, cases) + isolated(fuzz.outcomes, OVERFLOWS)
    assert first == isolated(fuzz.outcomes, cases) + isolated(fuzz.outcomes, OVERFLOWS)
    assert first.count(None) < len(first) / 20


def test_the_encoder_parses_in_the_child_alone(monkeypatch):
    monkeypatch.setattr("tree_sitter.Parser", None)
    assert embed(["def f(x):\n    return x\n"]).any()


def note(paths):
    """Adds a letter to each file, and says which process did."""
    for path in paths:
        with path.open("a") as file:
            file.write("x")
    return [os.getpid() for _ in paths]


def wait_forever(_items):
    time.sleep(3600)


@pytest.mark.parametrize("child", [True, False], ids=["forked", "spawned"], indirect=True)
def test_work_that_was_begun_is_done_once(child, tmp_path):
    paths = [tmp_path / "log"]
    isolation.begin(note, paths)
    assert isolated(note, [tmp_path / "other"]) == isolated(note, paths)
    assert paths[0].read_text() == "x"


def test_work_that_was_begun_never_answers_for_other_work(child):
    isolation.begin(obey, [[b"a"]])
    assert isolated(obey, [[b"b"]]) == [["b"]]


def test_nobody_waits_at_the_end_for_work_that_was_only_begun(child):
    isolation.begin(wait_forever, [0])
    pid = isolation._child.pid
    isolation.stop()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_a_crash_in_work_that_was_begun_is_contained(child):
    items = [[b"a", b"b crash"]]
    isolation.begin(obey, items)
    assert isolated(obey, items) == [["a"]]
