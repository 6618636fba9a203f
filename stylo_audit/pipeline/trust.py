"""What a trusted commit stands for: a history, the settings that count, and who is who."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from stylo_audit.errors import AuditError
from stylo_audit.history.commits import read_commit
from stylo_audit.history.lineage import Lineage
from stylo_audit.profiles.saved_history import load_lineage
from stylo_audit.profiles.store import Store
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.rules.replay import Replay
from stylo_audit.rules.standing import Standing
from stylo_audit.settings.config import Policy
from stylo_audit.settings.items import Items
from stylo_audit.settings.written import SettingsReader


class Trust:
    """Takes full ids, or None for no history. It remembers the last few answers."""

    def __init__(
        self, reader: SettingsReader, store: Store, is_finding: Callable[[str, str, Items], bool]
    ) -> None:
        self.reader, self._store, self._objects = reader, store, reader.repo.objects
        self._replay = Replay(reader, store, is_finding)
        self._lineage = Lineage()
        self._timeline: tuple[object, Timeline] | None = None
        self.standing = lru_cache(maxsize=64)(self._standing)

    def lineage(self, trusted: str | None) -> Lineage:
        lineage = load_lineage(self._objects, self._store, trusted, self._lineage)
        self._lineage = max(lineage, self._lineage, key=len)
        return lineage

    def timeline(self, trusted: str | None, policy: Policy) -> Timeline:
        key = trusted, policy.mailmap, policy.config.aliases
        if self._timeline is None or self._timeline[0] != key:
            self._timeline = key, Timeline.of(self.lineage(trusted), policy, self._store)
        return self._timeline[1]

    def require_readable(self, trusted: str | None, mended_by: Sequence[str] = ()) -> None:
        """Raises over a maintainer's mistake in the settings, unless one of these mends it.

        A stranger's is a finding instead, or breaking a file would be a way to hide the others.
        """
        for source, broken in self.standing(trusted).broken.items():
            trees = (read_commit(self._objects, sha).tree for sha in reversed(mended_by))
            mended = any(source not in self.reader.written(tree, {}).broken for tree in trees)
            if not (mended or broken.by_stranger):
                raise AuditError(broken.cause, f"{broken.cure} Commit that to the trusted branch.")

    def _standing(self, trusted: str | None) -> Standing:
        return self._replay.standing(self.lineage(trusted))
