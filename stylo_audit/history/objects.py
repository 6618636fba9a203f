"""Raw objects, read without their repository.

That keeps the work tree's attributes, the index and the ref format out of every result, and lets
pygit2 read what it would refuse.
"""

import gc
import os
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar, cast

import pygit2

from stylo_audit.errors import AuditError
from stylo_audit.languages import isolation

Function = TypeVar("Function", bound=Callable[..., Any])
_clearers: list[Callable[[], None]] = []


class _Objects(pygit2.Repository):
    """Can be sent to another process, which opens it once however often it is sent."""

    def __init__(self, directories: tuple[str, ...], token: bytes) -> None:
        # git hashes an object when it arrives and not on each read.
        pygit2.option(pygit2.enums.Option.ENABLE_STRICT_HASH_VERIFICATION, False)
        # Its default of 256 MiB fills up with commits and trees that are never read again.
        pygit2.option(pygit2.enums.Option.SET_CACHE_MAX_SIZE, 8 * 2**20)
        odb = pygit2.Odb(directories[0])
        for alternate in directories[1:]:
            odb.add_disk_alternate(alternate)
        super().__init__()
        self.set_odb(odb)
        self._address = directories, token

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, self._address


def open_objects(directories: tuple[str, ...]) -> pygit2.Repository:
    return _Objects(directories, os.urandom(8))


@lru_cache(1)
def _reopen(directories: tuple[str, ...], token: bytes) -> pygit2.Repository:
    _clear()  # what was remembered would keep the last repository open
    return _Objects(directories, token)


def remembered(size: int) -> Callable[[Function], Function]:
    """An `lru_cache` for what is read from a repository. It keeps that open until `forget`."""

    def decorate(function: Function) -> Function:
        cached = lru_cache(size)(function)
        _clearers.append(cached.cache_clear)
        return cast(Function, cached)

    return decorate


def forget() -> None:
    """Let go of the repositories read so far, for a process that goes through many."""
    isolation.stop()
    _clear()
    gc.collect()


def _clear() -> None:
    for clear in _clearers:
        clear()


UNREADABLE = (KeyError, ValueError, OSError, pygit2.GitError)
"""What pygit2 raises for an object that is absent or damaged."""


def read_object(objects: pygit2.Repository, oid: str, what: str) -> bytes:
    try:
        return objects.odb.read(oid)[1]
    except UNREADABLE:
        raise incomplete(f"{what} {oid}") from None


def read_blob(objects: pygit2.Repository, oid: str, most: int) -> bytes | None:
    """None if it has more than `most` bytes, or is missing."""
    with suppress(*UNREADABLE):
        if objects.odb.read_header(oid)[1] <= most:
            return objects.odb.read(oid)[1]
    return None


def size_of(objects: pygit2.Repository, oid: str, what: str) -> int:
    try:
        return objects.odb.read_header(oid)[1]
    except UNREADABLE:
        raise incomplete(f"{what} {oid}") from None


def incomplete(what: str) -> AuditError:
    return AuditError(
        f"the object store lacks {what}: this clone is partial or damaged",
        "Run `git fetch --refetch --no-filter`, or clone again without --filter.",
    )
