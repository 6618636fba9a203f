"""The text of a parsed program, and which parts of it are worth reading."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from stylo_audit.content.flows import texts
from stylo_audit.content.patterns import compiled
from stylo_audit.content.rules import signs

if TYPE_CHECKING:
    from tree_sitter import Node

_FEW_NAMES = 20


class SourceText:
    def __init__(self, data: bytes, rows: Iterable[int] | None = None) -> None:
        """`rows` are the lines that the commit touches. Without them, all count."""
        self.data = data
        self._rows = None if rows is None else sorted(rows)
        self._cues = [found.start() for found in compiled(signs.REACHES).finditer(data)]
        self._touched_names: set[bytes] = set()

    @cached_property
    def redefines_copies(self) -> bool:
        return b"__reduce" in self.data

    def of(self, node: "Node") -> bytes:
        return self.data[node.start_byte : node.end_byte]

    def place(self, node: "Node") -> str:
        """How a short expression is written, to know it again."""
        return self.of(node).decode() if node.end_byte - node.start_byte < 80 else ""

    def spelt(self, node: "Node") -> str:
        """A name as its runtime reads it."""
        name = self.of(node).decode()
        if name[:1] == "@" and node.type == "identifier":  # C# allows that before any name
            name = name[1:]
        if "\\u" in name:
            name = texts.unescaped(name).text
        return name if name.isascii() else unicodedata.normalize("NFKC", name)

    def reaches(self, node: "Node") -> bool:
        """Whether its own words could run, fetch or decode anything."""
        at = bisect_left(self._cues, node.start_byte)
        return at < len(self._cues) and self._cues[at] < node.end_byte

    def is_touched(self, node: "Node") -> bool:
        if self._rows is None:
            return True
        at = bisect_left(self._rows, node.start_point[0] + 1)
        return at < len(self._rows) and self._rows[at] <= node.end_point[0] + 1

    def is_affected(self, node: "Node") -> bool:
        """Whether it reaches out, and may use a name that the touched lines define."""
        if not self.reaches(node):
            return False
        if not self._rows or len(self._touched_names) > _FEW_NAMES:
            return True
        source = self.of(node)
        return any(name in source for name in self._touched_names)

    def defines(self, node: "Node", name: bytes) -> None:
        if self._rows and self.is_touched(node):
            self._touched_names.add(name)
