"""The settings that count at a trusted commit, and the changes to them that do not."""

from collections.abc import Collection
from functools import cached_property

import msgspec

from stylo_audit.settings.config import Policy
from stylo_audit.settings.items import ACCEPTED, Edits, Item, Items, policy_of


class Refusal(msgspec.Struct, array_like=True):
    """A weakening that landed and did not count."""

    sha: str
    what: str
    why: str
    only_tidies: bool
    waiting: Edits
    """What applies if the commit is accepted, and the files still say so."""


class Breakage(msgspec.Struct, array_like=True):
    """A file that does not parse. What it said before stays in force."""

    sha: str
    cause: str
    cure: str
    by_stranger: bool


class Standing(msgspec.Struct, array_like=True, dict=True):
    force: Items
    written: Items
    """What the files said when they last parsed."""
    refusals: list[Refusal] = []
    broken: dict[str, Breakage] = {}
    grantors: dict[Item, str] = {}
    """The commit that put each accepted finding in force."""

    def without(self, keys: Collection[str]) -> "Standing":
        """As if the findings with these keys had not been accepted."""
        dropped = {item for item in self.force if item.setting == ACCEPTED and item.key in keys}
        force = {item: value for item, value in self.force.items() if item not in dropped}
        return msgspec.structs.replace(self, force=force)

    def with_exclusions_of(self, other: "Standing") -> "Standing":
        force = {item: value for item, value in self.force.items() if item.setting != "exclude"}
        force |= {item: value for item, value in other.force.items() if item.setting == "exclude"}
        return msgspec.structs.replace(self, force=force)

    @cached_property
    def policy(self) -> Policy:
        return policy_of(self.force)

    @cached_property
    def refused(self) -> dict[str, Refusal]:
        return {refusal.sha: refusal for refusal in self.refusals}

    def notes(self) -> list[str]:
        notes = [
            f"Since {broken.sha[:10]}, {broken.cause}. What it said before is in force."
            for broken in self.broken.values()
        ]
        notes += [
            f"Not in force: {refusal.sha[:10]} {refusal.what}, but {refusal.why}. "
            "It counts once an established author accepts that commit."
            for refusal in self.refusals
            if any(
                self.written.get(k) == v != self.force.get(k) for k, v in refusal.waiting.items()
            )
        ]
        return notes[:10]
