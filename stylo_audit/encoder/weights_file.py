"""An encoder on disk: safetensors, with its architecture, settings and fingerprint as metadata."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from stylo_audit.errors import AuditError
from stylo_audit.files import replacing

Tensors = Mapping[str, NDArray[Any]]
_KEY = "stylo-audit-encoder"


class EncoderHeader(msgspec.Struct, frozen=True):
    architecture: str
    width: int
    fingerprint: str
    settings: dict[str, Any]


@dataclass(frozen=True)
class WeightsFile:
    path: Path
    header: EncoderHeader

    @classmethod
    def open(cls, path: Path) -> "WeightsFile":
        """Reads the header only."""
        try:
            with safe_open(path, "numpy") as file:
                return cls(
                    path, msgspec.json.decode((file.metadata() or {})[_KEY], type=EncoderHeader)
                )
        except (OSError, SafetensorError, msgspec.DecodeError) as error:
            raise unusable(path, str(error)) from error
        except KeyError:
            raise unusable(path, "its metadata describes no encoder") from None

    def tensors(self) -> Tensors:
        try:
            with safe_open(self.path, "numpy") as file:
                return file.get_tensors()
        except (OSError, SafetensorError, TypeError) as error:
            raise unusable(self.path, str(error)) from error


def unusable(path: Path, why: str) -> AuditError:
    return AuditError(
        f"cannot load the encoder {path}: {why}",
        "Give --model a .safetensors file written by `stylo-audit research train`.",
    )


def write_weights(
    path: Path, architecture: str, width: int, settings: dict[str, Any], tensors: Tensors
) -> None:
    from safetensors.numpy import save

    content = save(dict(tensors)) + msgspec.json.encode([architecture, settings])
    header = EncoderHeader(architecture, width, hashlib.sha256(content).hexdigest()[:16], settings)
    with replacing(path) as draft:
        draft.write_bytes(save(dict(tensors), {_KEY: msgspec.json.encode(header).decode()}))
