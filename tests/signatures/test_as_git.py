"""What git calls good is no finding here, and what it calls bad is one."""

import subprocess
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylo_audit.history.commits import read_commit
from stylo_audit.history.signatures import Outcome, key_id, verify
from stylo_audit.history.signatures.wire import unarmour
from tests.signatures.signers import DAMAGE, Gpg, HardwareKey, Ssh, armoured, damaged, home
from tests.support import Project

FINDINGS = Outcome.WRONG, Outcome.UNREADABLE
WAYS = [
    "ssh", "ssh rsa", "ssh ecdsa", "hardware", "webauthn", "gpg", "text", "subkey", "dsa", "sha1",
    "ripemd",
]  # fmt: skip
WEAK = "sha1", "ripemd"


class Bench:
    def __init__(self, project, folder):
        self.project, self.folder = project, folder
        self.head = project.git.odb.read(*project.grow(1))[1].partition(b"\n\n")[0]
        plain, rsa, dsa = (Gpg(folder, kind) for kind in ("ed25519", "rsa1024", "dsa1024"))
        with_subkey = Gpg(folder, "nistp256", "ed25519")
        self.listed = {key.id: key.certificates[0] for key in (plain, rsa, dsa, with_subkey)}
        signs = [
            *(Ssh(folder, kind).sign for kind in ("ed25519", "rsa -b 1024", "ecdsa")),
            HardwareKey().sign,
            HardwareKey(in_browser=True).sign,
            plain.sign,
            lambda payload: plain.sign(payload, "--textmode"),
            with_subkey.sign,
            lambda payload: dsa.sign(payload, "--digest-algo", "sha256"),
            lambda payload: rsa.sign(payload, "--digest-algo", "sha1"),
            lambda payload: rsa.sign(payload, "--digest-algo", "ripemd160"),
        ]
        self.sign = dict(zip(WAYS, signs, strict=True))
        Path(folder, "signers").touch()

    def commit(self, headers, message):
        lines = b"".join(b"\n%b %b" % (k, v.strip().replace(b"\n", b"\n ")) for k, v in headers)
        sha = self.project.git.odb.write(1, self.head + lines + b"\n\n" + message)
        return read_commit(self.project.git, str(sha))

    def signature(self, way, message):
        return self.sign[way](self.head + b"\n\n" + message)

    def ours(self, commit, with_certificates=True):
        return verify(self.project.git, commit, [*self.listed.values()] * with_certificates)

    def gits(self, commit):
        """G for good, B for bad, and anything else where git cannot tell."""
        signers = f"gpg.ssh.allowedSignersFile={self.folder}/signers"
        command = "env", f"GNUPGHOME={self.folder}", "git", "-c", signers, "log", "--format=%G?"
        done = subprocess.run([*command, commit.sha], cwd=self.project.path, capture_output=True)
        return done.stdout.decode().strip().replace("U", "G")  # good, by a key of unknown trust


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with home() as folder:
        yield Bench(Project(tmp_path_factory.mktemp("as-git")), folder)


PIECES = [b"Work", b"\n", b"\r", b"\r\n", b"\r\r\n", b" \n", b"\ngpgsig x", b"\xe9"]
MESSAGES = st.lists(st.sampled_from(PIECES), max_size=4).map(lambda x: b"Work" + b"".join(x))
NAMES = [b"gpgsig-sha256", b"gpgsig-other", b"gpgsigs", b"gpgsig", b"other"]
HEADERS = st.lists(st.tuples(st.sampled_from(NAMES), st.just(b"one\ntwo")), max_size=1)


def with_marker(seal):
    label, data = unarmour(seal)
    return armoured(label.encode(), b"\xca\x03PGP" + data)


CHANGES = st.sampled_from([bytes, with_marker]) | DAMAGE.map(lambda x: partial(damaged, damage=x))


def assert_agreement(bench, way, commit):
    ours, gits = bench.ours(commit), bench.gits(commit)
    if gits == "G":
        assert ours is (Outcome.UNCHECKED if way in WEAK else Outcome.VERIFIED)
    elif gits == "B" or key_id(commit.seal) in bench.listed:
        assert ours in FINDINGS, gits
    else:
        assert ours is not Outcome.VERIFIED, gits
    return gits


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_signing_is_good_to_both_and_its_copy_to_neither(bench, way):
    message = b"Work\r\r\n\nIt ends oddly\r"
    headers = [(b"gpgsig", bench.signature(way, message)), (b"gpgsig-other", b"one\ntwo")]
    genuine, copy = bench.commit(headers, message), bench.commit(headers, b"Other work\n")
    assert [assert_agreement(bench, way, one) for one in (genuine, copy)] == ["G", "B"]
    assert bench.ours(genuine, with_certificates=False) not in FINDINGS


@settings(max_examples=150)
@given(st.sampled_from(WAYS), MESSAGES, st.none() | MESSAGES, HEADERS, HEADERS, CHANGES)
def test_any_commit_gets_the_answer_that_git_gives(bench, way, signed, shown, first, last, change):
    seal = change(bench.signature(way, signed))
    commit = bench.commit([*first, (b"gpgsig", seal), *last], shown or signed)
    assert_agreement(bench, way, commit)
