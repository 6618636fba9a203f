"""The clock view: the time zone, allowing for changes of the clocks; the hour; the weekday."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stylo_audit.compare.comparison import Comparison, Measures, once
from stylo_audit.compare.habits import blended
from stylo_audit.history.commits import Commit
from stylo_audit.numeric.arrays import Array, Floats, Ints, Mask, highest, ratio, weighted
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
    if habits.telling_span(distance(comparison)[commit, comparison.own_rows(commit)] == 0):
        yield from habits.tell(comparison, commit, ZONE)


@once
def distance(comparison: Comparison) -> Floats:
    """Minutes between each commit's offset and each of the sample's; none within one place."""
    envelopes = [trace.envelope for trace in comparison.traces]
    zones = np.array([envelope.zone for envelope in envelopes], np.float32)
    bits = np.array([places(envelope.time, envelope.zone) for envelope in envelopes], np.int32)
    elsewhere = bits[:, None] & comparison.reference.tables[Clock.name].bits.astype(np.int32) == 0
    return np.abs(zones[:, None] - comparison.sample.zones.astype(np.float32)) * elsewhere


def _zone(comparison: Comparison, times: Ints) -> Measures:
    sample, own, recent, crowd = (
        comparison.sample,
        comparison.own,
        comparison.recent,
        comparison.crowd,
    )
    apart = distance(comparison)
    same = apart == 0
    weightings = comparison.recency(6), comparison.recency(80), crowd
    share, common = blended(*(((w * same).sum(axis=1), w.sum(axis=1)) for w in weightings))
    season = np.exp(30 * (_turn(times, sample.times, _YEAR) - 1)) * own
    latest = own & (comparison.later == 0)
    last_zone = sample.zones[latest.argmax(axis=1)]
    # A forge that squashes a branch writes a date of its own, often in another zone.
    now, past = comparison.habit("role")
    alike = recent * (now[:, None] == past)
    return {
        "zone share": share,
        "zone odds": share / common,
        "zone crowd": common,
        "zone lately": weighted(same, comparison.recency(2)),
        "zone step": highest(apart, latest),
        "zone gap": -highest(-apart, own),
        "zone near": weighted(apart <= 60, recent),
        "zone season": ratio((season * same).sum(axis=1), season.sum(axis=1) + 0.1),
        "zone steadiness": weighted(np.abs(sample.zones - last_zone[:, None]) <= 60, recent),
        "zone is utc": np.array([trace.envelope.zone == 0 for trace in comparison.traces]),
        "zone on this route": weighted(same, alike),
        "zone examples on this route": alike.sum(axis=1),
        "zone near crowd": weighted(apart <= 60, crowd),
    }


def _hour(comparison: Comparison, times: Ints) -> Measures:
    close = np.exp(6 * (_turn(times, comparison.sample.times, DAY) - 1))  # a bell 1.5 hours wide
    usual, crowd, same = comparison.recency(60), comparison.crowd, distance(comparison) == 0
    at_hour = ((usual * close).sum(axis=1) + 0.15) / (usual.sum(axis=1) + 1)
    both = [((w * close * same).sum(axis=1) + 0.05) / (w.sum(axis=1) + 1) for w in (usual, crowd)]
    return {
        "hour share": at_hour,
        "hour odds": at_hour / (weighted(close, crowd) + 0.01),
        "hour odds in zone": at_hour / (weighted(close, crowd * same) + 0.02),
        "hour and zone odds": both[0] / both[1],
    }


def _turn(times: Array, past: Array, period: int) -> Floats:
    """The cosine of the angle between two moments on a dial that turns once in `period`."""
    now, then = (2 * np.pi * (t % period) / period for t in (times, past))
    left, right = (np.stack([np.cos(a), np.sin(a)], axis=1).astype(np.float32) for a in (now, then))
    return left @ right.T
