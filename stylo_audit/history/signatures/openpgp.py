"""OpenPGP packets and signatures. RFC 9580 has the format.

Sequoia is not used. It refuses what git calls good, such as old keys and SHA-1, which here would
be a high finding, and it cannot tell a copied signature without its key.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from stylo_audit.history.signatures.wire import Cursor, Outcome

SIGNATURE, _MARKER, _PADDING = 2, 10, 21
_ISSUER, _ISSUER_FINGERPRINT = 16, 33
_BINARY, _TEXT = 0, 1
_HASHES = {
    2: "sha1", 3: "ripemd160", 8: "sha256", 9: "sha384", 10: "sha512", 11: "sha224",
    12: "sha3_256", 14: "sha3_512",
}  # fmt: skip
# Until 2021-04-16, GitHub wrote the same two bytes in place of the digest's in every signature.
_OLD_GITHUB, _OLD_GITHUB_UNTIL = ("4AEE18F83AFDEB23", b"tr"), 1_618_617_600


@dataclass(frozen=True)
class PgpSignature:
    key_id: str
    version: int
    kind: int
    hash: str
    salt: bytes
    trailer: bytes
    """What is hashed after the payload."""
    signed: dict[int, bytes]
    """The subpackets that it covers, by their type."""
    unsigned: dict[int, bytes]
    check: bytes
    """The first two bytes of the digest."""
    value: bytes

    @classmethod
    def read(cls, data: bytes) -> "PgpSignature":
        """The first in some packets."""
        cursor = Cursor(data)
        tag, size = _header(cursor)
        while tag in (_MARKER, _PADDING):
            cursor.take(size)
            tag, size = _header(cursor)
        if tag != SIGNATURE:
            raise ValueError("it is no OpenPGP signature")
        return cls.of_packet(cursor.rest()[:size])  # gpg does not mind a size that is too large

    @classmethod
    def of_packet(cls, body: bytes) -> "PgpSignature":
        cursor = Cursor(body)
        version = cursor.number(1)
        if version == 3:
            trailer, issuer, (_, hash) = cursor.string(1), cursor.take(8), cursor.take(2)
            kind, signed, unsigned = Cursor(trailer).number(1), {}, {}
        elif version in (4, 5, 6):
            (kind, _, hash), size = cursor.take(3), 4 if version == 6 else 2
            signed = _subpackets(cursor.string(size))
            trailer = _trailer(version, kind, body[: cursor.at])
            unsigned = _subpackets(cursor.string(size))
            issuer = _issuer(signed) or _issuer(unsigned)
        else:
            raise ValueError(f"its version is {version}")
        if hash not in _HASHES:
            raise ValueError("its hash is unknown, or MD5")
        check, salt = cursor.take(2), cursor.string(1) if version == 6 else b""
        return cls(
            issuer.hex().upper(), version, kind, _HASHES[hash], salt, trailer, signed, unsigned,
            check, cursor.rest(),
        )  # fmt: skip

    def document(self, payload: bytes) -> bytes:
        """A commit as this signature hashes it. In text mode, lines end as gpg ends them."""
        if self.kind == _TEXT:
            return b"\r\n".join(line.rstrip(b"\r\0") for line in payload.split(b"\n"))
        if self.kind != _BINARY:
            raise ValueError("it is no signature of a document")
        return payload

    def message(self, data: bytes) -> bytes:
        return self.salt + data + self.trailer

    def digest(self, data: bytes) -> bytes:
        return hashlib.new(self.hash, self.message(data), usedforsecurity=False).digest()

    def check_without_key(self, payload: bytes, time: int) -> Outcome:
        """The digest's first bytes still show a copy from another commit."""
        fits = self.digest(self.document(payload)).startswith(self.check)
        excused = (self.key_id, self.check) == _OLD_GITHUB and time < _OLD_GITHUB_UNTIL
        return Outcome.UNCHECKED if fits or excused else Outcome.WRONG


def packets(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each one's tag and body."""
    cursor = Cursor(data)
    while cursor:
        tag, size = _header(cursor)
        yield tag, cursor.take(size)


def _header(cursor: Cursor) -> tuple[int, int]:
    """A packet's tag and size."""
    head = cursor.number(1)
    if not head & 0x80:
        raise ValueError("it holds something that is no packet")
    if head & 0x40:
        return head & 0x3F, _size(cursor)
    is_open = head & 3 == 3
    size = len(cursor.data) - cursor.at if is_open else cursor.number(1 << (head & 3))
    return head >> 2 & 0xF, size


def _size(cursor: Cursor) -> int:
    first = cursor.number(1)
    if first == 255:
        return cursor.number(4)
    return first if first < 192 else (first - 192 << 8) + cursor.number(1) + 192


def _subpackets(data: bytes) -> dict[int, bytes]:
    found: dict[int, bytes] = {}
    cursor = Cursor(data)
    while cursor:
        subpacket = Cursor(cursor.take(_size(cursor)))
        found.setdefault(subpacket.number(1) & 0x7F, subpacket.rest())
    return found


def _trailer(version: int, kind: int, head: bytes) -> bytes:
    if version == 5:  # GnuPG's own. For a document it has room for a file's name and date.
        return head + bytes(6 * (kind <= _TEXT)) + b"\5\xff" + len(head).to_bytes(8)
    return head + bytes([version, 0xFF]) + len(head).to_bytes(4)


def _issuer(subpackets: dict[int, bytes]) -> bytes:
    if fingerprint := subpackets.get(_ISSUER_FINGERPRINT):
        return fingerprint[-8:] if fingerprint[0] == 4 else fingerprint[1:9]
    return subpackets.get(_ISSUER, b"")[:8]
