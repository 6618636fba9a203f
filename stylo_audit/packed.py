"""Long lists of records, compressed in a temporary file. A sweep can have millions of commits."""

import os
import threading
import weakref
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import Any, TypeVar, overload

import msgspec

Record = TypeVar("Record")

MOST_UNPACKED = 20_000
_CHUNK = 512
_MOST_IN_MEMORY = 16 * 2**20

_Place = tuple[int, int]
"""An offset and a length."""


class _Spool:
    """One file for all of a process's lists. It has no name, and goes with the last of them."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def add(self, data: bytes) -> _Place:
        with self._lock:
            offset = self._file.seek(0, os.SEEK_END)
            self._file.write(data)
            self._file.flush()  # or a forked process could write it again
        return offset, len(data)

    def read(self, place: _Place) -> bytes:
        with self._lock:
            self._file.seek(place[0])
            return self._file.read(place[1])


_spools = weakref.WeakValueDictionary[int, _Spool]()
"""By process, so that a forked one does not write to its parent's."""


def _own_spool() -> _Spool:
    return _spools.get(os.getpid()) or _spools.setdefault(os.getpid(), _Spool())


class Packed(Sequence[Record]):
    """Like a tuple, in next to no memory. Indexing unpacks a whole chunk, so iterate."""

    def __init__(self, kind: Any, records: Iterable[Record]) -> None:
        """`kind` is the type of a record."""
        self._kind, self._length, self._spool = kind, 0, _own_spool()
        self._chunks: list[_Place] = []
        remaining = iter(records)
        while chunk := list(islice(remaining, _CHUNK)):
            data = msgspec.msgpack.encode(chunk, enc_hook=lambda scalar: scalar.item())
            self._chunks.append(self._spool.add(zlib.compress(data, 1)))
            self._length += len(chunk)

    def __getstate__(self) -> tuple[Any, int, list[bytes]]:
        """For the way from a worker to the process that makes the report."""
        return self._kind, self._length, [*map(self._spool.read, self._chunks)]

    def __setstate__(self, state: tuple[Any, int, list[bytes]]) -> None:
        self._kind, self._length, chunks = state
        self._spool = _own_spool()
        self._chunks = [*map(self._spool.add, chunks)]

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Record]:
        return chain.from_iterable(map(self._unpacked, self._chunks))

    def __reversed__(self) -> Iterator[Record]:
        return chain.from_iterable(self._unpacked(chunk)[::-1] for chunk in self._chunks[::-1])

    @overload
    def __getitem__(self, at: int) -> Record: ...

    @overload
    def __getitem__(self, at: slice) -> tuple[Record, ...]: ...

    def __getitem__(self, at: int | slice) -> Record | tuple[Record, ...]:
        if isinstance(at, slice):
            wanted = range(self._length)[at]
            numbers = {position // _CHUNK for position in wanted}
            chunks = {number: self._unpacked(self._chunks[number]) for number in numbers}
            return tuple(chunks[position // _CHUNK][position % _CHUNK] for position in wanted)
        number, place = divmod(range(self._length)[at], _CHUNK)
        return self._unpacked(self._chunks[number])[place]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Packed | tuple) or len(self) != len(other):
            return False
        return all(mine == theirs for mine, theirs in zip(self, other, strict=True))

    def _unpacked(self, chunk: _Place) -> list[Record]:
        data = zlib.decompress(self._spool.read(chunk))
        return msgspec.msgpack.decode(data, type=list[self._kind])  # type: ignore[name-defined]


def collected(kind: type[Record], records: Iterable[Record]) -> Sequence[Record]:
    """A tuple, unless there are very many."""
    remaining = iter(records)
    first = tuple(islice(remaining, MOST_UNPACKED + 1))
    return first if len(first) <= MOST_UNPACKED else Packed(kind, chain(first, remaining))
