"""The lines that a commit wrote in one file, as one text."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

from stylo_audit.history.changes import FileChange
from stylo_audit.history.hunks import lines_of

Point = tuple[int, int]
"""A line, counted from 1, and a column."""


class Added:
    def __init__(self, file: FileChange, numbered: Iterable[tuple[int, str]]) -> None:
        self.file = file
        self.lines = dict(numbered)
        self.text = "\n".join(self.lines.values())

    def point(self, offset: int) -> Point:
        """Where a character of `text` is in the file."""
        index = bisect_right(self._starts, offset) - 1
        return self._numbers[index], offset - self._starts[index]

    def line(self, offset: int) -> int:
        return self.point(offset)[0]

    def widened(self, numbers: Iterable[int]) -> "Added":
        """With these older lines of the file too."""
        whole = self.whole
        more = {number: whole[number - 1] for number in numbers if 0 < number <= len(whole)}
        return Added(self.file, sorted((more | self.lines).items()))

    @cached_property
    def whole(self) -> list[str]:
        """Every line of the file."""
        return lines_of(self.file.after)

    @cached_property
    def _numbers(self) -> list[int]:
        return list(self.lines)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines.values())][:-1] or [0]
