"""The code and text views: how the added lines are written."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from stylo_audit.encoder.features import FAMILY_SHIFT, Bags, Family
from stylo_audit.snippets.extract import Snippet
from stylo_audit.views.bag import Answers, Habit, pack

SAMPLE = 16
"""Style is read from this many snippets of a commit. The risk view reads all of them."""

# For each habit, its answers and what shows them. The most frequent answer in a commit counts.
_CHOICES = {
    "quotes": {"single quotes": r"[ (\[=]'[^'\n]", "double quotes": r'[ (\[=]"[^"\n]'},
    "formatting": {
        "f-strings": r"[ (\[=]f[\"']",
        "str.format": r"[\"']\.format\(",
        "% formatting": r"[\"'] % [\w(]",
    },
    "annotations": {
        "annotated functions": r"\) -> ",
        "functions without annotations": r"def \w+\([^:\n]{0,200}\):",
    },
    "comments": {
        "capitalised comments": r"# [A-Z][a-z]",
        "lower-case comments": r"# (?!type:|noqa|pragma|pylint)[a-z]",
        "no space after #": r"#[A-Za-z]{2,20} ",
    },
    "docstrings": {
        "docstrings that start on the first line": r':\n *"""\w',
        "docstrings that start on the second line": r':\n *"""\n',
        "docstrings in single quotes": r":\n *'''",
    },
    "names": {
        "snake_case variables": r"\n\s{0,40}[a-z]+_[a-z_]+ ?= ?",
        "camelCase variables": r"\n\s{0,40}[a-z]+[A-Z]\w* ?= ?",
    },
    "commas": {"a space after commas": r", \w", "no space after commas": r",\w"},
    "indent": {"tab indents": r"\n\t", "space indents": r"\n  "},
    "wrapping": {
        "hanging indents": r"\(\n",
        "backslash continuations": r"\\\n",
        "arguments aligned with their bracket": r"\([^()\n]{1,100},\n",
    },
}
_PATTERNS = {
    habit: {answer: re.compile(pattern) for answer, pattern in answers.items()}
    for habit, answers in _CHOICES.items()
}
HABITS = (*(Habit(name, "code") for name in _CHOICES), Habit("width", "code"))


def sample(snippets: list[Snippet]) -> list[Snippet]:
    """The longest snippets, taken from each file in turn, with Python files first."""
    by_file = defaultdict(list)
    for snippet in sorted(snippets, key=lambda s: (s.kind == "text", -len(s.text))):
        by_file[snippet.path].append(snippet)
    chosen: list[Snippet] = []
    for turn in zip_longest(*by_file.values()):
        chosen += filter(None, turn)
        if len(chosen) >= SAMPLE:
            break
    return chosen[:SAMPLE]


def bags(snippets: Sequence[Snippet], features: Bags, first: int) -> Iterator[tuple[str, bytes]]:
    """One commit's bags. Its snippets are the rows of `features` from `first` on."""
    starts = features.starts[first : first + len(snippets) + 1]
    ids = features.ids[starts[0] : starts[-1]]
    python = np.repeat(np.array([s.kind != "text" for s in snippets], bool), np.diff(starts))
    form = ids >> FAMILY_SHIFT <= Family.SYNTAX
    for name, keep in (("form", python & form), ("words", python & ~form), ("text", ~python)):
        if keep.any():
            yield name, pack(ids[keep])


def answers(snippets: Sequence[Snippet]) -> Answers:
    code = "\n".join(s.text[:1500] for s in snippets if s.kind != "text")[:6000]
    found = {}
    for habit, patterns in _PATTERNS.items():
        count, answer = max((len(p.findall(code)), answer) for answer, p in patterns.items())
        if count:
            found[habit] = answer
    lines = code.split("\n")
    if len(lines) >= 5:
        wide = max(map(len, lines)) > 100
        found["width"] = "lines over 100 columns" if wide else "lines within 100 columns"
    return found
