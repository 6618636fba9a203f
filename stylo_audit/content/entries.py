"""A manifest as a flat list of `key/key=value`, so that one kind of rule serves every format."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from stylo_audit.content.patterns import compiled, holds
from stylo_audit.content.roles import is_named
from stylo_audit.errors import AuditError

MAX_CHARS = 2_000_000
MAX_DEPTH = 64
_MAX_KEY = 200
_ROOM, _GROWTH = 500_000, 20  # characters of entries: so many, and so many for each of the file's
_DIRECTIVE = r"(?i)^\s*#\s*syntax\s*="  # names the program that builds a Dockerfile
_JSON_EXTRAS = r'("(?:[^"\\]|\\.)*"?)|//.*|/\*(?s:.*?)(?:\*/|\z)'
_JSON_TOKEN = r'"(?:[^"\\]|\\(?s:.))*"?|[{}\[\]:]|[^\s"{}\[\]:,]+'


class ManifestEntry(NamedTuple):
    key: str
    """The path of keys. The items of a list share the list's path."""
    value: str
    table: int = 0
    """The same for the entries of one table, such as a step of a workflow."""
    line: int = 0
    """0 where the parser does not say."""


class MalformedError(Exception):
    """The file is not in its format."""


class TooBigError(Exception):
    """The file is too long or too deeply nested to read, or its aliases repeat too much."""


class _Scalar(NamedTuple):
    text: str
    line: int


class _Table(list[Any]):
    """Keys and values in turn."""


def has_format(path: str) -> bool:
    return any(is_named(path, pattern) for pattern, _ in _FORMATS)


@lru_cache(maxsize=64)  # one commit's new version is a later one's old
def entries(path: str, text: str) -> tuple[ManifestEntry, ...]:
    """A file in no known format gives its lines."""
    parse = next((parse for pattern, parse in _FORMATS if is_named(path, pattern)), None)
    if parse is None or not text.strip():
        return tuple(_lines(text))
    if len(text) > MAX_CHARS:
        raise TooBigError
    found, room = [], _ROOM + _GROWTH * len(text)
    try:
        for entry in _flat(parse(text), "", 0, 0, count(1)):
            if (room := room - len(entry.key) - len(entry.value) - 10) < 0:
                raise TooBigError
            found.append(entry)
    except RecursionError:
        raise TooBigError from None
    except (ValueError, SyntaxError, LookupError) as error:
        raise MalformedError from error
    return tuple(found)


def _flat(
    value: Any, key: str, depth: int, table: int, tables: Iterator[int]
) -> Iterator[ManifestEntry]:
    if depth > MAX_DEPTH:
        raise TooBigError
    if isinstance(value, _Scalar):
        yield ManifestEntry(key, value.text, table, value.line)
    elif not isinstance(value, (dict, list)):
        yield ManifestEntry(key, _encodable(str(value)), table)
    elif not value:
        yield from [ManifestEntry(key, "", table)] * bool(key)
    elif isinstance(value, (dict, _Table)):
        pairs = (
            value.items() if isinstance(value, dict) else zip(value[::2], value[1::2], strict=False)
        )
        table = next(tables)
        for name, inner in pairs:
            name = name.text if isinstance(name, _Scalar) else name if isinstance(name, str) else ""
            path = key if name == "<<" else f"{key}/{_encodable(name[:_MAX_KEY])}".lstrip("/")
            if type(inner) is _Scalar:  # most are, and need no call
                yield ManifestEntry(path, inner.text, table, inner.line)
            else:
                yield from _flat(inner, path, depth + 1, table, tables)
    else:
        for inner in value:
            yield from _flat(inner, key, depth + 1, table, tables)


def _encodable(text: str) -> str:
    """An escape can spell half a character."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _json(text: str) -> Any:
    import json

    try:
        return json.loads(text, strict=False, parse_int=str)
    except ValueError:
        return _lenient_json(compiled(_JSON_EXTRAS).sub(lambda found: found[1] or " ", text))


def _lenient_json(text: str) -> Any:
    """As editors read their settings: commas do not matter, and what is left open is closed."""
    import json

    open_: list[list[Any]] = [[]]
    for token in compiled(_JSON_TOKEN).findall(text):
        if token in "{[":
            open_[-1].append(_Table() if token == "{" else [])
            open_.append(open_[-1][-1])
        elif token in "}]":
            del open_[max(len(open_) - 1, 1) :]
        elif token != ":":
            open_[-1].append(json.loads(token, strict=False) if token[0] == '"' else token)
        elif isinstance(open_[-1], _Table) and len(open_[-1]) % 2 == 0:
            open_[-1].insert(-1, "")  # the key before this one had no value
    return open_[0]


def _toml(text: str) -> Any:
    from stylo_audit.settings.config import parse_toml

    try:
        return parse_toml(text.encode(), "the file")
    except AuditError as error:  # what is only too deep for us may still be valid
        is_invalid = type(error.__context__).__name__ == "TOMLDecodeError"
        raise (MalformedError if is_invalid else TooBigError) from error


def _yaml(text: str) -> Any:
    """From the parser's events, so that no tag is built and deep nesting ends the work early."""
    import yaml

    open_: list[list[Any]] = [[]]
    anchors: dict[str | None, Any] = {}
    try:
        for event in iter(getattr(yaml, "CSafeLoader", yaml.SafeLoader)(text).get_event, None):
            if isinstance(event, yaml.ScalarEvent):
                line = event.start_mark.line + 1 + (event.style in ("|", ">"))  # type: ignore[union-attr]
                anchors[event.anchor] = scalar = _Scalar(event.value, line)
                open_[-1].append(scalar)
            elif isinstance(event, yaml.CollectionEndEvent):
                open_.pop()
            elif isinstance(event, yaml.CollectionStartEvent):
                is_table = isinstance(event, yaml.MappingStartEvent)
                anchors[event.anchor] = inner = _Table() if is_table else list[Any]()
                open_[-1].append(inner)
                open_.append(inner)
                if len(open_) > MAX_DEPTH:
                    raise TooBigError
            elif isinstance(event, yaml.AliasEvent):
                open_[-1].append(anchors.get(event.anchor, ""))
    except yaml.YAMLError as error:
        raise MalformedError from error
    return open_[0]


def _xml(text: str) -> Any:
    """Attributes count as children. Expat itself refuses entities that blow up."""
    from xml.etree.ElementTree import Element, fromstring

    def table(element: Element) -> _Table:
        inside = _Table(part for pair in element.attrib.items() for part in pair)
        own = [element.text.strip()] if element.text and element.text.strip() else []
        for child in element:
            inside += table(child)
        return _Table([element.tag.rpartition("}")[2], [*own, *[inside] * bool(inside)]])

    return table(fromstring(text))


def _lines(text: str) -> Iterator[ManifestEntry]:
    parts: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.replace("\t#", " #").partition(" #")[0].rstrip()
        if line.lstrip().startswith(("#", "//", ";")) and not holds(_DIRECTIVE, line):
            continue
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if value := "".join(parts).strip():
                yield ManifestEntry("", value, 0, number + 1 - len(parts))
            parts = []


_FORMATS: tuple[tuple[str, Callable[[str], Any]], ...] = (
    (r"\.(jsonc?|code-workspace)$|(composer|pipfile)\.lock$", _json),
    (r"\.toml$|(^|/)(pipfile|\.cargo/config|(cargo|poetry|uv|pdm)\.lock)$", _toml),
    (r"\.ya?ml$", _yaml),
    (r"\.(xml|(cs|vb|fs|vcx)proj|targets|props|xcscheme)$|nuget\.config$", _xml),
)
