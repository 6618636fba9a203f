"""Finds the author lines that use somebody else's name, or one like it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from msgspec import Struct

from stylo_audit.history.identities import Identity, People, is_given_name, name_key
from stylo_audit.history.lineage import Lineage
from stylo_audit.history.look_alikes import (
    Resemblance,
    could_be_called,
    disguises,
    imitations,
    is_renamed_bot,
)
from stylo_audit.numeric.arrays import Ints, Places
from stylo_audit.tuning import ESTABLISHED


class Borrowed(Struct, frozen=True):
    owner: int
    original: Identity
    """The identity of the owner's that is imitated."""
    likeness: Resemblance
    is_suspect: bool
    """False where honest people often do the same: a shared given name, one's own other name,
    or a bot's new name."""
    uses: Ints
    """The positions of the earlier commits that the same person made under this name."""


class Names:
    def __init__(
        self,
        lineage: Lineage,
        people: People,
        persons: list[int],
        regular_since: Callable[[int], int],
    ) -> None:
        self._lineage, self._people, self._persons = lineage, people, persons
        self._regular_since = regular_since
        self._known_uses: dict[tuple[int, str], Ints] = {}

    def borrowed(self, identity: Identity, person: int, limit: int) -> Borrowed | None:
        """For an author line that resolves to `person`, used after the first `limit` commits."""
        uses = self._uses(person, name_key(identity[0]))
        uses = uses[: uses.searchsorted(limit)]
        if len(uses) >= ESTABLISHED:
            return None
        since = int(uses[0]) if len(uses) else limit  # whoever had a name first may keep it
        own = next(iter(self.identities_of(person, since)), None)
        is_theirs = own is not None and (not name_key(own[0]) or could_be_called(own, identity[0]))
        is_change = own is not None and not is_theirs
        if not (is_theirs and self._regular_since(person) <= since):
            for likeness, owner, original in self._imitated(identity, since):
                if owner != person:
                    is_suspect = likeness is not Resemblance.SAME or is_change
                    is_suspect &= not is_renamed_bot(identity, original)
                    if likeness is Resemblance.EMAIL:  # a mailmap can set an address's uses apart
                        is_suspect &= identity[1].casefold() != original[1].casefold()
                    return Borrowed(owner, original, likeness, is_suspect, uses)
        if is_change and (taken := self._taken(identity[0], person, since)):
            return Borrowed(*taken, Resemblance.SAME, not is_renamed_bot(identity, taken[1]), uses)
        return None

    def identities_of(self, person: int, before: int) -> list[Identity]:
        """In the order of their first use."""
        numbers = self._numbers.get(person, ())
        return [self._lineage.identities[i] for i in numbers if self._first_use[i] < before]

    def _imitated(
        self, identity: Identity, before: int
    ) -> Iterator[tuple[Resemblance, int, Identity]]:
        """The regulars whom an identity resembles, as written or as the mailmap shows it."""
        for shown in dict.fromkeys([identity, self._people.canonical(*identity)]):
            for likeness, key in imitations(*shown):
                for since, owner, original in self._guarded.get(key, ()):
                    if since <= before:
                        yield likeness, owner, original

    def _taken(self, name: str, person: int, before: int) -> tuple[int, Identity] | None:
        """Another person who goes by exactly this name, unless it is one that strangers share."""
        key = name_key(name)
        owner = self._people.known.get(key, person) if key else person
        if owner == person or is_given_name(name.title()):
            return None
        theirs = (x for x in self.identities_of(owner, before) if name_key(x[0]) == key)
        return (owner, original) if (original := next(theirs, None)) else None

    def _uses(self, person: int, key: str) -> Ints:
        if (person, key) not in self._known_uses:
            identities = self._lineage.identities
            chosen = (i for i in self._numbers.get(person, ()) if name_key(identities[i][0]) == key)
            uses = np.concatenate([self._column[:0], *map(self._by_identity.of, chosen)])
            self._known_uses[person, key] = np.sort(uses)
        return self._known_uses[person, key]

    @cached_property
    def _column(self) -> Ints:
        return self._lineage.rows["identity"].astype(np.int64)

    @cached_property
    def _by_identity(self) -> Places:
        return Places(self._column)

    @cached_property
    def _numbers(self) -> dict[int, list[int]]:
        numbers = defaultdict(list)
        for number, person in enumerate(self._persons):
            numbers[person].append(number)
        return numbers

    @cached_property
    def _first_use(self) -> list[int]:
        # Identities are numbered in the order of their first use.
        highest = np.maximum.accumulate(self._column)
        return list(map(int, highest.searchsorted(np.arange(len(self._persons)))))

    @cached_property
    def _guarded(self) -> dict[str, list[tuple[int, int, Identity]]]:
        """For each key, the regulars' identities that have it, and from when they are guarded."""
        index = defaultdict(list)
        commits = np.bincount(np.array(self._persons, np.int64)[self._column])
        for number, person in enumerate(self._persons):
            if commits[person] >= ESTABLISHED:
                identity = self._lineage.identities[number]
                since = max(self._regular_since(person), self._first_use[number] + 1)
                for key in dict.fromkeys(disguises(*identity)):
                    index[key].append((since, person, identity))
        return index
