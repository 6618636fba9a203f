"""Cuts the lines that a commit's author really wrote into snippets."""

import re
from collections.abc import Iterator
from os.path import commonprefix
from typing import Literal

from msgspec import Struct

from stylo_audit.history.changes import Change, FileChange
from stylo_audit.history.hunks import Hunk, lines_of, runs_of
from stylo_audit.languages import Language
from stylo_audit.snippets.moved import OldLines
from stylo_audit.snippets.moved import essences as essences
from stylo_audit.snippets.origin import is_borrowed

MAX_LINES = 60
"""A longer hunk becomes several snippets."""
_BRIDGE = 2  # this many old lines between new ones do not end a snippet, nor do blank ones


class Snippet(Struct, frozen=True):
    path: str
    line: int
    text: str
    kind: Literal["function", "hunk", "text"]
    """A whole added function, other lines of code, or lines of a file with no `language`.

    A `function` meets the paper's rule once `functions.parses` holds for its text.
    """
    borrowed: bool
    """Vendored or generated: judged like the rest, but never learned."""
    language: Language | None = None


def extract(change: Change) -> list[Snippet]:
    """Everything added, less what was only moved, re-indented, re-quoted or re-wrapped."""
    old = OldLines(change.files)
    snippets: list[Snippet] = []
    for file in change.files:
        if file.hunks and (written := old.written(file)):
            borrowed = is_borrowed(file)
            for hunk in _with_awakened(file, written):
                for start, end in _runs(hunk, written, file.language):
                    snippets += _cut(file, hunk.line + start, hunk.added[start:end], borrowed)
    return snippets


def _with_awakened(file: FileChange, written: set[int]) -> list[Hunk]:
    """The file's hunks, and more for the lines that became code without being touched."""
    added = (range(hunk.line, hunk.line + len(hunk.added)) for hunk in file.hunks)
    if not (untouched := written.difference(*added)):
        return file.hunks
    lines = lines_of(file.after)
    hunks = runs_of((number, lines[number - 1]) for number in sorted(untouched))
    return sorted([*file.hunks, *hunks], key=lambda hunk: hunk.line)


def _runs(hunk: Hunk, written: set[int], language: Language | None) -> Iterator[tuple[int, int]]:
    """The runs of added lines that hold something new."""
    preamble = language and language.preamble
    closer = language and language.functions.closer
    start = end = -1
    for i, line in enumerate(hunk.added):
        if hunk.line + i not in written:
            if i == end and line.strip() and essences([line])[0].decode() in ("", closer):
                end += 1  # a closing bracket belongs to what it closes
            continue
        if hunk.line + i <= 2 and preamble and re.fullmatch(preamble, line):
            continue
        if start < 0:
            start = i
        elif i - end > _BRIDGE and sum(bool(x.strip()) for x in hunk.added[end:i]) > _BRIDGE:
            yield start, end
            start = i
        end = i + 1
    if start >= 0:
        yield start, end


def _dedented(lines: list[str]) -> str:
    """As `textwrap.dedent` gives them, in a fraction of its time."""
    lines = [line if line.strip(" \t") else "" for line in lines]
    indents = [line[: -len(line.lstrip(" \t"))] for line in lines if line]
    margin = len(commonprefix(indents))  # noqa: RUF071 (these are no paths)
    return "\n".join([line[margin:] for line in lines] if margin else lines)


def _cut(file: FileChange, first: int, lines: list[str], borrowed: bool) -> Iterator[Snippet]:
    def snippet(start: int, end: int, kind: Literal["function", "hunk", "text"]) -> Snippet:
        text = _dedented(lines[start:end]).rstrip("\n")
        return Snippet(file.path, first + start, text, kind, borrowed, file.language)

    done = 0
    functions = file.language.function_spans(lines) if file.language else []
    for start, end in [*functions, (len(lines), len(lines))]:
        while done < start:
            if lines[done].strip():
                stop = min(done + MAX_LINES, start)
                yield snippet(done, stop, "hunk" if file.language else "text")
                done = stop
            else:
                done += 1
        if start < end:
            yield snippet(start, end, "function")
        done = end
