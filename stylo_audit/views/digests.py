"""Names what a change adds, so that its copies are found on any ref and in any repository."""

import hashlib
from collections.abc import Iterable, Sequence

from stylo_audit.history.file_change import FileChange
from stylo_audit.trace import Part

SHORTEST_HUNK = 40
"""Fewer characters are the same in two commits by chance."""
MOST_HUNKS = 50
_TELLING = 12  # characters; `uses: a/b@main` has more


def parts_of(files: Sequence[FileChange], most: int | None = MOST_HUNKS) -> tuple[Part, ...]:
    """The whole change, and then its largest hunks.

    White space does not count. A change to no file has no parts.
    """
    if not files:
        return ()
    hunks = [(_solid(hunk.added), file.path, hunk) for file in files for hunk in file.hunks]
    large = sorted((x for x in hunks if len(x[0]) >= SHORTEST_HUNK), key=lambda x: -len(x[0]))
    whole = Part(_whole(files, {text for text, _, _ in hunks}), files[0].path)
    return (
        whole,
        *(Part(_digest([text]), path, h.line, len(h.added)) for text, path, h in large[:most]),
    )


def _whole(files: Sequence[FileChange], texts: set[bytes]) -> str:
    """A change with next to no text, such as a brace or a rename, is the same only in one place."""
    hunks = [hunk for file in files for hunk in file.hunks]
    if not any(texts):
        texts |= {_solid(hunk.removed) for hunk in hunks}
    opaque = (f for f in files if f.blobs and not f.hunks and f.status != "deleted")
    texts |= {file.blobs[0].encode() for file in opaque}
    if sum(map(len, texts)) < _TELLING:
        texts |= {_encoded(f"{file.status} {file.path}") for file in files}
        texts |= {ascii((hunk.removed, hunk.added)).encode() for hunk in hunks}
    return _digest(texts)


def _solid(lines: Iterable[str]) -> bytes:
    return _encoded("".join(lines)).translate(None, b" \t\f\v")


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _digest(texts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\n".join(sorted(texts))).hexdigest()[:20]
