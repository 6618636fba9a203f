"""The headers view: who committed it, how much later, and with which signature."""

from collections.abc import Iterator
from itertools import combinations
from zlib import crc32

from stylo_audit.compare.comparison import Comparison, Measures
from stylo_audit.compare.reference import Space, Term
from stylo_audit.history.commits import Commit
from stylo_audit.history.signatures import key_id
from stylo_audit.numeric.bags import pack_words
from stylo_audit.trace import Answers, Facts
from stylo_audit.views import habits
from stylo_audit.views.view import DAY, FORGE, HOUR, CommitPart, Habit, ProfileView

ADDRESS = Habit("address", "it has the author line {}")
COMMITTER = Habit("committer", "it was committed by {}")
DELAY = Habit("delay", "it was committed {}")
SEAL = Habit("seal", "it is {}")
UNSIGNED = "unsigned"
OWN_COMMIT = "the author"
LATE = "over half a year after writing"
_DELAYS = (
    (-60, "before it was written"),
    (1, "as it was written"),
    (HOUR, "within an hour of writing"),
    (DAY, "hours after writing"),
    (30 * DAY, "days after writing"),
    (180 * DAY, "months after writing"),
)


class Headers(ProfileView):
    name = "headers"
    source = CommitPart.COMMITTER
    alarms = ("name", "outsider")
    taught_by = "name"
    spaces = (Space((Term("headers"),)),)
    habits = (
        ADDRESS,
        COMMITTER,
        DELAY,
        SEAL,
        Habit("key", "it is signed with the key {}"),
        Habit("role", None),  # whether the author, a forge or someone else committed it
        Habit("shift", None),  # from the author's offset to the committer's
        Habit("route", None),  # the mix of address, role and signature
    )

    def read_commit(self, commit: Commit) -> Facts:
        answers = _answers(commit)
        # The author line is what is in question, so it is left out.
        facts = [f"{name} {answers.get(name)}" for name in ("committer", "delay", "key", "shift")]
        pairs = map(" ".join, combinations(facts, 2))
        return Facts({"headers": pack_words([*facts, *pairs, answers["role"]])}, answers)

    def measure(self, comparison: Comparison) -> Measures:
        found = super().measure(comparison) | habits.measure(comparison, self.habits, self.name)
        # Only its owner ever gives an address, so its odds would only say how active they are.
        return {name: values for name, values in found.items() if name != "address odds"}

    def reasons(self, comparison: Comparison, commit: int, moved: list[str]) -> Iterator[str]:
        yield from habits.reasons(comparison, commit, self.habits, moved)


def _answers(commit: Commit) -> Answers:
    author, committer = commit.author, commit.committer
    is_own = committer.email.lower() == author.email.lower()
    role = "self" if is_own else FORGE if "noreply" in committer.email.split("@")[0] else "other"
    delay = committer.time - author.time
    address = f"{author.name[:80]} <{author.email[:80]}>"
    return {
        "address": address,
        "committer": OWN_COMMIT if is_own else f"{committer.name[:80]} <{committer.email[:80]}>",
        "delay": next((words for limit, words in _DELAYS if delay < limit), LATE),
        "seal": "signed" if commit.seal else UNSIGNED,
        "role": role,
        "shift": str(round((committer.zone - author.zone) / 150)),
        "route": f"{crc32(address.encode()):x} {role} {bool(commit.seal)}",
        **({"key": key_id(commit.seal)} if commit.seal else {}),
    }
