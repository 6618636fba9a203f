"""What a signature says against a commit, or for it."""

import dataclasses

import pytest
import tomli_w

from stylo_audit import AuditError, Verdict
from stylo_audit.history.signatures import Outcome, verify
from stylo_audit.history.signatures.wire import unarmour
from stylo_audit.records import Kind, Severity
from stylo_audit.rules.signing import Voucher
from stylo_audit.settings.config import CONFIG_FILE, parse_config
from tests.signatures.signers import Gpg, Ssh, armoured, home, sealed, signed
from tests.support import ADA, BEN


@pytest.fixture(scope="module")
def signers():
    with home() as folder:
        yield [Ssh(folder, "ed25519"), Ssh(folder, "ecdsa"), Gpg(folder, "nistp384")]


@pytest.mark.parametrize("which", [0, -1])
def test_a_copied_signature_is_a_finding_with_the_same_p_value(project, signers, which):
    seal = signed(project, signers[which], project.work(ADA)).seal
    assert Kind.BAD_SIGNATURE not in project.check("HEAD").kinds
    base, sha = project.tip, project.work(ADA)
    genuine = project.check(signed(project, signers[which], sha).sha)
    copied = project.check(sealed(project, sha, seal).sha)
    assert (copied.verdict, copied.severity) == (Verdict.MISMATCH, Severity.HIGH)
    assert copied.kinds == (*genuine.kinds, Kind.BAD_SIGNATURE)
    assert copied.p_value == pytest.approx(genuine.p_value)
    assert copied.sha in {c.sha for c in project.auditor().audit().findings} - {base}
    assert Kind.BAD_SIGNATURE in project.check(sealed(project, sha, b"junk").sha).kinds


def test_certificates_come_from_the_settings(project, signers):
    signer = signers[-1]
    text = tomli_w.dumps({"certificates": signer.certificates}, multiline_strings=True)
    project.change(ADA, {CONFIG_FILE: text}, ADA.work(project.rng)[2])
    sha = project.work(ADA)
    _, data = unarmour(signed(project, signer, sha).seal)
    altered = sealed(project, sha, armoured(b"PGP SIGNATURE", data[:-1] + bytes([data[-1] ^ 1])))
    assert verify(project.git, altered, ()) is Outcome.UNCHECKED
    assert Kind.BAD_SIGNATURE in project.check(altered.sha).kinds
    with pytest.raises(AuditError, match="entry 1 of `certificates`"):
        parse_config(b"certificates = ['keys/ada.asc']", CONFIG_FILE)


def test_only_a_key_that_the_author_has_long_used_vouches(project, signers):
    own, other = signers[0], signers[1]

    def vouches(commit):
        timeline = project.auditor().judge(commit.parents[0]).scorer.timeline
        return Voucher(project.auditor().repo, timeline, ())(
            commit, timeline.claim(commit, len(timeline))
        )

    for i in range(10):
        commit = signed(project, own, project.work(ADA))
        assert i < 9 or not vouches(commit)
        project.grow(3, [BEN])
    sha = project.work(ADA)
    assert vouches(signed(project, own, sha))
    assert not vouches(signed(project, other, sha))
    assert not vouches(sealed(project, sha, commit.seal))
    applied = project.change(ADA, {"a": "a\n"}, committer=project.signature(BEN))
    assert not vouches(signed(project, own, applied))

    travelling = dataclasses.replace(ADA, zone=BEN.zone, hours=BEN.hours, message=BEN.message)
    sha = project.work(travelling)
    assert project.check(signed(project, other, sha).sha).verdict is Verdict.MISMATCH
    assert project.check(signed(project, own, sha).sha).verdict is Verdict.MATCH
