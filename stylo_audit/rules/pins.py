"""The rules on a pin: where its commit is, what its comment says, and how it has moved."""

from collections.abc import Iterator
from typing import NamedTuple

from stylo_audit.records import Kind, Reason, Severity, Signal


class PinFacts(NamedTuple):
    """What a pin's repository says of the commit that the pin names."""

    name: str
    """Of the repository."""
    ref: str
    commit: str
    is_held: bool
    """A branch or a tag holds the commit."""
    is_release: bool = False
    """The pin names a tag with a full version, which is not meant to move."""
    left_branches: bool = False
    """It names a tag whose commit is on no branch, where this repository's releases are on one."""
    label: str = ""
    labelled: str | None = None
    """The other commit that its label names, or "" if that names none. None if they agree."""
    moved_from: str = ""
    """What the same ref named at the last run, if that was another commit."""
    back_from: str = ""
    """The earlier pin's commit, if that is a descendant of this one."""


def pin_signals(pin: PinFacts) -> Iterator[Signal]:
    doubtful, rewritten, commit = Kind.DOUBTFUL_PIN, Kind.REWRITTEN_HISTORY, pin.commit[:10]
    if not pin.is_held:
        text = f"the pinned commit is on no branch or tag of {pin.name}; it may be a fork's"
        yield _signal(doubtful, Severity.HIGH, "pin-unlisted", text)
    if pin.left_branches:
        text = (
            f"the tag {pin.ref} points to a commit on no branch of {pin.name}, unlike its releases"
        )
        # An honest release can come from a branch that was deleted since.
        is_plain = not pin.is_release or bool(pin.moved_from)
        yield _signal(doubtful, Severity.HIGH if is_plain else Severity.MEDIUM, "pin-tag", text)
    if pin.labelled:
        text = f"the pin is labelled {pin.label}, but that tag points to {pin.labelled[:10]}"
        yield _signal(doubtful, Severity.MEDIUM, "pin-label", text)
    elif pin.labelled is not None:
        text = f"the pin is labelled {pin.label}, but {pin.name} has no such tag"
        yield _signal(doubtful, Severity.LOW, "pin-label", text)
    if pin.moved_from and pin.is_release:
        text = f"the release tag {pin.ref} was moved from {pin.moved_from[:10]} to {commit}"
        yield _signal(rewritten, Severity.MEDIUM, "pin-moved", text)
    if pin.back_from:
        text = f"the pin rolls back from {pin.back_from[:10]} to its ancestor {commit}"
        yield _signal(rewritten, Severity.MEDIUM, "pin-rollback", text)


def _signal(kind: Kind, severity: Severity, rule: str, text: str) -> Signal:
    reasons = (Reason("content", text),)
    return Signal(kind, severity, rule, reasons, basis="surroundings", raises=True)
