"""What a signature says against a commit, or for it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.repo import Repo
from stylo_audit.history.signatures import Outcome, key_id, verify
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.records import STAGED, Kind, Reason, Severity, Signal
from stylo_audit.rules.rule import Ground
from stylo_audit.trace import Claim
from stylo_audit.tuning import LONG_USE, LONG_USE_AMONG, LONG_USE_DAYS


def signature(ground: Ground, commit: Commit, position: int) -> Iterator[Signal]:
    certificates = ground.standing.policy.config.certificates
    match verify(ground.objects, commit, certificates) if commit.seal else None:
        case Outcome.WRONG:
            fault = "does not verify: it was made for other content, or not by the key it names"
        case Outcome.UNREADABLE:
            fault = "is damaged, and cannot be read"
        case _:
            return
    reason = Reason("headers", f"its signature {fault}")
    yield Signal(Kind.BAD_SIGNATURE, Severity.HIGH, "signature", (reason,))


class Voucher(Struct, frozen=True):
    """Tells whether a commit is signed by a key that its author has long used.

    Only a commit that its author also committed counts: a forge's key, or a maintainer's, signs
    for whoever is named.
    """

    repo: Repo
    timeline: Timeline
    certificates: Sequence[str]

    def __call__(self, commit: Commit, claim: Claim) -> bool:
        """A staged change is not signed yet, and is taken to get its author's latest key."""
        if claim.disguised or not (commit.sha == STAGED or self._is_signed(commit, claim.person)):
            return False
        objects, own = self.repo.objects, self.timeline.commits_of(claim.person, claim.cut)
        earlier = (read_commit(objects, sha) for sha in self.timeline.shas(own[-LONG_USE_AMONG:]))
        signed = [one for one in earlier if self._is_signed(one, claim.person)]
        if commit.sha == STAGED and signed:
            commit = signed[-1]
        if not signed or verify(objects, commit, self.certificates) is not Outcome.VERIFIED:
            return False
        times = [one.committer.time for one in signed if key_id(one.seal) == key_id(commit.seal)]
        return len(times) >= LONG_USE and times[-1] - times[0] >= LONG_USE_DAYS * 86_400

    def _is_signed(self, commit: Commit, person: int) -> bool:
        return bool(commit.seal) and self.timeline.people.find(*commit.committer.identity) == person
