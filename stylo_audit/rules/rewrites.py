"""The rule against rewritten branches and moved tags."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from stylo_audit.records import MOVED, Judgement, Kind, Reason, Severity, Signal

_TOLD = 3


@dataclass(frozen=True)
class Rewrite:
    ref: str
    old: str
    new: str
    brought: tuple[str, ...]
    """The commits that the move added to the ref, oldest first."""
    amended: tuple[str, ...]
    """Those that may be an amended commit of `old`'s."""
    severity: Severity | None
    """How much the move matters by itself."""
    dropped: tuple[str, ...] = ()
    """The commits of `old` that no ref has any more."""
    pusher: str = ""
    time: int = 0

    @property
    def commits(self) -> tuple[str, ...]:
        """Those on whose verdicts the move bears."""
        return *self.brought, self.new, *(self.dropped if self.severity else ())

    def __str__(self) -> str:
        verb = "moved" if self.ref.startswith("refs/tags/") else "rewritten"
        by = f" by {self.pusher}" if self.pusher else ""
        return f"{self.ref} was {verb} from {self.old[:10]} to {self.new[:10]}{by}"


def moved_refs(
    rewrites: Iterable[Rewrite], judged: Mapping[str, Judgement]
) -> dict[str, list[Signal]]:
    """A move counts against the findings that it brings or drops, or else against its new tip."""
    bringing, ending = defaultdict(list), defaultdict(list)
    for rewrite in rewrites:
        touched = (*rewrite.brought, *(rewrite.dropped if rewrite.severity else ()))
        suspects = [sha for sha in touched if sha in judged and _is_suspect(judged[sha])]
        for sha in suspects:
            bringing[sha].append(rewrite)
        if rewrite.severity and not suspects:
            ending[rewrite.new].append(rewrite)
    kind, signals = Kind.REWRITTEN_HISTORY, defaultdict(list)
    for sha, moves in bringing.items():
        raises = any(move.severity for move in moves)
        signals[sha].append(
            Signal(
                kind, Severity.LOW, MOVED, _told(moves, sha), basis="other signals", raises=raises
            )
        )
    for sha, moves in ending.items():
        severity = max((move.severity for move in moves if move.severity), key=lambda x: x.rank)
        signals[sha].append(Signal(kind, severity, MOVED, _told(moves, sha), basis="surroundings"))
    return signals


def _is_suspect(commit: Judgement) -> bool:
    return any(signal.basis == "commit" for signal in commit.signals)


def _told(moves: list[Rewrite], sha: str) -> tuple[Reason, ...]:
    """Nothing tells a repair from an intruder who covers their tracks."""
    removal = ", which removed this commit; that is a repair, or else an attempt to hide it"
    texts = list({x.ref: f"{x}{removal * (sha in x.dropped)}" for x in moves}.values())
    if texts[_TOLD:]:
        texts[_TOLD:] = [f"{len(texts) - _TOLD:,} more refs were moved or rewritten"]
    return tuple(Reason("headers", text) for text in texts)
