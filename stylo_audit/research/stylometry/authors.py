"""Lists the commits of a corpus under pseudonyms that hold across its repositories."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from stylo_audit.history.repo import Repo
from stylo_audit.research.corpus import Source

_BOT = re.compile(r"\[bot\]|\bbot\b|jenkins|robot|\bzuul\b", re.IGNORECASE)
# A name with more addresses than this, or an address with more names, is a placeholder.
_MOST_ALIASES = 25

Signature = tuple[str, str]


@dataclass(frozen=True)
class Entry:
    repository: str
    commit: str
    time: int
    author: int
    use: str


def number_people(signatures: Iterable[Signature]) -> dict[Signature, int]:
    """Give one number to all signatures that a name or an e-mail address links."""
    holders: dict[tuple[int, str], list[Signature]] = defaultdict(list)
    distinct = dict.fromkeys(signatures)
    for signature in distinct:
        for key in enumerate(signature):
            holders[key].append(signature)
    numbers: dict[Signature, int] = {}
    for number, first in enumerate(distinct):
        waiting = [first]
        while waiting:
            if (signature := waiting.pop()) not in numbers:
                numbers[signature] = number
                for key in enumerate(signature):
                    if key[1] and len(holders[key]) <= _MOST_ALIASES:
                        waiting += holders[key]
    return numbers


def list_commits(sources: Sequence[Source]) -> list[Entry]:
    """The commits by people, without merges.

    Someone who works in both `train` and `test` repositories is kept only on the side with
    more of their commits, so that no test author is ever trained on.
    """
    found: dict[str, tuple[Source, int, Signature]] = {}
    for source in sources:
        repo = Repo(source.path)
        log = repo.git(
            "log", "--no-merges", "--no-show-signature", "-z", "--format=%H%n%at%n%an%n%ae",
            repo.resolve(source.head), "--",
        )  # fmt: skip
        for record in log.split("\0")[:-1]:
            commit, time, name, email = record.split("\n")
            found.setdefault(commit, (source, int(time or 0), (name.casefold(), email.casefold())))
    people = number_people(signature for _, _, signature in found.values())
    bots = {signature for signature in people if _BOT.search(" ".join(signature))}
    lead: Counter[int] = Counter()
    for source, _, signature in found.values():
        lead[people[signature]] += 1 if source.use == "test" else -1
    return [
        Entry(source.name, commit, time, people[signature], source.use)
        for commit, (source, time, signature) in found.items()
        if signature not in bots and (lead[people[signature]] >= 0) == (source.use == "test")
    ]
