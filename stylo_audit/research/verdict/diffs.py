"""Checks what a finding says about its commit's diff against `git show`."""

import re
from functools import cached_property
from posixpath import splitext

from stylo_audit.history.repo import Repo
from stylo_audit.records import RAISES, Excerpt
from stylo_audit.research.verdict.log import git

_PLACE = re.compile(r"the code at (.*):(\d+) is out of place")
_ABILITY = re.compile(rf"(.*?):(\d+) .*?{RAISES}: `(.*?)…?`")
_HOST = re.compile(r"\b(?:to|from|with) ((?:[a-z\d-]+\.)+[a-z\d]+)\b(?:/([\w-]+))?")
"""A file need not spell a forge, only the owner."""
_WORD = re.compile(r"[A-Za-z][a-z]{2,}|[A-Z]{3,}(?![a-z])")
# What the added lines must hold for a habit to be theirs.
_SIGNS = {
    "single quotes": "'",
    "double quotes": '"',
    "tab indents": r"(?m)^\t",
    "space indents": r"(?m)^ ",
    "f-strings": r"""(?i)fr?["']""",
    "% formatting": "%",
    "str.format": r"\.format\(",
    "annotated functions": r"(?s)(def |function\b|\().*(->|:)",
    "functions without annotations": r"def |function\b|=>|\) *\{",
    "backslash continuations": r"(?m)\\\r?$",
    "camelCase variables": "[a-z0-9][A-Z]",
    "snake_case variables": "[a-z0-9]_[a-z]",
    "capitalised comments": r"(#|//) *[A-Z]",
    "lower-case comments": r"(#|//) *[a-z]",
    "docstrings in single quotes": "'''",
    "docstrings that start on the first line": r"(\"{3}|'{3}) *\S",
    "docstrings that start on the second line": r"(?m)(\"{3}|'{3})\s*$",
    "arguments aligned with their bracket": r"(?m)[(\[].*,\s*$",
    "arrow functions": "=>",
    "lines over 100 columns": r"(?m)^.{101}",
}


def _without_addresses(line: str) -> str:
    return re.sub(r"\w+://\S+|\s+", "", line)


class Diff:
    """A merge is compared with its first parent."""

    def __init__(self, repo: Repo, sha: str) -> None:
        self._repo, self._sha = repo, sha

    def holds(self, view: str, text: str, subject: str) -> bool | None:
        """None if the sentence says nothing that the diff can tell."""
        if place := _PLACE.match(text):
            if "\0" in self._file(place[1]):  # git shows no lines of a binary
                return None
            is_added = int(place[2]) in self._added_numbers(place[1])
            return is_added and self._names_are_new(place[1], text)
        if able := _ABILITY.fullmatch(text):
            path, number, code = able[1], int(able[2]), able[3]
            if number not in self._added_numbers(path):
                return False
            return self._file(path).split("\n")[number - 1].strip().startswith(code)
        if text.startswith("the subject shares no word"):
            lines = "\n".join([*self.paths, self._lines("+"), self._lines("-")])
            said, done = ({x.lower() for x in _WORD.findall(one)} for one in (subject, lines))
            return said.isdisjoint(done)
        if habit := re.match("its new code has (.*?); ", text):
            sign = _SIGNS.get(habit[1])
            return bool(re.search(sign, self._lines("+"))) if sign else None
        if view == "content" and re.match(r"\S*[./]\S* ", text):
            named = next((path for path in self.paths if text.startswith(f"{path} ")), None)
            if named is None:
                return False
            there = self._file(named).lower()
            hosts = (owner or host for host, owner in _HOST.findall(text))
            return all(host in there or host in self.paths for host in hosts)
        return None

    def shows(self, excerpt: Excerpt) -> bool:
        """Whether the file has the excerpt's lines. A long one may be cut, and ends in "…"."""
        there = "".join(self._file(excerpt.path).split())
        lines = ("".join(line.removesuffix("…").split()) for line in excerpt.text.split("\n"))
        return excerpt.path in self.paths and all(line in there for line in lines)

    def removes(self, excerpt: Excerpt) -> bool:
        """Whether the old version has these lines there, and the new one lacks the main one."""
        old = git(self._repo, "cat-file", "blob", f"{self._sha}^:{excerpt.path}").split("\n")
        shown = [line.removesuffix("…").strip() for line in excerpt.text.split("\n")]
        pairs = zip(old[excerpt.line - 1 :], shown, strict=False)
        is_there = [line.strip().startswith(one) for line, one in pairs] == [True] * len(shown)
        return is_there and shown[max(excerpt.focus - excerpt.line, 0)] in self._lines("-")

    def removes_twin(self, excerpt: Excerpt) -> bool:
        """Whether the diff also removes the excerpt's lines, but for their addresses."""
        removed = {*map(_without_addresses, self._lines("-").split("\n"))}
        return removed.issuperset(map(_without_addresses, excerpt.text.split("\n")))

    def _names_are_new(self, path: str, text: str) -> bool:
        """Whether the file has each quoted name, and the commit said to lack them does."""
        names = re.findall("`(.*?)`", text)
        if not all(name in self._file(path) for name in names):
            return False
        if "new to that file" in text:
            before = git(self._repo, "cat-file", "blob", f"{self._sha}^:{path}")
            return set(names).isdisjoint(re.findall(r"\w+", before))
        if not (unused := re.search(r"did not use as of (\w+)$", text)):
            return True
        search = "grep", "-lwF", *(f"-e{name}" for name in names), unused[1]
        return not git(self._repo, *search, "--", f"*{splitext(path)[1]}")

    @cached_property
    def paths(self) -> list[str]:
        return [*filter(None, self._show("-z", "--name-only").split("\0"))]

    @cached_property
    def _patch(self) -> str:
        return self._show("-U0")

    def _lines(self, sign: str) -> str:
        lines = (line for line in self._patch.split("\n") if not line.startswith(sign * 3 + " "))
        return "\n".join(line[1:] for line in lines if line.startswith(sign))

    def _added_numbers(self, path: str) -> set[int]:
        """With the few lines around each hunk, since two diffs may split a change differently."""
        heads = re.findall(r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))? @@", self._show("-U3", "--", path))
        return {n for at, size in heads for n in range(int(at), int(at) + int(size or 1))}

    def _file(self, path: str) -> str:
        return git(self._repo, "cat-file", "blob", f"{self._sha}:{path}")

    def _show(self, *arguments: str) -> str:
        options = "--format=", "--no-renames", "--diff-merges=first-parent"
        return git(self._repo, "--literal-pathspecs", "show", *options, self._sha, *arguments)
