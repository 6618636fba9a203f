"""A blob as text, the same however it was saved."""

import codecs
import re

from stylo_audit.history.commits import decode

_CODING = re.compile(rb"(?:[ \t\f]*+(?:#.*+)?\n)??[ \t\f]*+#.*?coding[:=][ \t]*+([-\w.]{1,40})")
_LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:[0-9a-f]{64}\nsize \d{1,20}\n"
)
_PYTHON = (".py", ".pyi", ".pyw")


def is_python(path: str) -> bool:
    return path.lower().endswith(_PYTHON)


def as_text(data: bytes, python: bool) -> str | None:
    """Plain newlines and no byte-order mark. None if it is binary, or stands for an LFS file."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data, python = data.decode("utf-16", "replace").encode(), False
    # One NUL, which git takes for binary, must not hide a script.
    if data.count(b"\0", 0, 8000) > 2 and not python:
        return None
    data = _plain_newlines(data.removeprefix(codecs.BOM_UTF8))
    if _LFS_POINTER.fullmatch(data):
        return None
    if python and (coding := _CODING.match(data)):
        data = _plain_newlines(decode(data, coding[1].decode()).encode())
    text = data.decode(errors="replace")
    return text if text.endswith("\n") or not text else text + "\n"


def _plain_newlines(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
