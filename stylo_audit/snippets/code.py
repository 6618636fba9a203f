"""Separates a fragment's code from its comments and strings, and finds the names that it binds."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from stylo_audit.languages import Language
from stylo_audit.snippets.names import line_starts

_BLANK = bytes(c if c == ord("\n") else ord(" ") for c in range(256))
_LONG_QUOTES = b'"""', b"'''", b"`", b"/*"
_ITEM = re.compile(
    rb"\b\w++[\[<][^\]>\n]*+|: &?\[[^\]\n]*+"  # what a type holds in brackets is passed over
    rb"|[,({\[|][\s*&.$@]*+(?:mut |ref )?(\w++)(?![.(]|::| [{$])"  # the name that starts an item
)


class _Patterns(NamedTuple):
    quoted: re.Pattern[bytes]
    long_quotes: list[bytes]
    module: re.Pattern[bytes]
    template: re.Pattern[bytes]
    slot: re.Pattern[bytes]
    bindings: list[re.Pattern[bytes]]


@cache
def _patterns(language: Language) -> _Patterns:
    naming = language.naming
    kinds = filter(None, (language.comment, language.string, naming.literal))
    quoted = re.compile("|".join(kinds).encode())
    return _Patterns(
        quoted,
        [mark for mark in _LONG_QUOTES if quoted.fullmatch(mark + b"\n")],
        re.compile(naming.module.encode()),
        re.compile(naming.template.encode()),
        re.compile(f"({naming.slot})".encode()),
        [re.compile(binding.encode()) for binding in naming.bindings],
    )


def bare(source: bytes, language: Language, opener: bytes = b"") -> bytes:
    """`source` with spaces for its comments and strings, but for the code that they hold.

    `opener` is the quote that is still open where `source` starts.
    """
    patterns = _patterns(language)

    def blank(quoted: re.Match[bytes]) -> bytes:
        if patterns.module.match(quoted.string, quoted.start()):
            return quoted[0]
        if not patterns.template.match(quoted.string, quoted.start()):
            return quoted[0].translate(_BLANK)
        parts = patterns.slot.split(quoted[0])
        parts[::2] = [part.translate(_BLANK) for part in parts[::2]]
        return b"".join(parts)

    return patterns.quoted.sub(blank, opener + source)[len(opener) :]


def bound_names(code: bytes, language: Language) -> list[bytes]:
    """The variables, parameters, functions and types that `bare` code declares or assigns."""
    code = b"\n".join([b"", *filter(None, map(bytes.strip, code.split(b"\n"))), b""])
    lists = [
        b",".join(found) if binding.groups > 1 else found
        for binding in _patterns(language).bindings
        for found in binding.findall(code)
    ]
    return [name for name in _ITEM.findall(b"\n,".join([b"", *lists])) if name]


def openers(source: bytes, language: Language, lines: Sequence[int]) -> Iterator[bytes]:
    """For each of these lines, in rising order, the long quote or comment that it starts in."""
    quoted = _patterns(language).quoted
    marks = [mark for mark in _patterns(language).long_quotes if mark in source]
    if not marks:
        yield from [b""] * len(lines)
        return
    starts = line_starts(source)
    matches, current = quoted.finditer(source), None
    counted, counts = 0, dict.fromkeys(marks, 0)
    for at in starts.take(np.array(lines) - 1, mode="clip").tolist():
        for mark in marks:
            counts[mark] += source.count(mark, counted, at)
            if mark == b"/*":
                counts[mark] += source.count(b"*/", counted, at)
        counted = at
        # Counting is far quicker than reading, and rules out most lines.
        if any(count % 2 for count in counts.values()):
            if not current or current.end() <= at:
                current = next((match for match in matches if match.end() > at), None)
            if current and current.start() < at:
                yield next((x for x in marks if source.startswith(x, current.start())), b"")
                continue
        yield b""
