import pytest

from stylo_audit.encoder.features import featurize
from stylo_audit.history.changes import Change, FileChange
from stylo_audit.history.commits import Commit, Signature
from stylo_audit.history.hunks import diff
from stylo_audit.scoring.model import members
from stylo_audit.snippets.extract import extract
from stylo_audit.views import fit, message
from stylo_audit.views.clock import Clock
from stylo_audit.views.code import CodeStyle
from stylo_audit.views.table import HABITS, VIEWS

WHO = Signature("Ada Demo", "ada@demo.invalid", 1_767_225_600 + 2 * 86_400 + 3_600, -330)


def style(path, text):
    snippets = extract(Change([FileChange(path, "added", hunks=diff("", text), after=text)]))
    features = featurize([s.text for s in snippets], [s.language for s in snippets])
    return CodeStyle().read_style(snippets, features)


def wording(text):
    return message.Message().read_commit(Commit("", "", (), WHO, WHO, text)).answers


def test_every_view_feeds_an_alarm_and_has_names_of_its_own():
    assert members().any(axis=1).all()
    assert members().any(axis=0).all()
    assert len(set(HABITS)) == len(HABITS)
    assert len({view.name for view in VIEWS}) == len(VIEWS)


def test_each_language_has_its_own_features_and_habits():
    text = "if (ready) {\n\t/* Start now. */\n\tstart(first,second);\n}\n"
    c, java = (style(path, text) for path in ("app.c", "App.java"))
    assert {"/* */ comments", "tab indents", "no space after commas"} <= set(c.answers.values())
    assert set(memoryview(c.bags["form"]).cast("I")).isdisjoint(
        memoryview(java.bags["form"]).cast("I")
    )


@pytest.mark.parametrize(
    "subject", ["Handle `a: b` keys", "`a: b` is a key", 'Revert "io: be quick"']
)
def test_a_quoted_colon_is_no_prefix(subject):
    assert wording(subject)["prefix"] == "no prefix before the subject"


@pytest.mark.parametrize(
    ("trailer", "named"),
    [
        ("Co-Authored-By: Claude Opus <noreply@example.invalid>", "Claude"),
        ("Assisted-by: Copilot", "Copilot"),
        ("Co-authored-by: Claude Demo <claude@demo.invalid>", None),
    ],
)
def test_an_assistant_is_told_from_a_person_of_that_name(trailer, named):
    assert wording(f"Tidy\n\n{trailer}\n").get("assistant") == named


def test_code_habits():
    found = style("app.py", "def f(a):\n    # lower\n    return '%s' % a\n")
    expected = {
        "single quotes",
        "% formatting",
        "lower-case comments",
        "functions without annotations",
    }
    assert expected <= set(found.answers.values())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_message_habits(newline):
    text = "fix(core): handled it. (#12)\n\n* one\n\nSigned-off-by: A <a@b.invalid>\n"
    found = wording(text.replace("\n", newline))
    assert found["prefix"] == "a Conventional Commits prefix"
    assert found["verb"] == "a first word ending in -ed"
    assert found["stop"] == "a full stop after the subject"
    assert (found["bullets"], found["sign-off"]) == ("lists with *", message.SIGNED_OFF)


def test_clock_habits_are_in_local_time():
    found = Clock().read_commit(Commit("", "", (), WHO, WHO, "")).answers  # Saturday 01:00 UTC
    assert (found["zone"], found["hours"], found["day"]) == (
        "-0530",
        "between 16:00 and 20:00",
        "on a weekday",
    )


def test_stems_match_a_message_to_names():
    assert fit.stems(["parsing the headers"], 9) == fit.stems(["the_header PARSING"], 9)
