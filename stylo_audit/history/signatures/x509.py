"""X.509 signatures, as gpgsm, smimesign and gitsign make them. RFC 5652 has the format.

No authority is trusted here, so a signature that holds is only as good as an unchecked one.
"""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

from stylo_audit.history.signatures.wire import Cursor, Outcome

_OCTETS, _SEQUENCE, _SET, _FIRST_OPTION = 0x04, 0x30, 0x31, 0xA0
_DEEPEST = 40
_SIGNED_DATA, _MESSAGE_DIGEST = "2a864886f70d010702", "2a864886f70d010904"
_HASHES = {
    "2b0e03021a": "sha1", "608648016503040201": "sha256", "608648016503040202": "sha384",
    "608648016503040203": "sha512", "608648016503040204": "sha224",
}  # fmt: skip
_RSA_PSS, _RSA_OR_ECDSA = "2a864886f70d01010a", ("2a864886f70d0101", "2a8648ce3d")


class _Element(NamedTuple):
    """A value in BER. The cryptography package reads no signers, and gpgsm does not write DER."""

    tag: int
    whole: bytes
    content: bytes
    parts: list["_Element"]


@dataclass(frozen=True)
class X509Signature:
    key_id: str
    """Of the signer's and the issuer's names, since gitsign has a new key for each commit."""
    key: bytes
    """Empty if its certificate is left out, or its algorithm is not known here."""
    hash: str
    attributes: bytes
    """What is signed in place of the payload, if anything is."""
    digest: bytes
    """The payload's, as the attributes state it."""
    value: bytes

    @classmethod
    def read(cls, data: bytes) -> "X509Signature":
        try:
            return cls._of(_element(Cursor(data), 0))
        except LookupError:
            raise ValueError("a part of it is missing or unknown") from None

    @classmethod
    def _of(cls, message: _Element) -> "X509Signature":
        kind, wrapped = message.parts
        if kind.content.hex() != _SIGNED_DATA:
            raise ValueError("it is no X.509 signature")
        _, _, _, *optional, signers = wrapped.parts[0].parts
        _, signer, hash, *rest = signers.parts[0].parts
        attributes, digest = b"", b""
        if rest[0].tag == _FIRST_OPTION:
            signed = rest.pop(0)
            stated = {one.parts[0].content.hex(): one.parts[1] for one in signed.parts}
            attributes = bytes([_SET]) + signed.whole[1:]
            digest = stated[_MESSAGE_DIGEST].parts[0].content
        algorithm, value = rest[0].parts[0].content.hex(), rest[1]
        if value.tag != _OCTETS or not value.content:
            raise ValueError("it has no value")
        certificates = [one for x in optional if x.tag == _FIRST_OPTION for one in x.parts]
        names, key = _signer(signer, certificates)
        is_known = algorithm.startswith(_RSA_OR_ECDSA) and algorithm != _RSA_PSS
        return cls(
            "X.509:" + hashlib.sha256(names).hexdigest()[:16],
            key if is_known else b"",
            _HASHES[hash.parts[0].content.hex()],
            attributes,
            digest,
            value.content,
        )

    def verify(self, payload: bytes) -> Outcome:
        from stylo_audit.history.signatures.algorithms import holds_in_x509

        digest = hashlib.new(self.hash, payload, usedforsecurity=False).digest()
        if self.attributes and digest != self.digest:
            return Outcome.WRONG
        message = self.attributes or payload
        if self.key and not holds_in_x509(self.key, self.value, self.hash, message):
            return Outcome.WRONG
        return Outcome.UNCHECKED


def _signer(signer: _Element, certificates: list[_Element]) -> tuple[bytes, bytes]:
    """The names and the key in the certificate that has this issuer and serial number."""
    for certificate in (one for one in certificates if one.tag == _SEQUENCE):
        fields = [one for one in certificate.parts[0].parts if one.tag != _FIRST_OPTION]
        serial, _, issuer, _, subject, key = (one.whole for one in fields[:6])
        if signer.content == issuer + serial:
            return issuer + subject, key
    return (signer.parts[0] if signer.parts else signer).whole, b""


def _element(cursor: Cursor, depth: int) -> _Element:
    if depth > _DEEPEST:
        raise ValueError("it is nested too deeply")
    start, tag, size = cursor.at, cursor.number(1), cursor.number(1)
    parts = []
    if size == 0x80:  # its parts run up to an empty one
        while (part := _element(cursor, depth + 1)).tag:
            parts.append(part)
        content = cursor.data[start + 2 : cursor.at - 2]
    else:
        content = cursor.string(size & 0x7F) if size & 0x80 else cursor.take(size)
        inner = Cursor(content if tag & 0x20 else b"")
        while inner:
            parts.append(_element(inner, depth + 1))
    return _Element(tag, cursor.data[start : cursor.at], content, parts)
