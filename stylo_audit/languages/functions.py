"""Finds functions by their first line and their indentation.

Added lines are fragments, and all of history's are searched, so no parser is used.
"""

import re
from functools import cached_property

from msgspec import Struct

MIN_LINES = 3
_NESTING_LINES = 60  # a longer function ends where one inside it starts
_HEAD_CHARS = 300


class Functions(Struct, frozen=True, dict=True):
    """How a language lays out a function. Each part is about a line without its indent."""

    head: str
    """Matches the line that starts a function."""
    inner: str = r"[)\]{:>#]|where\b|throws\b"
    """Matches a line that belongs to a function though it is indented no further than the head."""
    closer: str | None = "}"
    """What starts the last line. None where a function ends with its indentation."""
    opener: str = "{"
    """What every function holds, and a declaration or a call does not."""
    preface: str | None = r"//|/\*|\*|@"
    """Matches the comments and attributes above a function, which belong to it."""

    def spans(self, lines: list[str]) -> list[tuple[int, int]]:
        if len(lines) < MIN_LINES:
            return []
        is_head = self._head.match
        starts = [i for i, line in enumerate(lines) if is_head(line.lstrip(), 0, _HEAD_CHARS)]
        spans: list[tuple[int, int]] = []
        for start, following in zip(starts, [*starts[1:], len(lines)], strict=False):
            done = spans[-1][1] if spans else 0
            if start < done:
                continue
            end = self._end(lines, start, following)
            if self.closer and end < len(lines):
                reach = start + _NESTING_LINES
                whole = self._end(lines, start, min(reach + 1, len(lines)))
                end = max(end, whole) if whole <= reach else end
            if end - start >= MIN_LINES and any(self.opener in x for x in lines[start:end]):
                spans.append((self._start(lines, start, done), end))
        return spans

    @cached_property
    def _head(self) -> re.Pattern[str]:
        return re.compile(self.head)

    def _start(self, lines: list[str], head: int, limit: int) -> int:
        while self.preface and head > limit and re.match(self.preface, lines[head - 1].lstrip()):
            head -= 1
        return head

    def _end(self, lines: list[str], start: int, limit: int) -> int:
        depth = len(lines[start]) - len(lines[start].lstrip())
        end, opened = start + 1, False
        for i in range(start + 1, limit):
            code = lines[i].lstrip()
            opened = opened or (self.closer == "}" and lines[i - 1].endswith("{"))
            if code and len(lines[i]) - len(code) <= depth:
                if self.closer and code.startswith(self.closer):
                    if not code.endswith(("{", "(")):  # which would close only the parameters
                        return i + 1
                elif not opened and not re.match(self.inner, code):
                    break
            if code:
                end = i + 1
        return end
