"""What an edit of the mailmap does to the regulars."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import filterfalse, starmap

import numpy as np

from stylo_audit.history.identities import Identity, People, name_key, spellings
from stylo_audit.history.lineage import Lineage
from stylo_audit.history.mailmap import Mailmap
from stylo_audit.settings.items import MAILMAP, Edits, Items, edited, policy_of
from stylo_audit.tuning import ESTABLISHED

_LONGEST_CHAIN = 8


def only_tidies(edits: Edits, force: Items, trusted: Lineage, author: Identity) -> bool:
    """Whether a mailmap edit does what honest ones do: gather other people's old author lines.

    It still does not count until it is accepted, so a forger gains nothing by passing for that.
    """
    if any(item.setting != MAILMAP for item in edits):
        return False
    policies = policy_of(force), policy_of(edited(force, edits))
    then, now = (People(policy.mailmap, policy.config.aliases) for policy in policies)
    written = trusted.rows["identity"][~trusted.rows["merge"]]
    commits = np.bincount(written, minlength=len(trusted.identities) + 1)
    before = [then.add(*identity) for identity in (*trusted.identities, author)]
    after = [now.add(*identity) for identity in (*trusted.identities, author)]
    is_regular = np.bincount(before, commits) >= ESTABLISHED
    gathered = defaultdict(set)
    for old, new in zip(before, after, strict=True):
        gathered[new].add(old)
    if any(is_regular[other] for other in gathered[after[-1]] - {before[-1]}):
        return False  # its author becomes a regular
    for persons in gathered.values():
        names = [name_key(then.names[person][0]) for person in persons if is_regular[person]]
        if any(a[:3] not in b and b[:3] not in a for a in names for b in names):
            return False  # regulars with unrelated names become one
    used = set(trusted.identities)
    return any(
        then.canonical(*identity) != (proper := now.canonical(*identity)) and proper in used
        for identity in used
    ) or any(len(persons) > 1 for persons in gathered.values())


def remaps_a_regular(
    edits: Edits, force: Items, trusted: Lineage, authors: Sequence[Identity]
) -> bool:
    """Whether a regular gains or loses an identity, also one not used yet, or gets another name."""
    addresses = {item.key for item in edits}
    old = {k: v for k, v in force.items() if k.setting == MAILMAP and k.key in addresses}
    texts = ["\n".join(rules.values()) for rules in (old, edited(old, edits))]
    identities = list(dict.fromkeys([*trusted.identities, *authors]))
    used = {email.lower() for _, email in identities}
    for rules in (Mailmap(text).rules for text in texts):
        for (name, email), (_, proper) in rules.items():
            identities += [(name, email)] if name else []
            identities += [("", x) for x in (email, proper) if x and x.lower() not in used]
    one, other = map(People, texts)
    touched = (identity for identity in identities if identity[1].lower() in addresses)
    if all(one.keys(*identity) == other.keys(*identity) for identity in touched):
        return False

    policies = policy_of(force), policy_of(edited(force, edits))
    lines = {line for policy in policies for line in policy.mailmap.split("\n")}
    aliases = ((person, *others) for person, others in policies[0].config.aliases.items())
    links = [*map(_line_spellings, lines), *(spellings(*group) for group in aliases)]
    links += (own := [*starmap(spellings, identities)])
    reached = _connected(set().union(*map(_line_spellings, "\n".join(texts).split("\n"))), links)
    near = [i for i, keys in enumerate(own) if not keys.isdisjoint(reached)]
    written = trusted.rows["identity"][~trusted.rows["merge"]]
    commits = np.bincount(written, minlength=len(identities))[near]
    if commits.sum() < ESTABLISHED:
        return False

    then, now = (People(policy.mailmap, policy.config.aliases) for policy in policies)
    before, after = (np.array([side.add(*identities[i]) for i in near]) for side in (then, now))
    for regular in np.flatnonzero(np.bincount(before, commits) >= ESTABLISHED):
        person = after[np.argmax(before == regular)]
        renamed = name_key(then.names[regular][0]) != name_key(now.names[person][0])
        if renamed or not np.array_equal(before == regular, after == person):
            return True
    return False


def _connected(keys: set[str], links: list[frozenset[str]]) -> set[str]:
    """All that a chain of links joins to these keys. Nobody else can become another person."""
    for _ in range(_LONGEST_CHAIN):
        wider = keys.union(*filterfalse(keys.isdisjoint, links))
        if len(wider) == len(keys):
            return keys
        keys = wider
    return keys.union(*links)


@lru_cache(maxsize=2**14)
def _line_spellings(line: str) -> frozenset[str]:
    rules = Mailmap(line).rules.items()
    found = (spellings(email, *filter(None, (name, *proper))) for (name, email), proper in rules)
    return next(found, frozenset())
