"""A manifest as a flat list of `key/key=value`, so that one kind of rule serves every format."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from stylo_audit.content.roles import compiled, is_named

MAX_CHARS = 2_000_000
MAX_DEPTH = 64
MAX_ENTRIES = 200_000
_MAX_KEY = 200
_JSON_EXTRAS = r'("(?:[^"\\]|\\.)*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)|,(?=\s*+[}\]])'

Entry = tuple[str, str]
"""The path of keys, and the value. The items of a list share the list's path."""


class MalformedError(Exception):
    """The file is not in its format."""


class TooBigError(Exception):
    """The file is too long or too deeply nested to read."""


@lru_cache(maxsize=32)  # one commit's new version is a later one's old
def entries(path: str, text: str) -> tuple[Entry, ...]:
    """A file in no known format gives its lines."""
    read = next((read for pattern, read in _FORMATS if is_named(path, pattern)), _lines)
    if len(text) > MAX_CHARS and read is not _lines:
        raise TooBigError
    try:
        found = tuple(islice(read(text), MAX_ENTRIES + 1)) if text.strip() else ()
    except RecursionError:
        raise TooBigError from None
    except (ValueError, SyntaxError, LookupError) as error:
        raise MalformedError from error
    if len(found) > MAX_ENTRIES:
        raise TooBigError
    return found


def _flat(value: Any, keys: tuple[str, ...] = (), depth: int = 0) -> Iterator[Entry]:
    if depth > MAX_DEPTH:
        raise TooBigError
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flat(inner, (*keys, key[:_MAX_KEY]), depth + 1)
    elif isinstance(value, list):
        for inner in value:
            yield from _flat(inner, keys, depth + 1)
    else:
        yield "/".join(keys), str(value)


def _json(text: str) -> Iterator[Entry]:
    """Editors allow comments and trailing commas."""
    import json

    try:
        return _flat(json.loads(text, strict=False, parse_int=str))
    except ValueError:
        for _ in range(2):  # a comment can stand between a comma and its bracket
            text = compiled(_JSON_EXTRAS).sub(lambda found: found[1] or "", text)
        return _flat(json.loads(text, strict=False, parse_int=str))


def _toml(text: str) -> Iterator[Entry]:
    import tomli

    return _flat(tomli.loads(text))


def _yaml(text: str) -> Iterator[Entry]:
    """From the parser's events, so that no alias is expanded and no tag is built."""
    import yaml

    keys: list[str | None] = []  # for each open mapping its current key; "" for a list
    lists: list[bool] = []
    anchors: dict[str | None, str] = {}
    room = 4 * MAX_CHARS  # each alias repeats its value
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.ScalarEvent | yaml.AliasEvent):
                value = anchors.get(event.anchor, "")
                if isinstance(event, yaml.ScalarEvent):
                    value = anchors[event.anchor] = event.value
                if keys and keys[-1] is None:
                    keys[-1] = value[:_MAX_KEY]
                    continue
                if (room := room - len(value)) < 0:
                    raise TooBigError
                yield "/".join(filter(None, keys)), value
            elif isinstance(event, yaml.CollectionStartEvent):
                lists.append(isinstance(event, yaml.SequenceStartEvent))
                keys.append("" if lists[-1] else None)
                if len(keys) > MAX_DEPTH:
                    raise TooBigError
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                del keys[-1], lists[-1]
            if keys and not lists[-1]:
                keys[-1] = None
    except yaml.YAMLError as error:
        raise MalformedError from error


def _xml(text: str) -> Iterator[Entry]:
    """Attributes count as children. Expat itself refuses entities that blow up."""
    from xml.etree.ElementTree import Element, fromstring

    def walk(element: Element, keys: str, depth: int) -> Iterator[Entry]:
        if depth > MAX_DEPTH:
            raise TooBigError
        keys += element.tag.rpartition("}")[2][:_MAX_KEY]
        yield from ((f"{keys}/{name}", value) for name, value in element.attrib.items())
        if element.text and element.text.strip():
            yield keys, element.text.strip()
        for child in element:
            yield from walk(child, f"{keys}/", depth + 1)

    return walk(fromstring(text), "", 0)


def _lines(text: str) -> Iterator[Entry]:
    for line in text.replace("\\\n", " ").split("\n"):
        line = line.strip()
        if line and not line.startswith(("#", "//", ";")):
            yield "", re.split(r"\s#", line, maxsplit=1)[0].rstrip() if "#" in line else line


_FORMATS: tuple[tuple[str, Callable[[str], Iterator[Entry]]], ...] = (
    (r"\.(jsonc?|code-workspace)$|(composer|pipfile)\.lock$", _json),
    (r"\.toml$|(^|/)(pipfile|\.cargo/config|(cargo|poetry|uv|pdm)\.lock)$", _toml),
    (r"\.ya?ml$", _yaml),
    (r"\.(xml|(cs|vb|fs|vcx)proj|targets|props|xcscheme)$|nuget\.config$", _xml),
)
