"""What each ref that a repository pins named at the last run, to see what moves under a pin."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from stylo_audit.errors import AuditError
from stylo_audit.files import locked, replacing
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.profiles import folders


class PinMemory:
    """By a repository's key and a ref, as in "github.com/owner/name@v1"."""

    def __init__(self, pipeline: Pipeline) -> None:
        root = folders.shared_root(pipeline.cache)
        self._path: Path = folders.home_of(pipeline.repo.common_dir, root) / "pins.json"

    def read(self) -> dict[str, str]:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=dict[str, str])
        except FileNotFoundError:
            return {}
        except (ValueError, msgspec.DecodeError):
            raise AuditError(
                f"{self._path} is damaged, so what moved under a pin cannot be told",
                "Restore it, or delete it to start from where the pins are now.",
            ) from None

    def add(self, commits: Mapping[str, str]) -> None:
        if commits.items() <= self.read().items():
            return
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with locked(self._path.with_suffix(".lock")), replacing(self._path) as draft:
            draft.write_bytes(msgspec.json.encode(self.read() | dict(commits)))
