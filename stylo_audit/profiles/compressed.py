"""Keeps many small, similar values in the store, so that each can be read by itself.

Alone, such a value hardly compresses. In a bundle it does, but whoever wants one value has to
unpack the others too. So each is compressed alone, with some of its neighbours as a dictionary.
"""

import hashlib
import zlib
from collections.abc import Mapping, Sequence

from stylo_audit.profiles.store import Store

_WINDOW = 2**15  # bytes; zlib looks no further back
_RAW = -15  # no header or checksum, since the store has its own
_RENEWED_AFTER = 1_024  # values, since later ones have less in common with the dictionary
_NAME = 24  # characters


class _Dictionary:
    def __init__(self, text: bytes) -> None:
        self.name = hashlib.sha256(text).hexdigest()[:_NAME]
        self.packed = zlib.compress(text, 1)
        self.uses_left = _RENEWED_AFTER if len(text) == _WINDOW else 0
        self._primed = zlib.compressobj(1, wbits=_RAW, zdict=text)

    def compress(self, value: bytes) -> bytes:
        """The result begins with this dictionary's name."""
        self.uses_left -= 1
        compressor = self._primed.copy()
        return self.name.encode() + compressor.compress(value) + compressor.flush()


class Compressed:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._current = _Dictionary(b"")
        self._texts: dict[str, bytes] = {}
        """Of the dictionaries that have been read, by name."""

    def put(self, values: Mapping[str, bytes]) -> None:
        if self._current.uses_left <= 0:
            self._current = _Dictionary(b"".join(values.values())[-_WINDOW:])
        dictionary = self._current
        entries = {key: dictionary.compress(value) for key, value in values.items()}
        self._store.put(entries | {dictionary.name: dictionary.packed})

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """A value whose dictionary has left the store is lost with it."""
        entries = self._store.get(keys)
        names = {key: entry[:_NAME].decode() for key, entry in entries.items()}
        for name, packed in self._store.get([*{*names.values()} - self._texts.keys()]).items():
            self._texts[name] = zlib.decompress(packed)
        return {
            key: zlib.decompressobj(_RAW, self._texts[name]).decompress(entries[key][_NAME:])
            for key, name in names.items()
            if name in self._texts
        }
