"""How much harm a mark's traits allow, before the repository's past is counted."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from operator import or_

from stylo_audit.content.mark import Role, Sign, Trait
from stylo_audit.content.rules.weights import DECISIVE, HIGH, IN_TESTS, MEDIUM, ROWS

_BY_ROLE = [
    [(row.points, [x.value for x in row.needs], row.unless) for row in ROWS if role in row.roles]
    for role in Role
]
_MINOR = 0.6  # a trait that brings no more than this does not set a mark apart


def _rows_met(role: int, traits: int) -> Iterator[tuple[float, int]]:
    """The points of each, and the traits that met it."""
    for worth, needs, unless in _BY_ROLE[role]:
        if traits & needs[0] and not traits & unless and all(traits & need for need in needs):
            yield worth, traits & reduce(or_, needs)


@lru_cache(maxsize=8192)
def points(role: int, traits: int) -> float:
    met = [worth for worth, _ in _rows_met(role, traits)]
    total = sum(met) * (IN_TESTS if role == Role.TEST else 1.0)
    if total > MEDIUM and max(met) < DECISIVE:  # ever closer to `HIGH`, so that the order is kept
        return HIGH - (HIGH - MEDIUM) * MEDIUM / total
    return total


@lru_cache(maxsize=4096)
def shares(role: int, traits: int) -> tuple[tuple[Trait, float], ...]:
    """The traits that earn points, each with what it earns, the most first."""
    earned = dict.fromkeys(Trait(traits), 0.0)
    for worth, needed in _rows_met(role, traits):
        for trait in Trait(needed):
            earned[trait] += worth / needed.bit_count()
    return tuple(sorted(((t, x) for t, x in earned.items() if x), key=lambda pair: -pair[1]))


@lru_cache(maxsize=4096)
def essence(role: int, traits: int) -> int:
    """The traits that an earlier mark must have had to be like this one."""
    earned = shares(role, traits)
    return sum(t.value for t, share in earned if share > _MINOR) or sum(t.value for t, _ in earned)


def weightiest(role: int, signs: Sequence[Sign]) -> int:
    """The line that earns the most points, or 0."""
    for trait, _ in shares(role, reduce(or_, (sign.trait for sign in signs), 0)):
        if line := next((line for has, line in signs if has & trait.value and line), 0):
            return line
    return next((line for _, line in signs if line), 0)
