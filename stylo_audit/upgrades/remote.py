"""What a remote's refs are now, and which commit a pin names there."""

import re
from collections.abc import Sequence
from functools import cached_property

from stylo_audit.errors import AuditError
from stylo_audit.history.address import Address
from stylo_audit.history.clone import transfer

TAGS, BRANCHES = "refs/tags/", "refs/heads/"
_ID = re.compile(r"[0-9a-fA-F]{7,40}")


def is_id(ref: str) -> bool:
    return bool(_ID.fullmatch(ref))


class RemoteRefs:
    """The answer of `git ls-remote`."""

    def __init__(self, address: Address, text: str) -> None:
        self.address, self.text = address, text

    @classmethod
    def of(cls, addresses: Sequence[Address]) -> "RemoteRefs":
        """From the first address that answers."""
        address, *others = addresses
        asked = ("ls-remote", "--", address.url, "HEAD", f"{BRANCHES}*", f"{TAGS}*")
        try:
            answer = transfer(address, *asked, prompts=False)
        except AuditError:
            if not others:
                raise
            return cls.of(others)
        return cls(address, answer.decode(errors="backslashreplace"))

    @cached_property
    def tips(self) -> dict[str, str]:
        """What each ref leads to. An annotated tag's own line is followed by its commit's."""
        lines = (line.partition("\t") for line in self.text.split("\n") if line)
        return {ref.removesuffix("^{}"): sha for sha, _, ref in lines}

    def full_name(self, ref: str) -> str | None:
        """As git chooses: a whole commit id before a tag, and a tag before a branch."""
        if len(ref) == 40 and is_id(ref):
            return None
        names = (ref or "HEAD", TAGS + ref, BRANCHES + ref)
        return next((name for name in names if name in self.tips), None)

    def tag_of(self, label: str) -> str | None:
        """The full name of the tag that a version stands for, with or without its "v"."""
        bare = label.removeprefix("v")
        names = (TAGS + name for name in (label, bare, f"v{bare}"))
        return next((name for name in names if name in self.tips), None)
