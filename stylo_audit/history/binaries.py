"""Tells text, pictures and opaque data apart, and finds the scripts that hide among them."""

import re
from collections.abc import Iterator

from stylo_audit.history.embedded import Piece
from stylo_audit.languages import guess_language

LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:[0-9a-f]{64}\nsize \d{1,20}\n"
)
MEDIA_SUFFIXES = (
    ".png", ".apng", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".heic", ".bmp", ".tif", ".tiff",
    ".ico", ".cur", ".icns", ".psd", ".xcf", ".pdf", ".ai", ".ttf", ".ttc", ".otf", ".woff",
    ".woff2", ".eot", ".mp3", ".mp4", ".m4a", ".m4v", ".mov", ".ogg", ".ogv", ".opus", ".wav",
    ".flac", ".avi", ".webm", ".mkv",
)  # fmt: skip
_MEDIA_START = re.compile(
    rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|GIF8[79]a|RIFF.{4}(?:WEBP|WAVE|AVI )|BM.{4}\0{4}"
    rb"|II\*\0|MM\0\*|\0\0[\1\2]\0|icns\0|8BPS\0|gimp xcf |%PDF-"
    rb"|\0\x01\0\0\0|(?:true|ttcf|OTTO)\0|wOF[F2](?:\0\x01\0\0|OTTO|true|ttcf)|.{8}[\0-\2]\0.\0.{22}LP"
    rb"|ID3[\2-\4]\0|\xff[\xe2-\xfb]|\0\0..(?:ftyp|moov)|OggS\0|fLaC[\0\x80]|\x1a\x45\xdf\xa3",
    re.DOTALL,
)
EXECUTABLE_STARTS = (
    b"\x7fELF",
    b"MZ",
    b"\xcf\xfa\xed\xfe",
    b"\xce\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
)
_ZIP_END = b"PK\5\6\0\0\0\0"  # an archive is opened from its end, whatever it starts with
_CONTROL = bytes(set(range(1, 32)) - set(b"\t\n\f\r\x1b"))
_PRINTABLE = bytes(byte in b"\t\n\r" or 32 <= byte < 127 for byte in range(256))
_SHORTEST_SCRIPT = 16


def is_text(data: bytes) -> bool:
    """Without NULs, as for git. With them, if the rest reads as text."""
    if b"\0" not in data:
        return True
    rest = data.replace(b"\0", b"")
    odd = len(rest) - len(rest.translate(None, _CONTROL))
    if len(rest) < _SHORTEST_SCRIPT or 50 * odd > len(rest):
        return False
    return 50 * (odd + rest.decode(errors="replace").count("\ufffd")) <= len(rest)


def is_media(name: str, data: bytes) -> bool:
    """Both its name and its first bytes are those of a picture, a font, a sound or a film."""
    return (
        name.endswith(MEDIA_SUFFIXES)
        and bool(_MEDIA_START.match(data))
        and _ZIP_END not in data[-(2**16) - 22 :]
    )


def scripts_in(data: bytes) -> Iterator[Piece]:
    """The stretches of text that show a language. `data` has had its NULs taken out."""
    printable, end = data.translate(_PRINTABLE) + b"\0", 0
    while (start := printable.find(b"\1" * _SHORTEST_SCRIPT, end)) >= 0:
        end = printable.find(b"\0", start)
        text = data[start:end].decode()
        if language := guess_language(text):
            yield Piece(start, end, text, language)
