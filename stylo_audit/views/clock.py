"""The clock view: the time zone, allowing for changes of the clocks; the hour; the weekday."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stylo_audit.compare.comparison import Comparison, Measures, once
from stylo_audit.compare.habits import blended
from stylo_audit.history.commits import Commit
from stylo_audit.numeric.arrays import Floats, Ints, Mask, highest, ratio, weighted
from stylo_audit.records import zone_text
from stylo_audit.trace import Facts
from stylo_audit.views import habits
from stylo_audit.views.daylight import places
from stylo_audit.views.view import DAY, HOUR, CommitPart, Habit, Past, ProfileView

ZONE = Habit("zone", "it is dated in time zone {}")
_TIMES = (Habit("hours", "its local time is {}"), Habit("day", "it is dated {}"))
_YEAR = 365 * DAY


class Places(NamedTuple):
    bits: Ints
    """The `daylight.places` of each commit of the sample."""


class _Distances(NamedTuple):
    own: Floats
    """To the author's `history`."""
    shared: Floats


class Clock(ProfileView):
    name = "clock"
    source = CommitPart.AUTHOR_DATE
    alarms = ("name", "outsider")
    taught_by = "name"
    habits = (ZONE, *_TIMES)
    table_type = Places

    def read_commit(self, commit: Commit) -> Facts:
        days, seconds = divmod(commit.author.time + 60 * commit.author.zone, DAY)
        hour = seconds // HOUR // 4 * 4
        answers = {
            "zone": zone_text(commit.author.zone),
            "hours": f"between {hour}:00 and {hour + 4}:00",
            "day": "at a weekend" if (days + 3) % 7 >= 5 else "on a weekday",
        }
        return Facts(answers=answers)

    def tabulate(self, past: Past) -> Places:
        found = map(places, past.sample.times.tolist(), past.sample.zones.tolist())
        return Places(np.fromiter(found, np.int64))

    def speaks(self, comparison: Comparison) -> Mask:
        return np.ones(len(comparison), bool)

    def measure(self, comparison: Comparison) -> Measures:
        times = np.array([trace.envelope.time for trace in comparison.traces])
        found = habits.measure(comparison, _TIMES, self.name)
        return found | _zone(comparison, times) | _hour(comparison, times)

    def reasons(self, comparison: Comparison, commit: int, moved: list[str]) -> Iterator[str]:
        if moved:
            yield from tell_zone(comparison, commit)
        if any(not name.startswith("zone") for name in moved):
            yield from habits.reasons(comparison, commit, _TIMES, moved)


def tell_zone(comparison: Comparison, commit: int) -> Iterator[str]:
    """Says nothing of an offset that only follows a change of the clocks."""
    if habits.telling_span(
        _distances(comparison).own[commit, comparison.history.filled[commit]] == 0
    ):
        yield from habits.tell(comparison, commit, ZONE)


def distance(comparison: Comparison, rows: Ints | slice) -> Floats:
    """Minutes between each commit's offset and those of the sample's rows; none within a place."""
    envelopes = [trace.envelope for trace in comparison.traces]
    zones = np.array([envelope.zone for envelope in envelopes], np.float32)
    bits = np.array([places(envelope.time, envelope.zone) for envelope in envelopes], np.int32)
    known = comparison.reference.tables[Clock.name].bits.astype(np.int32)
    elsewhere = bits[:, None] & known[rows] == 0
    return np.abs(zones[:, None] - comparison.sample.zones.astype(np.float32)[rows]) * elsewhere


@once
def _distances(comparison: Comparison) -> _Distances:
    own = distance(comparison, comparison.history.rows)
    return _Distances(own, distance(comparison, comparison.shared))


def _zone(comparison: Comparison, times: Ints) -> Measures:
    sample, recent, crowd = comparison.sample, comparison.recent, comparison.crowd
    rows, own = comparison.history
    apart, from_crowd = _distances(comparison)
    same = apart == 0
    pairs = (comparison.recency(6), same), (comparison.recency(80), same), (crowd, from_crowd == 0)
    share, common = blended(*(((w * agrees).sum(axis=1), w.sum(axis=1)) for w, agrees in pairs))
    season = np.exp(30 * (_turn(times, sample.times, rows, _YEAR) - 1)) * own
    zones = sample.zones[rows]
    # A forge that squashes a branch writes a date of its own, often in another zone.
    now, past = comparison.habit("role")
    alike = recent * (now[:, None] == past[rows])
    return {
        "zone share": share,
        "zone odds": share / common,
        "zone crowd": common,
        "zone lately": weighted(same, comparison.recency(2)),
        "zone step": highest(apart[:, :1], own[:, :1]),
        "zone gap": -highest(-apart, own),
        "zone near": weighted(apart <= 60, recent),
        "zone season": ratio((season * same).sum(axis=1), season.sum(axis=1) + 0.1),
        "zone steadiness": weighted(np.abs(zones - zones[:, :1]) <= 60, recent),
        "zone is utc": np.array([trace.envelope.zone == 0 for trace in comparison.traces]),
        "zone on this route": weighted(same, alike),
        "zone examples on this route": alike.sum(axis=1),
        "zone near crowd": weighted(from_crowd <= 60, crowd),
    }


def _hour(comparison: Comparison, times: Ints) -> Measures:
    def closeness(rows: Ints | slice) -> Floats:
        """A bell 1.5 hours wide."""
        return np.exp(6 * (_turn(times, comparison.sample.times, rows, DAY) - 1))

    usual, crowd = comparison.recency(60), comparison.crowd
    to_own, to_crowd = closeness(comparison.history.rows), closeness(comparison.shared)
    own_in_zone, crowd_in_zone = (apart == 0 for apart in _distances(comparison))
    at_hour = ((usual * to_own).sum(axis=1) + 0.15) / (usual.sum(axis=1) + 1)
    own = ((usual * to_own * own_in_zone).sum(axis=1) + 0.05) / (usual.sum(axis=1) + 1)
    common = ((crowd * to_crowd * crowd_in_zone).sum(axis=1) + 0.05) / (crowd.sum(axis=1) + 1)
    return {
        "hour share": at_hour,
        "hour odds": at_hour / (weighted(to_crowd, crowd) + 0.01),
        "hour odds in zone": at_hour / (weighted(to_crowd, crowd * crowd_in_zone) + 0.02),
        "hour and zone odds": own / common,
    }


def _turn(times: Ints, past: Ints, rows: Ints | slice, period: int) -> Floats:
    """The cosine of the angle between two moments on a dial that turns once in `period`."""
    now, then = ((2 * np.pi * (t % period) / period).astype(np.float32) for t in (times, past))
    return np.cos(now[:, None] - then[rows])
