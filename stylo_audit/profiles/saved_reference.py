"""Keeps a fitted reference on disk, so that a commit hook loads it instead of fitting it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from mmap import ACCESS_READ, mmap
from pathlib import Path
from zlib import crc32

import msgspec
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import save_file

from stylo_audit.compare.reference import Premises, Reference, Sample, SpaceModel
from stylo_audit.files import replacing
from stylo_audit.numeric import nested
from stylo_audit.numeric.arrays import Array
from stylo_audit.profiles import epochs, references
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.profiles.traces import Traces
from stylo_audit.profiles.workers import Progress
from stylo_audit.trace import Claim
from stylo_audit.tuning import EPOCH, ESTABLISHED
from stylo_audit.views.table import HABITS, VIEWS

_STEP = 32
_READ_TOGETHER = 4
_KEPT = 2


def frozen(timeline: Timeline, claim: Claim) -> tuple[Claim, range]:
    """The claim and the epoch for a staged change.

    They leave out the last few commits, so that one reference lasts a while, unless the author
    needs those.
    """
    limit = len(timeline) if len(timeline) < EPOCH else len(timeline) // _STEP * _STEP
    if len(timeline.commits_of(claim.person, limit)) < min(claim.commits, ESTABLISHED):
        limit = len(timeline)
    cut = min(claim.cut, limit)
    claim = replace(claim, cut=cut, commits=len(timeline.commits_of(claim.person, cut)))
    return claim, range(epochs.epoch_start(limit), limit)


def fit(
    timeline: Timeline, traces: Traces, span: range, claim: Claim, progress: Progress | None
) -> Reference:
    """What `references.fit` gives for one claim."""
    key = f"{traces.recipe}-{timeline.fingerprint(span.stop)}-{claim.person}"
    path = traces.store.folder / f"reference-{crc32(key.encode()):08x}.safetensors"
    with suppress(OSError, ValueError, TypeError, KeyError, SafetensorError):
        kept = _read(path, key, timeline, traces)
        if traces.still_hold(kept.premises):
            _read_ahead(timeline, traces, span.stop)
            return kept
    references.prepare(timeline, traces, [(span, [claim.person])], progress)
    fitted = references.fit(timeline, traces, span, [claim])
    with suppress(OSError, SafetensorError):
        _write(path, key, fitted)
    return fitted


def _read_ahead(timeline: Timeline, traces: Traces, start: int) -> None:
    """Read what has landed since the fit, a few at a time, so that the next fit is no long wait."""
    landed = range(start, len(timeline) // _READ_TOGETHER * _READ_TOGETHER)
    traces.prepare((), None, learned=timeline.shas(landed))


def _read(path: Path, key: str, timeline: Timeline, traces: Traces) -> Reference:
    metadata, tensors = _mapped(path)
    if (metadata["key"], metadata["checksum"]) != (key, _checksum(tensors, metadata["premises"])):
        raise ValueError("the file is damaged, or is another one")
    sample = nested.restore("sample", Sample, tensors)
    return Reference(
        sample,
        HABITS,
        nested.restore("spaces", dict[str, SpaceModel], tensors),
        {v.name: nested.restore(v.name, v.table_type, tensors) for v in VIEWS if v.table_type},
        msgspec.json.decode(metadata["premises"], type=Premises),
        lambda: traces.get(timeline.shas(sample.positions), learned=True),
    )


class _Tensor(msgspec.Struct):
    dtype: str
    shape: list[int]
    data_offsets: tuple[int, int]


def _mapped(path: Path) -> tuple[dict[str, str], dict[str, Array]]:
    """The library would copy each array, which is a twentieth of a hook's time."""
    with path.open("rb") as file:
        data = memoryview(mmap(file.fileno(), 0, access=ACCESS_READ))
    start = 8 + int.from_bytes(data[:8], "little")
    header = msgspec.json.decode(data[8:start], type=dict[str, msgspec.Raw])
    metadata = msgspec.json.decode(header.pop("__metadata__"), type=dict[str, str])
    tensors = {}
    for name, raw in header.items():
        tensor = msgspec.json.decode(raw, type=_Tensor)
        kind = "?" if tensor.dtype == "BOOL" else _number_type(tensor.dtype)
        stored = data[start:][slice(*tensor.data_offsets)]
        tensors[name] = np.frombuffer(stored, kind).reshape(tensor.shape)
    return metadata, tensors


def _number_type(name: str) -> str:
    """From "F32" to "<f4"."""
    return f"<{name[:1].lower()}{int(name[1:]) // 8}"


def _write(path: Path, key: str, fitted: Reference) -> None:
    parts = {"sample": fitted.sample, "spaces": fitted.spaces, **fitted.tables}
    tensors = dict(pair for name, part in parts.items() for pair in nested.flatten(name, part))
    premises = msgspec.json.encode(fitted.premises).decode()
    metadata = {"key": key, "checksum": _checksum(tensors, premises), "premises": premises}
    with replacing(path) as draft:
        save_file(tensors, draft, metadata)
    saved = sorted(path.parent.glob("reference-*.safetensors"), key=lambda x: -x.stat().st_mtime)
    for old in saved[_KEPT:]:
        old.unlink()


def _checksum(tensors: Mapping[str, Array], text: str) -> str:
    """From sums of 64-bit words, block by block: several times quicker than a CRC of it all."""
    total = crc32(text.encode())
    for name, array in sorted(tensors.items()):
        data = array.reshape(-1).view(np.uint8)
        words = data[: len(data) // 8 * 8].view(np.uint64)
        sums = np.add.reduceat(words, np.arange(0, len(words), 4096)).tobytes()
        outline = f"{name} {array.dtype.str} {array.shape}".encode()
        total = crc32(outline + sums + data[8 * len(words) :].tobytes(), total)
    return f"{total:08x}"
