"""What the files of a commit say, whether it counts or not."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache

from msgspec import Struct

from stylo_audit.errors import AuditError
from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.objects import read_object, size_of
from stylo_audit.history.repo import MAX_SETTINGS_BYTES, Repo
from stylo_audit.history.settings_files import (
    ACCEPTED_FILE,
    CONFIG_FILE,
    MAILMAP_FILE,
    PROJECT_FILE,
    settings_stamp,
)
from stylo_audit.history.trees import find_file
from stylo_audit.settings import items
from stylo_audit.settings.config import (
    Config,
    Outside,
    config_of,
    encoding_of,
    parse_accepted,
    parse_config,
    parse_toml,
)
from stylo_audit.settings.items import ACCEPTED, MAILMAP, Edits, Item, Items

CONFIG = "config"
SOURCES = (CONFIG, MAILMAP, ACCEPTED)
_OUR_TABLE = re.compile(rb"""tool["' \t]*+\.["' \t]*+stylo""")


class Written(Struct, frozen=True):
    items: Items
    broken: dict[str, tuple[str, str]]
    """The cause and the cure for each source that does not parse."""
    missing: dict[str, AuditError]
    """The sources that a partial clone lacks."""


class Proposal(Struct, frozen=True):
    """What one commit does to the settings, beyond what it takes over from its parents."""

    edits: Edits
    broken: dict[str, tuple[str, str]]

    def __bool__(self) -> bool:
        return bool(self.edits or self.broken)


def source_of(item: Item) -> str:
    return item.setting if item.setting in SOURCES else CONFIG


class SettingsReader(Struct, frozen=True, dict=True):
    repo: Repo
    outside: Outside | None = None
    """Takes the place of every commit's configuration, and perhaps of its accepted findings."""
    reads_files: bool = True
    """False for someone else's repository, whose files say nothing."""

    def written(self, tree: str, fallback: Items) -> Written:
        """A source that cannot be read keeps its items in `fallback`."""
        found = Written({}, {}, {})
        for source in SOURCES:
            try:
                read = self._read(tree, source)
            except AuditError as error:
                found.missing[source] = error
            else:
                if not isinstance(read, AuditError):
                    found.items.update(read)
                    continue
                found.broken[source] = read.cause, read.cure
            found.items.update((k, v) for k, v in fallback.items() if source_of(k) == source)
        return found

    def config(self, tree: str) -> Config:
        """Raises where it cannot be read."""
        read = self._read(tree, CONFIG)
        if isinstance(read, AuditError):
            raise read
        return items.policy_of(read).config

    def proposal(self, commit: Commit, fallback: Items) -> Proposal:
        objects = self.repo.objects
        trees = [read_commit(objects, parent).tree for parent in commit.parents]
        stamp = settings_stamp(objects, commit.tree)
        if trees and all(settings_stamp(objects, tree) == stamp for tree in trees):
            return Proposal({}, {})
        own = self.written(commit.tree, fallback)
        parents = [self.written(tree, fallback) for tree in dict.fromkeys(trees)]
        first, *others = [parent.items for parent in parents] or [self.defaults]
        expected = first
        if any(other != first for other in others):
            base = self._merge_base(commit, fallback)
            for other in others:
                theirs = items.edits_between(base, other)
                clean = {k: v for k, v in theirs.items() if first.get(k) == base.get(k)}
                # Where the parents disagree, either side will do.
                chosen = {k: v for k, v in theirs.items() if own.items.get(k) == v}
                expected = items.edited(expected, clean | chosen)
        broken = {
            source: error
            for source, error in own.broken.items()
            if all(parent.broken.get(source) != error for parent in parents)
        }
        broken |= {source: (error.cause, error.cure) for source, error in own.missing.items()}
        edits = items.edits_between(expected, own.items)
        return Proposal({k: v for k, v in edits.items() if source_of(k) not in own.broken}, broken)

    @property
    def defaults(self) -> Items:
        """The items before the first commit."""
        return self._from_outside.get(CONFIG, {}) | self._from_outside.get(ACCEPTED, {})

    @cached_property
    def _from_outside(self) -> dict[str, Items]:
        config, accepted = self.outside or (None, None)
        found = {CONFIG: items.config_items(config)} if config else {}
        return found | ({ACCEPTED: items.accepted_items(accepted)} if accepted else {})

    def _merge_base(self, commit: Commit, fallback: Items) -> Items:
        base = self.repo.objects.merge_base_octopus(list(commit.parents))
        if base is None:
            return self.defaults
        return self.written(read_commit(self.repo.objects, str(base)).tree, fallback).items

    def _read(self, tree: str, source: str) -> Items | AuditError:
        """Raises where an object is missing, and returns the error where a file is broken."""
        if source in self._from_outside:
            return self._from_outside[source]
        for name in _FILES[source] if self.reads_files else ():
            if entry := find_file(self.repo.objects, tree, name):
                if size_of(self.repo.objects, entry.oid, name) > MAX_SETTINGS_BYTES:
                    cause = f"{name} is larger than {MAX_SETTINGS_BYTES >> 20} MiB"
                    return AuditError(cause, "Shorten it.")
                return _parsed(name, read_object(self.repo.objects, entry.oid, name))
        return {}


@lru_cache(maxsize=12)  # most commits leave most of these files as they were
def _parsed(name: str, data: bytes) -> Items | AuditError:
    try:
        return _PARSERS[name](data)
    except AuditError as error:
        return error


def _project(data: bytes) -> Items:
    """Other tools own this file too. If it is broken, that matters only where it has our table.

    Breaking it and hiding the table gains nothing: that counts as taking every setting away.
    """
    plain = data.replace(b"\0", b"").lower()
    if b"stylo" not in plain:
        return {}
    try:
        table = parse_toml(data, PROJECT_FILE)
    except AuditError:
        if _OUR_TABLE.search(plain):
            raise
        return {}
    return items.config_items(config_of(table, PROJECT_FILE))


_FILES = {CONFIG: (CONFIG_FILE, PROJECT_FILE), MAILMAP: (MAILMAP_FILE,), ACCEPTED: (ACCEPTED_FILE,)}
_PARSERS: dict[str, Callable[[bytes], Items]] = {
    CONFIG_FILE: lambda data: items.config_items(parse_config(data, CONFIG_FILE)),
    PROJECT_FILE: _project,
    MAILMAP_FILE: lambda data: items.mailmap_items(data.decode(encoding_of(data), "replace")),
    ACCEPTED_FILE: lambda data: items.accepted_items(parse_accepted(data)),
}
