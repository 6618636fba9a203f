"""What a file holds: text, code in some languages, a picture, or data that cannot be read."""

import re
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from stylo_audit.history import binaries
from stylo_audit.history.embedded import Piece, code_by_language, without
from stylo_audit.history.text import UTF16_MARKS, decode_text, plain_newlines
from stylo_audit.languages import Language, guess_language, language_of, php, shell

BINARY = "binary data"
IN_LFS = "kept in Git LFS"
_BUN_LOCK = b"#!/usr/bin/env bun\nbun-lockfile-format-v0\n"

# What runs, or says what runs, though no grammar here reads it. No bytes make these binary.
_RUNNABLE = re.compile(
    r"\.(?:bat|cmd|ps[dm]?1|vbs|p[lm]|lua|r|tcl|awk|fish|groovy|gradle|kts?|scala|swift|dart|exs?"
    r"|coffee|mk|mak|am|ac|m4|cmake|bzl|nix|tf|gypi?|ya?ml|toml|json[c5]?|ini|cfg|ipynb|[sx]?html?"
    r"|svg|vue|svelte)$|^(?:(?:gnu)?make|docker|jenkins|just)file|^(?:configure|cmakelists\.txt)$"
)


class Contents(Struct, frozen=True):
    kind: Literal["text", "media", "binary"] = "text"
    text: str = ""
    """Less the code that is in `embedded`, unless the file is code itself."""
    language: Language | None = None
    embedded: Mapping[Language, str] = {}
    unread: str | None = None


def contents_of(name: str, data: bytes) -> Contents:
    """`name` is the last part of the file's path."""
    name = name.lower()
    if len(data) < 200 and binaries.LFS_POINTER.fullmatch(plain_newlines(data)):
        return Contents("binary", unread=IN_LFS)
    if name == "bun.lockb" and data.startswith(_BUN_LOCK):  # no program, despite its `#!`
        return Contents("text", decode_text(data.removeprefix(_BUN_LOCK)))
    by_name = language_of(name)
    language = by_name or language_of(name, decode_text(data[:1000]))
    if not (language or data.startswith((b"#!", *UTF16_MARKS)) or _RUNNABLE.search(name)):
        is_media = binaries.is_media(name, data)
        if is_media or not binaries.is_text(data):
            return _binary(data, is_media)
    text = decode_text(data, language)
    language = language_of(name, text) or language
    if not language and name.endswith(binaries.MEDIA_SUFFIXES) and not text.startswith("<"):
        language = guess_language(text) or shell.LANGUAGE  # which will run any text
    pieces = _code_in(name, text) if by_name in (None, php.LANGUAGE) else []
    if pieces is None:
        return Contents(
            "text", text, language, unread="not a valid notebook, so it was read as plain text"
        )
    rest = text if language else without(text, pieces)  # tags in comments must not relabel code
    return Contents("text", rest, language, code_by_language(text, pieces))


def _code_in(name: str, text: str) -> list[Piece] | None:
    """The readers are imported late, since the hook seldom needs them."""
    if name.endswith(".ipynb") and text:
        from stylo_audit.history import notebooks

        return notebooks.cells(text)
    if "<" in text:
        from stylo_audit.history import pages

        return pages.scripts(name, text)
    return []


def _binary(data: bytes, is_media: bool) -> Contents:
    data = data.replace(b"\0", b"")
    scripts = list(binaries.scripts_in(data))
    if is_media and not scripts:
        return Contents("media")
    embedded = code_by_language(data.decode("latin-1"), scripts)
    return Contents("binary", embedded=embedded, unread=BINARY)
