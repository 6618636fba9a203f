"""Line differences between two versions of a text that ends in a newline."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import compress

import pygit2
from msgspec import Struct

_CONTEXT = 5
_PADDING = 2  # more blank lines than this are not the code's own
_MARGIN = 600  # characters kept around the part that differs
_MAX_DIFF_LINES = 20_000  # beyond this a line diff can take quadratic time; count lines instead
_LONG = 2**15  # characters, from which a text is compared in parts
_BLOCK = 2**11


class Hunk(Struct):
    line: int
    """Where the added lines start in the new file, counted from 1."""
    added: list[str]
    removed: list[str]
    context: list[str] = []
    """A few lines from either side."""
    old_line: int = 0
    """Where the removed lines started in the old file. 0 if the versions were not aligned."""


def lines_of(text: str) -> list[str]:
    lines = text.split("\n")  # `splitlines` would also break at form feeds
    lines.pop()
    return lines


def text_of(lines: list[str]) -> str:
    return "\n".join([*lines, ""])


def diff(before: str, after: str) -> list[Hunk]:
    if not before or not after:
        return [Hunk(1, lines_of(after), lines_of(before), old_line=1)]
    skipped, before, after = _trim(before, after)
    old, new = lines_of(before), lines_of(after)
    if len(old) + len(new) > _MAX_DIFF_LINES:
        were, are = Counter(old), Counter(new)
        gone = Hunk(1, [], [line for _, line in surplus(old, were, are)])
        return [*runs_of(surplus(new, are, were, skipped + 1)), gone]
    patch = pygit2.Patch.create_from(
        before.encode(), after.encode(), flag=pygit2.enums.DiffOption.FORCE_TEXT, context_lines=0
    )
    hunks = []
    for hunk in patch.hunks:
        start = hunk.new_start - bool(hunk.new_lines)
        end = start + hunk.new_lines
        was = hunk.old_start - bool(hunk.old_lines)
        removed = old[was : was + hunk.old_lines]
        context = new[max(start - _CONTEXT, 0) : start] + new[end : end + _CONTEXT]
        hunks.append(Hunk(skipped + start + 1, new[start:end], removed, context, skipped + was + 1))
    return hunks


def diff_in_parts(before: str, after: str) -> list[Hunk]:
    """As `diff`, but what lies between the edits of a long text costs almost nothing."""
    if min(len(before), len(after)) < _LONG:
        return diff(before, after)
    hunks = []
    counted = line = gained = 0
    for start, old, new in _parts(before, after):
        line += before.count("\n", counted, start)
        counted = start
        for hunk in diff(old, new):
            hunk.line += line + gained
            hunk.old_line += line if hunk.old_line else 0
            hunks.append(hunk)
        gained += new.count("\n") - old.count("\n")
    return hunks


def _parts(a: str, b: str) -> Iterator[tuple[int, str, str]]:
    """Stretches of whole lines outside which the texts are the same, and where each is in `a`."""
    i = j = 0
    while i < len(a) or j < len(b):
        same = 0
        while (block := a[i + same : i + same + _BLOCK]) == b[j + same : j + same + _BLOCK]:
            if not block:
                return
            same += len(block)
        skipped = max(a.rfind("\n", i, max(i + same - _MARGIN, 0)) + 1 - i, 0)
        i, j, same = i + skipped, j + skipped, same - skipped
        end_a, end_b = _meeting(a, b, i + same, j + same)
        yield i, a[i:end_a], b[j:end_b]
        i, j = end_a, end_b


def _meeting(a: str, b: str, i: int, j: int) -> tuple[int, int]:
    """The start of a line, after these places, around which both texts are the same again."""
    reach = _BLOCK + _MARGIN
    while 0 < (cut := a.find("\n", i + reach) + 1) <= len(a) - _MARGIN:
        around, reach = a[cut - _MARGIN : cut + _MARGIN], cut - i
        if a.count(around, i, i + 4 * reach) == b.count(around, j, j + 4 * reach) == 1:
            return cut, b.index(around, j) + _MARGIN
        reach += reach // 2
    return len(a), len(b)


def without_padding(hunks: list[Hunk]) -> list[Hunk]:
    """For embedded code, where blank lines stand for the rest of the file. A gap ends a hunk."""
    kept: list[Hunk] = []
    for hunk in hunks:
        runs: list[Hunk] = []
        for number, line in enumerate(hunk.added, hunk.line):
            if not line.strip():
                continue
            gap = number - runs[-1].line - len(runs[-1].added) if runs else None
            if gap is None or gap > _PADDING:
                runs.append(Hunk(number, [line], [], hunk.context))
            else:
                runs[-1].added += [*[""] * gap, line]
        if removed := [line for line in hunk.removed if line.strip()]:
            runs = runs or [Hunk(hunk.line, [], [], hunk.context)]
            runs[0].removed = removed
        kept += runs
    return kept


def new_lines(before: str, after: str) -> list[Hunk]:
    """The runs of lines of `after` that are nowhere in `before`."""
    known = set(lines_of(before))
    return runs_of(pair for pair in enumerate(lines_of(after), 1) if pair[1] not in known)


def surplus(
    lines: list[str], own: Counter[str], others: Counter[str], first: int = 1
) -> Iterator[tuple[int, str]]:
    """The numbered lines that are left when each of `others` has cancelled its like.

    `own` counts `lines`, so that those which cancel out need not be visited.
    """
    spare = {line: has for line, count in own.items() if count > (has := others.get(line, 0))}
    for number, line in compress(enumerate(lines, first), map(spare.__contains__, lines)):
        if spare[line]:
            spare[line] -= 1
        else:
            yield number, line


def runs_of(numbered: Iterable[tuple[int, str]]) -> list[Hunk]:
    hunks: list[Hunk] = []
    for number, line in numbered:
        if hunks and hunks[-1].line + len(hunks[-1].added) == number:
            hunks[-1].added.append(line)
        else:
            hunks.append(Hunk(number, [line], []))
    return hunks


def _trim(a: str, b: str) -> tuple[int, str, str]:
    """Cut off most of the lines that both start and end with; say how many went at the start."""
    shorter = min(len(a), len(b))
    head = _agreement(shorter, lambda i, j: a[i:j] == b[i:j])
    tail = _agreement(
        shorter - head, lambda i, j: a[len(a) - j : len(a) - i] == b[len(b) - j : len(b) - i]
    )
    start = a.rfind("\n", 0, max(head - _MARGIN, 0)) + 1
    end = a.find("\n", len(a) - tail + _MARGIN) + 1 or len(a)
    return a.count("\n", 0, start), a[start:end], b[start : len(b) - (len(a) - end)]


def _agreement(most: int, same: Callable[[int, int], bool]) -> int:
    """Nearly the longest length that is the same, by halving."""
    low, high = 0, most
    while high - low > 100:
        middle = (low + high) // 2
        low, high = (middle, high) if same(low, middle) else (low, middle)
    return low
