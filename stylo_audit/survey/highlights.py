"""What an audit says before its findings: what refs did, and what is known of pushers."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from stylo_audit.records import Arrival, Coverage, RefChange, Report
from stylo_audit.report.words import clip, count, listed, short
from stylo_audit.survey.past import RefHistory
from stylo_audit.survey.scope import Scope

UNKNOWN = "Pushers are unknown. --ask-forge asks GitHub or GitLab, and --pushes reads a record."
_LISTED = 10


class _Told(NamedTuple):
    change: RefChange
    text: str
    matters: bool


def with_highlights(
    report: Report, past: RefHistory, scope: Scope, approvals: Sequence[str]
) -> Report:
    closed = [commit for commit in report.commits if commit.closed is not None]
    told = _changes(past, {commit.sha for commit in (*report.findings, *closed)})
    if account := scope.pusher:
        theirs = (one for one in told if one.change.pusher.casefold() == account.casefold())
        told = [one._replace(matters=True) for one in theirs]
    first, rest = _notes(told)
    first += approvals
    for reason in dict.fromkeys(one.closed or "" for one in closed):
        commits = listed((short(one.sha) for one in closed if one.closed == reason), _LISTED)
        first.append(f'Closed as hostile, with the code gone: {commits} ("{clip(reason, 200)}").')
    pushers: Coverage = "unknown"
    if past.record:
        dated = (Arrival.REF, Arrival.DATE, Arrival.ANCESTRY)
        gaps = past.record.gaps(scope.since, (c.sha for c in report.commits if c.arrival in dated))
        pushers, first = "partial" if gaps else "known", [*gaps, *first]
    covered = past.record.summary([c.sha for c in report.commits]) if past.record else [UNKNOWN]
    return replace(
        report,
        notes=(*covered, *first, *rest, *report.notes),
        highlights=tuple(first),
        pushers=pushers,
        tips=past.tips,
        ref_changes=tuple(one.change for one in told),
    )


def _changes(past: RefHistory, findings: Collection[str]) -> list[_Told]:
    """Those that matter come first. A branch that is rebased, or deleted once merged, does not."""

    def ending(dropped: Iterable[str]) -> str:
        lost = sorted(short(sha) for sha in dropped if sha in findings)
        return f"; that removed {listed(lost, 3)}" if lost else ""

    told = []
    for one in past.rewrites:
        change, end = (
            RefChange(one.ref, one.old, one.new, one.pusher, one.time),
            ending(one.dropped),
        )
        told.append(_Told(change, f"{one}{end}.", bool(one.severity or end)))
    for move in past.deletions():
        is_known = move.old in past.graph.parents
        end = ending(past.graph.reach([move.old], past.held) if is_known else ())
        by = f" by {move.pusher}" if move.pusher else ""
        text = f"{move.ref} was at {short(move.old)} and was deleted{by}{end}."
        change = RefChange(move.ref, move.old, None, move.pusher, move.time)
        told.append(_Told(change, text, move.ref.startswith("refs/tags/") or bool(end)))
    return sorted(told, key=lambda one: (not one.matters, -one.change.at))


def _notes(told: Sequence[_Told]) -> tuple[list[str], list[str]]:
    """A sentence for each of the first refs: for those that matter, and for the others."""
    by_ref: dict[str, _Told] = {}
    for one in told:
        by_ref.setdefault(one.change.ref, one)
    shown, hidden = [*by_ref.values()][:_LISTED], [*by_ref.values()][_LISTED:]
    if hidden:
        text = f"{count(len(hidden), 'more ref')} moved or were deleted; --format json lists them."
        shown.append(hidden[0]._replace(text=text))
    first = [one.text for one in shown if one.matters]
    return first, [one.text for one in shown[len(first) :]]
