"""Splits an excerpt into coloured pieces of raw text, line by line."""

import textwrap
from pathlib import PurePosixPath

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from stylo_audit.records import Excerpt
from stylo_audit.report import words
from stylo_audit.report.escape import visible

MAX_LINES = 40
MAX_COLUMNS = 400

# The commit's author picks the file name, so only these widely used lexers ever see their text.
_LEXERS = {
    "py": "python", "pyi": "python", "js": "javascript", "ts": "typescript", "c": "c", "h": "c",
    "go": "go", "rs": "rust", "sh": "bash", "toml": "toml", "yml": "yaml", "yaml": "yaml",
    "json": "json", "cfg": "ini", "ini": "ini",
}  # fmt: skip
_CLASSES = (
    (Comment, "c"), (String, "s"), (Number, "n"), (Keyword, "k"), (Operator.Word, "k"),
    (Name.Function, "f"), (Name.Class, "f"), (Name.Decorator, "f"), (Name.Tag, "f"),
)  # fmt: skip


def highlight(excerpt: Excerpt) -> tuple[list[list[tuple[str, str]]], int]:
    """Each line as (CSS class, text) pairs, and the number of lines left out."""
    lines = words.code_lines(excerpt)
    text = textwrap.dedent("\n".join(map(_shown, lines[:MAX_LINES])))
    name = _LEXERS.get(PurePosixPath(excerpt.path).suffix[1:].lower(), "text")
    rows: list[list[tuple[str, str]]] = [[]]
    for token, value in get_lexer_by_name(name, stripnl=False).get_tokens(text + "\n"):
        look = next((look for kind, look in _CLASSES if token in kind), "")
        for number, piece in enumerate(value.split("\n")):
            if number:
                rows.append([])
            if rows[-1] and rows[-1][-1][0] == look:
                piece = rows[-1].pop()[1] + piece
            rows[-1].append((look, piece))
    return rows[:-1], max(0, len(lines) - MAX_LINES)


def _shown(line: str) -> str:
    more = len(line) - MAX_COLUMNS
    return visible(line[:MAX_COLUMNS]) + (f" … {more:,} more characters" if more > 0 else "")
