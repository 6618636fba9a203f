"""No pattern that is given to Python's backtracking engine takes more than linear time."""

import ast
import re

import pytest

from tests.patterns.backtracking import slow_text
from tests.patterns.uses import all_uses, uses_in

SHORT_INPUT = {
    "claude|copilot|cursor": "it reads at most 200 characters of a trailer",
}
"""A part of each pattern that is excused, and why."""
CURE = (
    "Anchor it with \\A if it is only ever matched at the start, make its loops take different "
    "characters, let it match what is never closed, or give it to RE2."
)


def test_every_pattern_takes_linear_time():
    uses = all_uses()
    slow = [
        f"{use.where}: {use.method} of {use.pattern!r} is slow on {text[0]!r} + {text[1]!r} * n"
        for use in uses
        if not any(part in use.pattern for part in SHORT_INPUT if isinstance(use.pattern, str))
        if (text := slow_text(use.pattern, use.method, use.flags))
    ]
    assert len(uses) > 100
    assert not slow, "\n".join([*slow, CURE])


@pytest.mark.parametrize(
    ("method", "slow", "linear"),
    [
        ("match", r"(a+)+b", r"(a++)+b"),
        ("match", r"(?:\w|\d)*!|(?:ab|a|b)*!", r"(?:ab|b)*!"),
        ("match", r"\s*,?\s*x", r"\s*+,?\s*x"),
        ("fullmatch", r".*=.*", r"(?s).*=.*"),
        ("search", r"\s+$", r"(?<!\s)\s+$"),
        ("search", r"\w+=", r"\b\w+="),
        ("search", r"(?m)^\s*x", r"(?m)^[ \t]*x"),
        ("search", r"(?i)A[a-z]*!", r"A[a-z]*!"),
        ("search", r"a(?=.*b)", r"a(?=b)"),
        ("search", r"a.{0,5000}b", r"a.{0,50}b"),
        ("finditer", r"a(?:.*b)?", r"a(?:[^a]*b)?"),
        ("finditer", r"(?s)/\*.*?\*/", r"(?s)/\*.*?(?:\*/|\Z)"),
        ("finditer", rb'"(?:[^"\\]|\\.)*+"', rb'(?s)"(?:[^"\\]|\\.)*+"?'),
        ("finditer", r"[A-Z]+s|.", r"[A-Z]+s|[A-Z]+"),
    ],
)
def test_the_analysis_tells_slow_patterns_from_their_cures(method, slow, linear):
    assert slow_text(slow, method)
    assert not slow_text(linear, method)


def test_patterns_are_found_with_their_flags_and_methods():
    source = """
ONE = re.compile(PART + "+", re.MULTILINE)
ONE.match(text), ONE.sub("", text)
TABLE = [re.compile("b+")]
re.search(f"{PART}{unknown}*", text, flags=re.I)
"""
    found = {use[1:] for use in uses_in(ast.parse(source), {"re": re, "PART": "a"}, "")}
    assert found == {
        ("a+", "match", re.MULTILINE),
        ("a+", "finditer", re.MULTILINE),
        ("b+", "finditer", 0),
        ("ax*", "search", re.I),
    }
