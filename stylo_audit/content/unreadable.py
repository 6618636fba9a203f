"""Text that people cannot read, told by its statistics however it is wrapped, cut or padded."""

from collections import Counter, deque
from collections.abc import Iterator
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

from stylo_audit.content.added import Added
from stylo_audit.content.mark import Act, Deed
from stylo_audit.content.patterns import compiled, holds

MIN_NOISE = 100
"""Characters. A SHA-256 digest has 64, and a one-line downloader in hex has about 120."""
_SWITCHES = 0.25  # of neighbours that differ in class: base64 0.42, hex 0.47, camelCase 0.13
_CHUNK = 48
_MIN_ALPHABET = 12
_EVEN = 1.3  # the index of coincidence, which is 1 for random symbols and 1.7 for English
_MIN_JOINED = 144  # more than one SHA-512 digest in hex
_SAMPLE = 2000
_MIN_TIGHT = 12  # statements that follow another with no space between
_MIN_RANDOM_NAMES = 6
_BLOB = 500  # characters: a new file may well hold a key or two
_SCREEN = 100  # columns of white space that push the rest out of sight
_GAP = r"[\s\pZ]{24,}"
_LINED_UP = 20  # lines

_CLASS = dict.fromkeys(ascii_lowercase, "a") | dict.fromkeys(ascii_uppercase, "A")
_CLASS |= dict.fromkeys(digits, "0") | dict.fromkeys("+/=_-", "+")
_CLASSES = bytes(ord(_CLASS.get(chr(byte), " ")) for byte in range(256))
_HEX = b"0123456789abcdefABCDEFx"
_SOLID = bytes.maketrans(b"aA0+", b"xxxx")
_WRAPPING = b" \t\n\"'`,\\.#+"

_DIGEST = (
    r"(?:[\w-]{0,60}[=_/-]|0x)?(?:(?:[0-9a-fA-F]{8}){3,8}|[0-9a-f]{128}|[0-9a-fA-F-]{36})"
    r"|(?:\w+=)?sha\d+-[\w+/]{20,88}=*|[\w+/]{43}="
)
_ADDRESS = r"://[^\s\"'<>)]+"
_MEDIA = r"data:(?:image|font|audio|application/(?:x-)?font)|iVBORw0KGgo|R0lGOD|/9j/4|-----BEGIN "
_LETTER_CODES = r"(?:\b(?:3[2-9]|[4-9]\d|1[01]\d|12[0-6]),\s*){40}"
_TIGHT = r"[;{}](?:var|let|const|if|for|return|function|try|catch|else|while|[\w$]+[=(\[.])"
# Statements end in a call, a number or a string; the lists in markup, in a word.
_STATEMENT_END = r"[^A-Za-z];\S|;(?:var|let|const|if|for|return)\b"
_OBFUSCATION = (
    r"(?:\\(?:x|u00)(?:[46][1-9a-fA-F]|[57][0-9aA])(?:\\(?:x|u00)[23]\w)*){12}",  # escaped letters
    r"(?:\w\[\d{1,3}\] ?\+ ?\w*){12}",  # a string picked from a table, letter by letter
    r"(?:\bchr\(\d+\) ?[+.] ?){8}",
    r"[\[\]()!+]{120}",
)
_RANDOM_NAME = r"(?:^|[^\w\"'/.-])(_+(?:0x[0-9a-f]{4,}|\$_[0-9a-f]{4}|[0-9a-f]{6}))\b"
_UNSEEN = "\u200b-\u200d\u2060-\u2064\u3164\uffa0\ufe00-\ufe0f\U000e0000-\U000e01ef"
_INVISIBLE_RUN = f"(?:^|[^{_UNSEEN}\U0001f3f4])[{_UNSEEN}]{{8}}"  # a flag's tags are fine
_BLANK_LETTERS = "[\u3164\uffa0]"
# Only these turn the direction. The other marks keep left-to-right text in its order.
_REORDERS = "[\u202b\u202e\u2067]"
_ENCLOSED = "\u202b[^\u202a-\u202e\"'`*/#\n]*\u202c|\u2067[^\u2066-\u2069\"'`*/#\n]*\u2069"
_RIGHT_TO_LEFT = "[\u0590-\u08ff]"


def is_noise(run: str) -> bool:
    """Whether its characters look drawn at random, as in hex, base64 or a made-up alphabet."""
    classes = classes_of(run)
    if sum(map(classes.count, (b"a0", b"0a", b"A0", b"0A", b"aA"))) < _SWITCHES * len(run):
        return False
    lower, upper, digit, other = (classes.count(kind) / len(run) for kind in b"aA0+")
    if min(lower, upper) < 0.1:
        is_hex = len(run.encode().translate(None, _HEX)) < 0.15 * len(run)
        is_known = is_hex or (digit < 0.4 and other < 0.05 and min(lower, upper) == 0)
    else:
        is_known = lower < 0.62 and upper > 0.2 and digit < 0.4 and other < 0.15
    return is_known or (other < 0.05 and _is_even(run))


