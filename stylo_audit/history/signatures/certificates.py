"""The OpenPGP keys that the settings list, and whether a signature is by one of them.

Dates of expiry are not read: they could only be compared with a date that the signer writes.
"""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from stylo_audit.history.signatures.openpgp import SIGNATURE, PgpSignature, packets
from stylo_audit.history.signatures.wire import Cursor, Outcome, unarmour

_KEY, _SUBKEY = 6, 14
_BINDING, _BINDING_BACK = 0x18, 0x19
_KEY_FLAGS, _EMBEDDED_SIGNATURE, _MAY_SIGN = 27, 32, 0x02
_RSA, _RSA_SIGN_ONLY, _DSA, _ECDSA, _OLD_EDDSA = 1, 3, 17, 19, 22
_NATIVE = {27: "ed25519", 28: "ed448"}
_EDDSA_BYTES = {"ed25519": 32, "ed448": 57}
_CURVES = {
    "2a8648ce3d030107": "nistp256", "2b81040022": "nistp384", "2b81040023": "nistp521",
    "2b2403030208010107": "brainpool256", "2b240303020801010b": "brainpool384",
    "2b240303020801010d": "brainpool512", "2b8104000a": "secp256k1",
    "2b06010401da470f01": "ed25519", "2b6570": "ed25519", "2b6571": "ed448",
}  # fmt: skip
_WEAK_HASHES = "sha1", "ripemd160"


@dataclass
class Key:
    id: str
    framed: bytes
    """Its packet as signatures over it hash it."""
    algorithm: str
    """Empty for one that cannot sign, or is unknown."""
    numbers: Sequence[bytes]
    is_native: bool
    """Whether its signatures are plain bytes in place of numbers."""
    primary: "Key | None" = None
    """For a subkey."""
    signatures: list[bytes] = field(default_factory=list)
    """The packets that follow it."""

    def made(self, signature: PgpSignature, data: bytes) -> bool:
        from stylo_audit.history.signatures.algorithms import holds

        if not self.algorithm:
            return False
        value, count = Cursor(signature.value), 1 if self.algorithm == "rsa" else 2
        numbers = [value.rest()] if self.is_native else [_number(value) for _ in range(count)]
        message = signature.message(data)
        if size := _EDDSA_BYTES.get(self.algorithm):
            numbers, message = [part.rjust(size, b"\0") for part in numbers], signature.digest(data)
        return holds(self.algorithm, self.numbers, numbers, signature.hash, message)

    @cached_property
    def may_sign(self) -> bool:
        """Anybody can append a subkey to a certificate, so the two keys must sign each other."""
        if self.primary is None:
            return True
        both = self.primary.framed + self.framed
        for packet in self.signatures:
            with suppress(ValueError):
                binding = PgpSignature.of_packet(packet)
                embedded = (binding.unsigned | binding.signed).get(_EMBEDDED_SIGNATURE, b"")
                back = PgpSignature.of_packet(embedded)
                flags = Cursor(binding.signed.get(_KEY_FLAGS, b"\xff")).number(1)
                if (binding.kind, back.kind) != (_BINDING, _BINDING_BACK) or not flags & _MAY_SIGN:
                    continue
                if self.primary.made(binding, both) and self.made(back, both):
                    return True
        return False


def find(key_id: str, certificates: Sequence[str]) -> list[Key]:
    return [key for text in certificates for key in keys_of(text) if key.id == key_id]


def verify(signature: PgpSignature, payload: bytes, keys: Sequence[Key]) -> Outcome:
    """Whatever cannot be verified under a listed key is wrong, for whichever reason."""
    document = signature.document(payload)
    if not any(key.may_sign and key.made(signature, document) for key in keys):
        return Outcome.WRONG
    return Outcome.UNCHECKED if signature.hash in _WEAK_HASHES else Outcome.VERIFIED


@lru_cache(maxsize=1_024)
def keys_of(certificates: str) -> list[Key]:
    """The keys and subkeys in one or more armoured blocks. There is at least one."""
    keys: list[Key] = []
    for block in re.split(r"(?=-----BEGIN )", certificates)[1:]:
        label, data = unarmour(block.encode())
        if label != "PGP PUBLIC KEY BLOCK":
            raise ValueError(f"it holds a {label}")
        primary = None
        for tag, body in packets(data):
            if tag == _KEY:
                keys.append(primary := _key(body, None))
            elif tag == _SUBKEY and primary:
                keys.append(_key(body, primary))
            elif tag == SIGNATURE and keys:
                keys[-1].signatures.append(body)
    if not any(key.framed for key in keys):
        raise ValueError("it holds no public key of version 4 or later")
    return keys


def _key(body: bytes, primary: Key | None) -> Key:
    cursor = Cursor(body)
    version, _, kind = cursor.number(1), cursor.take(4), cursor.number(1)
    if version == 4:
        framed = b"\x99" + (len(body) & 0xFFFF).to_bytes(2) + body
        name = hashlib.sha1(framed, usedforsecurity=False).digest()[-8:]
    elif version in (5, 6):
        framed = (b"\x9a" if version == 5 else b"\x9b") + len(body).to_bytes(4) + body
        name, _ = hashlib.sha256(framed).digest()[:8], cursor.take(4)
    else:
        return Key("none", b"", "", (), False, primary)
    return Key(name.hex().upper(), framed, *_material(kind, cursor), kind in _NATIVE, primary)


def _material(kind: int, cursor: Cursor) -> tuple[str, list[bytes]]:
    if kind in (_RSA, _RSA_SIGN_ONLY):
        return "rsa", [_number(cursor) for _ in range(2)]
    if kind == _DSA:
        return "dsa", [_number(cursor) for _ in range(4)]
    if kind in _NATIVE:
        return _NATIVE[kind], [cursor.rest()]
    if kind not in (_ECDSA, _OLD_EDDSA):
        return "", []
    curve, point = _CURVES.get(cursor.string(1).hex(), ""), _number(cursor)
    if size := _EDDSA_BYTES.get(curve):  # it may have a prefix, or have lost its leading zeros
        point = point[-size:].rjust(size, b"\0")
    return curve, [point]


def _number(cursor: Cursor) -> bytes:
    return cursor.take((cursor.number(2) + 7) // 8)
