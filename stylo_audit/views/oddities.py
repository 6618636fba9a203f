"""The oddities view: things in the headers that honest commits seldom have. It needs no profile."""

from collections.abc import Iterator
from datetime import UTC, datetime
from enum import IntFlag, auto

import numpy as np

from stylo_audit.compare.comparison import Comparison
from stylo_audit.compare.reference import answer_code
from stylo_audit.numeric.arrays import Array, Ints, Mask
from stylo_audit.tuning import ESTABLISHED
from stylo_audit.views import clock, habits, headers, message
from stylo_audit.views.view import (
    DAY,
    CommitPart,
    Explanation,
    Fitted,
    Opinion,
    View,
    awaits_squash,
)

_ROUTINE = 5  # commits that show a routine, if they are all alike
_YEAR = 365 * DAY


class Oddity(IntFlag):
    UNSIGNED = auto()
    OFF_ROUTINE = auto()
    """Unsigned, from an author whose every commit was made in one and the same way."""
    NEW_COMMITTER = auto()
    BACKDATED = auto()
    LATE = auto()
    DORMANT = auto()
    NEW_ZONE = auto()
    NEW_ADDRESS = auto()
    DISGUISED = auto()
    FIRST_SIGN_OFF = auto()
    FIRST_SKIP = auto()


_HABITS = {
    Oddity.UNSIGNED | Oddity.OFF_ROUTINE: headers.SEAL,
    Oddity.NEW_ADDRESS: headers.ADDRESS,
    Oddity.FIRST_SIGN_OFF: message.SIGN_OFF,
    Oddity.FIRST_SKIP: message.SKIP,
}


class Oddities(View):
    """Its weights are the share of honest commits that have at least each set of oddities."""

    name = "oddity"
    cites_profile = True
    shown_as = "headers"
    source = CommitPart.COMMITTER
    alarms = ("oddity", "odd content")

    def assess(self, comparison: Comparison, fitted: Fitted) -> Opinion:
        flags = oddities(comparison)
        return Opinion(
            -np.log(fitted.tables["rates"][flags]),
            lambda i: Explanation(tuple(_reasons(comparison, i, Oddity(int(flags[i]))))),
        )


def _reasons(comparison: Comparison, commit: int, flags: Oddity) -> Iterator[str]:
    trace, visible = comparison.traces[commit], comparison.visible[commit]
    if flags & Oddity.DISGUISED:
        yield "the author line only resembles this author's"
    if flags & Oddity.BACKDATED:
        yield f"it was committed {trace.envelope.skew // DAY} days before its parent, by its date"
    if flags & Oddity.LATE:
        late = f"it was committed {headers.LATE}, which is rare in this repository"
        yield next(habits.tell(comparison, commit, headers.DELAY), late)
    if flags & Oddity.NEW_COMMITTER:
        new = f"it was committed by {trace.answer('committer')}; "
        new += f"none of the {visible.sum():,} earlier commits compared was"
        yield next(habits.tell(comparison, commit, headers.COMMITTER), new)
    if flags & Oddity.UNSIGNED and trace.envelope.is_merge:
        merges = np.count_nonzero(visible & comparison.sample.merge)
        yield f"it is unsigned; all {merges} earlier merges compared are signed"
        flags &= ~Oddity.UNSIGNED
    if flags & Oddity.NEW_ZONE:
        yield from clock.tell_zone(comparison, commit)
    for flag, habit in _HABITS.items():
        if flags & flag:
            yield from habits.tell(comparison, commit, habit)
    if flags & Oddity.DORMANT:
        last = comparison.sample.times[comparison.theirs[commit]].max()
        began = f"a long absence, which began on {datetime.fromtimestamp(last, UTC):%Y-%m-%d}"
        if trace.envelope.time > last:
            yield f"this author is back after {began}"
        else:
            yield f"it may have been pushed during {began}, if its earlier date is forged"


def oddities(comparison: Comparison) -> Ints:
    """The `Oddity` flags of each commit."""
    sample, envelopes = comparison.sample, [trace.envelope for trace in comparison.traces]
    own, theirs, visible = comparison.own, comparison.theirs, comparison.visible
    rows, filled = comparison.history
    seen = visible.sum(axis=1)
    known = filled.sum(axis=1) >= ESTABLISHED

    def gives(habit: str, answer: str) -> tuple[Mask, Mask]:
        """Which commits under test give this answer, and which of the sample did."""
        now, past = comparison.habit(habit)
        return now == answer_code(answer), past == answer_code(answer)

    def unseen(habit: str, among: Mask) -> Mask:
        now, past = comparison.habit(habit)
        return ~(among & (past == now[:, None])).any(axis=1)

    def steady(past: Array) -> Mask:
        return ~(filled & (past[rows] != past[rows[:, :1]])).any(axis=1)

    def first(habit: str, answer: str) -> Mask:
        return known & gives(habit, answer)[0] & unseen(habit, own)

    def unusual_here(now: Mask, then: Mask) -> Mask:
        return now & ((visible & then).sum(axis=1) <= 0.01 * seen)

    # Few people make many merges, so those of the whole repository speak for an author's.
    merge = np.array([envelope.is_merge for envelope in envelopes], bool)
    peers = np.where(merge[:, None], visible & sample.merge, own)
    unsigned = gives("seal", headers.UNSIGNED)[0] & unseen("seal", peers)
    stranger = ~gives("committer", headers.OWN_COMMIT)[0] & unseen("committer", visible | theirs)
    routine = (filled.sum(axis=1) >= _ROUTINE) & steady(sample.zones)
    routine &= steady(comparison.habit("route")[1]) & steady(comparison.habit("delay")[1])
    skews = np.array([envelope.skew for envelope in envelopes])
    # The commit's own date may be false, so a year is counted in other commits' dates.
    latest = np.broadcast_to(sample.times, theirs.shape).max(axis=1, initial=0, where=theirs)
    a_year_on = (visible & (sample.times > latest[:, None] + _YEAR)).sum(axis=1)
    # On a branch, a person lacks the signature and address that the forge adds in a squash.
    # A bot's branches are the forge's work too.
    is_bot = np.array(["[bot]" in (t.answer("address") or "") for t in comparison.traces], bool)
    as_it_lands = is_bot | (awaits_squash(comparison) < 0.5)
    merges = np.flatnonzero(sample.merge)
    in_zone = (filled & (clock.distance(comparison, rows) <= 60)).any(axis=1)
    in_zone |= (theirs[:, merges] & (clock.distance(comparison, merges) <= 60)).any(axis=1)
    flags = {
        Oddity.UNSIGNED: unsigned & (peers.sum(axis=1) >= ESTABLISHED) & as_it_lands,
        Oddity.OFF_ROUTINE: unsigned & routine & ~merge & as_it_lands,
        Oddity.NEW_COMMITTER: stranger & (seen >= ESTABLISHED),
        Oddity.BACKDATED: unusual_here(skews > DAY, sample.skews > DAY),
        Oddity.LATE: unusual_here(*gives("delay", headers.LATE)),
        Oddity.DORMANT: known & (a_year_on >= 3),
        Oddity.NEW_ZONE: known & ~in_zone,
        Oddity.NEW_ADDRESS: known & unseen("address", theirs) & as_it_lands,
        Oddity.DISGUISED: np.array([claim.disguised for claim in comparison.claims], bool),
        Oddity.FIRST_SIGN_OFF: first("sign-off", message.SIGNED_OFF),
        Oddity.FIRST_SKIP: first("skip", message.SKIPS_CI),
    }
    return np.sum([flag.value * present for flag, present in flags.items()], axis=0)
