"""The resolver. It alone orders readings, raises a severity and applies acceptances."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from stylo_audit.records import Judgement, Kind, Severity, Signal, Verdict

AMEND = "amend"
"""The rule for what a commit adds to the trusted one that it replaces."""
ADDS = "; this is what it adds to that"
"""Ends the reason of any reading that compares a commit with another than its parent."""


class Lines(NamedTuple):
    """Where to find the lines that a reading rests on."""

    place: tuple[str, int, int] | None
    """A path, the first line and the number of lines. None stands for the commit's longest."""
    alike: tuple[str, ...]
    """The claimed author's commits that are nearest to them."""
    replaces: str | None
    """The commit that they are added to, if not the parent."""
    focus: int = 0
    """The line among them that the reading is about, if it is about one."""
    old_line: int = 0
    """Or the line of the file's old version that it is about, which the commit takes away."""


class Reading(NamedTuple):
    """One commit, compared with one history in one way."""

    plain: Judgement
    """The verdict if no signal counts."""
    signals: tuple[Signal, ...] = ()
    lines: Lines | None = None


class Cover(NamedTuple):
    """What the accepted findings say of one commit."""

    key: str = ""
    kinds: frozenset[Kind] = frozenset()
    reason: str | None = None


def resolve(readings: Sequence[Reading], cover: Cover) -> tuple[Judgement, Lines | None]:
    """The worst reading stands, with the signals of them all."""
    judged = [with_signals(reading.plain, reading.signals, cover) for reading in readings]
    if len(judged) == 1:
        return judged[0], readings[0].lines
    return worst(judged), readings[judged.index(max(judged, key=_gravity))].lines


def worst(judged: Sequence[Judgement]) -> Judgement:
    """One verdict of several on the same commit, whatever their order."""
    first, *others = sorted(judged, key=_gravity, reverse=True)
    for other in others:
        first = _with_accepted(first, other.accepted_kinds, [other.accepted_severity])
    more = [signal for other in others for signal in other.signals]
    return with_signals(first, more, Cover()) if more else first


def mildest(readings: Sequence[Reading]) -> Reading:
    """The least grave, for readings that the commit's author could choose between anyway."""
    return min(readings, key=lambda one: _gravity(with_signals(one.plain, one.signals, Cover())))


def with_signals(judged: Judgement, more: Iterable[Signal], cover: Cover) -> Judgement:
    """`judged` with these signals besides any that it has."""
    if cover.key:
        judged = replace(judged, key=cover.key)
    given = [*judged.signals, *more]
    if not given or judged.closed is not None:
        return judged
    signals = _weighed([signal for signal in given if signal.kind not in cover.kinds])
    quieted = [signal for signal in _weighed(given) if signal.kind in cover.kinds]
    if not (signals or quieted):
        return judged
    reasons = [reason for signal in signals or quieted for reason in signal.reasons]
    judged = replace(judged, reasons=tuple(dict.fromkeys([*reasons, *judged.reasons])))
    judged = _with_accepted(judged, _kinds(quieted), [signal.severity for signal in quieted])
    if not signals:
        judged = replace(judged, signals=(), severity=None, kinds=())
        why = "reviewed and accepted"
        return replace(
            judged, verdict=Verdict.SKIPPED, why=why, accepted=cover.reason, p_value=None
        )
    return replace(
        judged,
        verdict=Verdict.MISMATCH,
        why=None,
        accepted=None,
        signals=tuple(signals),
        severity=signals[0].severity,
        kinds=_kinds(signals),
    )


def with_closure(judged: Judgement, reason: str) -> Judgement:
    """A finding that was closed as hostile is quiet only while its code is gone."""
    if judged.live is not False:
        return judged
    return replace(
        judged,
        verdict=Verdict.SKIPPED,
        why="closed as hostile, and removed",
        closed=reason,
        signals=(),
        severity=None,
        kinds=(),
        p_value=None,
    )


def _with_accepted(
    judged: Judgement, kinds: Iterable[Kind], severities: Iterable[Severity | None]
) -> Judgement:
    levels = filter(None, [judged.accepted_severity, *severities])
    return replace(
        judged,
        accepted_kinds=tuple(dict.fromkeys([*judged.accepted_kinds, *kinds])),
        accepted_severity=max(levels, key=lambda level: level.rank, default=None),
    )


def _weighed(signals: Sequence[Signal]) -> list[Signal]:
    """Those that count, each with its final severity. The most severe is first."""
    weighed = []
    for signal in signals:
        company = [
            other.severity
            for other in signals
            if other.basis == "commit" and other.kind is not signal.kind
        ]
        if signal.basis == "other signals" and not company:
            continue
        if signal.raises and company:
            lesser = all(one is Severity.LOW for one in (signal.severity, *company))
            signal = replace(signal, severity=Severity.MEDIUM if lesser else Severity.HIGH)
        weighed.append(replace(signal, raises=False))
    distinct: dict[tuple[Kind, str], Signal] = {}
    for signal in sorted(weighed, key=lambda signal: -signal.severity.rank):
        distinct.setdefault((signal.kind, signal.rule), signal)
    return list(distinct.values())


def _kinds(signals: Iterable[Signal]) -> tuple[Kind, ...]:
    return tuple(dict.fromkeys(signal.kind for signal in signals))


def _gravity(judged: Judgement) -> tuple[object, ...]:
    """Orders the verdicts on one commit, the worst last. Just what was added shows best."""
    return (
        judged.severity.rank if judged.severity else -1,
        bool(judged.signals) and any(reason.text.endswith(ADDS) for reason in judged.reasons),
        judged.accepted is not None,
        judged.verdict is not Verdict.SKIPPED,
        -(2 if judged.p_value is None else judged.p_value),
        judged.profile_commits,
        [signal.compared_with for signal in judged.signals],
    )
