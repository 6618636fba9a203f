"""A commit's trace: everything that the views keep of it. It holds no source code."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from stylo_audit.records import Unread

LISTED_PATHS = 30

Answers = dict[str, str]
"""A commit's answer to each habit that applies to it, such as "single quotes"."""


class Facts(Struct, array_like=True):
    """What the views noted. Each view has names of its own in both tables."""

    bags: dict[str, bytes] = {}
    """Hashed features, or anything else that a view packs for itself."""
    answers: Answers = {}

    def add(self, more: "Facts") -> None:
        self.bags.update(more.bags)
        self.answers.update(more.answers)


class Part(Struct, frozen=True, array_like=True):
    """One hunk of a change, or all of it, by which its copies are known."""

    digest: str
    path: str
    line: int = 0
    lines: int = 0
    """Where its added lines are. Both are 0 for the whole change."""


class Content(Struct, frozen=True, array_like=True):
    """The half of a trace that depends on the change alone."""

    files: int
    excluded: int
    added: int
    removed: int
    code_size: int
    """Characters of code that the author really wrote."""
    text_size: int
    language: str
    """The family that most of that code is in, if there is any."""
    is_merge: bool
    """False if its further parents add nothing to its history."""
    only_joins: bool
    """A merge that has nothing of its own but how it settles conflicts."""
    paths: tuple[str, ...]
    """The first few files that it adds or edits."""
    unread: tuple[Unread, ...]
    missing: tuple[str, ...]
    """Blobs that could not be found. A later fetch may bring them."""
    borrowed: tuple[str, ...]
    """Which of "code" and "text" must not be learned as anyone's style."""
    facts: Facts
    parts: tuple[Part, ...] = ()
    """The whole change, and then its largest hunks. Empty if the commit is only learned from."""


class Envelope(Struct, frozen=True, array_like=True):
    """The half that depends on the headers and the message."""

    is_merge: bool
    time: int
    zone: int
    skew: int
    """Seconds by which the commit claims to be older than its newest parent."""
    facts: Facts


class Trace(Struct, frozen=True, array_like=True):
    sha: str
    content: Content
    envelope: Envelope

    def bag(self, name: str) -> bytes:
        return self.content.facts.bags.get(name) or self.envelope.facts.bags.get(name, b"")

    def answer(self, habit: str) -> str | None:
        return self.envelope.facts.answers.get(habit) or self.content.facts.answers.get(habit)


class BagColumns(dict[str, list[bytes]]):
    """For each name, that bag of each of several traces. It is empty where a trace has none."""

    def __init__(self, traces: Sequence[Trace]) -> None:
        self._each = [trace.envelope.facts.bags | trace.content.facts.bags for trace in traces]

    def __missing__(self, name: str) -> list[bytes]:
        return self.setdefault(name, [bags.get(name, b"") for bags in self._each])


@dataclass(frozen=True, slots=True)
class Claim:
    """Whose profile a commit is judged against, and how much history may speak."""

    person: int
    cut: int
    """Only commits before this position count."""
    commits: int
    """The person's commits among those."""
    disguised: bool = False
    """The author line only resembles this person's."""
    under_test: bool = False
    """The commit is not in the trusted history."""
    on_branch: bool = False
    """It may yet be squashed, and get a forge's committer, signature and wording."""
