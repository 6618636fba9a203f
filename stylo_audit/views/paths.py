"""The paths view: where a commit works, and the outline of its change."""

import re
from collections.abc import Iterator
from posixpath import splitext
from zlib import crc32

from stylo_audit.history.changes import Change
from stylo_audit.snippets.extract import Snippet, essences
from stylo_audit.views.bag import pack_hashes, pack_words, scale

_FILES = 60
_LINES = 96
_WORD = re.compile("[a-z]{3,}")


def bag(change: Change) -> bytes:
    return pack_words(_features(change))


def _features(change: Change) -> Iterator[str]:
    areas = set()
    for file in change.files[:_FILES]:
        path = re.sub(r"\d+", "0", file.path)
        *folders, name = path.split("/")
        extension = splitext(name)[1]
        yield from (path, f"name {name}", f"{file.status} {extension}")
        yield from ("/".join(folders[:depth]) + "/" for depth in range(1, len(folders) + 1))
        yield from _WORD.findall(name.lower())
        areas.add(folders[0] if folders else name)
    yield f"areas {sorted(areas)}"
    hunks = [hunk for file in change.files for hunk in file.hunks]
    added, removed = sum(len(h.added) for h in hunks), sum(len(h.removed) for h in hunks)
    yield f"files {scale(len(change.files))}"
    yield f"size {scale(added) // 2} {scale(removed) // 2}"


def written_lines(snippets: list[Snippet]) -> bytes:
    return _line_set([line for s in snippets[:200] for line in s.text.split("\n")])


def removed_lines(change: Change) -> bytes:
    files = change.files[:_FILES]
    return _line_set([line for f in files for h in f.hunks[:200] for line in h.removed[:2000]])


def nearby_lines(change: Change) -> bytes:
    """The untouched lines around each hunk. People tend to come back to their own code."""
    files = change.files[:_FILES]
    return _line_set([line for f in files for h in f.hunks[:20] for line in h.context])


def _line_set(lines: list[str]) -> bytes:
    """Hashes of the lines that are long enough to be recognised again."""
    return pack_hashes([crc32(core) for core in essences(lines) if len(core) >= 16], _LINES)
