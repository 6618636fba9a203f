"""What is known of a value without running the code."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from stylo_audit.content.hosts import addresses
from stylo_audit.content.patterns import compiled, fits, holds
from stylo_audit.content.rules.commands import CREDENTIALS, CUES, HIDDEN_STORES, SECRET

_EDGE = "\x1a"
_SHORT_PIECE = 16
_LONGEST_PATH = 300


class Origin(Enum):
    """Where a value comes from. The comments say what a source's label is."""

    ADDRESS = auto()  # the host
    FETCHED = auto()  # the host, or nothing if that is not known
    RELEASE = auto()  # it was also published as a release on a forge
    DECODED = auto()  # a digest of the data
    ENCODED = auto()  # a digest of the noise that it is made from
    DISGUISED = auto()
    REQUEST = auto()
    SECRET = auto()  # its name
    ENCODED_SECRET = auto()  # its name
    CREDENTIALS = auto()  # where they are stored
    IDENTITY = auto()
    HOME = auto()
    FILE = auto()  # its path


Source = tuple[Origin, str]
Sources = frozenset[Source]
NOWHERE: Sources = frozenset()
ENVIRONMENT: Source = (Origin.CREDENTIALS, "the whole environment")
DISGUISED: Source = (Origin.DISGUISED, "")


def hole(name: str = "") -> str:
    """Stands in a text for a part that is not known. Holes of one name are the same text."""
    return f"{_EDGE}{name}{_EDGE}"


HOLE, CARRIER = hole(), hole("carrier")
"""A `CARRIER` is the hole that brings its text's sources along."""


class Value(NamedTuple):
    text: str = HOLE
    sources: Sources = NOWHERE
    name: str = ""
    """The module or function that it is, such as `os.system`."""
    items: tuple["Value", ...] = ()
    """Those of a list or a table."""
    key: str = ""
    """Its keyword among arguments, or its key in a table."""
    function: Callable[[Sequence["Value"]], "Value"] | None = None

    @property
    def is_known(self) -> bool:
        return _EDGE not in self.text

    @property
    def is_unknown(self) -> bool:
        """Nothing of its text is known."""
        return _EDGE in self.text and not known_part(self.text).strip()

    def labels(self, origin: Origin) -> list[str]:
        return sorted(label for kind, label in self.sources if kind is origin)

    def plus(self, sources: Iterable[Source]) -> "Value":
        more = self.sources.union(sources)
        return self if len(more) == len(self.sources) else self._replace(sources=more)


UNKNOWN, EMPTY = Value(), Value("")
NO_ITEMS = Value(name="?")
"""An empty list, where it is written. In a variable it may have been filled since."""


def coming_from(origin: Origin, label: str = "") -> Value:
    return Value(sources=frozenset({(origin, label)}))


def known_part(text: str) -> str:
    return "".join(text.split(_EDGE)[::2])


def holes_in(text: str) -> list[str]:
    return [hole(name) for name in text.split(_EDGE)[1::2]]


def traces(values: Iterable[Value]) -> Sources:
    """All their sources, and those that their texts name. This is what outlasts any function."""
    found = NOWHERE
    for text, sources, _, _, _, _ in values:
        if sources:
            found = found | sources if found else sources
        if ("/" in text or "." in text or "_" in text) and (named := _named_in(text)):
            found |= named
    return found


def blended(values: Iterable[Value]) -> Value:
    """What an unknown function makes of them."""
    sources = traces(values)
    return Value(sources=sources) if sources else UNKNOWN


def listed(values: Sequence[Value]) -> Value:
    return Value(sources=traces(values), items=tuple(values))


def flattened(values: Iterable[Value]) -> list[Value]:
    """With the items of lists in their place. Tables and keywords are left out."""
    given = (value for value in values if not value.key)
    return [item for value in given for item in value.items or (value,) if not item.key]


def joined(values: Sequence[Value], separator: str = "") -> Value:
    """Their texts, one after the other."""
    if len(values) == 1:
        return values[0]
    texts = [CARRIER if x.sources and x.is_unknown else x.text for x in values]
    sources = NOWHERE.union(*(value.sources for value in values))
    if values and not separator and (all(map(_is_piece_of_word, texts)) or _cuts_a_cue(texts)):
        sources |= {DISGUISED}
    return Value(separator.join(texts), sources)


def either(values: Sequence[Value]) -> Value:
    """One of them, as after a branch: the most telling, with the sources of all."""
    if len(values) < 2:
        return values[0] if values else UNKNOWN
    chosen = max(reversed(values), key=_interest)
    return chosen.plus(traces(value for value in values if value is not chosen))


def variable(name: str) -> Value:
    """One of the environment, which nothing here has set."""
    if name in ("HOME", "USERPROFILE"):
        return Value("~")
    if name in ("BASH", "SHELL"):
        return Value("sh")
    if name.startswith("HTTP_"):
        return blended([Value(name)])
    text = hole("".join(filter(str.isalnum, name)))
    is_secret = _is_secret(name[:_LONGEST_PATH])
    return Value(text, frozenset({(Origin.SECRET, name)}) if is_secret else NOWHERE)


@lru_cache(maxsize=4096)
def _is_secret(name: str) -> bool:
    return holds(SECRET, name)


def _cuts_a_cue(texts: Sequence[str]) -> bool:
    is_cut = 0 < len(texts[0]) < 4 and texts[1][:1].isalpha()
    return is_cut and "".join(texts[:4]).partition(" ")[0] in CUES


def _is_piece_of_word(text: str) -> bool:
    return len(text) < _SHORT_PIECE and text.replace("_", "a").isalnum()


def _interest(value: Value) -> tuple[bool, ...]:
    is_text = bool(value.text) and not value.text.isdigit() and not value.is_unknown
    kinds = value.function, "://" in value.text, value.items, is_text, value.name, value.text
    return tuple(map(bool, kinds))


@lru_cache(maxsize=2048)
def _named_in(text: str) -> Sources:
    known = known_part(text)
    is_sentence = " " in known.partition("://")[0].strip()  # which only mentions an address
    found = {(Origin.ADDRESS, host) for host, _, _ in (() if is_sentence else addresses(known))}
    if known.startswith("HTTP_") and known.isupper() and "PROXY" not in known:
        found.add((Origin.REQUEST, ""))  # a header, as CGI names it
    if known.startswith("/run/secrets/"):  # where Docker puts them
        found.add((Origin.SECRET, known[13:_LONGEST_PATH]))
    is_path = not found and len(known) < _LONGEST_PATH and ("." in known or "/" in known)
    last = known.rpartition("/")[2]
    is_hidden = last.startswith(".") and not last.startswith(".[")  # which is a filter of jq
    if is_path and is_hidden and ("[" in last or "?" in last):
        known = next((x for x in HIDDEN_STORES if fits(last, x)), known)
    if is_path and (store := compiled(CREDENTIALS).search(known)):
        found.add((Origin.CREDENTIALS, store[1]))
    return frozenset(found)
