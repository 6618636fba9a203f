"""Signatures that ssh-keygen and gpg made, and what becomes of copies."""

import hashlib
from contextlib import suppress
from itertools import product

import pygit2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from stylo_audit.history.commits import read_commit
from stylo_audit.history.signatures import Outcome, key_id, verify
from stylo_audit.history.signatures.certificates import keys_of
from stylo_audit.history.signatures.openpgp import packets
from stylo_audit.history.signatures.wire import unarmour
from tests.signatures.signers import (
    DAMAGE,
    X509,
    Gpg,
    HardwareKey,
    Ssh,
    armoured,
    damaged,
    home,
    sealed,
    signed,
    strings,
    tool,
)
from tests.support import ADA, Project, git

SSH = ["ed25519", "rsa -b 1024", "ecdsa -b 256", "ecdsa -b 521"]
PGP = ["ed25519", "rsa1024", "nistp384", "brainpoolP256r1", "secp256k1"]


@pytest.fixture(scope="module")
def signers():
    with home() as folder:
        yield [*(Ssh(folder, kind) for kind in SSH), *(Gpg(folder, kind) for kind in PGP)]


def test_a_signature_verifies_and_its_copy_does_not(empty, signers):
    one, other = empty.grow(2)
    for signer in signers:
        commit = signed(empty, signer, one)
        assert key_id(commit.seal) == signer.id
        assert verify(empty.git, commit, signer.certificates) is Outcome.VERIFIED
        bare = Outcome.UNCHECKED if signer.certificates else Outcome.VERIFIED
        assert verify(empty.git, commit, ()) is bare
        copy = sealed(empty, other, commit.seal)
        assert verify(empty.git, copy, signer.certificates) is Outcome.WRONG


def test_githubs_old_signatures_lack_the_digests_bytes_and_excuse_no_later_commit(empty):
    issuer = b"\x09\x10" + bytes.fromhex("4AEE18F83AFDEB23")
    body = b"\4\0\1\x08" + len(issuer).to_bytes(2) + issuer + b"\0\0tr\0\1\1"
    seal = armoured(b"PGP SIGNATURE", bytes([0xC2, len(body)]) + body)
    for time, outcome in ((1_600_000_000, Outcome.UNCHECKED), (1_700_000_000, Outcome.WRONG)):
        sha = empty.commit(pygit2.Signature(ADA.name, ADA.email, time, 0), {}, "Work\n")
        assert verify(empty.git, sealed(empty, sha, seal), ()) is outcome


def test_no_changed_byte_gets_a_copy_past_a_listed_certificate(empty, signers):
    signer, (one, other) = signers[len(SSH)], empty.grow(2)
    _, data = unarmour(signed(empty, signer, one).seal)
    copy = read_commit(empty.git, other)
    for at, byte in product(range(len(data)), (0, 1, 2, 3, 5, 6, 17, 255)):
        seal = armoured(b"PGP SIGNATURE", data[:at] + bytes([byte]) + data[at + 1 :])
        outcome = verify(empty.git, replace(copy, seal=seal), signer.certificates)
        assert outcome in (Outcome.WRONG, Outcome.UNREADABLE)


def test_a_subkey_counts_only_under_the_key_that_it_is_bound_to(empty):
    with home() as folder:
        own, other = Gpg(folder, "ed25519", "ed25519"), Gpg(folder, "nistp256")
        commit = signed(empty, own, empty.work(ADA))
    ours, theirs = ([*packets(unarmour(x.certificates[0].encode())[1])] for x in (own, other))
    subkey, binding = ours[-2:]

    def under(*listed):
        data = b"".join(bytes([0xC0 | tag, 255]) + strings(body) for tag, body in listed)
        return verify(empty.git, commit, [armoured(b"PGP PUBLIC KEY BLOCK", data).decode()])

    assert under(*ours) is Outcome.VERIFIED
    assert under(*ours[:-1]) is under(*theirs, subkey, binding) is Outcome.WRONG


