"""Keys that sign commits, most of them through ssh-keygen, gpg and gpgsm."""

import base64
import hashlib
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, pkcs7
from hypothesis import strategies as st

from stylo_audit.history.commits import read_commit
from stylo_audit.history.signatures.wire import unarmour


def tool(*command, stdin=b""):
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


@contextmanager
def home():
    """A folder for keys. Its path is short, since the agent's socket is in it."""
    if not all(map(shutil.which, ("gpg", "ssh-keygen"))):
        pytest.skip("needs gpg and ssh-keygen")
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield folder
        finally:
            tool("gpgconf", "--homedir", folder, "--kill", "gpg-agent")


def armoured(label, data):
    lines = base64.encodebytes(data)
    if label.startswith(b"PGP"):  # gpg 2.2 needs the blank line, and the checksum to see the end
        lines = b"\n%b=%b\n" % (lines, base64.b64encode(crc24(data).to_bytes(3)))
    return b"-----BEGIN %s-----\n%s-----END %s-----" % (label, lines, label)


def crc24(data):
    crc = 0xB704CE
    for byte in data:
        crc ^= byte << 16
        for _ in range(8):
            crc = crc << 1 ^ (0x1864CFB if crc & 0x800000 else 0)
    return crc


def strings(*parts):
    return b"".join(len(part).to_bytes(4) + part for part in parts)


class Ssh:
    certificates = ()

    def __init__(self, folder, kind):
        self.path = tempfile.mkdtemp(dir=folder) + "/key"
        tool("ssh-keygen", "-q", "-N", "", "-f", self.path, "-t", *kind.split())
        self.id = tool("ssh-keygen", "-lf", self.path).split()[1].decode()

    def sign(self, payload):
        return tool("ssh-keygen", "-Y", "sign", "-n", "git", "-f", self.path, stdin=payload)


class HardwareKey:
    """Signs as a FIDO token does, by itself or through WebAuthn."""

    certificates = ()
    KIND = b"sk-ecdsa-sha2-nistp256@openssh.com"

    def __init__(self, in_browser=False):
        self.in_browser = in_browser
        self.key = ec.generate_private_key(ec.SECP256R1())

    def sign(self, payload):
        point = self.key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        about, counter = strings(b"git", b"", b"sha512"), b"\1\0\0\0\7"
        message = b"SSHSIG" + about + strings(hashlib.sha512(payload).digest())
        scheme, more = self.KIND, b""
        if self.in_browser:
            challenge, origin = base64.urlsafe_b64encode(message).rstrip(b"="), b"https://a.invalid"
            message = b'{"type":"webauthn.get","challenge":"%b","origin":"%b"}' % (
                challenge,
                origin,
            )
            scheme, more = b"webauthn-" + scheme, strings(origin, message, b"")
        signed = hashlib.sha256(b"ssh:").digest() + counter + hashlib.sha256(message).digest()
        pair = utils.decode_dss_signature(self.key.sign(signed, ec.ECDSA(hashes.SHA256())))
        numbers = strings(*(n.to_bytes(n.bit_length() // 8 + 1) for n in pair))
        key, value = strings(self.KIND, b"nistp256", point, b"ssh:"), strings(scheme, numbers)
        body = b"SSHSIG\0\0\0\1" + strings(key) + about + strings(value + counter + more)
        return armoured(b"SSH SIGNATURE", body)


class Gpg:
    def __init__(self, home, kind, subkey=None):
        """With a `subkey` of that kind, it is the one that signs."""
        user = f"<{kind}.{subkey}@demo.invalid>"
        self.gpg = "gpg", "--homedir", home, "--batch", "--passphrase", "", "-u", user
        tool(*self.gpg, "--quick-generate-key", user, kind, "sign")
        if subkey:
            tool(*self.gpg, "--quick-add-key", self._listed(user, "fpr", 9)[0], subkey, "sign")
        self.certificates = [tool(*self.gpg, "--export", "--armor", user).decode()]
        self.id = self._listed(user, "sub" if subkey else "pub", 4)[0]

    def _listed(self, user, kind, column):
        rows = tool(*self.gpg, "--with-colons", "-k", user).decode().splitlines()
        return [row.split(":")[column] for row in rows if row.startswith(kind)]

    def sign(self, payload, *options):
        return tool(*self.gpg, *options, "--detach-sign", "--armor", stdin=payload)


class X509:
    """Signs under a certificate of its own making."""

    certificates = ()

    def __init__(self, name):
        self.key = ec.generate_private_key(ec.SECP256R1())
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        start, end = (datetime(year, 1, 1, tzinfo=UTC) for year in (2020, 2049))
        draft = x509.CertificateBuilder(name, name, self.key.public_key(), 1, start, end)
        self.certificate = draft.sign(self.key, hashes.SHA256())

    def sign(self, payload):
        builder = pkcs7.PKCS7SignatureBuilder().set_data(payload)
        builder = builder.add_signer(self.certificate, self.key, hashes.SHA256())
        options = pkcs7.PKCS7Options.DetachedSignature, pkcs7.PKCS7Options.Binary
        return armoured(b"SIGNED MESSAGE", builder.sign(Encoding.DER, options))


def sealed(project, sha, seal):
    """The same commit with a signature, in its place on `main`."""
    head, _, message = project.git.odb.read(sha)[1].partition(b"\n\n")
    header = b"\ngpgsig " + seal.strip().replace(b"\n", b"\n ")
    new = project.git.odb.write(1, head + header + b"\n\n" + message)
    project.git.references.create("refs/heads/main", new, force=True)
    return read_commit(project.git, str(new))


def signed(project, signer, sha):
    return sealed(project, sha, signer.sign(project.git.odb.read(sha)[1]))


DAMAGE = st.tuples(st.floats(0, 1), st.integers(0, 3), st.binary(max_size=4))


def damaged(text, damage):
    (label, data), (where, cut, junk) = unarmour(text), damage
    at = int(where * len(data))
    return armoured(label.encode(), data[:at] + junk + data[at + cut :])
