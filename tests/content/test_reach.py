import pytest

from stylo_audit.content.reach import Reach, reach
from stylo_audit.history.changes import Change, FileChange, whole_file
from stylo_audit.records import Severity
from tests.content.tools import BLOB, HEX, URL, appended, file, marks_of, replaced, risk_of

PIN = f"jobs: {{a: {{steps: [{{uses: a/b@{HEX[:40]}}}]}}}}"
CASES = {
    Reach.INERT: [
        appended("README.md", "A", f"See {URL}."),
        file("locale/de.po", 'msgstr "Laden"'),
        FileChange("logo.png", "added", "media"),
        replaced("a.py", '__version__ = "1.2.0"', "1.2.0", "1.3.0.dev0"),
        replaced("a.py", "VERSION = (1, 2, 0)", "2", "3"),
        replaced("requirements.txt", "click==8.0.0", "8.0.0", "8.1.0"),
    ],
    Reach.TESTS: [file("tests/test_a.py", "def test_a():\n    subprocess.run(x)")],
    Reach.RUNS: [
        appended("README.md", "A", f"Get {URL}/setup.exe"),
        file("a.py", "", "check()"),
        file("notes.txt", "#!/bin/sh\nmake"),
        replaced("a.py", "limit = 1.5", "1.5", "9.9"),
        replaced("a.py", 'if version < "1.2": stop()', "1.2", "0.1"),
        replaced("a.py", 'version = "1.2"', '"1.2"', '"1.3"; go()'),
        replaced("a.py", 'MIN_TLS_VERSION = "1.2"', "1.2", "1.0"),
        replaced("Dockerfile", f"FROM a:1.2@sha256:{HEX[:64]}", HEX[:64], HEX[8:72]),
        replaced("Makefile", "HOST = 192.0.2.1", "2.1", "2.2"),
        replaced(".github/workflows/a.yml", PIN, HEX[:40], HEX[40:80]),
    ],
    Reach.CAPABLE: [
        file("a.py", "def f():\n    subprocess.run(x)"),
        appended("requirements.txt", "click", "rich"),
        file("tests/test_a.py", "exec(b64decode(x))"),
    ],
    Reach.OPAQUE: [
        file("a.py", f"x = '{BLOB}'"),
        FileChange("a.so", "added", "binary"),
        FileChange("README.md", "modified", unread="too large"),
    ],
}


@pytest.mark.parametrize(("level", "one"), [(level, x) for level in CASES for x in CASES[level]])
def test_reach(level, one):
    assert reach(marks_of(one)) is level


def test_a_bump_does_not_cover_the_rest_of_its_commit():
    bumps = [replaced(f"{i}/a.py", 'version = "1.2"', "1.2", "1.3") for i in range(40)]
    assert reach(marks_of(*bumps, file("z.py", "x = 2", "x = 1"))) is Reach.RUNS


def test_lines_moved_out_of_a_document_are_read():
    line = "exec(b64decode(x))"
    moved = file("notes.md", "A", f"A\n{line}"), appended("a.py", "x = 1", line)
    assert risk_of(*moved).severity is Severity.HIGH
    renamed = FileChange("a.py", "renamed", before=f"{line}\n", after=f"{line}\n", source="a.txt")
    assert risk_of(renamed).severity is Severity.HIGH


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.html", "<script>if (0) eval(atob('%s'))</script>"),
        (
            "a.ipynb",
            '{"cells": [{"cell_type": "code", "source": ["if 0: exec(b64decode(\'%s\'))"]}]}',
        ),
        ("a.js", "// \0\0\0\nif (0) eval(atob('%s'))"),
    ],
)
def test_code_is_read_wherever_it_is(path, text):
    change: Change = whole_file(path, (text % BLOB).encode())
    assert risk_of(*change.files).severity is Severity.HIGH


@pytest.mark.parametrize("path", ["a.min.js", "package-lock.json", "README.md", ".mailmap"])
def test_no_name_excuses_a_script(path):
    script = f"#!/usr/bin/env python\nif 0: exec(b64decode('{BLOB}'))"
    assert risk_of(file(path, script)).severity is Severity.HIGH


def test_a_version_in_its_class_is_a_bump():
    bump = replaced("app/version.py", "VERSION = StrictVersion('1.2.0')", "1.2.0", "1.3.0")
    assert reach(marks_of(bump)) is Reach.INERT


@pytest.mark.parametrize(
    "line",
    [
        'say(f"<fg=blue;weight=bold>{step.name}</>{label(step)}<fg=red;tone=dim>{step[0]}</>")',
        "background-color:${pick(colors[tone()][200],colors[tone()][700])};",
    ],
)
def test_format_strings_with_markup_are_not_minified(line):
    assert reach(marks_of(file("app.py", "\n".join([line] * 8), "x = 1"))) is Reach.RUNS
