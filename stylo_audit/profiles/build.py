"""Names this installation by everything in it that can shape what the cache holds.

Contents count and dates do not, so a CI job that installs the same version anew finds its cache.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from zlib import crc32

PACKAGE = Path(__file__).parent.parent
LIBRARIES = (
    "tree_sitter", "pygit2", "numpy", "msgspec", "pathspec", "pygments", "pyyaml", "safetensors",
    "tzdata", "cryptography",
)  # fmt: skip
"""How the names of the libraries that take part begin. The first covers every grammar."""
_CONSUMERS = ("cli", "demo", "integrations", "report", "research", "sweep", "data")
_Entry = Path | os.DirEntry[str]


@cache
def build_id() -> str:
    parts = (path for path in PACKAGE.iterdir() if path.name not in _CONSUMERS)
    versions = repr((sys.version_info[:2], _libraries()))
    return f"{contents_id(parts)}{crc32(versions.encode()):08x}"


def contents_id(paths: Iterable[Path]) -> str:
    """A checksum of these files, and of all that are in these folders."""
    total = 0
    for path in _files(paths):
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (pathlib doubles the time)
            total = crc32(os.fsencode(path.name), total)
            while block := file.read(2**18):
                total = crc32(block, total)
    return f"{total:08x}"


def _files(entries: Iterable[_Entry]) -> Iterator[_Entry]:
    for entry in sorted(entries, key=os.fspath):
        if entry.name.startswith((".", "__pycache__")):
            continue
        if entry.is_dir():
            yield from _files(os.scandir(entry))
        else:
            yield entry


def _libraries() -> list[str]:
    """Their versions, from the names of their folders: importlib.metadata is slow to import."""
    found = []
    for folder in sys.path:
        with suppress(OSError):
            names = (name.lower() for name in os.listdir(folder))  # noqa: PTH208
            found += sorted(
                name
                for name in names
                if name.startswith(LIBRARIES) and name.endswith((".dist-info", ".egg-info"))
            )
    return list(dict.fromkeys(found))
