"""Every pattern here runs on RE2, whose time is linear in the text that an intruder wrote."""

from functools import cache
from typing import Any


@cache
def compiled(pattern: str) -> Any:
    """Compiled on first use, since a run needs few of them. It has the methods of `re.Pattern`."""
    import re2  # type: ignore[import-untyped]

    return re2.compile(pattern)
