"""Finds old lines that were in a comment or a string, and have become code."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from string import punctuation

from stylo_audit.history.changes import FileChange
from stylo_audit.history.hunks import Hunk, lines_of
from stylo_audit.languages import Language

_WORTH_A_LOOK = 40  # characters of moved code, which take a pass over whole files to check
_SPACES = bytes(32 if chr(x) in punctuation and chr(x) != "_" else x for x in range(256))
_BLOCKS = {"/*": "*/", "=begin": "=end"}
_FENCES = ('"""', "'''", "`")
_MARKS = (*_BLOCKS, *_BLOCKS.values(), *_FENCES)


class LiveWords:
    """The words that were code in the files from which a commit takes lines."""

    def __init__(self, files: Iterable[FileChange]) -> None:
        self._unread = {id(f): f for f in files if any(hunk.removed for hunk in f.hunks)}
        self._words: set[str] = set()

    def awakened(self, file: FileChange, moved: list[tuple[Hunk, list[int]]]) -> set[int]:
        """The lines with words that were not code. Only `moved` ones, unless a quote moved."""
        if not file.language:
            return set()
        inert = _inert(file.language)
        whole = bool(file.before) and any(map(_shifts_quoting, file.hunks))
        doubtful = {} if whole else dict(_doubtful(moved, inert))
        text = "\n".join(line.strip() for line in doubtful.values())
        if not whole and (len(text) < _WORTH_A_LOOK or self._knows(file, _live(text, inert))):
            return set()
        code = _spaced(inert.sub(_line_breaks, file.after + "\n"))
        if not (new := set(code.split()) - _live_in_file(file.before, inert)):
            return set()
        lines = lines_of(code + "\n")
        numbers = range(1, len(lines) + 1) if whole else (n for n in doubtful if n <= len(lines))
        return {n for n in numbers if not self._knows(file, new.intersection(lines[n - 1].split()))}

    def _knows(self, file: FileChange, words: set[str]) -> bool:
        """Reads no more files than it takes, and `file` first, since most lines stay in theirs."""
        while not words <= self._words and self._unread:
            source = self._unread.pop(id(file), None) or self._unread.popitem()[1]
            if source.language:
                self._words |= _live_in_file(source.before, _inert(source.language))
        return words <= self._words


def _doubtful(
    moved: list[tuple[Hunk, list[int]]], inert: re.Pattern[str]
) -> Iterator[tuple[int, str]]:
    """The moved lines, less those of hunks that only lay out the code that they replace."""
    texts = [[hunk.added[number - hunk.line] for number in numbers] for hunk, numbers in moved]
    if sum(len(line.strip()) + 1 for lines in texts for line in lines) < _WORTH_A_LOOK:
        return
    for (hunk, numbers), lines in zip(moved, texts, strict=True):
        if words := _live("\n".join(lines), inert) - _live("\n".join(hunk.removed), inert):
            pairs = zip(numbers, lines, strict=True)
            yield from (pair for pair in pairs if not words.isdisjoint(_words(pair[1])))


def _live(text: str, inert: re.Pattern[str]) -> set[str]:
    return _words(inert.sub(" ", text))


_live_in_file = lru_cache(maxsize=1)(_live)


@cache
def _inert(language: Language) -> re.Pattern[str]:
    return re.compile(f"{language.comment}|{language.string}")


def _line_breaks(token: re.Match[str]) -> str:
    return "\n" * token[0].count("\n") or " "


def _words(code: str) -> set[str]:
    return set(_spaced(code).split())


def _spaced(code: str) -> str:
    """Through bytes, since one character beyond ASCII makes `str.translate` ten times slower."""
    return code.encode().translate(_SPACES).decode()


def _shifts_quoting(hunk: Hunk) -> bool:
    """Whether it opens or closes a block comment or a long string for the lines after it."""
    old, new = "\n".join(hunk.removed), "\n".join(hunk.added)
    if not any(map((old + new).__contains__, _MARKS)):
        return False
    return any((old.count(mark) - new.count(mark)) % 2 for mark in _FENCES) or any(
        old.count(start) - old.count(end) != new.count(start) - new.count(end)
        for start, end in _BLOCKS.items()
    )
