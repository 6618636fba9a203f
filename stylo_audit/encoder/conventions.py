"""Split a name where its spelling marks a boundary: separators, case and digits."""

import re
import unicodedata

# An acronym keeps a plural "s" (URLs), but not the capital that opens the next word (HTTPServer).
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_SHAPE_PART = re.compile(_PART.pattern + r"|\*+")
_SHAPES = {"Lu": "A", "Lt": "A", "Ll": "a", "Nd": "0", "Lo": "*", "Lm": "*", "Nl": "*", "No": "0"}


def split_by_convention(name: str) -> tuple[str, ...]:
    """Return the lower-case parts of a name: `parseHTTP2Body` gives parse, http, 2, body."""
    if name.isascii():
        return tuple(map(str.lower, _PART.findall(name)))
    clusters, shape = _clusters(unicodedata.normalize("NFC", name))
    return tuple(
        "".join(clusters[match.start() : match.end()]).lower()
        for match in _SHAPE_PART.finditer(shape)
    )


def _clusters(name: str) -> tuple[list[str], str]:
    """Group each character with its combining marks, and give each group an ASCII stand-in."""
    starts, shape = [], []
    for index, character in enumerate(name):
        category = unicodedata.category(character)
        if not category.startswith("M"):
            starts.append(index)
            plain = character.isascii() and character.isalnum()
            shape.append(character if plain else _SHAPES.get(category, "_"))
    ends = [*starts[1:], len(name)]
    return [name[start:end] for start, end in zip(starts, ends, strict=False)], "".join(shape)
