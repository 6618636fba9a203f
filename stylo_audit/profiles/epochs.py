"""Which commits stand for the past at each point of history.

History is cut into epochs. At the start of each, a bounded sample of earlier commits is chosen,
and the epoch's own commits join it as they land. So the cost of a verdict does not grow with
history, and the result for an epoch never changes once it is complete.
"""

import numpy as np

from stylo_audit.numeric.arrays import Ints, distinct, find
from stylo_audit.profiles.timeline import NOBODY, Timeline
from stylo_audit.tuning import EPOCH, SAMPLE

_YOUNG = (0, 16, 32, 64, 128)  # a young repository's sample is renewed more often
_HORIZON = 3_000
_LATEST = 128
_MERGES = 48
_OWN = 24
_FEW = 5  # commits; authors with fewer get little room


def epoch_start(position: int) -> int:
    if position < EPOCH:
        return max(start for start in _YOUNG if start <= position)
    return position // EPOCH * EPOCH


def epoch_at(position: int, end: int) -> range:
    """The epoch of a position in a history of `end` commits. It may be the next position."""
    start = epoch_start(position)
    return range(start, min(start + min(max(start, _YOUNG[1]), EPOCH), end))


def epochs(first: int, end: int) -> list[range]:
    """The epochs that hold the positions from `first` to `end`. The last stops at `end`."""
    starts = [s for s in (*_YOUNG, *range(EPOCH, end, EPOCH)) if epoch_start(first) <= s < end]
    return [epoch_at(start, end) for start in starts]


def tree_of(timeline: Timeline, position: int) -> str | None:
    """The commit whose files stand for the project in the epoch of a position."""
    spine = timeline.lineage.spine
    landed = spine.searchsorted(epoch_start(position))
    return timeline.lineage.sha(int(spine[landed - 1])) if landed else None


def members(timeline: Timeline, start: int, end: int) -> Ints:
    """The sample chosen at `start`, and everything from there to `end`.

    It favours recent commits, and each author's latest over their older ones, so that a
    prolific author does not crowd out the others.
    """
    window = np.arange(max(start - _HORIZON, 0), start)
    writer = timeline.writer[window]
    written, writer = window[writer != NOBODY][::-1], writer[writer != NOBODY][::-1]
    order = np.argsort(writer, kind="stable")
    grouped = writer[order]
    later, total = np.empty_like(order), np.empty_like(order)
    later[order] = np.arange(len(order)) - grouped.searchsorted(grouped)
    total[order] = grouped.searchsorted(grouped, "right") - grouped.searchsorted(grouped)
    age = np.arange(len(written))
    cost = np.where(age < _LATEST, 0, age * np.where(total < _FEW, 60, later + 8))
    chosen = written[np.argsort(cost, kind="stable")[:SAMPLE]]
    merges = window[timeline.writer[window] == NOBODY][-_MERGES:]
    return np.concatenate([np.sort(np.concatenate([chosen, merges])), np.arange(start, end)])


def left_out(timeline: Timeline, start: int, present: Ints, persons: set[int]) -> Ints:
    """The latest commits of these people that the sample left out, as after a long absence."""
    own = [timeline.commits_of(person, start)[-_OWN:] for person in sorted(persons)]
    latest = distinct(np.concatenate([present[:0], *own]))
    return latest[find(present, latest) < 0]
