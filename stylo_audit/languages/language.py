"""What the rest of the package needs to know of a programming language."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from stylo_audit.languages.functions import Functions
from stylo_audit.languages.isolation import NotParsedError as NotParsedError
from stylo_audit.languages.naming import Naming
from stylo_audit.languages.parsing import parse

if TYPE_CHECKING:
    import tree_sitter
    from tree_sitter import Tree

NOT_PARSED = "its parser crashed or did not finish, so it was read as plain text"
"""Why a file is reported as unread, by whoever catches `NotParsedError`."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Language:
    """Its patterns are regex sources without groups or flags, so that they can be joined.

    Dialects, such as TSX and TypeScript, differ in their grammar but share a name, and are equal.
    """

    name: str
    """As people write it, such as "Python"."""
    suffixes: tuple[str, ...]
    """In lower case, as are `file_names`."""
    file_names: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    """What a `#!` line, a notebook or a script element calls it, less any version number."""
    extends: str | None = None
    """The name of a language whose code is mostly valid in this one."""
    telltale: str | None = None
    """What shows this language in a file whose suffix an earlier one in the table has too."""
    script_sign: str | None = None
    """What shows a script in a file that poses as data. Too long to turn up there by chance."""
    grammar: str
    """The wheel's module, and its function that returns the grammar."""
    functions: Functions
    naming: Naming
    keywords: frozenset[str]
    comment: str
    """Matches one comment. One that is never closed runs to the end."""
    string: str
    """Matches one string literal, likewise."""
    habits: Mapping[str, Mapping[str, str]]
    """For each habit, its answers in words and what shows each."""
    encoding_line: bytes | None = None
    """Matches the start of a file that declares its encoding. The name is its one group."""
    preamble: str | None = None
    """Matches one of the first two lines if it only says how the file is saved or started."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Language) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"<{self.name}>"

    def __reduce__(self) -> tuple[Callable[[str], "Language"], tuple[str]]:
        """Another process uses its own instance, with the patterns that it has compiled."""
        return import_module("stylo_audit.languages").with_grammar, (self.grammar,)

    @property
    def family(self) -> str:
        return self.extends or self.name

    @property
    def tree_sitter(self) -> "tree_sitter.Language":
        """Loaded on first use, so that a repository pays only for its own languages."""
        return _load(self.grammar)

    def parse(self, source: bytes) -> "Tree":
        """Makes what it can of fragments and of code that does not parse.

        Raises `NotParsedError` for a source that is too much for the parser. Call it only under
        `isolation.isolated`, which turns a crash into that error.
        """
        return parse(self.tree_sitter, self.name, source)

    def function_spans(self, lines: list[str]) -> list[tuple[int, int]]:
        """The first line of each function among `lines`, and the line after its last."""
        return self.functions.spans(lines)


@cache
def _load(grammar: str) -> "tree_sitter.Language":
    import tree_sitter

    module, function = grammar.split(":")
    return tree_sitter.Language(getattr(import_module(module), function)())


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
