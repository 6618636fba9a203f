"""The trusted history in order, with a person for every commit."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pygit2

from stylo_audit.history.commits import Commit
from stylo_audit.history.identities import Identity, People
from stylo_audit.history.lineage import Lineage
from stylo_audit.numeric.arrays import Ints, Places
from stylo_audit.profiles.names import Names
from stylo_audit.profiles.saved_history import load_lineage, load_people
from stylo_audit.profiles.store import Store
from stylo_audit.settings.config import Policy
from stylo_audit.trace import Claim
from stylo_audit.tuning import BURST, ESTABLISHED, MIN_PROFILE, TAKEOVER

_DAY = 86_400
NOBODY = -1


class Timeline:
    def __init__(self, lineage: Lineage, people: People, persons: list[int]) -> None:
        self.lineage = lineage
        self.people = people
        self.persons = persons
        """The person of each of `lineage.identities`."""
        self.rows = lineage.rows
        self.person: Ints = np.array(persons, np.int64)[self.rows["identity"]]
        self.writer: Ints = np.where(self.rows["merge"], NOBODY, self.person)
        self._commits: dict[int, Ints] = {NOBODY: np.empty(0, np.int64)}

    def __len__(self) -> int:
        return len(self.rows)

    @classmethod
    def load(
        cls, objects: pygit2.Repository, store: Store, tip: str | None, policy: Policy
    ) -> "Timeline":
        return cls.of(load_lineage(objects, store, tip), policy, store)

    @classmethod
    def of(cls, lineage: Lineage, policy: Policy, store: Store | None = None) -> "Timeline":
        return cls(lineage, *load_people(lineage, policy, store))

    def shas(self, positions: Iterable[int]) -> list[str]:
        return [self.lineage.sha(position) for position in positions]

    def commits_of(self, person: int, before: int) -> Ints:
        """The positions of a person's commits, merges aside."""
        if person not in self._commits:
            self._commits[person] = self._by_writer.of(person)
        own = self._commits[person]
        return own[: own.searchsorted(before)]

    @cached_property
    def _by_writer(self) -> Places:
        return Places(self.writer)

    def regular_since(self, person: int) -> int:
        """The first position at which a person is a regular. Past any position if they are not."""
        own = self.commits_of(person, len(self))
        return int(own[ESTABLISHED - 1]) + 1 if len(own) >= ESTABLISHED else len(self) + 1

    def regulars(self, before: int) -> Ints:
        return np.flatnonzero(np.bincount(self.writer[:before] + 1)[1:] >= ESTABLISHED)

    def is_established(self, person: int, before: int) -> bool:
        """Whether a person is a regular, and not just by a burst that no colleague has followed."""
        since = self.regular_since(person)
        if since > before:
            return False
        colleagues = np.setdiff1d(self.regulars(since), person)
        followed = np.isin(self.person[since:before], colleagues).any()
        return bool(followed or not len(colleagues) or before - since >= TAKEOVER)

    def fingerprint(self, end: int) -> str:
        """Names the first `end` commits and who they are taken to be by."""
        return f"{end}-{self.lineage.sha(end - 1)[:16]}-{self._sums[end - 1]:x}" if end else "0"

    @cached_property
    def _sums(self) -> Ints:
        heads = np.frombuffer(self.lineage.shas, "<u4")[::5].astype(np.uint64)
        mixed = (heads << 20 ^ self.person.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        return np.cumsum(mixed ^ mixed >> 29).astype(np.int64)

    def label(self, person: int) -> str:
        name, email = self.people.names[person]
        return f"{name} <{email}>" if not name or self._namesakes[name] > 1 else name

    @cached_property
    def _namesakes(self) -> dict[str, int]:
        counts: dict[str, int] = defaultdict(int)
        for name, _ in self.people.names:
            counts[name] += 1
        return counts

    @cached_property
    def names(self) -> Names:
        return Names(self.lineage, self.people, self.persons, self.regular_since)

    def claim_at(self, position: int) -> Claim:
        """For a commit of this history, against what came before it."""
        row = self.rows[position]
        identity = self.lineage.identities[row["identity"]]
        person = int(self.person[position])
        return self._claim(person, identity, int(row["committed"]), position)

    def claim(self, commit: Commit, limit: int) -> Claim:
        """For a commit that would come after the first `limit`."""
        identity, committer = commit.author.identity, commit.committer
        return self._claim(self.person_of(identity), identity, committer.time, limit)

    def person_of(self, identity: Identity) -> int:
        person = self.people.find(*identity)
        return NOBODY if person is None else person

    def _claim(self, person: int, identity: Identity, time: int, limit: int) -> Claim:
        """Whoever borrows a regular's name is judged as that regular."""
        borrowed = self.names.borrowed(identity, person, limit)
        disguised = False
        if borrowed and self.regular_since(borrowed.owner) <= limit:
            person, disguised = borrowed.owner, True
        cut = self._sitting_start(person, time, limit)
        return Claim(person, cut, len(self.commits_of(person, cut)), disguised)

    def _sitting_start(self, person: int, time: int, limit: int) -> int:
        """Where the author's latest burst of commits begins. A burst cannot vouch for itself.

        It takes in their commits of the last day. A forger writes the dates, so it also takes
        in all that they have added since an established colleague last landed anything.
        """
        own = self.commits_of(person, limit)
        if len(own) <= MIN_PROFILE:
            return limit
        floor = max(limit - BURST, 0)
        start = limit
        for position in range(limit - 1, floor - 1, -1):
            other = int(self.person[position])
            if other == person:
                start = position
            elif len(self.commits_of(other, position)) >= ESTABLISHED:
                break
        before = self.person[max(start - 100, 0) : start]
        if np.count_nonzero(before == person) > 0.8 * len(before):  # there are no colleagues
            start = max(start, limit - 8)
        recent = own[own.searchsorted(floor) :]
        today = recent[np.abs(self.rows["committed"][recent] - time) < _DAY]
        start = min(start, int(today[0])) if len(today) else start
        if own[MIN_PROFILE - 1] >= start:  # no older profile is there to protect
            return int(own[: 2 * ESTABLISHED][-1]) + 1
        return start
