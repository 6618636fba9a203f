"""SSH signatures, which hold their own public key. OpenSSH's PROTOCOL.sshsig has the format."""

import base64
import hashlib
from dataclasses import dataclass

from stylo_audit.history.signatures.wire import Cursor, Outcome

_MAGIC = b"SSHSIG"
_VENDOR, _CERTIFICATE = b"@openssh.com", b"-cert-v01@openssh.com"
# For each type of key: its algorithm, its number of fields, and the hash that it signs with.
_KEYS = {
    b"ssh-ed25519": ("ed25519", 1, "sha512"),
    b"ssh-rsa": ("rsa", 2, "sha512"),
    b"ecdsa-sha2-nistp256": ("nistp256", 2, "sha256"),
    b"ecdsa-sha2-nistp384": ("nistp384", 2, "sha384"),
    b"ecdsa-sha2-nistp521": ("nistp521", 2, "sha512"),
    b"sk-ssh-ed25519@openssh.com": ("ed25519", 2, "sha512"),
    b"sk-ecdsa-sha2-nistp256@openssh.com": ("nistp256", 3, "sha256"),
}
_WEBAUTHN = b"webauthn-sk-ecdsa-sha2-nistp256@openssh.com"
_ATTESTED, _EXTENDED = 0x40, 0x80
_RSA_HASHES = {b"rsa-sha2-256": "sha256", b"rsa-sha2-512": "sha512"}


@dataclass(frozen=True)
class SshSignature:
    key: bytes
    """Without the certificate around it, if there was one."""
    namespace: bytes
    hash: bytes
    value: bytes

    @classmethod
    def read(cls, data: bytes) -> "SshSignature":
        cursor = Cursor(data)
        if (cursor.take(6), cursor.number(4)) != (_MAGIC, 1):
            raise ValueError("it is no SSH signature")
        key, namespace, _, hash, value = (cursor.string() for _ in range(5))
        cursor.end()
        return cls(_bare(key), namespace, hash, value)

    @property
    def key_id(self) -> str:
        return "SHA256:" + base64.b64encode(hashlib.sha256(self.key).digest()).decode().rstrip("=")

    def verify(self, payload: bytes) -> Outcome:
        if self.namespace != b"git" or self.hash not in (b"sha256", b"sha512"):
            return Outcome.WRONG
        kind, scheme = Cursor(self.key).string(), Cursor(self.value).string()
        if kind not in _KEYS:  # a newer type of key, unless the two names differ
            return Outcome.UNCHECKED if kind == scheme else Outcome.UNREADABLE
        digest = hashlib.new(self.hash.decode(), payload).digest()
        message = _MAGIC + _strings(self.namespace, b"", self.hash, digest)
        return Outcome.VERIFIED if self._signs(message) else Outcome.WRONG

    def _signs(self, message: bytes) -> bool:
        from stylo_audit.history.signatures.algorithms import holds

        key, value = Cursor(self.key), Cursor(self.value)
        kind, scheme, signature = key.string(), value.string(), value.string()
        algorithm, count, hash = _KEYS[kind]
        fields = [key.string() for _ in range(count)]
        if kind.startswith(b"sk-"):
            if in_browser := scheme == _WEBAUTHN:
                scheme = scheme.removeprefix(b"webauthn-")
            message = _as_hardware_signs(message, fields.pop(), value, in_browser)
        key.end()
        value.end()
        if algorithm == "rsa":
            hash = _RSA_HASHES.get(scheme, "")
            return bool(hash) and holds(algorithm, fields[::-1], [signature], hash, message)
        if scheme != kind:
            return False
        if algorithm == "ed25519":
            return holds(algorithm, fields, [signature], hash, message)
        pair, (curve, point) = Cursor(signature), fields
        numbers = [pair.string(), pair.string()]
        pair.end()
        return curve == algorithm.encode() and holds(algorithm, [point], numbers, hash, message)


def _as_hardware_signs(message: bytes, application: bytes, rest: Cursor, in_browser: bool) -> bytes:
    """It also signs its flags and its counter. OpenSSH's PROTOCOL.u2f has the format."""
    state, extensions = rest.take(5), b""
    if in_browser:  # which wraps the message in JSON of its own
        origin, wrapper, extensions = rest.string(), rest.string(), rest.string()
        challenge = base64.urlsafe_b64encode(message).rstrip(b"=")
        start = b'{"type":"webauthn.get","challenge":"%b","origin":"%b"' % (challenge, origin)
        flags_fit = state[0] & (_ATTESTED | _EXTENDED) == (_EXTENDED if extensions else 0)
        if not (wrapper.startswith(start) and flags_fit and b'"' not in origin):
            raise ValueError("it was made for another challenge")
        message = wrapper
    application, message = (hashlib.sha256(part).digest() for part in (application, message))
    return application + state + extensions + message


def _bare(key: bytes) -> bytes:
    cursor = Cursor(key)
    name = cursor.string()
    kind = name.removesuffix(_CERTIFICATE) + (_VENDOR if name.startswith(b"sk-") else b"")
    if not name.endswith(_CERTIFICATE) or kind not in _KEYS:
        return key
    _nonce, *fields = (cursor.string() for _ in range(1 + _KEYS[kind][1]))
    return _strings(kind, *fields)


def _strings(*parts: bytes) -> bytes:
    return b"".join(len(part).to_bytes(4) + part for part in parts)
