"""Adds reviewed findings to the tracked file of accepted ones."""

import codecs
from collections.abc import Sequence
from pathlib import Path

import msgspec
import tomli_w
from msgspec.structs import replace

from stylo_audit.errors import AuditError
from stylo_audit.files import locked, replacing
from stylo_audit.history.repo import Repo
from stylo_audit.settings.config import ACCEPTED_FILE, Acceptance, encoding_of, parse_accepted

_HEAD = """\
# Findings that were reviewed and are genuine. Written by `stylo-audit accept`.
# A key names an author and a change, so it outlives a rebase.
version = 1
"""


class AcceptedFindings:
    """The file in a work tree."""

    def __init__(self, repo: Repo) -> None:
        if repo.work_tree is None:
            raise AuditError("a bare repository has nowhere to keep this", "Run it in a work tree.")
        self.path: Path = repo.work_tree / ACCEPTED_FILE
        if self.path.is_symlink():
            raise AuditError(f"{ACCEPTED_FILE} is a symbolic link", "Replace it with a plain file.")
        self._lock = repo.git_dir / "stylo-audit-accepted.lock"
        self.entries = parse_accepted(self._read()).accepted

    def append(self, entries: Sequence[Acceptance]) -> None:
        """Comments and other entries stay as they are. What is there already is not repeated."""
        with locked(self._lock):
            data = self._read()  # another command may have added to it meanwhile
            known = {replace(entry, at=None) for entry in parse_accepted(data).accepted}
            if new := [entry for entry in entries if replace(entry, at=None) not in known]:
                with replacing(self.path) as draft:
                    draft.write_bytes(_appended(data, new))

    def _read(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else _HEAD.encode()


def _appended(data: bytes, entries: Sequence[Acceptance]) -> bytes:
    """In the file's own encoding and line ends."""
    encoding = encoding_of(data)
    old = data.decode(encoding)
    tables = (msgspec.to_builtins(entry) for entry in entries)
    text = "".join(f"\n[[accepted]]\n{tomli_w.dumps(table)}" for table in tables)
    text = text if old.endswith("\n") else "\n" + text
    text = old + text.replace("\n", "\r\n" if "\r\n" in old else "\n")
    is_plain = encoding == "utf-8-sig" and not data.startswith(codecs.BOM_UTF8)
    longer = text.encode("utf-8" if is_plain else encoding, "replace")
    try:
        parse_accepted(longer)
    except AuditError:
        raise AuditError(
            f"{ACCEPTED_FILE} has its list inline, where nothing can be appended",
            "Write each entry as an [[accepted]] table.",
        ) from None
    return longer
