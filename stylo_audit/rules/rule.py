"""What a rule about one commit may look at."""

from collections.abc import Callable, Iterator

import pygit2
from msgspec import Struct

from stylo_audit.history.commits import Commit
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.records import Signal
from stylo_audit.rules.standing import Standing
from stylo_audit.settings.written import SettingsReader


class Ground(Struct, frozen=True):
    """A trusted history, and the settings that count at its tip."""

    reader: SettingsReader
    timeline: Timeline
    standing: Standing

    @property
    def objects(self) -> pygit2.Repository:
        return self.reader.repo.objects


Rule = Callable[[Ground, Commit, int], Iterator[Signal]]
"""Given a commit and its position in the trusted history, or the length of that if it is new."""
