"""The code cells of a Jupyter notebook. Its outputs and its prose stay data."""

import json
import re
from collections import defaultdict, deque
from typing import Any

from stylo_audit.history.embedded import Piece
from stylo_audit.languages import Language, language_named, language_of, python

_STRING = r'"(?:[^"\\]++|\\.)*+"'
# Every string is matched, so that none is searched twice or taken for a key.
_SOURCE = re.compile(
    rf'"(?:source|input)"\s*+:\s*+(?:\[\s*+((?:{_STRING}\s*+,\s*+)*+{_STRING})|({_STRING}))'
    rf"|{_STRING}?"
)
_MAGIC = re.compile(
    r"\s*+(?:%%(?:capture|time)\b.*+\s++)?%%(?:script |writefile (?:-a )?|file )?(\S++)"
)


def cells(text: str) -> list[Piece] | None:
    """In order. None if the text is not a notebook that Jupyter could open."""
    try:
        notebook = json.loads(text)
        codes = [
            "".join(cell.get("source") or cell.get("input") or "")
            for sheet in [notebook, *notebook.get("worksheets", [])]
            for cell in sheet.get("cells", [])
            if cell.get("cell_type") not in ("markdown", "raw", "heading")
        ]
        places = _places(text)
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None
    kernel, pieces, done = _kernel(notebook), [], 0
    for code in filter(str.strip, codes):
        while places[code] and places[code][0][0] < done:
            places[code].popleft()
        start, done = places[code].popleft() if places[code] else (done, done)
        magic = _MAGIC.match(code)
        lines = re.sub(r"\r\n?", "\n", code).encode(errors="replace").decode().removesuffix("\n")
        language = (magic and (_named(magic[1]))) or kernel
        pieces.append(Piece(start, done, lines + "\n", language))
    return pieces


def _named(word: str) -> Language | None:
    """By a cell's magic, or by the file that the cell is written to."""
    return language_named("sh" if word in ("!", "sx", "system") else word) or language_of(word)


def _places(text: str) -> defaultdict[str, deque[tuple[int, int]]]:
    """Where each cell's source is spelled, which the JSON parser does not say."""
    places: defaultdict[str, deque[tuple[int, int]]] = defaultdict(deque)
    for found in _SOURCE.finditer(text):
        if group := found.lastindex:
            places["".join(json.loads(f"[{found[group]}]"))].append(found.span(group))
    return places


def _kernel(notebook: Any) -> Language:
    """Python unless another is named, so that a made-up name does not turn code into data."""
    for path in ("kernelspec.name", "kernelspec.language", "language_info.name"):
        value = notebook
        for key in ("metadata", *path.split(".")):
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, str) and (language := language_named(value)):
            return language
    return python.LANGUAGE
