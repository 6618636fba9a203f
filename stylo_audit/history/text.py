"""Bytes as text, the same however they were saved."""

import codecs
import re

from stylo_audit.history.commits import decode
from stylo_audit.languages import Language

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_UTF32_MARKS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)
_ASCII_RUN = re.compile(r"[\t\n -~]{16,}")
_WORD = re.compile(r"[A-Za-z]{4,}")


def decode_text(data: bytes, language: Language | None = None) -> str:
    """Plain newlines, and no byte-order mark or NULs.

    A mark or a coding line is its writer's claim, and a shell ignores both. Where the bytes spell
    words that the claimed encoding does not, the text is both readings, one after the other.
    """
    plain = plain_newlines(data.removeprefix(codecs.BOM_UTF8))
    text = _lines(plain)
    if data.startswith(UTF16_MARKS + _UTF32_MARKS):
        claimed = decode(data, "utf-32" if data.startswith(_UTF32_MARKS) else "utf-16")
    elif language and language.encoding_line and (line := re.match(language.encoding_line, plain)):
        claimed = decode(plain, line[1].decode())
    else:
        return text
    claimed = _lines(plain_newlines(claimed.encode()))
    return text.lstrip("\ufffd") + claimed if _spells_more(text, claimed) else claimed


def plain_newlines(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _lines(data: bytes) -> str:
    text = data.decode(errors="replace")
    if b"\0" in data:
        text = text.replace("\0", "")  # as a shell does
    return text if text.endswith("\n") or not text else text + "\n"


def _spells_more(text: str, claimed: str) -> bool:
    """The bytes of other alphabets spell a word here and there by chance, but not three at once."""
    if text == claimed:
        return False
    known = set(_WORD.findall(claimed))
    return any(len(set(_WORD.findall(run)) - known) >= 3 for run in _ASCII_RUN.findall(text))
