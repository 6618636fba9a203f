"""Writes to `--output` so that a failure leaves the last report as it was."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import click

from stylo_audit.files import replacing


def write(text: str | Iterable[str], output: Path | None) -> None:
    pieces = [text] if isinstance(text, str) else text
    if output is None:
        for piece in pieces:
            click.echo(piece, nl=False, color=True)
        return
    data = (piece.encode(errors="backslashreplace") for piece in pieces)
    if is_stream(output):
        with output.open("ab") as stream:
            stream.writelines(data)
        return
    target = output.resolve()
    if _renaming_would_harm(target):
        _overwrite(target, b"".join(data))
    else:
        with replacing(target) as draft, draft.open("wb") as file:
            file.writelines(data)
    if sys.stderr.isatty():
        click.echo(f"Wrote {output}", err=True)


def is_stream(path: Path) -> bool:
    """A device, a pipe, or an open descriptor such as /dev/stdout, which may lead to a file."""
    if not path.exists():
        return False
    folder = path.parent.resolve()
    if folder.parts[1:2] == ("proc",) or folder == Path("/dev/fd"):
        return True
    return is_stream(folder / path.readlink()) if path.is_symlink() else not path.is_file()


def _renaming_would_harm(path: Path) -> bool:
    """A new file would lose the hard links or the owner, or cannot be put there."""
    if not path.exists():
        return False
    file, folder = path.stat(), path.parent.stat()
    foreign = hasattr(os, "geteuid") and file.st_uid != os.geteuid()
    mounted = file.st_dev != folder.st_dev
    return file.st_nlink > 1 or foreign or mounted or not os.access(path.parent, os.W_OK)


def _overwrite(path: Path, data: bytes) -> None:
    with path.open("r+b", buffering=0) as file:
        before = file.readall()
        try:
            rest = memoryview(data)
            file.seek(0)
            while rest:
                rest = rest[file.write(rest) :]
            file.truncate()
        except BaseException:
            with suppress(OSError):
                file.truncate(len(before))
                file.seek(0)
                file.write(before)
            raise
