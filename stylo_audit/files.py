"""Writing files so that no reader sees a part of one, and no writer undoes another's work."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stylo_audit.errors import AuditError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a new path to write to, which takes the place of `path` if nothing is raised.

    A file keeps its permissions. A symbolic link is replaced, not followed.
    """
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(6).hex()}.partial")
    try:
        yield draft
        if path.is_file() and not path.is_symlink():
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(lock: Path, seconds: float = 60) -> Iterator[None]:
    """Lets one process or thread in at a time. Hold it from reading a file to writing it back.

    `lock` is an empty file of its own, made if need be. The system frees it when its holder dies.
    """
    import filelock  # slow to import

    try:
        held = filelock.FileLock(lock).acquire(timeout=seconds)
    except filelock.Timeout:
        raise AuditError(
            f"another run has held {lock} for over {seconds:g} seconds",
            "Let it finish or stop it, then run this again.",
        ) from None
    with held:
        yield
