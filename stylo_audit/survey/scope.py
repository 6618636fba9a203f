"""What a sweep is asked to look at."""

import time
from collections.abc import Callable
from fnmatch import fnmatchcase

from msgspec import Struct

from stylo_audit.history.commits import Commit


class Scope(Struct, frozen=True):
    trusted: str = "HEAD"
    refs: tuple[str, ...] = ("*",)
    """Patterns for the refs to audit besides the trusted history."""
    since: int | None = None
    until: int | None = None
    pusher: str | None = None

    def takes(self, ref: str) -> bool:
        """A pattern may leave out `refs/`, `refs/heads/` and so on, or a remote's name too."""
        parts = ref.split("/")
        names = ["/".join(parts[start:]) for start in range(4 if parts[1] == "remotes" else 3)]
        return any(fnmatchcase(name, pattern) for name in names for pattern in self.refs)

    @property
    def named_refs(self) -> Callable[[str], bool] | None:
        """Takes what a pattern other than `*` does. Only those reach beyond branches and tags."""
        patterns = tuple(pattern for pattern in self.refs if pattern != "*")
        return Scope(refs=patterns).takes if patterns else None

    def is_too_late(self, commit: Commit) -> bool:
        """Both of its dates must say so, and a date in the future says nothing."""
        dates = commit.author.time, commit.committer.time
        return self.until is not None and all(self.until < date <= time.time() for date in dates)
