"""Edits that hide some of a style and keep what the code does."""

from functools import cache

from tree_sitter import Node, Query, QueryCursor

from stylo_audit.languages import python

_NAMES = """
(identifier) @any
(function_definition name: (identifier) @bound)
(parameters (identifier) @bound)
(lambda_parameters (identifier) @bound)
(typed_parameter (identifier) @bound)
(default_parameter name: (identifier) @bound)
(typed_default_parameter name: (identifier) @bound)
(list_splat_pattern (identifier) @bound)
(dictionary_splat_pattern (identifier) @bound)
(assignment left: (identifier) @bound)
(for_statement left: (identifier) @bound)
(for_in_clause left: (identifier) @bound)
(pattern_list (identifier) @bound)
(tuple_pattern (identifier) @bound)
(as_pattern_target (identifier) @bound)
(named_expression name: (identifier) @bound)
(attribute attribute: (identifier) @foreign)
(keyword_argument name: (identifier) @foreign)
"""


def blacken(text: str) -> str:
    """Formatted by Black; unchanged where Black cannot read it, as with Python 2."""
    import black

    try:
        return black.format_str(text, mode=black.Mode()).rstrip("\n")
    except (ValueError, IndentationError, RecursionError):
        return text


@cache
def _query() -> Query:
    return Query(python.LANGUAGE.tree_sitter, _NAMES)


def rename(text: str) -> str:
    """The function's name, parameters and variables become v0, v1 and so on."""
    source = text.encode()
    root = python.LANGUAGE.parse(source).root_node
    found: dict[str, list[Node]] = QueryCursor(_query()).captures(root)
    bound = {node.text for node in found.get("bound", [])} - {b"self", b"cls"}
    names = set(found.get("any", [])) - set(found.get("foreign", []))
    numbers: dict[bytes | None, int] = {}
    pieces, done = [], 0
    for node in sorted(names, key=lambda node: node.start_byte):
        if node.text in bound:
            number = numbers.setdefault(node.text, len(numbers))
            pieces += [source[done : node.start_byte], b"v%d" % number]
            done = node.end_byte
    return b"".join([*pieces, source[done:]]).decode()
