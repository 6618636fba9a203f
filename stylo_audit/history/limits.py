"""How much of a commit is read. Whatever passes a limit is reported as unread."""

import numpy as np

MAX_FILES = 10_000
MAX_EXCLUDED = 100_000
"""Files that the configuration may leave out of one commit."""
MAX_PARENTS = 100
MAX_MERGED_TREES = 200
"""A merge's parents and their merge bases."""
MAX_ANCESTORS = 500_000
"""Commits that are visited in search of one merge's bases."""
MAX_FILE_BYTES = 16 * 2**20
MAX_COMMIT_BYTES = 128 * 2**20
"""The old and new versions of all its files."""
MAX_FILE_LINES = 1_000_000
MAX_CHANGED_LINES = 1_000_000
"""Added and removed, in all the files of a commit."""
MAX_ADDED_CHARS = 32_000_000
MAX_LINE_CHARS = 2_000_000
"""Of code. Data is often written on one line."""
MAX_NESTING = 1_000
"""Python itself stops at 200 brackets and 100 indents."""

_NOT_BRACKETS = bytes(set(range(256)) - set(b"([{}])"))
_STEPS = bytes.maketrans(b"([{}])", b"\1\1\1\xff\xff\xff")


def excess(lines: list[str], *, is_code: bool = True) -> str | None:
    """What is beyond reading in these lines, if anything is."""
    size = sum(map(len, lines))
    if size > MAX_LINE_CHARS and max(map(len, lines)) > MAX_LINE_CHARS:
        return f"a line is longer than {MAX_LINE_CHARS:,} characters"
    if is_code and size > MAX_NESTING and _nesting(lines) > MAX_NESTING:
        return f"code is nested more than {MAX_NESTING:,} levels deep"
    return None


def _nesting(lines: list[str]) -> int:
    """An estimate that is exact enough near the limit. Brackets in strings count too."""
    steps = "".join(lines).encode().translate(_STEPS, _NOT_BRACKETS)
    deepest = 0
    if len(steps) > MAX_NESTING:
        depth = np.frombuffer(b"\0" + steps, np.int8).cumsum(dtype=np.int32)
        deepest = int((depth - np.minimum.accumulate(depth)).max())
    if len(lines) > MAX_NESTING:
        deepest = max(deepest, len({len(line) - len(line.lstrip()) for line in lines}))
    return deepest