def _is_even(run: str) -> bool:
    """Whether it uses each symbol of its own alphabet about as often, which no wording does."""
    counts = Counter(run).values()
    if len(run) < _CHUNK or len(counts) < _MIN_ALPHABET:
        return False
    repeats = sum(n * (n - 1) for n in counts) / (len(run) * (len(run) - 1))
    return repeats * len(counts) < _EVEN


def classes_of(text: str) -> bytes:
    return text.encode("ascii", "replace").translate(_CLASSES)


def unreadable(added: Added) -> Iterator[Deed]:
    """The signs in a file that may run."""
    text = added.text
    yield from invisible(added, is_code=True)
    if (at := _obfuscated(text)) is not None:
        yield Deed(Act.OBFUSCATED, (added.line(at),))
    if " " * 40 in text or "\t" * 10 in text or " \t" * 4 in text or not text.isascii():
        yield from _pushed_aside(added)
    size, at = minified(text)
    is_data = bool(size) and is_base85(text[at : at + _SAMPLE])
    if size and not is_data:
        is_amid = _was_readable(added.file.before)
        act = Act.MINIFIED_AMID_CODE if is_amid else Act.MINIFIED
        yield Deed(act, (added.line(at),), has_twin=bool(minified(added.removed_text)[0]))
        return
    size, at = (size, at) if is_data else noise(text)
    if size and not holds(_MEDIA, text):  # a picture, a font or a certificate
        if _was_readable(added.file.before) and not noise(added.removed_text)[0]:
            yield Deed(Act.ENCODED_AMID_CODE, (added.line(at),))
        else:
            yield Deed(Act.ENCODED if size >= _BLOB else Act.ENCODED_KEY, (added.line(at),))


def _was_readable(text: str) -> bool:
    sample = text[:20_000] + text[20_000:][-20_000:]
    return bool(text) and not minified(sample)[0] and not noise(sample)[0]


def noise(text: str) -> tuple[int, int]:
    """How many characters are encoded data, and where they start."""
    if len(text) < MIN_NOISE:
        return 0, 0
    if text.count(",") >= 40 and (codes := _letter_codes(text)):
        return max(len(codes[0]), MIN_NOISE), codes.start()
    classes = classes_of(text)
    if classes.count(b"a0") + classes.count(b"A0") < 5 and b"aAaAaA" not in classes:
        return 0, 0
    if "://" in text:
        text = compiled(_ADDRESS).sub(lambda found: ":" * len(found[0]), text)
    runs = {run: at for at, run in noisy_runs(text)}  # a repeat holds nothing more
    pieces = [(len(run), at) for run, at in runs.items() if not compiled(_DIGEST).fullmatch(run)]
    if (size := sum(length for length, _ in pieces)) >= MIN_NOISE:
        return size, max(pieces)[1]
    return _joined_noise(text)


def noisy_runs(text: str) -> Iterator[tuple[int, str]]:
    """Each unbroken run of noise, and where it starts."""
    classes = classes_of(text)
    for start, end in _runs(classes, 20):
        # Most long runs are plain names, which this rules out cheaply.
        if (
            classes.find(b"0", start, end) >= 0
            or 4 * classes.count(b"aA", start, end) > end - start
        ):
            run = text[start:end]
            if is_noise(run[:_SAMPLE]) or is_noise(run[-_SAMPLE:]):
                yield start, run


def _runs(classes: bytes, least: int) -> Iterator[tuple[int, int]]:
    solid, end = classes.translate(_SOLID) + b" ", 0
    while (start := solid.find(b"x" * least, end)) >= 0:
        end = solid.index(b" ", start)
        yield start, end


def _letter_codes(text: str) -> Any:
    """A list of numbers that spells words: mostly lower-case letters, in no order."""
    for found in compiled(_LETTER_CODES).finditer(text):
        codes = [int(code) for code in found[0].replace(",", " ").split()]
        letters = [code for code in codes if chr(code).islower()]
        if len(letters) > 0.6 * len(codes) and len(set(letters)) > 8 and letters != sorted(letters):
            return found
    return None


def _joined_noise(text: str) -> tuple[int, int]:
    """The first long stretch of noise once the quotes and breaks between its pieces are gone."""
    joined = text.encode("ascii", "replace").replace(b"=", b":").translate(None, _WRAPPING)
    classes = joined.translate(_CLASSES)
    for first, end in _runs(classes, _MIN_JOINED):
        if classes.count(b"0", first, end) + classes.count(b"A", first, end) < _MIN_JOINED // 3:
            continue
        size = 0
        for start in range(first, end - _CHUNK + 1, _CHUNK):
            size = size + _CHUNK if is_noise(joined[start : start + _CHUNK].decode()) else 0
            if size >= _MIN_JOINED:
                return end - start + size - _CHUNK, max(
                    text.find(joined[start : start + 4].decode()), 0
                )
    return 0, 0


