"""Keeps one fitted panel on disk, so that a commit hook maps it instead of fitting it."""

import mmap
import os
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import msgspec
import numpy as np

from stylo_audit.profiles.store import VERSION
from stylo_audit.profiles.timeline import MIN_PROFILE, Claim, Timeline
from stylo_audit.profiles.workers import Progress
from stylo_audit.verdict.panel import Panel
from stylo_audit.verdict.scorer import Scorer

_STEP = 32
_KEPT = 2
_ALIGN = 64


class _Index(msgspec.Struct, array_like=True):
    key: str
    checksum: int
    core: int
    missing: list[str]
    arrays: list[tuple[str, str, list[int], int]]
    """Each one's name, type, shape and offset."""


def frozen_length(length: int) -> int:
    """A staged change is judged without the last few commits, so that one panel lasts a while."""
    return length if length < 256 else length // _STEP * _STEP


def serves(timeline: Timeline, claim: Claim, limit: int) -> bool:
    """Whether leaving out what follows `limit` leaves the author's standing as it is."""
    kept = len(timeline.commits_of(claim.person, limit))
    return kept >= MIN_PROFILE or (
        claim.commits < MIN_PROFILE and bool(kept) == bool(claim.commits)
    )


def panel(scorer: Scorer, span: range, claim: Claim, progress: Progress | None) -> Panel:
    traces, timeline = scorer.traces, scorer.timeline
    key = f"{VERSION}-{traces.recipe}-{timeline.fingerprint(span.stop)}-{claim.person}"
    path = traces.store.folder / f"panel-{crc32(key.encode()):08x}.bin"
    with suppress(OSError, ValueError, TypeError, msgspec.DecodeError):
        kept = _read(path, key)
        if not traces.has_any(kept.missing):
            return kept
    scorer.prepare([span], progress)
    fitted = Panel.convene(timeline, traces, span, [claim])
    with suppress(OSError):
        _write(path, key, fitted)
    return fitted


def _checksum(data: bytes | bytearray | memoryview) -> int:
    """Sums of 64-bit words, block by block: several times quicker than a CRC of everything."""
    words = np.frombuffer(data, np.uint64)
    return crc32(np.add.reduceat(words, np.arange(0, len(words), 4096)).tobytes())


def _read(path: Path, key: str) -> Panel:
    with path.open("rb") as file:
        data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    size, signed = (int.from_bytes(data[at : at + 4 or None], "little") for at in (-8, -4))
    listing, body = data[-8 - size : -8], data[: -8 - size]
    index = msgspec.msgpack.decode(listing, type=_Index)
    if (crc32(listing), index.key, index.checksum) != (signed, key, _checksum(body)):
        raise ValueError("the snapshot is damaged, or is another one")
    arrays = {name: np.ndarray(shape, kind, body, at) for name, kind, shape, at in index.arrays}
    return Panel(arrays, index.core, index.missing)


def _write(path: Path, key: str, fitted: Panel) -> None:
    body, arrays = bytearray(), []
    for name, array in fitted.arrays.items():
        arrays.append((name, array.dtype.str, list(array.shape), len(body)))
        body += array.tobytes()
        body += bytes(_ALIGN - len(body) % _ALIGN)
    listing = msgspec.msgpack.encode(
        _Index(key, _checksum(body), fitted.core, fitted.missing, arrays)
    )
    body += listing + len(listing).to_bytes(4, "little") + crc32(listing).to_bytes(4, "little")
    partial = path.with_suffix(f".{os.getpid()}")
    try:
        partial.write_bytes(body)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    for old in sorted(path.parent.glob("panel-*"), key=lambda file: -file.stat().st_mtime)[_KEPT:]:
        old.unlink()
