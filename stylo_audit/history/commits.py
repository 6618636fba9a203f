"""Commit objects, parsed from their bytes so that odd names, dates and encodings all load."""

import codecs
import re
from contextlib import suppress

import pygit2
from msgspec import Struct

from stylo_audit.history.objects import incomplete, read_object, remembered

LAST_SECOND = 253_370_764_799  # the end of the year 9998
_STAMP = re.compile(rb"\s*(-?\d{1,20})(?: ([+-])(\d\d)(\d\d))?")
_FIELD = re.compile(rb"\n(author|committer|encoding|gpgsig) (.*+(?:\n .*+)*+)")
# As in git, only the parents that directly follow the tree count.
_LINKS = re.compile(rb"tree ([0-9a-fA-F]{40})\n((?:parent [0-9a-fA-F]{40}\n)*+)")
_MESSAGE_BYTES = 2**20
_NAME_BYTES = 1_000


class Signature(Struct, frozen=True):
    name: str
    email: str
    time: int
    zone: int
    """Minutes east of UTC."""

    @property
    def identity(self) -> tuple[str, str]:
        """The name and the e-mail, as far as they tell people apart."""
        return self.name[:200], self.email[:200]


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


@remembered(256)  # a commit is read again as the next one's parent
def read_commit(objects: pygit2.Repository, sha: str) -> Commit:
    raw = read_object(objects, sha, "commit")
    if not (links := _LINKS.match(raw)):
        raise incomplete(f"commit {sha}")
    head, _, message = raw.partition(b"\n\n")
    found = _FIELD.findall(head)
    fields = dict(found)  # as in git, the last counts, but signatures are joined
    encoding = fields.get(b"encoding", b"utf-8")[:40].decode(errors="replace")
    return Commit(
        sha,
        links[1].decode().lower(),
        tuple(links[2].decode().lower().split()[1::2]),
        parse_signature(fields.get(b"author", b""), encoding),
        parse_signature(fields.get(b"committer", b""), encoding),
        decode(message[:_MESSAGE_BYTES], encoding),
        b"\n ".join(value for name, value in found if name == b"gpgsig"),
    )


def parse_signature(line: bytes, encoding: str = "utf-8") -> Signature:
    name, _, rest = line.partition(b"\n")[0].partition(b"<")
    time = zone = 0
    if stamp := _STAMP.match(rest.rpartition(b">")[2]):
        seconds, sign, hours, minutes = stamp.groups()
        time = min(max(int(seconds), 0), LAST_SECOND)
        if sign and (offset := int(hours) * 60 + int(minutes)) < 24 * 60:
            zone = -offset if sign == b"-" else offset
    name, email = name.strip()[:_NAME_BYTES], rest.partition(b">")[0].strip()[:_NAME_BYTES]
    return Signature(decode(name, encoding).strip(), decode(email, encoding).strip(), time, zone)


def decode(data: bytes, encoding: str) -> str:
    """Text in the encoding that it declares. Its writer may have made that encoding up."""
    if encoding != "utf-8":
        with suppress(LookupError, ValueError):
            if codecs.lookup(encoding).name != "punycode":  # which takes quadratic time
                data = data.decode(encoding, "replace").encode(errors="replace")
    return data.decode(errors="replace")
