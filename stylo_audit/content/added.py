"""What a commit adds to one file, and how that file is to be read."""

from bisect import bisect_right
from collections.abc import Container
from functools import cached_property
from itertools import accumulate, chain, islice

from msgspec import Struct

from stylo_audit.content.hosts import TRUSTED, addresses
from stylo_audit.content.mark import Role
from stylo_audit.content.words import NO_ABILITY, Ability, abilities
from stylo_audit.history.changes import FileChange
from stylo_audit.snippets.moved import essences

_FEW = 10
_MAX_NAMED = 8


class Added(Struct, eq=False, dict=True):
    file: FileChange
    role: Role
    moved: Container[bytes] = frozenset()
    """The essences of the lines that the commit removes from files that run as readily."""
    alias: str = ""
    """The name that says its format, where its loader takes it for another kind of file."""

    borrowed: Ability = NO_ABILITY
    """What the commit adds to the other files that this one may use."""

    @property
    def name(self) -> str:
        return self.alias or self.file.path

    @cached_property
    def touched(self) -> dict[int, str]:
        """The lines that the diff shows as added, by their numbers."""
        return dict(chain.from_iterable(enumerate(x.added, x.line) for x in self.file.hunks))

    @cached_property
    def lines(self) -> dict[int, str]:
        """Those that were not only moved or laid out anew."""
        if not self.moved:
            return self.touched
        cores = zip(self.touched.items(), essences([*self.touched.values()]), strict=True)
        return dict(pair for pair, core in cores if not core or core not in self.moved)

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines.values())

    @cached_property
    def touched_text(self) -> str:
        is_same = len(self.lines) == len(self.touched)
        return self.text if is_same else "\n".join(self.touched.values())

    @cached_property
    def removed_text(self) -> str:
        return "\n".join(line for hunk in self.file.hunks for line in hunk.removed)

    @cached_property
    def named_hosts(self) -> tuple[str, ...]:
        """The first few. A project's own hosts are named again and again."""
        if self.role is Role.LOCK:
            return ()
        named = islice(addresses(self.text), _MAX_NAMED)
        return tuple(sorted({host for host, _, _ in named} - {TRUSTED}))

    @cached_property
    def old_hosts(self) -> frozenset[str]:
        return frozenset(host for host, _, _ in addresses(self.file.before))

    @cached_property
    def abilities(self) -> Ability:
        return abilities(self.probed, self.file.language)

    @property
    def is_retouched(self) -> bool:
        """A few lines are added again as they were, as when a payload is pushed once more."""
        return 0 < len(self.touched) - len(self.lines) <= _FEW

    @property
    def probed(self) -> str:
        """The text whose words say whether the file is worth parsing."""
        return self.touched_text if self.is_retouched else self.text

    def line(self, offset: int) -> int:
        """The number of the line that a character of `text` is on."""
        return self._numbers[bisect_right(self._starts, offset) - 1]

    def line_with(self, *needles: str) -> int:
        """The first added line that holds one of these, or else the first of all, or 0."""
        for needle in needles:
            if len(needle) > 3 and (at := self.text.find(needle)) >= 0:
                return self.line(at)
        return next(iter(self.lines or self.touched), 0)

    @cached_property
    def _numbers(self) -> list[int]:
        return list(self.lines)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines.values())][:-1] or [0]
