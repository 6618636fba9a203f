"""Commit objects, parsed from their bytes so that odd names, dates and encodings all load."""

import re

import pygit2
from msgspec import Struct

from stylo_audit.history.repo import incomplete

LAST_SECOND = 253_370_764_799  # the end of the year 9998
_STAMP = re.compile(rb"\s*(-?\d{1,20})(?: ([+-])(\d\d)(\d\d))?")
_FIELD_END = re.compile(rb"\n(?! )")


class Signature(Struct, frozen=True):
    name: str
    email: str
    time: int
    zone: int
    """Minutes east of UTC."""


class Commit(Struct, frozen=True):
    sha: str
    tree: str
    parents: tuple[str, ...]
    author: Signature
    committer: Signature
    message: str | None
    """None for a staged change, which has none yet."""
    seal: bytes = b""
    """The armoured cryptographic signature. It is not verified."""

    @property
    def subject(self) -> str:
        return (self.message or "").strip().partition("\n")[0].strip()


def read_commit(objects: pygit2.Repository, sha: str) -> Commit:
    try:
        raw = objects.odb.read(sha)[1]
    except (KeyError, pygit2.GitError):
        raise incomplete(f"commit {sha}") from None
    head, _, message = raw.partition(b"\n\n")
    fields: dict[bytes, bytes] = {}
    parents = []
    for field in _FIELD_END.split(head):
        key, _, value = field.partition(b" ")
        if key == b"parent" and b"author" not in fields:  # git ignores later ones
            parents.append(value.decode())
        elif key != b"tree" or key not in fields:
            fields[key] = value  # of two author lines, `git log` shows the last
    encoding = fields.get(b"encoding", b"utf-8").decode(errors="replace")
    return Commit(
        sha,
        fields[b"tree"].decode(),
        tuple(parents),
        parse_signature(fields.get(b"author", b""), encoding),
        parse_signature(fields.get(b"committer", b""), encoding),
        decode(message, encoding),
        fields.get(b"gpgsig", b""),
    )


def parse_signature(line: bytes, encoding: str = "utf-8") -> Signature:
    name, _, rest = line.partition(b"<")
    email = rest.partition(b">")[0]
    time = zone = 0
    if stamp := _STAMP.match(rest.rpartition(b">")[2]):
        time = min(max(int(stamp[1]), 0), LAST_SECOND)
        if stamp[2] and (minutes := int(stamp[3]) * 60 + int(stamp[4])) < 24 * 60:
            zone = -minutes if stamp[2] == b"-" else minutes
    return Signature(decode(name, encoding).strip(), decode(email, encoding).strip(), time, zone)


def decode(data: bytes, encoding: str) -> str:
    """Text in the encoding that it declares. Its writer may have made that encoding up."""
    if encoding != "utf-8":
        try:
            data = data.decode(encoding, "replace").encode(errors="replace")
        except (LookupError, ValueError):
            return data.decode(errors="replace")
    return data.decode(errors="replace")
