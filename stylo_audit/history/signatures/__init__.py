"""Reads and verifies the signatures of commits as git does: SSH, OpenPGP and X.509."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import pygit2

from stylo_audit.history.commits import Commit
from stylo_audit.history.objects import read_object
from stylo_audit.history.signatures.wire import Outcome as Outcome
from stylo_audit.history.signatures.wire import unarmour

if TYPE_CHECKING:  # they are imported late, since a staged change has no signature
    from stylo_audit.history.signatures import openpgp, ssh, x509

UNKNOWN_KEY = "unknown"
_LONGEST = 2**17
_HEADER = re.compile(rb"\ngpgsig.*+(?:\n .*+)*+")  # git leaves out every header that starts so


def key_id(seal: bytes) -> str:
    """The key that a signature names, as ssh-keygen or gpg prints it. Nothing is verified."""
    with suppress(ValueError):
        return _read(seal).key_id or UNKNOWN_KEY
    return UNKNOWN_KEY


def verify(objects: pygit2.Repository, commit: Commit, certificates: Sequence[str]) -> Outcome:
    """For a commit that has a signature. OpenPGP needs its key among the certificates."""
    from stylo_audit.history.signatures import certificates as keyring
    from stylo_audit.history.signatures import openpgp

    head, blank, message = read_object(objects, commit.sha, "commit").partition(b"\n\n")
    payload = _HEADER.sub(b"", head) + blank + message
    try:
        signature = _read(commit.seal)
        if not isinstance(signature, openpgp.PgpSignature):
            return signature.verify(payload)
        if listed := keyring.find(signature.key_id, certificates):
            return keyring.verify(signature, payload, listed)
        return signature.check_without_key(payload, commit.committer.time)
    except ValueError:
        return Outcome.UNREADABLE


def _read(seal: bytes) -> "ssh.SshSignature | openpgp.PgpSignature | x509.X509Signature":
    from stylo_audit.history.signatures import openpgp, ssh, x509

    match unarmour(seal[:_LONGEST]):
        case "SSH SIGNATURE", data:
            return ssh.SshSignature.read(data)
        case "PGP SIGNATURE" | "PGP MESSAGE", data:
            return openpgp.PgpSignature.read(data)
        case "SIGNED MESSAGE", data:
            return x509.X509Signature.read(data)
    raise ValueError("it is no signature")