def test_an_x509_signature_names_its_signer_and_must_be_made_for_this_commit(empty):
    one, other = empty.grow(2)
    commits = [signed(empty, X509(name), one) for name in ("Ada Demo", "Ada Demo", "Ben Demo")]
    assert {verify(empty.git, commit, ()) for commit in commits} == {Outcome.UNCHECKED}
    ada, renewed, ben = (key_id(commit.seal) for commit in commits)
    assert ada == renewed and len({ada, ben, key_id(b"junk")}) == 3

    old, new = (hashlib.sha256(empty.git.odb.read(sha)[1]).digest() for sha in (one, other))
    mended = armoured(b"SIGNED MESSAGE", unarmour(commits[0].seal)[1].replace(old, new))
    for seal in (commits[0].seal, mended):
        assert verify(empty.git, sealed(empty, other, seal), ()) is Outcome.WRONG


def test_gpgsm_writes_lengths_that_are_left_open(empty):
    def reopened(data):
        """The outermost element, with the end mark in place of a length."""
        return data[:1] + b"\x80" + data[2 + (data[1] & 0x7F) :] + b"\0\0"

    (sha,) = empty.grow(1)
    _, data = unarmour(signed(empty, X509("Ada Demo"), sha).seal)
    commit = sealed(empty, sha, armoured(b"SIGNED MESSAGE", reopened(data)))
    assert verify(empty.git, commit, ()) is Outcome.UNCHECKED


@pytest.mark.parametrize("label", [b"SIGNED MESSAGE", b"PGP SIGNATURE", b"SSH SIGNATURE"])
@pytest.mark.parametrize("data", [b"", b"junk" * 50, b"\x30\0", b"\x30\x80" * 5_000], ids=len)
def test_an_empty_or_junk_block_is_damaged(empty, label, data):
    commit = sealed(empty, empty.work(ADA), armoured(label, data))
    assert verify(empty.git, commit, ()) is Outcome.UNREADABLE


def test_what_git_signs_verifies(empty, signers):
    options = "-c", "gpg.format=ssh", "-c", f"user.signingkey={signers[0].path}"
    git(empty.path, *options, "commit", "-S", "--allow-empty", "-m", "Sign\n\ngpgsig in the body")
    assert verify(empty.git, read_commit(empty.git, empty.tip), ()) is Outcome.VERIFIED


def test_hardware_keys_verify_and_differ(empty, signers, tmp_path):
    (sha,) = empty.grow(1)
    commits = [signed(empty, HardwareKey(), sha) for _ in range(2)]
    assert {verify(empty.git, commit, ()) for commit in commits} == {Outcome.VERIFIED}
    (file := tmp_path / "seal").write_bytes(commits[0].seal.replace(b"\n ", b"\n") + b"\n")
    command = "ssh-keygen", "-Y", "check-novalidate", "-n", "git", "-s", file
    said = tool(*command, stdin=empty.git.odb.read(sha)[1]).decode()
    assert [key_id(commit.seal) in said for commit in commits] == [True, False]


def test_a_key_keeps_its_id_under_a_certificate(empty, signers, tmp_path):
    signer = Ssh(tmp_path, "ecdsa")
    tool("ssh-keygen", "-q", "-s", signers[0].path, "-I", "ada", f"{signer.path}.pub")
    signer.path += "-cert.pub"
    commit = signed(empty, signer, empty.work(ADA))
    assert b"-cert-v01" in unarmour(commit.seal)[1]
    assert (key_id(commit.seal), verify(empty.git, commit, ())) == (signer.id, Outcome.VERIFIED)


@pytest.fixture(scope="module")
def samples(signers, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("signed"))
    (sha,) = project.grow(1)
    return project, [
        (signed(project, one, sha), one.certificates)
        for one in [*signers, X509("Ada Demo"), HardwareKey(in_browser=True)]
    ]


@settings(max_examples=400)
@given(which=st.integers(0, len(SSH + PGP) + 1), damage=DAMAGE)
def test_damage_never_crashes_the_reader_or_verifies_under_another_key(samples, which, damage):
    project, (commit, certificates) = samples[0], samples[1][which]
    seal = damaged(commit.seal, damage)
    if verify(project.git, replace(commit, seal=seal), certificates) is Outcome.VERIFIED:
        assert key_id(seal) == key_id(commit.seal)
    for text in certificates:
        text = damaged(text.encode(), damage).decode()
        with suppress(ValueError):
            assert keys_of(text)
        assert isinstance(verify(project.git, commit, [text]), Outcome)
