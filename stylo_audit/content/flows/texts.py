"""Works out texts that code spells in a roundabout way. Nothing of them is run."""

import binascii
import codecs
from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from typing import Any

import msgspec

from stylo_audit.content.flows.values import (
    DISGUISED,
    UNKNOWN,
    Origin,
    Value,
    blended,
    flattened,
    joined,
    listed,
)
from stylo_audit.content.hosts import addresses
from stylo_audit.content.patterns import compiled
from stylo_audit.content.unreadable import is_noise

_ESCAPE = (
    r"(?s)\\(?:x([[:xdigit:]]{2})|(?:u|U0000)([[:xdigit:]]{4})|u\{([[:xdigit:]]{1,6})\}"
    r"|([0-7]{2,3})|(.))"
)
_LETTERS = {"n": "\n", "t": "\t", "r": "\n", "\n": ""}
_PLACE = r"%(?:\(\w+\))?[sdvqrb]|\{[\w:?!]*\}"
_BLOB, _SAMPLE = 66, 2000  # characters: more than a digest has
_CODES = 8
_FORMATS = ("format", "sprintf", "formatted")
_REVERSALS = ("reverse", "reversed", "strrev", "toreversed")
_CHARACTERS = ("chr", "fromcharcode", "fromcodepoint", "bytes", "bytearray")


def unescaped(text: str) -> Value:
    """A string literal. Letters that are written as codes are a disguise."""
    if "\\" not in text:
        return Value(text)
    coded = []

    def plain(found: Any) -> str:
        if found[5]:
            return _LETTERS.get(found[5], found[5])
        code = int(found[4], 8) if found[4] else int(found[1] or found[2] or found[3], 16)
        coded.append(chr(code) if code < 0xD800 else "?")
        return coded[-1]

    value = Value(compiled(_ESCAPE).sub(plain, text))
    return value.plus([DISGUISED]) if any(x.isascii() and x.isalpha() for x in coded) else value


def spelt(text: str) -> Value:
    """A string literal of a program, which may be a blob for a decoder of the program's own."""
    value = unescaped(text)
    is_blob = len(text) >= _BLOB and " " not in text[:_SAMPLE] and is_noise(text[:_SAMPLE])
    if is_blob or (DISGUISED in value.sources and len(text) >= 3 * len(value.text) > 9):
        return value.plus([(Origin.ENCODED, digest(text))])
    return value


def table(items: Sequence[Value]) -> Value:
    """A list in a program. One of many different bytes is a blob too, but no table of names."""
    codes = {x.text for x in items if not x.key}
    is_blob = len(codes) >= _CODES and all(code.isdigit() and len(code) < 4 for code in codes)
    spelling = ",".join(x.text for x in items) if is_blob else ""
    return listed(items).plus([(Origin.ENCODED, digest(spelling))] if is_blob else [])


def as_data(literal: bytes) -> Value | None:
    """A long literal of plain JSON, as in a site's search index, is one blob with its addresses."""
    try:
        text = msgspec.json.encode(msgspec.json.decode(literal)).decode()
    except (ValueError, RecursionError):
        return None
    hosts = ((Origin.ADDRESS, host) for host, _, _ in addresses(text))
    return UNKNOWN.plus([(Origin.ENCODED, digest(text)), *hosts])


def decoded(data: Sequence[Value]) -> Value:
    """What decoding gives. Where the data is hex, base64 or ROT13 of plain text, that text."""
    given = max(data, key=lambda x: (x.is_known, len(x.text)), default=UNKNOWN)
    result = blended(data)
    if not result.labels(Origin.DECODED):
        known = given.text if given.is_known else "".join(result.labels(Origin.FILE))
        result = result.plus([(Origin.DECODED, digest(known) if known else "")])
    if any(x.text in ("rot13", "rot_13") for x in data):
        return result._replace(text=codecs.decode(given.text, "rot13"))
    packed = "".join(given.text.split()) if given.is_known else ""
    for decode in (bytes.fromhex, lambda x: binascii.a2b_base64(x + "==")) if packed else ():
        with suppress(ValueError):
            text = decode(packed).decode("ascii")
            if "".join(text.split()).isprintable():
                return result._replace(text=text)
    return result


def digest(text: str) -> str:
    return blake2b("".join(text.split()).encode(errors="replace"), digest_size=6).hexdigest()


def backwards(value: Value) -> Value:
    if value.items:
        return value._replace(items=value.items[::-1])
    return _hidden(value.text[::-1], value) if value.is_known else value


def formatted(template: Value, fillings: Sequence[Value]) -> Value:
    named = {x.key: x for x in fillings if x.key}
    rest = flattened(fillings)[::-1]
    parts, done = [], 0
    for place in compiled(_PLACE).finditer(template.text):
        filling = named.get(place[0].strip("%(){}s")) or (rest.pop() if rest else UNKNOWN)
        parts += [Value(template.text[done : place.start()]), filling]
        done = place.end()
    whole = joined([*parts, Value(template.text[done:])])
    return whole.plus(blended([*rest, *named.values()]).sources | template.sources)


def folded(verb: str, receiver: Value, arguments: Sequence[Value]) -> Value | None:
    """The result of a function that only rearranges text, or None for any other."""
    given = [receiver, *arguments] if receiver.items or not receiver.is_unknown else [*arguments]
    if not given:
        return None
    first, rest = given[0], given[1:]
    if verb in _FORMATS and not first.is_unknown:
        return formatted(first, rest)
    if verb in _REVERSALS:
        return backwards(first)
    if verb in ("join", "implode") and any(x.items for x in given):
        separator = next((x.text for x in given if x.is_known), "")
        return joined(next(x.items for x in given if x.items), separator[:20])
    if verb == "join" and len(given) == 2 and "" in (first.text, rest[0].text):
        return max(given, key=lambda x: len(x.text))  # the letters of a text, put together again
    if verb == "concat":
        return joined(flattened(given))
    if verb in ("replace", "replaceall", "gsub") and len(rest) == 2 and rest[0].is_known:
        is_short = rest[0].text and len(rest[1].text) < 200
        text = first.text.replace(rest[0].text, rest[1].text) if is_short else first.text
        return Value(text, first.sources | rest[1].sources)
    if verb == "map" and first.name == "chr":
        verb, given = "chr", rest
    codes = [x.text for x in flattened(given)] if verb in _CHARACTERS else []
    if codes and all(code.isascii() and code.isdigit() and len(code) < 4 for code in codes):
        return _hidden("".join(chr(int(code)) for code in codes), first)
    return None


def _hidden(text: str, spelt: Value) -> Value:
    return Value(text, spelt.sources | {DISGUISED, (Origin.DECODED, "")})
