"""The shapes of syntax trees."""

import re
from collections.abc import Sequence

from stylo_audit.languages import Language
from stylo_audit.languages.isolation import NotParsedError, isolated

_NODE = re.compile(r"\(\w+|\)")

Source = tuple[str, Language | None]


def tree_walks(sources: Sequence[Source]) -> list[list[str] | None]:
    """Each tree in order: "(kind" on entering a named node, and ")" on leaving it.

    Empty for a text in no language, and None for one that was too much for its parser.
    """
    return [None if tree is None else _NODE.findall(tree) for tree in isolated(_trees, sources)]


def _trees(sources: Sequence[Source]) -> list[str | None]:
    return [_tree(text, language) if language else "" for text, language in sources]


def _tree(text: str, language: Language) -> str | None:
    try:
        return str(language.parse(text.encode()).root_node)
    except NotParsedError:
        return None
