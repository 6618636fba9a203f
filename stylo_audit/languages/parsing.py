"""The one call into tree-sitter's parser: it avoids the known crashes, and bounds the work."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from stylo_audit.languages.isolation import NotParsedError, watched

if TYPE_CHECKING:
    from tree_sitter import Language, Tree

_CHUNK = 256
_STEPS, _STEPS_PER_BYTE = 300_000, 2
"""A step is one chunk read. Ordinary code takes 0.1 for each byte, but Python's scanner reads a
run of comments again for each of its lines: the first number allows for some 2,000 of those."""
_STEPS_PER_REPORT = 8  # the parser reports every hundred operations
_SECONDS, _SECONDS_PER_BYTE = 0.01, 2e-5
"""For work that no step counts. Ordinary code takes a hundredth of the second number."""

_WIDE_AFTER_BRACE = rb"(\{[0-9]*+(?:\.\.[0-9]*+)?+)([\x80-\xff]++)"
_AS_LETTERS = bytes(ord("a") + byte % 26 for byte in range(256))
_LONG_HEREDOC_WORD = rb"""(?:<<[-~]|(?<![\w)\]"'`])<<)(?:\w{256}|["'`][^"'`\n]{256})"""


def parse(grammar: "Language", name: str, source: bytes) -> "Tree":
    """Work is counted in steps and not in time, so that every machine gives up at the same one."""
    from tree_sitter import Parser

    text = _DEFUSE[name](source) if name in _DEFUSE else source
    left: float = _STEPS + _STEPS_PER_BYTE * len(source)

    def read(offset: int, _: object) -> bytes:
        nonlocal left
        left -= 1
        return text[offset : offset + _CHUNK] if left > 0 else b""

    def is_spent(*_: object) -> bool:
        nonlocal left
        left -= _STEPS_PER_REPORT
        return left <= 0

    with watched(name, source, _SECONDS + _SECONDS_PER_BYTE * len(source)):
        try:
            tree = Parser(grammar).parse(read, progress_callback=is_spent)
        except ValueError:  # it was told to stop
            raise NotParsedError from None
    if left <= 0:
        raise NotParsedError
    text, left = source, float("inf")  # `Node.text` goes on calling `read`
    return tree


def _defuse_bash(source: bytes) -> bytes:
    """The scanner gives the character after `{` to `isdigit`, which reads outside its table.

    To a shell, those bytes are part of a word, as are the letters that take their place.
    """
    return re.sub(_WIDE_AFTER_BRACE, lambda x: x[1] + x[2].translate(_AS_LETTERS), source)


def _defuse_ruby(source: bytes) -> bytes:
    """The scanner keeps the length of a heredoc's word in one byte, and aborts on a longer one."""
    if re.search(_LONG_HEREDOC_WORD, source):
        raise NotParsedError
    return source


_DEFUSE: dict[str, Callable[[bytes], bytes]] = {"shell": _defuse_bash, "Ruby": _defuse_ruby}
