"""Adds reviewed findings to the tracked file of accepted ones."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

import msgspec
import tomli_w
from msgspec.structs import replace

from stylo_audit.errors import AuditError
from stylo_audit.files import locked, replacing
from stylo_audit.history.repo import Repo
from stylo_audit.settings.config import (
    ACCEPTED_FILE,
    Acceptance,
    AcceptedFile,
    Closure,
    encoding_of,
    parse_accepted,
    parse_outside,
)

_HEAD = """\
# Findings that were reviewed and are genuine. Written by `stylo-audit accept`.
# A key names an author and a change, so it outlives a rebase.
version = 1
"""
_EMPTY_LIST = re.compile(r"(?m)^(accepted|closed)[ \t]*+=[ \t]*+\[[ \t]*+\][ \t]*+")

Entry = Acceptance | Closure


class AcceptedFindings:
    """The file in a work tree, or else `outside`, a settings file that holds the entries."""

    def __init__(self, repo: Repo, outside: Path | None = None) -> None:
        self.is_outside = outside is not None
        if outside:
            self.path = outside.resolve()
            self._lock = self.path.with_name(f".{self.path.name}.lock")
        elif repo.work_tree is None:
            raise AuditError("a bare repository has nowhere to keep this", "Run it in a work tree.")
        else:
            self.path = repo.work_tree / ACCEPTED_FILE
            self._lock = repo.git_dir / "stylo-audit-accepted.lock"
        if self.path.is_symlink():
            raise AuditError(f"{ACCEPTED_FILE} is a symbolic link", "Replace it with a plain file.")
        self.entries = self._parse(self._read()).accepted

    def append(self, entries: Sequence[Entry]) -> None:
        """Comments and other entries stay as they are. What is there already is not repeated."""
        with locked(self._lock):
            data = self._read()  # another command may have added to it meanwhile
            file = self._parse(data)
            old: list[Entry] = [*file.accepted, *file.closed]
            known = {replace(entry, at=None) for entry in old}
            if new := [entry for entry in entries if replace(entry, at=None) not in known]:
                longer = _appended(data, new, self.is_outside)
                try:
                    self._parse(longer)
                except AuditError:
                    raise AuditError(
                        f"{self.path.name} has its list inline, where nothing can be appended",
                        f"Write each entry as an [[{_table(new[0])}]] table.",
                    ) from None
                with replacing(self.path) as draft:
                    draft.write_bytes(longer)

    def _read(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else _HEAD.encode()

    def _parse(self, data: bytes) -> AcceptedFile:
        if self.is_outside:
            return parse_outside(data, str(self.path)).accepted or AcceptedFile()
        return parse_accepted(data)


def _table(entry: Entry) -> str:
    return "closed" if isinstance(entry, Closure) else "accepted"


def _appended(data: bytes, entries: Sequence[Entry], is_outside: bool) -> bytes:
    """In the file's own encoding and line ends."""
    encoding = encoding_of(data)
    old = data.decode(encoding)
    if is_outside:  # where `accepted = []` says that the file holds the entries
        names = set(map(_table, entries))
        old = _EMPTY_LIST.sub(lambda line: "" if line[1] in names else line[0], old)
    tables = ((_table(entry), msgspec.to_builtins(entry)) for entry in entries)
    text = "".join(f"\n[[{name}]]\n{tomli_w.dumps(table)}" for name, table in tables)
    text = text if old.endswith("\n") else "\n" + text
    text = old + text.replace("\n", "\r\n" if "\r\n" in old else "\n")
    is_plain = encoding == "utf-8-sig" and not data.startswith(codecs.BOM_UTF8)
    return text.encode("utf-8" if is_plain else encoding, "replace")
