"""Which offsets from UTC are one place at different times of the year."""

from datetime import datetime, timedelta, tzinfo
from functools import cache, lru_cache

from stylo_audit.history.commits import LAST_SECOND

# One zone for each set of rules that changes, or lately changed, the clocks; by standard offset.
_ZONES = {
    -540: ("America/Anchorage",),
    -480: ("America/Los_Angeles",),
    -420: ("America/Denver",),
    -360: ("America/Chicago", "America/Mexico_City"),
    -300: ("America/New_York",),
    -240: ("America/Halifax", "America/Santiago", "America/Asuncion"),
    -210: ("America/St_Johns",),
    -180: ("America/Sao_Paulo",),
    -60: ("Atlantic/Azores",),
    0: ("Europe/London", "Africa/Casablanca"),
    60: ("Europe/Berlin",),
    120: ("Europe/Athens", "Asia/Jerusalem", "Africa/Cairo", "Europe/Istanbul"),
    180: ("Europe/Moscow",),
    210: ("Asia/Tehran",),
    570: ("Australia/Adelaide",),
    600: ("Australia/Sydney",),
    720: ("Pacific/Auckland",),
}
_WEEK = 7 * 86_400  # none of them has changed its clocks twice within one
_BITS = {name: 1 << i for i, name in enumerate(x for names in _ZONES.values() for x in names)}


def places(time: int, offset: int) -> int:
    """A bit for each zone of the time-zone database whose clocks showed `offset` at `time`."""
    time = min(time, LAST_SECOND)
    week = time // _WEEK * _WEEK
    before, after = _places(week, offset), _places(min(week + _WEEK, LAST_SECOND), offset)
    return before if before == after else _places(time, offset)


@lru_cache(maxsize=16_384)
def _places(time: int, offset: int) -> int:
    names = (*_ZONES.get(offset, ()), *_ZONES.get(offset - 60, ()))
    now = (datetime.fromtimestamp(time, _zone(name)).utcoffset() for name in names)
    return sum(
        _BITS[x] for x, then in zip(names, now, strict=True) if then == timedelta(minutes=offset)
    )


@cache
def _zone(name: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    return ZoneInfo(name)
