"""What the formats of signatures share. Malformed input raises `ValueError`."""

import base64
import re
from enum import Enum, auto

_BEGIN = re.compile(rb"-----BEGIN ([A-Z ]{1,40})-----")


class Outcome(Enum):
    VERIFIED = auto()
    UNCHECKED = auto()
    """Nothing is wrong as far as can be seen without the key, or without its algorithm."""
    WRONG = auto()
    """It was made for other content, or not by the key that it names."""
    UNREADABLE = auto()


def unarmour(text: bytes) -> tuple[str, bytes]:
    """The label and the content of the armoured block that `text` starts with."""
    if not (begin := _BEGIN.match(text)):
        raise ValueError("it does not start with a -----BEGIN line")
    lines = map(bytes.strip, text[begin.end() :].partition(b"-----END ")[0].split(b"\n"))
    body = b"".join(line for line in lines if b":" not in line and not line.startswith(b"="))
    return begin[1].decode(), base64.b64decode(body + b"==")


class Cursor:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def __bool__(self) -> bool:
        return self.at < len(self.data)

    def take(self, count: int) -> bytes:
        if not 0 <= count <= len(self.data) - self.at:
            raise ValueError("it is cut short")
        self.at += count
        return self.data[self.at - count : self.at]

    def rest(self) -> bytes:
        return self.take(len(self.data) - self.at)

    def end(self) -> None:
        if self:
            raise ValueError("it goes on past its end")

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size))

    def string(self, size: int = 4) -> bytes:
        """Bytes that follow their count, which itself has `size` bytes."""
        return self.take(self.number(size))
