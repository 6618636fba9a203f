"""What a sample of earlier commits makes usual."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from math import log2
from typing import NamedTuple

import numpy as np

from stylo_audit.content.mark import Mark, Role
from stylo_audit.content.novelty import Memory, Novelty, lessons, novelty
from stylo_audit.content.points import essence, points
from stylo_audit.content.rules import weights
from stylo_audit.numeric.arrays import Ints, Mask, distinct


class Past(NamedTuple):
    """A row is a commit's position in the sample."""

    marks: Ints
    """The row, role and traits of each mark that earned points and can be a precedent."""
    facts: Ints
    """The code of each thing that `novelty.lessons` names, and a row that taught it."""

    @classmethod
    def of(cls, commits: Iterable[Sequence[Mark]], is_accepted: Callable[[int], bool]) -> "Past":
        """A `high` mark is no precedent unless its commit was accepted."""
        marks: list[tuple[int, int, int]] = []
        facts: list[tuple[int, int]] = []
        known: set[str] = set()
        kinds: list[Counter[int]] = [Counter() for _ in Role]
        for row, own in enumerate(commits):
            memory, taught, first = Memory(known.__contains__, row), set[str](), len(marks)
            for mark in own:
                if not (mark.traits or mark.hosts or mark.files):
                    continue
                new = novelty(mark, memory)
                worth = points(mark.role, new.traits)
                is_high = worth >= weights.HIGH and _stays_high(mark, new, kinds[mark.role], row)
                is_doubted = is_high and not is_accepted(row)
                taught.update(lessons(mark, new, is_doubted, is_high and not is_doubted))
                if worth and not is_doubted:
                    marks.append((row, mark.role, new.traits))
            for _, role, traits in set(marks[first:]):
                kinds[role][traits] += 1
            known |= taught
            facts += [(_code(fact), row) for fact in taught]
        return cls(_table(marks, 3), _table(sorted(facts), 2))

    def memory(self, visible: Mask) -> Memory:
        def knows(fact: str) -> bool:
            code = _code(fact)
            return bool(visible[self.facts[self.facts[:, 0] == code, 1]].any())

        return Memory(knows, int(np.count_nonzero(visible)))

    def like(self, role: int, traits: int) -> Ints:
        """The rows of the commits that had a mark like this one."""
        rows, roles, theirs = self.marks.T
        core = essence(role, traits)
        return distinct(rows[(roles == role) & (theirs & core == core)])


def discount(like: int, own_like: int, commits: int) -> float:
    """The points off for precedents, and for a repository too young to have any."""
    familiar = min(weights.FAMILIAR * log2(1 + like + own_like), weights.MOST_FAMILIAR)
    return max(familiar, weights.YOUNG_POINTS * (1 - commits / weights.YOUNG))


def _stays_high(mark: Mark, new: Novelty, earlier: Counter[int], commits: int) -> bool:
    core = essence(mark.role, new.traits)
    like = sum(count for traits, count in earlier.items() if traits & core == core)
    return points(mark.role, new.traits) - discount(like, 0, commits) >= weights.HIGH


@lru_cache(maxsize=8192)
def _code(fact: str) -> int:
    """Long enough that nobody can find a host with the code of a known one."""
    digest = blake2b(fact.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _table(rows: Sequence[tuple[int, ...]], width: int) -> Ints:
    return np.array(rows, np.int64).reshape(-1, width)
