"""Every pattern here runs on RE2, whose time is linear in the text that an intruder wrote."""

from functools import cache
from typing import Any


@cache
def compiled(pattern: str) -> Any:
    """Compiled on first use, since a run needs few of them. It has the methods of `re.Pattern`."""
    import re2  # type: ignore[import-untyped]

    return re2.compile(pattern)


def holds(pattern: str, text: str) -> bool:
    """Whether the pattern matches anywhere. Several times as fast as a search on short texts."""
    return bool(matching((pattern,), text))


def matching(patterns: tuple[str, ...], text: str) -> list[int]:
    """The positions of the patterns that match anywhere, found in one pass."""
    return sorted(_set_of(patterns).Match(text.encode(errors="replace")) or ())


def fits(glob: str, name: str) -> bool:
    """Whether a shell's `*`, `?` and `[ab]` can stand for the rest of a name."""
    import re2

    glob = compiled(r"\[[^\]]*\]").sub("?", glob)
    return bool(re2.fullmatch(re2.escape(glob).replace(r"\?", ".").replace(r"\*", ".*"), name))


@cache
def _set_of(patterns: tuple[str, ...]) -> Any:
    import re2

    together = re2.Set.SearchSet()
    for pattern in patterns:
        together.Add(pattern)
    together.Compile()
    return together
