"""Where the cache lives: a marked folder for each repository and each installed version.

Only a folder that carries the mark is ever deleted.
"""

import atexit
import hashlib
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

import pygit2

from stylo_audit.errors import redact

DAY = 86_400
KEPT_DAYS = 60
"""How long what nobody uses stays."""
MIRROR = "mirror"
"""The one folder in a repository's that is not a version's."""
_KEPT_VERSIONS = 4
_MARK = "CACHEDIR.TAG"  # backup programs know it: https://bford.info/cachedir/
_MARK_TEXT = b"Signature: 8a477f597d28d172789f06886806bc55\n# Made by stylo-audit.\n"


def shared_root(chosen: Path | None) -> Path | None:
    """Our own folder inside the one that the user chose, if they chose one."""
    folder = chosen or os.environ.get("STYLO_AUDIT_CACHE")
    return Path(folder).expanduser().absolute() / "stylo-audit-cache" if folder else None


def home_of(common_dir: Path, root: Path | None) -> Path:
    """One repository's folder. In a shared root, clones of one origin have the same."""
    if root is None:
        return common_dir / "stylo-audit"
    origin = str(common_dir)
    with suppress(KeyError, OSError, ValueError, pygit2.GitError):
        origin = pygit2.Config(str(common_dir / "config"))["remote.origin.url"] or origin
    return root / folder_name(redact(origin))


def folder_name(location: str) -> str:
    """Short and readable, and different for each location."""
    last = re.findall(r"[A-Za-z0-9_-]+", location.rstrip("/").removesuffix(".git"))[-2:]
    digest = hashlib.sha256(location.encode(errors="backslashreplace")).hexdigest()
    return f"{'-'.join(last)[-40:]}-{digest[:12]}"


def claim(folder: Path) -> Path:
    """Make and mark `folder`. Where that cannot be written, a temporary one stands in."""
    with suppress(OSError):
        folder.mkdir(parents=True)
        (folder / _MARK).write_bytes(_MARK_TEXT)
    if folder.is_dir() and os.access(folder, os.W_OK):
        return folder
    import tempfile

    stand_in = Path(tempfile.mkdtemp(prefix="stylo-audit-"))
    atexit.register(shutil.rmtree, stand_in, ignore_errors=True)
    return stand_in


def first_use_today(folder: Path) -> float | None:
    """Once a day, the time at which this was last so. Otherwise None."""
    stamp, last = folder / "last-used", time.time()
    with suppress(OSError):
        if abs(time.time() - (last := stamp.stat().st_mtime)) < DAY:
            return None
    try:
        stamp.touch()
        os.utime(stamp, (time.time(),) * 2)  # the clock of a network drive may differ
    except OSError:
        return None
    return last


def remove_unused(home: Path) -> None:
    """Delete the folders that have not been used for long, and those of too many versions."""
    used = {}
    for mark in home.glob(f"*/{_MARK}"):
        with suppress(OSError):
            if mark.read_bytes() == _MARK_TEXT:
                used[mark.parent] = (mark.parent / "last-used").stat().st_mtime
    versions = sorted(used.keys() - {home / MIRROR}, key=lambda folder: -used[folder])
    for folder, last_use in used.items():
        if folder in versions[_KEPT_VERSIONS:] or time.time() - last_use > KEPT_DAYS * DAY:
            shutil.rmtree(folder, ignore_errors=True)  # it does not follow a link
    with suppress(OSError):
        home.rmdir()  # only if nothing is left
