import base64
import random

import pytest

from stylo_audit.history.changes import Change, FileChange
from stylo_audit.history.commits import Commit, Signature
from stylo_audit.history.hunks import diff
from stylo_audit.snippets.extract import extract
from stylo_audit.views import code, headers, message, risk
from stylo_audit.views.risk import Role, Trait

NOISE = base64.b64encode(random.Random(0).randbytes(300)).decode()
WHO = Signature("Ada Demo", "ada@demo.invalid", 1_767_225_600 + 2 * 86_400 + 3_600, -330)


def changed(path, after, before="pass\n"):
    change = Change(
        [FileChange(path, "modified", hunks=diff(before, after), before=before, after=after)]
    )
    return change, extract(change)


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("src/app.c", Role.CODE),
        ("tests/test_app.py", Role.TEST),
        ("docs/index.rst", Role.DATA),
        ("requirements/dev.txt", Role.INSTALL),
        ("pkg/Setup.py", Role.INSTALL),
        (".github/workflows/ci.yml", Role.CI),
        (".vscode/tasks.json", Role.EDITOR),
    ],
)
def test_roles(path, role):
    assert risk.role_of(path) is role


@pytest.mark.parametrize(
    ("text", "traits"),
    [
        ("total = price * count\n", Trait(0)),
        (f"digest = '{'0123456789abcdef' * 4}'\nother = '{'fedcba9876543210' * 4}'\n", Trait(0)),
        (f"data = '{NOISE}'\n", Trait.OPAQUE),
        ("".join(f"'{NOISE[i : i + 64]}'\n" for i in range(0, 384, 64)), Trait.OPAQUE),
        ("exec(base64.b64decode(data))\n", Trait.EXECUTE | Trait.DECODE),
        ("x = 1;" + " " * 200 + "y = 2\n", Trait.HIDDEN),
        ("x = 1  # \u202e\n", Trait.HIDDEN),
    ],
)
def test_traits(text, traits):
    assert risk.marks(*changed("app.py", text), False)[0].traits == traits


def test_a_host_that_the_file_already_had_is_not_kept():
    before = "a = 'https://old.example.invalid/a'\n"
    after = before + "b = ['https://old.example.invalid/b', 'https://user@new.example.invalid']\n"
    hosts = {
        host for mark in risk.marks(*changed("app.py", after, before), False) for host in mark.hosts
    }
    assert hosts == {"new.example.invalid"}


def test_one_odd_hunk_is_marked_among_thousands():
    lines = [f"value_{i} = 'https://host{i}.example.invalid'\n" for i in range(6_000)]
    lines[4_321] = f"blob = '{NOISE}'\n"
    (mark,) = [m for m in risk.marks(*changed("app.py", "".join(lines)), False) if m.traits]
    assert mark.line <= 4_322 < mark.line + 60


def test_code_habits():
    _, snippets = changed("app.py", "def f(a):\n    # lower\n    return '%s' % a\n")
    expected = {
        "single quotes",
        "% formatting",
        "lower-case comments",
        "functions without annotations",
    }
    assert expected <= set(code.answers(snippets).values())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_message_habits(newline):
    text = "fix(core): handled it. (#12)\n\n* one\n\nSigned-off-by: A <a@b.invalid>\n"
    found = message.answers(Commit("", "", (), WHO, WHO, text.replace("\n", newline)))
    assert found["prefix"] == "a Conventional Commits prefix"
    assert found["verb"] == "a first word ending in -ed"
    assert found["stop"] == "a full stop after the subject"
    assert (found["bullets"], found["sign-off"]) == ("lists with *", message.SIGNED_OFF)


def test_clock_habits_are_in_local_time():
    found = headers.answers(Commit("", "", (), WHO, WHO, ""))  # Saturday 01:00 UTC
    assert (found["zone"], found["hours"], found["day"]) == (
        "-0530",
        "between 16:00 and 20:00",
        "on a weekday",
    )


def test_stems_match_a_message_to_names():
    assert message.stems(["parsing the headers"], 9) == message.stems(["the_header PARSING"], 9)
