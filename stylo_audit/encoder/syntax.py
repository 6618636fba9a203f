"""The Python parser, and the shapes of the trees that it gives."""

import re
from functools import cache

import tree_sitter_python
from tree_sitter import Language, Parser

_NODE = re.compile(r"\(\w+|\)")


@cache
def parser() -> Parser:
    """Reads Python 2 and 3, and makes what it can of fragments that do not parse."""
    return Parser(Language(tree_sitter_python.language()))


def tree_walk(text: str) -> list[str]:
    """The tree in order: "(kind" on entering a named node, and ")" on leaving it."""
    return _NODE.findall(str(parser().parse(text.encode()).root_node))
