"""Settings taken apart into items, each of which can count or not by itself.

So whoever edits one line of a file does not answer for the lines that others put there.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from stylo_audit.history.mailmap import Mailmap
from stylo_audit.records import Kind, Severity
from stylo_audit.settings.config import Accepted, AcceptedFile, Closure, Config, Grant, Policy

MAILMAP, ACCEPTED, ALIASES = ".mailmap", "accepted", "aliases"
CLOSED = "closed"
"""In place of a kind, for an entry of the accepted file that closes a finding."""
_ORDER = "order"


class Item(NamedTuple):
    setting: str
    key: str = ""
    part: str = ""
    kind: str = ""
    is_baseline: bool = False


Items = dict[Item, str]
"""A setting that has its default has no item."""
Edits = dict[Item, str | None]
"""None takes an item away."""


def config_items(config: Config) -> Items:
    items = {Item("exclude", pattern): "" for pattern in config.exclude}
    if config.exclude != _strictest_order(config.exclude):
        items[Item("exclude", part=_ORDER)] = json.dumps(config.exclude)
    for person, others in config.aliases.items():
        items |= {Item(ALIASES, person, other): "" for other in (person, *others)}
    items |= {Item("certificates", certificate): "" for certificate in config.certificates}
    items |= {Item("git-hosts", host): "" for host in config.git_hosts}
    if config.budget != Config().budget:
        items[Item("budget")] = repr(config.budget)
    if config.block:
        items[Item("block")] = "true"
    if config.fail_on:
        items[Item("fail-on")] = config.fail_on.value
    return items


def mailmap_items(text: str) -> Items:
    return {Item(MAILMAP, email, name): line for name, email, line in Mailmap(text).lines()}


def accepted_items(file: AcceptedFile) -> Items:
    """The value says who accepted and when, so that accepting once more is an edit."""
    closed = {
        Item(ACCEPTED, one.key.lower(), one.commit, CLOSED): msgspec.json.encode(one).decode()
        for one in file.closed
    }
    return closed | {
        Item(ACCEPTED, key.lower(), entry.commit, kind.value, bool(entry.baseline)): json.dumps(
            [entry.reason, entry.by, str(entry.at)]
        )
        for entry in file.accepted
        for key in (entry.key, *entry.squashed)
        for kind in entry.kinds or Kind
    }


def policy_of(items: Items) -> Policy:
    of: dict[str, Items] = defaultdict(dict)
    for item, value in items.items():
        of[item.setting][item] = value
    aliases: dict[str, tuple[str, ...]] = {}
    for _, person, other, *_ in of[ALIASES]:
        aliases[person] = aliases.get(person, ()) + (() if other == person else (other,))
    exclude = _strictest_order(item.key for item in of["exclude"] if not item.part)
    written = tuple(json.loads(items.get(Item("exclude", part=_ORDER), "[]")))
    config = Config(
        budget=_budget(items.get(Item("budget"))),
        exclude=written if set(written) == set(exclude) else exclude,
        aliases=aliases,
        block=Item("block") in items,
        fail_on=Severity(level) if (level := items.get(Item("fail-on"))) else None,
        git_hosts=tuple(item.key for item in of["git-hosts"]),
        certificates=tuple(item.key for item in of["certificates"]),
    )
    accepted: Accepted = {}
    closures = {item: value for item, value in of[ACCEPTED].items() if item.kind == CLOSED}
    closed = {k.part.lower(): msgspec.json.decode(v, type=Closure) for k, v in closures.items()}
    hostile = {item.key for item in closures} | closed.keys()
    for item, value in of[ACCEPTED].items():
        if not hostile.isdisjoint([item.key, item.part.lower()]):  # whoever accepted it
            continue
        grant = Grant(item.part.lower(), Kind(item.kind), item.is_baseline, json.loads(value)[0])
        accepted.setdefault(item.key, []).append(grant)
    return Policy(config, "\n".join(of[MAILMAP].values()), accepted, closed)


def edits_between(old: Items, new: Items) -> Edits:
    gone: Edits = dict.fromkeys(item for item in old if item not in new)
    return gone | {item: value for item, value in new.items() if old.get(item) != value}


def edited(items: Items, edits: Edits) -> Items:
    return {item: value for item, value in (items | edits).items() if value is not None}


def weakens(item: Item, old: str | None, new: str | None) -> bool:
    """Whether an edit can lessen the scrutiny. For the mailmap that depends on the history."""
    if old == new:
        return False
    match item.setting:
        case "budget":
            return _budget(new) < _budget(old)
        case "exclude":
            return (new is None) == item.key.startswith("!")
        case "block":
            return new is None
        case "fail-on":  # Without it, commands fail on `low` and gates on `high`.
            return any(
                Severity(new or default).rank > Severity(old or default).rank
                for default in (Severity.LOW, Severity.HIGH)
            )
        case "accepted" | "git-hosts":
            return old is None or item.kind == CLOSED
    return True


def _budget(value: str | None) -> float:
    return Config().budget if value is None else float(value)


def _strictest_order(patterns: Iterable[str]) -> tuple[str, ...]:
    """With the exceptions last, where they override every exclusion."""
    return tuple(sorted(dict.fromkeys(patterns), key=lambda pattern: pattern.startswith("!")))
