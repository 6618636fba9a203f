"""Whether a signature holds under a public key. This is slow to import."""

import hashlib
import warnings
from collections.abc import Callable, Sequence

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, padding, rsa, utils

_CURVES: dict[str, type[ec.EllipticCurve]] = {
    "nistp256": ec.SECP256R1, "nistp384": ec.SECP384R1, "nistp521": ec.SECP521R1,
    "brainpool256": ec.BrainpoolP256R1, "brainpool384": ec.BrainpoolP384R1,
    "brainpool512": ec.BrainpoolP512R1, "secp256k1": ec.SECP256K1,
}  # fmt: skip
# The library lacks RIPEMD-160. It is given only the digest, so a hash of that size can stand in.
_HASHES: dict[str, Callable[[], hashes.HashAlgorithm]] = {
    "sha1": hashes.SHA1, "ripemd160": hashes.SHA1, "sha224": hashes.SHA224,
    "sha256": hashes.SHA256, "sha384": hashes.SHA384, "sha512": hashes.SHA512,
    "sha3_256": hashes.SHA3_256, "sha3_512": hashes.SHA3_512,
}  # fmt: skip
_RIPEMD_NAME = bytes.fromhex("3021300906052b2403020105000414")  # RSA signs it with the digest
_LONGEST_NUMBER = 2_049  # bytes; OpenSSH stops at 16,384 bits too
_FAILURES = InvalidSignature, UnsupportedAlgorithm, ValueError, OverflowError, ImportError


def holds(
    algorithm: str, key: Sequence[bytes], signature: Sequence[bytes], hash: str, message: bytes
) -> bool:
    """`algorithm` is "rsa", "dsa" or a curve; the numbers are in OpenPGP's order."""
    if any(len(part) > _LONGEST_NUMBER for part in (*key, *signature)):
        return False
    try:
        if algorithm == "ed25519":
            ed25519.Ed25519PublicKey.from_public_bytes(key[0]).verify(b"".join(signature), message)
        elif algorithm == "ed448":
            ed448.Ed448PublicKey.from_public_bytes(key[0]).verify(b"".join(signature), message)
        elif algorithm == "rsa":
            n, e = map(int.from_bytes, key)
            _verify_rsa(rsa.RSAPublicNumbers(e, n).public_key(), signature[0], hash, message)
        else:
            pair = utils.encode_dss_signature(*map(int.from_bytes, signature))
            _verify_pair(algorithm, key, pair, hash, message)
    except _FAILURES:
        return False
    return True


def holds_in_x509(key_info: bytes, signature: bytes, hash: str, message: bytes) -> bool:
    """For an RSA or ECDSA key, as a certificate has it."""
    from cryptography.hazmat.primitives.serialization import load_der_public_key

    try:
        match load_der_public_key(key_info):
            case rsa.RSAPublicKey() as key:
                _verify_rsa(key, signature, hash, message)
            case ec.EllipticCurvePublicKey() as point:
                point.verify(signature, message, ec.ECDSA(_HASHES[hash]()))
            case _:
                return False
    except _FAILURES:
        return False
    return True


def _verify_rsa(key: rsa.RSAPublicKey, signature: bytes, hash: str, message: bytes) -> None:
    padded = signature.rjust((key.key_size + 7) // 8, b"\0")
    if hash != "ripemd160":
        key.verify(padded, message, padding.PKCS1v15(), _HASHES[hash]())
        return
    signed = key.recover_data_from_signature(padded, padding.PKCS1v15(), None)
    if signed != _RIPEMD_NAME + hashlib.new(hash, message).digest():
        raise InvalidSignature


def _verify_pair(
    algorithm: str, key: Sequence[bytes], pair: bytes, hash: str, message: bytes
) -> None:
    digest = hashlib.new(hash, message, usedforsecurity=False).digest()
    hashed = utils.Prehashed(_HASHES[hash]())
    if algorithm == "dsa":
        with warnings.catch_warnings(action="ignore"):  # it is deprecated, but old commits use it
            from cryptography.hazmat.primitives.asymmetric import dsa

            p, q, g, y = map(int.from_bytes, key)
            public = dsa.DSAPublicNumbers(y, dsa.DSAParameterNumbers(p, q, g)).public_key()
            public.verify(pair, digest, hashed)
    else:
        point = ec.EllipticCurvePublicKey.from_encoded_point(_CURVES[algorithm](), key[0])
        point.verify(pair, digest, ec.ECDSA(hashed))
