"""What a manifest, a workflow or a build file declares now and did not before."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from stylo_audit.content import patterns
from stylo_audit.content.added import Added
from stylo_audit.content.entries import Entry, MalformedError, TooBigError, entries
from stylo_audit.content.hosts import addresses, is_on_forge, names
from stylo_audit.content.mark import Role, Sign, Trait
from stylo_audit.content.roles import compiled, is_named, role_of
from stylo_audit.content.rules.files import FOR_DEVELOPERS
from stylo_audit.content.rules.manifests import CREDITS, MANIFESTS

_MAX_ENTRY = 10_000  # characters that a rule sees; the calls in the rest are still read
_MAX_LOCATED = 200
_RUNS = Trait.HOOK | Trait.STEP
_PINNED = r"uses: *[\"']?([\w./-]+)@([0-9a-f]{40})[\"']?\s+#\s*(v?\d+\.\d+\.\d+)"
_ARCHIVE = r"/((?:@[\w.-]+/)?[\w.-]+)/-/"


@dataclass
class Declared:
    signs: list[Sign] = field(default_factory=list)
    sources: dict[str, int] = field(default_factory=dict)
    """Where new dependencies come from, and the line that says so."""
    commands: list[tuple[Trait, str]] = field(default_factory=list)
    """What now runs, as a `HOOK` or a `STEP`."""


class _Fact(NamedTuple):
    trait: Trait
    name: str | None
    source: str | None
    key: str
    value: str


@lru_cache(maxsize=4096)
def rules_for(path: str) -> tuple[tuple[Trait, str], ...]:
    return tuple((trait, rule) for files, trait, rule in MANIFESTS if is_named(path, files))


def declared(added: Added) -> Declared:
    file, found = added.file, Declared()
    old: tuple[Entry, ...] | None = None
    with suppress(MalformedError, TooBigError):
        old = entries(file.path, file.before)
    try:
        now = entries(file.path, file.after)
    except TooBigError:
        return Declared([Sign(Trait.UNREAD.value, 0)])
    except MalformedError:  # its own tool may be more lenient
        trait = Trait.STEP if old is None else Trait.MALFORMED
        return Declared([Sign(trait.value, 0)], commands=[(Trait.STEP, added.text)])
    is_moved = file.source is not None and rules_for(file.source) != rules_for(file.path)
    old = () if old is None or is_moved else old
    new = _facts(file.path, sorted(set(now) - set(old)))
    gone = _facts(file.path, set(old) - set(now))
    origins = defaultdict(set)
    if any(not fact.trait & _RUNS for fact in new):
        for fact in _facts(file.path, old):
            origins[fact.name].add(fact.source)
    left = {fact.name for fact in gone}
    for count, fact in enumerate(new):
        line = _locate(added, fact) if count < _MAX_LOCATED else 0
        if fact.source and fact.source.startswith("npm:") and fact.name not in origins:
            fact = fact._replace(source=None)  # a new alias is no more than a new dependency
        is_known = fact.name in origins and fact.source in origins[fact.name]
        if fact.trait & _RUNS:
            found.commands.append((fact.trait & _RUNS, fact.value))
        elif is_known and fact.trait is not Trait.EXPOSED:
            continue
        traits = fact.trait
        if fact.source:
            found.sources.setdefault(fact.source, line)
            traits |= Trait.DIRECT if fact.trait is Trait.DEPENDENCY else 0
            traits |= (
                Trait.REPOINTED if fact.name in (left if fact.name is None else origins) else 0
            )
        found.signs.append(Sign(traits.value, line))
    direct = [fact for fact in new if fact.source and fact.source in found.sources]
    if direct and all(_is_for_developers(file.path, fact) for fact in direct):
        found.signs.append(Sign(Trait.FOR_DEVELOPMENT.value, 0))
    # An editor's task has its trigger and its command in separate entries.
    is_task = bool(found.commands) and role_of(file.path) is Role.EDITOR
    if is_task and any(fact.trait is Trait.HOOK for fact in _facts(file.path, now)):
        found.commands = [(Trait.HOOK, command) for _, command in found.commands]
        found.signs.append(Sign(Trait.HOOK.value, found.signs[0].line))
    found.signs += _repinned(added)
    return found


def locked(added: Added) -> Declared:
    """A lock file is long, so it is parsed only when it names a host for the first time."""
    found, file = Declared(), added.file
    named = dict(reversed(list(addresses(added.text))))
    before = file.before.lower() if named else ""
    fetched = None
    for count, (host, offset) in enumerate(named.items()):
        if count > _MAX_LOCATED or not names(before, host):
            fetched = _fetched_from(file.path, file.after) if fetched is None else fetched
            if host not in fetched:
                continue
            found.signs.append(Sign(Trait.DIRECT.value, added.line(offset)))
        found.sources[host] = added.line(offset)
    for hunk in added.file.hunks:
        if 0 < len(hunk.added) == len(hunk.removed) <= 3:  # the version stays, the source does not
            old, new = (_origins("\n".join(lines)) for lines in (hunk.removed, hunk.added))
            is_bump = any("version" in line for line in hunk.added)
            if old and new - old and not is_bump and (found.sources or "/-/" in hunk.added[0]):
                found.signs.append(Sign(Trait.REPOINTED.value, hunk.line))
    return found


def _is_for_developers(path: str, fact: _Fact) -> bool:
    """Developers often try a tool from its forge, or under an alias, ahead of its release."""
    source = fact.source or ""
    is_public = is_on_forge(source) or source.startswith("npm:")
    place = f"{path} {fact.key.rpartition('/')[0] or fact.key}"
    if fact.trait is Trait.ACTION:
        return is_public and "pre-commit" in path.rpartition("/")[2] and "workflows" not in path
    return is_public and is_named(place, FOR_DEVELOPERS)


def _fetched_from(path: str, text: str) -> set[str]:
    """The hosts of a lock file, less those that it only credits."""
    with suppress(MalformedError, TooBigError):
        values = (entry for entry in entries(path, text) if ":" in entry[1])
        text = "\n".join(value for key, value in values if not compiled(CREDITS).search(key))
    return {host for host, _ in addresses(text)}


def _origins(text: str) -> set[str]:
    hosts = {host for host, _ in addresses(text)} or {"the registry"}
    return hosts | set(compiled(_ARCHIVE).findall(text)) if "://" in text else set()


def _facts(path: str, found: Iterable[Entry]) -> list[_Fact]:
    return [fact for entry in found if (fact := _fact(path, entry))]


@lru_cache(maxsize=4096)
def _fact(path: str, entry: Entry) -> _Fact | None:
    text = "=".join(entry)[:_MAX_ENTRY].encode(errors="replace").decode()
    for trait, rule in rules_for(path):
        if match := patterns.compiled(rule).match(text):
            name, source = (match.groupdict().get(group) for group in ("name", "source"))
            if source and trait is Trait.DEPENDENCY and not name:
                name = _named_by(source)
            name = name and re.sub("[_.]", "-", name.lower())
            return _Fact(trait, name, source and _source(source, name), *entry)
    return None


def _named_by(address: str) -> str:
    """The package that a bare address stands for."""
    last = address.rpartition("egg=")[2].rstrip("/").rpartition("/")[2]
    return re.split(r"-\d|\.git|\.tar|\.zip|[@#&]", last)[0]


def _source(text: str, name: str | None) -> str | None:
    """Who is behind an address, an `owner/repository` or an alias of another package."""
    text = text.replace("\\:", ":")
    if text.startswith("npm:"):
        other = text[4:5] + text[5:].partition("@")[0]
        return None if other == name else f"npm:{other[:100]}"
    if "://" not in text and not text.startswith("git@"):
        forge, _, rest = text.rpartition(":") if text.startswith("git") else ("", "", text)
        is_host = "." in rest.partition("/")[0]
        text = f"://{rest}" if is_host else f"://{forge or 'github'}.com/{rest}"
    return next((host for host, _ in addresses(text)), None)


def _locate(added: Added, fact: _Fact) -> int:
    """Parsers keep no positions, so this looks for the value among the added lines."""
    for needle in (fact.value.strip().partition("\n")[0][:60], fact.value[:12], fact.name):
        if needle and len(needle) > 3 and (at := added.text.find(needle)) >= 0:
            return added.line(at)
    return next(iter(added.lines), 0)


def _repinned(added: Added) -> list[Sign]:
    """Actions whose commit changes while the comment beside them names the same release."""
    removed = "\n".join(line[:500] for hunk in added.file.hunks for line in hunk.removed)
    if "@" not in removed:
        return []
    old = {(name, label): pin for name, pin, label in compiled(_PINNED).findall(removed)}
    pins = ((n, compiled(_PINNED).search(line[:500])) for n, line in added.lines.items())
    return [
        Sign(Trait.REPINNED.value, number)
        for number, pin in pins
        if pin and old.get((pin[1], pin[3]), pin[2]) != pin[2]
    ]
