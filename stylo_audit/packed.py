"""Long lists of records, kept compressed. A sweep can have millions of commits."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar, overload

import msgspec

Record = TypeVar("Record")

MOST_UNPACKED = 20_000
_CHUNK = 512


class Packed(Sequence[Record]):
    """Like a tuple, in a tenth of the memory. Indexing unpacks a whole chunk, so iterate."""

    def __init__(self, kind: Any, records: Iterable[Record]) -> None:
        """`kind` is the type of a record."""
        self._kind, self._length = kind, 0
        self._chunks: list[bytes] = []
        remaining = iter(records)
        while chunk := list(islice(remaining, _CHUNK)):
            data = msgspec.msgpack.encode(chunk, enc_hook=lambda scalar: scalar.item())
            self._chunks.append(zlib.compress(data, 1))
            self._length += len(chunk)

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

    def _unpacked(self, chunk: bytes) -> list[Record]:
        return msgspec.msgpack.decode(zlib.decompress(chunk), type=list[self._kind])  # type: ignore[name-defined]


def collected(kind: type[Record], records: Iterable[Record]) -> Sequence[Record]:
    """A tuple, unless there are very many."""
    remaining = iter(records)
    first = tuple(islice(remaining, MOST_UNPACKED + 1))
    return first if len(first) <= MOST_UNPACKED else Packed(kind, chain(first, remaining))
