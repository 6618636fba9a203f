"""Finds what a commit's files take from git, and from package registries."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field

import pygit2

from stylo_audit.content.entries import MAX_CHARS, MalformedError, TooBigError
from stylo_audit.errors import AuditError
from stylo_audit.history.objects import read_object, size_of
from stylo_audit.history.trees import UnwalkableError, differences
from stylo_audit.records import Failure, Spot
from stylo_audit.upgrades.formats import Found, reader_of, submodules

_GITMODULES = ".gitmodules"
_MOST_SEARCHED = 1_000  # pins of one file, since each search may read all of it


@dataclass(frozen=True)
class Pin:
    address: str
    """As the file has it."""
    ref: str
    """A commit id, a tag or a branch. Empty for the default branch."""
    label: str
    """The version that a comment or a lock file gives beside a commit id."""
    spot: Spot = field(compare=False)


@dataclass
class Pins:
    git: list[Pin] = field(default_factory=list)
    registry: set[tuple[str, str]] = field(default_factory=set)
    """Each package's name and version."""
    failures: list[Failure] = field(default_factory=list)
    """Files that may hold pins, and cannot be read."""


def pins_of(
    objects: pygit2.Repository, tree: str, origin: str | None, only: Container[str] | None = None
) -> Pins:
    """`origin` is the address that a submodule's may be relative to. `only` limits the files."""
    try:
        files = {path: entry for path, entry, _ in differences(objects, tree, [None]) if entry}
    except UnwalkableError as error:
        raise AuditError(f"the files under {error.path} cannot be listed: {error}", "") from None
    links = {path: entry.oid for path, entry in files.items() if entry.is_submodule}
    pins = Pins()
    for path, entry in sorted(files.items()):
        if only is not None and path not in only:
            continue
        read = reader_of(path)
        if entry.is_submodule or not (read or path == _GITMODULES):
            continue
        try:
            if size_of(objects, entry.oid, path) > MAX_CHARS:
                raise TooBigError
            text = read_object(objects, entry.oid, path).decode("utf-8-sig", "replace")
            text = text.replace("\r\n", "\n")
            found = list(read(path, text) if read else submodules(text, links, origin))
        except (MalformedError, TooBigError) as error:
            why = "is too large" if isinstance(error, TooBigError) else "does not parse"
            pins.failures.append(Failure(path, f"it {why}, so its pins are unknown"))
        else:
            pins.registry |= {(one.address, one.ref) for one in found if one.is_registry}
            pins.git += _placed([one for one in found if not one.is_registry], path, text)
    return pins


def _placed(found: list[Found], path: str, text: str) -> Iterator[Pin]:
    """Where a parser gives no line, it is the first that holds the ref after the address."""
    lines = text.split("\n")
    for one in found[:_MOST_SEARCHED]:
        number = one.line
        if not number:
            start = max(text.find(one.written or one.address), 0)
            at = (
                text.find(one.ref, text.rfind("\n", 0, start) + 1, start + 2_000) if one.ref else -1
            )
            number = text.count("\n", 0, max(at, start)) + 1
        yield Pin(
            one.address, one.ref, one.label, Spot(path, number, lines[number - 1][:500], True)
        )
    for one in found[_MOST_SEARCHED:]:
        yield Pin(one.address, one.ref, one.label, Spot(path, one.line or 1, "", False))
