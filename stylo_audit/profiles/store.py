"""The cache on disk: checksummed values in SQLite.

Whatever is stored can be worked out again, so a fault here costs time and never a verdict.
"""

import atexit
import os
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from zlib import crc32

VERSION = 1
"""Raise this when a change to the code changes what is stored."""
_SCHEMA = "CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, sum INTEGER, value BLOB)"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


@dataclass(frozen=True)
class Store:
    """Holds no connection between calls, so it can be handed to other processes."""

    folder: Path

    @classmethod
    def open(cls, common_dir: Path, chosen: Path | None = None) -> "Store":
        folder = Path(
            chosen or os.environ.get("STYLO_AUDIT_CACHE") or common_dir / "stylo-audit"
        ).absolute()
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        store = cls(folder)
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            import tempfile

            store = cls(Path(tempfile.mkdtemp(prefix="stylo-audit-")))
            atexit.register(shutil.rmtree, store.folder, ignore_errors=True)
        for other in store.folder.glob("profiles-*.sqlite"):
            if other != store.path:
                with suppress(OSError):
                    other.unlink()
        return store

    @property
    def path(self) -> Path:
        return self.folder / f"profiles-{VERSION}.sqlite"

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=60)) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute("PRAGMA page_size = 16384")
            connection.execute(_SCHEMA)
            yield connection

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeError) as error:  # a complaint may quote the damage
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGED:
                with suppress(OSError):
                    self.path.unlink()

    def _select(self, columns: str, keys: Sequence[str]) -> list[tuple[str, int, bytes]]:
        rows, remaining = [], iter(keys)
        with self._forgiving(), self._connection() as connection:
            while batch := list(islice(remaining, 500)):
                query = f"SELECT {columns} FROM cache WHERE key IN ({','.join('?' * len(batch))})"
                rows += connection.execute(query, batch).fetchall()
        return rows

    def has(self, keys: Sequence[str]) -> set[str]:
        return {row[0] for row in self._select("key", keys)}

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        return {
            key: value
            for key, checksum, value in self._select("key, sum, value", keys)
            if isinstance(key, str) and isinstance(value, bytes) and checksum == _sum(key, value)
        }

    def put(self, values: Mapping[str, bytes]) -> None:
        """Write all of the values or, on a full disk or a kill, none of them."""
        rows = [(key, _sum(key, value), value) for key, value in values.items()]
        with self._forgiving(), self._connection() as connection:
            connection.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?, ?)", rows)

    @property
    def size(self) -> int:
        total = 0
        with suppress(OSError):
            for file in self.folder.iterdir():
                with suppress(OSError):  # another run's journal comes and goes
                    total += file.stat().st_size
        return total


def _sum(key: str, value: bytes) -> int:
    return crc32(value, crc32(key.encode()))
