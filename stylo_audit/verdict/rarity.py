"""How rare a commit's traits and header oddities are. Most of this needs no profile."""

from collections.abc import Iterator
from enum import IntFlag, auto
from typing import Any, NamedTuple

import numpy as np

from stylo_audit.encoder.features import Ints
from stylo_audit.profiles.timeline import MIN_PROFILE
from stylo_audit.verdict.pool import answer_code
from stylo_audit.verdict.ridge import Floats
from stylo_audit.verdict.trial import Mask, Trial, highest
from stylo_audit.views import headers, message
from stylo_audit.views.risk import Mark, Trait
from stylo_audit.views.trace import HABITS

_PRIOR_COMMITS = 500  # the shipped rates weigh as much as this many of the repository's commits
_REPOSITORY_COMMITS = 60  # and the repository's rate as much as this many of the author's
_STREAK = 15
_COLUMN = {habit.name: i for i, habit in enumerate(HABITS)}


class Oddity(IntFlag):
    UNSIGNED = auto()
    NEW_COMMITTER = auto()
    BACKDATED = auto()
    LATE = auto()
    DORMANT = auto()
    NEW_ZONE = auto()
    NEW_ADDRESS = auto()
    DISGUISED = auto()
    FIRST_SIGN_OFF = auto()
    FIRST_SKIP = auto()


class Counts(NamedTuple):
    """Earlier commits that had a mark with the same role and at least the same traits."""

    anyone: int
    everyone: int
    own: int
    own_commits: int


class Sighting(NamedTuple):
    mark: Mark
    traits: int
    new_hosts: tuple[str, ...]
    counts: Counts


def sightings(trial: Trial) -> Iterator[list[Sighting]]:
    """The marks of each commit, with how often the like was seen."""
    pool = trial.pool
    rows, roles, traits = pool["marks"].T
    first_use = dict(zip(pool["hosts.hashes"].tolist(), pool["hosts.rows"].tolist(), strict=True))
    alike: dict[tuple[int, int], Ints] = {}
    for trace, visible, theirs in zip(trial.traces, trial.visible, trial.theirs, strict=True):
        everyone, own_commits = int(np.count_nonzero(visible)), int(np.count_nonzero(theirs))
        found = []
        for mark in trace.content.marks:
            uses = ((host, first_use.get(answer_code(host))) for host in mark.hosts)
            new = tuple(host for host, row in uses if row is None or not visible[row])
            key = mark.role, mark.traits | (Trait.NEW_HOST.value if new else 0)
            if key not in alike:
                hits = rows[(roles == key[0]) & (traits & key[1] == key[1])]
                alike[key] = hits[np.diff(hits, prepend=-1) > 0]
            anyone, own = (int(np.count_nonzero(mask[alike[key]])) for mask in (visible, theirs))
            found.append(Sighting(mark, key[1], new, Counts(anyone, everyone, own, own_commits)))
        yield found


def rate(prior: Any, anyone: Any, everyone: Any, own: Any, own_commits: Any) -> Any:
    """The author's rate, leaning on the repository's, which leans on the shipped one."""
    here = (anyone + _PRIOR_COMMITS * prior) / (everyone + _PRIOR_COMMITS)
    return (own + _REPOSITORY_COMMITS * here) / (own_commits + _REPOSITORY_COMMITS)


def rarest(trial: Trial, prior: Floats) -> Iterator[tuple[float, Sighting | None]]:
    """Each commit's lowest rate. `prior[role, traits]` is the rate in other repositories."""
    for marks in sightings(trial):
        rates = ((rate(float(prior[s.mark.role, s.traits]), *s.counts), s) for s in marks)
        # Of equally rare marks, a hunk says more than its file.
        yield min(rates, key=lambda pair: (pair[0], not pair[1].mark.line), default=(1.0, None))


def oddities(trial: Trial) -> Ints:
    """The `Oddity` flags of each commit."""
    pool = trial.pool
    envelopes = [trace.envelope for trace in trial.traces]
    merge = np.array([envelope.is_merge for envelope in envelopes], bool)[:, None]
    zones = np.array([envelope.zone for envelope in envelopes], np.float32)[:, None]
    known = trial.own.sum(axis=1) >= MIN_PROFILE

    def gives(habit: str, answer: str) -> tuple[Mask, Mask]:
        code, column = answer_code(answer), _COLUMN[habit]
        return trial.answers[:, column] == code, pool["answers"][:, column] == code

    def unseen(habit: str, among: Mask) -> Mask:
        column = _COLUMN[habit]
        return ~(among & (pool["answers"][:, column] == trial.answers[:, column, None])).any(axis=1)

    def unusual_here(now: Mask, then: Mask) -> Mask:
        return now & ((trial.visible & then).sum(axis=1) <= 0.01 * trial.visible.sum(axis=1))

    unsigned, was_unsigned = gives("seal", headers.UNSIGNED)
    peers = trial.theirs & (pool["merge"] == merge)
    # Nobody's merges are many, so those of the whole repository speak for an author's.
    peers |= trial.visible & pool["merge"] & merge
    times = pool["times"].astype(np.float32)
    newest = highest(np.broadcast_to(times, trial.own.shape), trial.theirs)
    present = [
        np.median(times[: trial.core][row[: trial.core]][-9:]) if row.any() else 0
        for row in trial.visible
    ]
    flags = {
        Oddity.UNSIGNED: unsigned
        & (peers.sum(axis=1) >= _STREAK)
        & ~(peers & was_unsigned).any(axis=1),
        Oddity.NEW_COMMITTER: ~gives("committer", headers.OWN_COMMIT)[0]
        & unseen("committer", trial.visible | trial.theirs)
        & (trial.visible.sum(axis=1) >= MIN_PROFILE),
        Oddity.BACKDATED: unusual_here(
            np.array([e.skew for e in envelopes]) > headers.DAY, pool["skews"] > headers.DAY
        ),
        Oddity.LATE: unusual_here(*gives("delay", headers.LATE)),
        Oddity.DORMANT: known & (present - newest > 365 * headers.DAY),
        Oddity.NEW_ZONE: known
        & ~(trial.theirs & (np.abs(zones - pool["zones"]) <= 60)).any(axis=1),
        Oddity.NEW_ADDRESS: known & unseen("address", trial.theirs),
        Oddity.DISGUISED: np.array([claim.disguised for claim in trial.claims], bool),
        Oddity.FIRST_SIGN_OFF: known
        & gives("sign-off", message.SIGNED_OFF)[0]
        & unseen("sign-off", trial.own),
        Oddity.FIRST_SKIP: known & gives("skip", message.SKIPS_CI)[0] & unseen("skip", trial.own),
    }
    return sum(
        (flag.value * present for flag, present in flags.items()), np.zeros(len(trial), np.int64)
    )
