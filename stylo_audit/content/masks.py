"""Names, commands and addresses that are spelled so that a search does not find them."""

import binascii
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from stylo_audit.content.added import Added
from stylo_audit.content.calls import Form, Searched
from stylo_audit.content.mark import Sign, Trait
from stylo_audit.content.roles import compiled
from stylo_audit.content.unreadable import noisy_runs

_MAX_LINE = 20_000  # a longer one is minified or encoded, which is a sign by itself
_MAX_RUNS = 200
_SPLIT = r"(?<=\w)(?:[\"'] ?[+.] ?[\"']|''|\"\")(?=\w)"
_ESCAPE = r"\\(?:x|u00)([2-7][0-9a-fA-F])"
_HINT = rf"[\"'](?: ?[+.] ?[\"']|(?<=\w.)[\"'])\w|{_ESCAPE}"
_SUBSCRIPT = r"\[[\"'](\w+)[\"']\]|, ?[\"'](\w+)[\"']\)(?=\()"
_TELLING = (Trait.PROCESS | Trait.NETWORK | Trait.EVALUATE | Trait.HARVEST | Trait.DECODE).value


def unmasked(added: Added) -> Iterator[tuple[int, str]]:
    """Lines as they read with escapes, split strings and styled letters undone."""
    text = added.text
    numbers = {added.line(found.start()) for found in islice(compiled(_HINT).finditer(text), 2000)}
    if not text.isascii() and not unicodedata.is_normalized("NFKC", text):
        numbers |= {number for number, line in added.lines.items() if not line.isascii()}
    for number in sorted(numbers):
        line = added.lines[number][:_MAX_LINE]
        plain = compiled(_SPLIT).sub("", unicodedata.normalize("NFKC", line))
        plain = compiled(_ESCAPE).sub(lambda found: chr(int(found[1], 16)), plain)
        if plain != line:
            yield number, compiled(_SUBSCRIPT).sub(lambda x: f".{x[1] or x[2]}", plain)


def decoded(added: Added) -> Iterator[tuple[int, str]]:
    """The text that short runs of base64 or hex stand for. Nothing of it is run."""
    for start, run in islice(noisy_runs(added.text), _MAX_RUNS):
        piece = run[:_MAX_LINE].rstrip("=").rpartition("=")[2]
        with suppress(ValueError):
            is_hex = re.fullmatch("[0-9a-fA-F]+", piece)
            data = bytes.fromhex(piece) if is_hex else binascii.a2b_base64(piece + "==")
            yield added.line(start), data.decode("ascii")


def masked(added: Added) -> Iterator[tuple[Sign, str]]:
    """What shows only once a line is unmasked or decoded, and the text in which it shows."""
    language = added.file.language
    for is_decoded, readings in ((False, unmasked(added)), (True, decoded(added))):
        for number, plain in readings:
            line = added.lines[number][:_MAX_LINE]
            traits = 0
            for rule in Searched(plain).matches(language):
                is_plain_word = rule.form is Form.MODULE and is_decoded
                if rule.trait & _TELLING and not is_plain_word and not Searched(line).has(rule):
                    traits |= rule.trait
            is_address = plain.startswith(("http://", "https://")) and is_decoded
            if traits or is_address or ("://" in plain and "://" not in line and not is_decoded):
                yield Sign(traits | Trait.MASKED.value, number), plain