def minified(text: str) -> tuple[int, int]:
    """How many characters are code without its white space, and where they start."""
    if len(text) < 200 or text.count(";") + text.count("}") < _MIN_TIGHT:
        return 0, 0
    tight: deque[int] = deque(maxlen=_MIN_TIGHT)
    for found in compiled(_TIGHT).finditer(text):
        tight.append(found.start())
        if len(tight) == _MIN_TIGHT and _is_dense(text[tight[0] : tight[-1]]):
            return len(text) - tight[0], tight[0]
    return 0, 0


def _is_dense(code: str) -> bool:
    words = code.split()
    if sum(map(len, words)) <= 14 * len(words) or code.count("(") + code.count("[") < 3:
        return False
    return len(compiled(_STATEMENT_END).findall(code)) >= 3


def is_base85(text: str) -> bool:
    """Its punctuation makes it look minified, but no code has as many capitals as small letters."""
    classes = classes_of(text)
    return classes.count(b"A") > 0.8 * classes.count(b"a") and classes.count(b" ") > len(text) / 8


def invisible(added: Added, *, is_code: bool) -> Iterator[Deed]:
    """Characters that hide text, or that show code in another order than it runs in."""
    if added.text.isascii():
        return
    patterns = [_INVISIBLE_RUN, _BLANK_LETTERS] if is_code else [_INVISIBLE_RUN]
    if found := next(filter(None, (compiled(x).search(added.text) for x in patterns)), None):
        yield Deed(Act.INVISIBLE, (added.line(found.end() - 1),))
    elif is_code and compiled(_REORDERS).search(added.text):
        for number, line in added.lines.items():
            if not line.isascii() and _reorders(line):
                yield Deed(Act.INVISIBLE, (number,))
                return


def _reorders(line: str) -> bool:
    """A turn that ends before any quote or comment mark moves no code. Nor does one in Hebrew."""
    is_turned = compiled(_REORDERS).search(compiled(_ENCLOSED).sub("", line))
    return bool(is_turned) and ("\u202e" in line or not holds(_RIGHT_TO_LEFT, line))


def _spells_bytes(text: str) -> bool:
    """Whether its escapes are those of binary data, in which some are letters by the way."""
    unprintable = sum(text.count(f"\\x{digit}") for digit in "0189abcdefABCDEF")
    return 4 * unprintable > text.count("\\x") > _BLOB


def _obfuscated(text: str) -> int | None:
    hints = (
        text.count("\\x") + text.count("\\u00") >= 12 and not _spells_bytes(text),
        text.count("]+") + text.count("] +") >= 12,
        text.count("chr(") >= 8,
        "[]+" in text,
    )
    for hint, pattern in zip(hints, _OBFUSCATION, strict=True):
        if hint and (found := compiled(pattern).search(text)):
            return found.start()
    if "_0x" in text or "_$_" in text or text.count(" _") >= _MIN_RANDOM_NAMES:
        found = compiled(_RANDOM_NAME).finditer(text)
        names = {x[1]: x.start(1) for x in found if compiled(r"0x|\$|\d[a-f]\d").search(x[1])}
        if len(names) >= _MIN_RANDOM_NAMES or sum("0x" in x or "$" in x for x in names) >= 2:
            return min(names.values())
    return None


def _pushed_aside(added: Added) -> Iterator[Deed]:
    """Code far to the right, unless it is lined up under text that the commit adds there."""
    for number, line in added.lines.items():
        if len(line) < 45 or len(line) - len("".join(line.split())) < 25:
            continue
        for gap in compiled(_GAP).finditer(line):
            rest = line[gap.end() : gap.end() + _SAMPLE]
            width = len(gap[0]) + 3 * gap[0].count("\t")
            is_remark = rest.startswith(("#", "//", "|", "\\")) or not set(rest) & set("(=|$")
            is_far = width >= _SCREEN * (1 if gap.start() else 2) and len(rest) >= 20
            if is_far and not is_remark and not _is_lined_up(added, number, gap.start() + width):
                yield Deed(Act.PUSHED_ASIDE, (number,))
                return


def _is_lined_up(added: Added, number: int, column: int) -> bool:
    """Code there is no better hidden than at the end of the long line above it."""
    for above in range(number - 1, number - _LINED_UP, -1):
        line = added.lines.get(above, "")
        if not holds(_GAP, line):
            return (line + added.lines[number]).isascii() and len(line.rstrip()) + 1 >= column
    return False
