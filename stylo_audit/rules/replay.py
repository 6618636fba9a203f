"""Works out which settings count, by going through every change to them in the order they landed.

A change that makes the check stricter applies. A weakening applies if it comes from an established
author in a commit that is no finding, or once such an author has accepted that commit.
"""

import hashlib
from collections.abc import Callable
from functools import cached_property

import msgspec
import numpy as np
from msgspec import Struct

from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.lineage import Lineage
from stylo_audit.profiles.store import Store
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.records import Kind
from stylo_audit.rules.acceptance import is_reviewed
from stylo_audit.rules.remapping import only_tidies
from stylo_audit.rules.standing import Breakage, Refusal, Standing
from stylo_audit.rules.weakening import (
    A_FINDING,
    STRANGER,
    in_words,
    is_routine,
    may_weaken,
    weakening,
)
from stylo_audit.settings.items import (
    ACCEPTED,
    Edits,
    Items,
    edited,
    edits_between,
    policy_of,
)
from stylo_audit.settings.written import SettingsReader


class Replay(Struct, frozen=True, dict=True):
    reader: SettingsReader
    store: Store
    is_finding: Callable[[str, str, Items], bool]
    """Judges a commit, given the trusted commit and the settings in force there."""

    def standing(self, lineage: Lineage) -> Standing:
        """Goes on from the latest state that the store has."""
        changes = np.flatnonzero(lineage.rows["settings"]).tolist()
        standing, done = self._resume(lineage, changes)
        whole = True
        for position in changes[done:]:
            commit = read_commit(self.reader.repo.objects, lineage.sha(position))
            written = self.reader.written(commit.tree, standing.written)
            if written.missing and position == changes[-1]:
                raise next(iter(written.missing.values()))
            whole &= not written.missing
            landing = _Landing(self, standing, lineage, position)
            landing.note_broken(written.broken)
            edits, standing.written = edits_between(standing.written, written.items), written.items
            if edits:
                landing.apply(edits)
        if whole and done < len(changes):
            self.store.put({self._key(lineage, changes[-1]): msgspec.msgpack.encode(standing)})
        return standing

    def _resume(self, lineage: Lineage, changes: list[int]) -> tuple[Standing, int]:
        for wanted in (changes[-1:], changes[-200:-1]):
            keys = {self._key(lineage, position): position for position in wanted}
            if found := self.store.get([*keys]) if keys else {}:
                key = max(found, key=keys.__getitem__)
                standing = msgspec.msgpack.decode(found[key], type=Standing)
                return standing, changes.index(keys[key]) + 1
        return Standing(self.reader.defaults, self.reader.defaults), 0

    def _key(self, lineage: Lineage, position: int) -> str:
        return f"standing-{self._digest}-{lineage.sha(position)}"

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(
            repr((self.reader.outside, self.reader.reads_files)).encode()
        ).hexdigest()[:16]


class _Landing:
    """One commit of the spine with the side commits that it merges, and its effect."""

    def __init__(self, replay: Replay, standing: Standing, lineage: Lineage, position: int) -> None:
        self._replay, self._standing, self._lineage = replay, standing, lineage
        self._objects = replay.reader.repo.objects
        self._positions = range(lineage.landing_start(position), position + 1)
        self._force, self._written = standing.force, standing.written

    @cached_property
    def _trusted(self) -> Lineage:
        return self._lineage.prefix(self._positions.start)

    @cached_property
    def _timeline(self) -> Timeline:
        return Timeline.of(self._trusted, policy_of(self._force))

    @cached_property
    def _commits(self) -> list[Commit]:
        return [read_commit(self._objects, self._lineage.sha(p)) for p in self._positions]

    def note_broken(self, broken: dict[str, tuple[str, str]]) -> None:
        earlier, self._standing.broken = self._standing.broken, {}
        for source, error in broken.items():
            breakage = earlier.get(source)
            if breakage is None or breakage.cause != error[0]:
                proposals = ((c, self._replay.reader.proposal(c, {})) for c in self._commits[::-1])
                commit = next((c for c, p in proposals if source in p.broken), self._commits[-1])
                breakage = Breakage(commit.sha, *error, not may_weaken(self._timeline, commit))
            self._standing.broken[source] = breakage

    def apply(self, edits: Edits) -> None:
        """Each edit is put down to the commit that made it, or else to the merge."""
        standing, refused = self._standing, len(self._standing.refusals)
        if not self._weakening(edits):
            standing.force = edited(standing.force, edits)
        else:
            unclaimed = dict(edits)
            for commit in self._commits[:-1]:
                made = self._replay.reader.proposal(commit, self._written).edits
                if own := {k: v for k, v in made.items() if k in edits and edits[k] == v}:
                    self._weigh(commit, own)
                    unclaimed = {k: v for k, v in unclaimed.items() if k not in own}
            self._weigh(self._commits[-1], unclaimed)
        accepts = any(k.setting == ACCEPTED and k in standing.force for k in edits)
        first = 0 if accepts else refused
        while self._apply_accepted(standing.refusals[first:]):
            first = 0

    def _weakening(self, edits: Edits) -> Edits:
        numbers = np.unique(self._lineage.rows["identity"][self._positions])
        authors = [self._lineage.identities[number] for number in numbers]
        return weakening(edits, self._standing.force, self._trusted, authors)

    def _weigh(self, commit: Commit, edits: Edits) -> None:
        weak = self._weakening(edits)
        if weak and (why := self._objection(commit, weak)):
            tidies = only_tidies(weak, self._standing.force, self._trusted, commit.author.identity)
            self._standing.refusals.append(Refusal(commit.sha, in_words(weak), why, tidies, weak))
            edits = {item: value for item, value in edits.items() if item not in weak}
        self._put_in_force(edits, commit)

    def _put_in_force(self, edits: Edits, commit: Commit) -> None:
        standing = self._standing
        new = (item for item in edits if item.setting == ACCEPTED and item not in standing.force)
        standing.grantors |= dict.fromkeys(new, commit.sha)
        standing.force = edited(standing.force, edits)

    def _objection(self, commit: Commit, weak: Edits) -> str | None:
        if not may_weaken(self._timeline, commit):
            return STRANGER
        if not self._trusted or is_routine(weak, self._timeline, commit):
            return None
        is_finding = self._replay.is_finding(commit.sha, self._trusted.tip, self._force)
        return A_FINDING if is_finding else None

    def _apply_accepted(self, refusals: list[Refusal]) -> bool:
        """Whether one more refused commit turned out to be accepted. It may accept others."""
        standing, kind = self._standing, Kind.WEAKENED_SETTINGS
        accepted = policy_of(standing.force).accepted if refusals else {}
        for refusal in refusals if accepted else ():
            commit = read_commit(self._objects, refusal.sha)
            if refusal.waiting and is_reviewed(self._objects, commit, accepted, kind):
                still = {k: v for k, v in refusal.waiting.items() if standing.written.get(k) == v}
                self._put_in_force(still, self._commits[-1])
                refusal.waiting = {}
                return True
        return False
