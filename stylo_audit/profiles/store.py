"""The cache on disk: checksummed values in SQLite.

Whatever is stored can be worked out again, so a fault here costs time and never a verdict.
"""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from zlib import crc32

from msgspec import Struct

from stylo_audit.profiles import folders
from stylo_audit.profiles.build import build_id

MAX_BYTES = 2 * 2**30
"""For one repository. Beyond it, the entries that were used longest ago go."""
_STALE_STAMP = 7  # days; stamping an entry on every read would make each hook write
_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA page_size = 16384;
CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, used INTEGER, sum INTEGER, value BLOB);
CREATE INDEX IF NOT EXISTS by_use ON cache (used);
"""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Store(Struct, frozen=True):
    """Holds no connection between calls, so it can be handed to other processes."""

    folder: Path

    @classmethod
    def open(cls, common_dir: Path, chosen: Path | None = None) -> "Store":
        """The store of one repository and of this very code, with its grammars and weights."""
        root = folders.shared_root(chosen)
        home = folders.home_of(common_dir, root)
        store = cls(folders.claim(home / build_id()))
        if last_use := folders.first_use_today(store.folder):
            # Counted from the last use, so that a long absence does not empty the cache.
            store._evict(int(last_use // folders.DAY) - folders.KEPT_DAYS)
            folders.remove_unused(home)
        if root and folders.first_use_today(root):
            for other in root.glob("*-????????????"):
                folders.remove_unused(other)
        return store

    @property
    def path(self) -> Path:
        return self.folder / "profiles.sqlite"

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=60)) as connection, connection:
            connection.executescript(_SCHEMA)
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
        if not keys:
            return []
        rows, remaining = [], iter(keys)
        with self._forgiving(), self._connection() as connection:
            while batch := list(islice(remaining, 500)):
                marks = ",".join("?" * len(batch))
                query = f"SELECT used < ?, {columns} FROM cache WHERE key IN ({marks})"
                rows += connection.execute(query, [_today() - _STALE_STAMP, *batch]).fetchall()
            if stale := [(_today(), row[1]) for row in rows if row[0]]:
                connection.executemany("UPDATE cache SET used = ? WHERE key = ?", stale)
        return [row[1:] for row in rows]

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
        rows = [(key, _today(), _sum(key, value), value) for key, value in values.items()]
        with self._forgiving(), self._connection() as connection:
            connection.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?, ?, ?)", rows)

    def _evict(self, day: int) -> None:
        """Drop what was last used before `day`, and what does not fit."""
        if not self.path.exists():
            return
        with self._forgiving(), self._connection() as connection:
            connection.execute("DELETE FROM cache WHERE used < ?", [day])
            if self.path.stat().st_size > MAX_BYTES:
                connection.execute(
                    "DELETE FROM cache WHERE rowid IN (SELECT id FROM (SELECT rowid AS id,"
                    " sum(length(value)) OVER (ORDER BY used DESC, rowid DESC) AS total"
                    " FROM cache) WHERE total > ?)",
                    [MAX_BYTES * 3 // 4],
                )
            connection.commit()
            free, pages = (
                connection.execute(f"PRAGMA {count}").fetchone()[0]
                for count in ("freelist_count", "page_count")
            )
            if free > pages / 5:
                connection.execute("VACUUM")

    @property
    def size(self) -> int:
        total = 0
        with suppress(OSError):
            for file in self.folder.iterdir():
                with suppress(OSError):  # another run's journal comes and goes
                    total += file.stat().st_size
        return total


def _today() -> int:
    return int(time.time() // folders.DAY)


def _sum(key: str, value: bytes) -> int:
    return crc32(value, crc32(key.encode()))
