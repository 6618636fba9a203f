"""What surrounds a point of a file: by its syntax tree, or by its lines if it has no grammar."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from stylo_audit.content.added import Added, Point
from stylo_audit.content.roles import compiled, is_named
from stylo_audit.languages import Language

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_PARSED_CHARS = 400_000
"""A longer file is read by its lines, where more counts as code."""
_MAX_DEPTH = 60
MAX_TEXT = 1_000  # of a statement, which is enough to see what it binds
_MAIN = "if __name__ =="
_MAX_CONTINUED = 30
_SHORT_FUNCTION = 40
_HASH_COMMENT = r"\s*(?:#(?![!\[{])|(?i:rem) )"
_SLASH_COMMENT = r"\s*(?://(?!go:)|/?\*(?!.*\*/.*\w)(?:\s|\*|$))"
_HAS_SLASH_COMMENTS = r"\.(kts?|gradle|groovy|scala|swift|dart|mm?|proto|jsonc?|s?css|vue|svelte)$"
_CONTINUED = ("\\", "|", "`", "(", ",", "^")

# The grammars' names for kinds of node.
_STRING = "string(?!_type)|heredoc|nowdoc|regex|jsx_text|subshell"
_BLOCK = (
    "(block|body|compound_statement|(declaration|statement|spec)_list|_case|_unit)$"
    "|^(module|program|source_file|(body|case)_statement|then|ERROR)$|^(preproc_(if|el)|switch_)"
)
_FUNCTION = (
    "(function|method|constructor|accessor)_(de|item|expression)|^(lambda|closure)"
    "|^((arrow|anonymous)_function|(singleton_)?method|func_literal)$"
    "|^(preproc_(function_)?def|macro_definition)$"
)


class Setting(Enum):
    CODE = auto()
    STRING = auto()
    COMMENT = auto()


class Statement(NamedTuple):
    start: Point
    end: Point
    text: str
    at_import: bool = False
    function: str | None = None
    """The name of the function around it, if that is short enough to stand for what it does."""


class Syntax(Protocol):
    def setting(self, point: Point) -> Setting: ...

    def statement(self, point: Point) -> Statement: ...


def parsed(added: Added) -> Syntax:
    """Shell is read by its lines, as it is when it sits inside another file."""
    language = added.file.language
    if language is None or language.name == "shell" or len(added.file.after) > MAX_PARSED_CHARS:
        return Lines(added)
    return _Tree(language, added.file.after)


class Lines:
    """Knows only of comments that fill a line, and of lines that continue."""

    def __init__(self, added: Added) -> None:
        self.added = added

    def setting(self, point: Point) -> Setting:
        file, line = self.added.file, self.added.lines[point[0]]
        start = line[: min(point[1], MAX_TEXT)]
        if file.language:
            has_slashes = file.language.name not in ("Python", "Ruby", "shell")
        else:
            has_slashes = is_named(file.path, _HAS_SLASH_COMMENTS)
        if not compiled(_SLASH_COMMENT if has_slashes else _HASH_COMMENT).match(line[:MAX_TEXT]):
            return Setting.CODE
        # The line may start inside a string, and go on as code once that ends.
        leaves_string = any(
            start.count(x) % 2 and re.search(x + r"\s*[;&|]", start) for x in "'\"`"
        )
        return Setting.CODE if leaves_string else Setting.COMMENT

    def statement(self, point: Point) -> Statement:
        lines, first, last = self.added.lines, point[0], point[0]
        while first > point[0] - _MAX_CONTINUED and self._continues(first - 1):
            first -= 1
        while last < point[0] + _MAX_CONTINUED and self._continues(last):
            last += 1
        text = "\n".join(lines[number][:MAX_TEXT] for number in range(first, last + 1))
        return Statement((first, 0), (last + 1, 0), text)

    def _continues(self, number: int) -> bool:
        line, following = self.added.lines.get(number), self.added.lines.get(number + 1)
        if line is None or following is None:
            return False
        is_listed = line.endswith('",')  # the entries of a JSON file are not one command
        return not is_listed and (line.endswith(_CONTINUED) or following.lstrip().startswith("| "))


class _Tree:
    def __init__(self, language: Language, text: str) -> None:
        # One byte for each character, so that columns agree.
        self.source = text.encode("ascii", "replace")
        self.root = language.parse(self.source).root_node

    def setting(self, point: Point) -> Setting:
        for node in self._ancestors(point)[:3]:
            if "comment" in node.type:
                return Setting.CODE if self._text(node).startswith("//go:") else Setting.COMMENT
            if node.type in ("interpolation", "template_substitution"):
                break
            if _is(_STRING, node.type) and not (node.parent and _is(_STRING, node.parent.type)):
                alone = node.parent and node.parent.type == "expression_statement"
                return Setting.COMMENT if alone else Setting.STRING
        return Setting.CODE

    def statement(self, point: Point) -> Statement:
        nodes = self._ancestors(point)
        blocks = (i for i, node in enumerate(nodes[1:]) if _is(_BLOCK, node.type))
        node = nodes[next(blocks, len(nodes) - 1)]
        function = next((x for x in nodes if self._is_deferred(x)), None)
        guarded = any(x.type == "if_statement" and self._text(x).startswith(_MAIN) for x in nodes)
        (row, column), (last, end) = node.start_point, node.end_point
        at_import = function is None and not guarded
        name = self._name(function) if function else None
        return Statement((row + 1, column), (last + 1, end), self._text(node), at_import, name)

    def _ancestors(self, point: Point) -> list["Node"]:
        """The node at a point, and those around it from the inside out."""
        row, column = point[0] - 1, point[1]
        leaf = self.root.descendant_for_point_range((row, column), (row, column + 1)) or self.root
        nodes = [self.root]
        while (
            len(nodes) < _MAX_DEPTH
            and nodes[-1] != leaf
            and (child := nodes[-1].child_with_descendant(leaf))
        ):
            nodes.append(child)
        return [leaf, *reversed(nodes)] if nodes[-1] != leaf else nodes[::-1]

    def _text(self, node: "Node") -> str:
        return self.source[
            node.start_byte : min(node.end_byte, node.start_byte + MAX_TEXT)
        ].decode()

    def _is_deferred(self, node: "Node") -> bool:
        """A function, unless it is called where it is written, or by the runtime."""
        if not _is(_FUNCTION, node.type):
            return False
        if node.parent and node.parent.type in ("parenthesized_expression", "call_expression"):
            return False
        head = self._text(node)[:80]
        return not head.startswith("func init(") and "((constructor))" not in head

    def _name(self, function: "Node") -> str | None:
        name = function.child_by_field_name("name")
        is_short = function.end_point[0] - function.start_point[0] <= _SHORT_FUNCTION
        return self._text(name) if name and is_short else None


@lru_cache(maxsize=4096)
def _is(kinds: str, node_type: str) -> bool:
    return bool(re.search(kinds, node_type))
