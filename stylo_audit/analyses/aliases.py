"""Finds profiles that look like one person's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from stylo_audit.history.identities import Identity, email_key, is_given_name, name_key
from stylo_audit.history.look_alikes import Resemblance, disguises, imitations
from stylo_audit.records import Author

# Not the look-alike letters and digits, which are what a forger would choose.
_HONEST = (Resemblance.ORDER, Resemblance.ADDITION)
_SHORTEST_HANDLE = 6
_ROLES = frozenset(("github", "gitlab", "contact", "support", "python", "opensource", "commits"))


def suggest_aliases(authors: Sequence[Author]) -> dict[str, list[str]]:
    """Entries for the `aliases` setting. `authors` has those with the most commits first."""
    holders: dict[str, int] = {}
    groups: dict[int, list[int]] = defaultdict(list)
    for number, author in enumerate(authors):
        identities = _identities(author)
        sought = [key for identity in identities for key in handles(*identity)]
        alike = [pair for identity in identities for pair in imitations(*identity)]
        if not any(how is Resemblance.LETTERS and key in holders for how, key in alike):
            sought += [key for how, key in alike if how in _HONEST]
        main = min((holders[key] for key in sought if key in holders), default=number)
        groups[main].append(number)
        if authors[main].strength != "none":
            for identity in identities:
                for key in (*handles(*identity), *disguises(*identity)):
                    holders.setdefault(key, main)
    entries = {}
    for numbers in groups.values():
        identities = [x for number in numbers for x in _identities(authors[number])]
        spellings = [email if email_key(email) else name for name, email in identities]
        spellings = list(dict.fromkeys(x for x in spellings if name_key(x) or email_key(x)))
        if len(numbers) > 1 and spellings:
            name = authors[numbers[0]].label
            is_distinct = name_key(name) and not is_given_name(name) and "<" not in name
            entries[name if is_distinct else spellings[0]] = spellings
    return entries


def _identities(author: Author) -> list[Identity]:
    parts = (line.removesuffix(">").partition(" <") for line in author.identities)
    return [(name, email) for name, _, email in parts]


def handles(name: str, email: str) -> Iterator[str]:
    """What two people seldom share: an address, a full name, or a handle, also as a mailbox."""
    address = email_key(email)
    mailbox = name_key(re.split(r"[@+]", address)[0])
    for handle in (name_key(name), mailbox):
        if len(handle) >= _SHORTEST_HANDLE and handle not in _ROLES:
            first_name = name_key(name.partition(" ")[0])
            if handle != first_name or (" " not in name and not is_given_name(name)):
                yield f"={handle}"
    if address:
        yield address
