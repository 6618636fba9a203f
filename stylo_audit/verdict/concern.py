"""How much harm a mark's traits allow. Rare but harmless things should not spend the budget."""

import numpy as np

from stylo_audit.views.risk import Role, Trait

_ENOUGH = 3
_PER_POINT = 2.0
_TRAITS = {
    Trait.UNREAD: 3,
    Trait.OPAQUE: 2,
    Trait.HIDDEN: 2,
    Trait.NEW_HOST: 1,
    Trait.DOWNLOAD: 1,
    Trait.EXECUTE: 1,
    Trait.DECODE: 1,
    Trait.SECRET: 0.5,
    Trait.BINARY: 0.5,
    Trait.NEW_FILE: 0.5,
}
_ROLES = {Role.EDITOR: 2, Role.CI: 1.5, Role.INSTALL: 1, Role.CODE: 0, Role.TEST: -1, Role.DATA: -1}
_ONLY_TALK = Trait.NEW_HOST | Trait.DOWNLOAD | Trait.EXECUTE | Trait.DECODE | Trait.SECRET


def effective(role: int, traits: int) -> int:
    """Prose only talks about commands and hosts, and resolving a conflict is a merge's job."""
    if role == Role.DATA:
        traits &= ~_ONLY_TALK.value
    return 0 if traits == Trait.IN_MERGE.value else traits


def _discounts() -> np.ndarray:
    sets = np.arange(1 << len(Trait))
    points = sum(weight * (sets & trait.value > 0) for trait, weight in _TRAITS.items())
    points = points + 2.5 * (sets & Trait.IN_MERGE.value > 0)
    by_role = np.array([_ROLES[role] for role in Role])[:, None]
    # Nobody can say where the harm is in what went unread.
    by_role = np.where(sets & Trait.UNREAD.value, np.maximum(by_role, 0), by_role)
    return _PER_POINT * np.maximum(_ENOUGH - by_role - points, 0)


DISCOUNTS = _discounts()
"""What to take off the surprisal of a mark, by role and traits."""
