"""The ways in which one name or e-mail passes for another.

Each identity has keys, and two resemble each other if they share one. So finding a look-alike is
a look-up, however many people there are.
"""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto

from stylo_audit.history.forges import app_of, is_github_actions
from stylo_audit.history.identities import Identity, email_key, is_given_name, name_key

_CONFUSABLE = str.maketrans(
    "\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456\u0458\u0455\u04bb\u0501\u043a\u043c\u0442"
    "\u043d\u0432\u03bf\u03b1\u03bd\u03b9\u03c1\u03ba\u0131\u0261\u03b5\u03bc\u03c4\u03b2\u03c7"
    "\u0251\u04cf\u051b\u051d\u0585i1034578",
    "aeopcyxljshdkmthboavlpklgemtbxalqwolloeastb",
)
_LONGEST = 80
_SHORT_NAME, _LONG_NAME, _LONG_EMAIL = 5, 10, 18
_MACHINE_WORDS = frozenset(("bot", "robot", "ci", "automation", "release", "releases"))


class Resemblance(Enum):
    """The closest first."""

    SAME = auto()
    LETTERS = auto()
    """Letters that look alike, a digit for a letter, or a doubled letter."""
    NUMBER = auto()
    ORDER = auto()
    ADDITION = auto()
    """A suffix, a title or a middle name."""
    TYPO = auto()
    """A letter added, dropped, changed or swapped in a long name."""
    EMAIL = auto()


def disguises(name: str, email: str) -> Iterator[str]:
    """The keys under which an identity can be imitated."""
    if (key := name_key(name)) and len(key) <= _LONGEST:
        yield key
        if not _is_numbered(key):
            words = _words(name)
            yield "~" + _skeleton(key)
            yield from _typos(key, _LONG_NAME)
            if len(words) > 1 or (len(key) > _SHORT_NAME and not is_given_name(name)):
                yield "+" + " ".join(sorted(words))
    yield from _email_keys(email)


def imitations(name: str, email: str) -> Iterator[tuple[Resemblance, str]]:
    """The keys of the identities that this one could be imitating."""
    if key := name_key(name)[: 2 * _LONGEST]:
        words = _words(name)[:8]
        yield Resemblance.SAME, key
        if not (is_given_name(name) and key.isascii()):
            yield Resemblance.LETTERS, "~" + _skeleton(key)
        elif len(key) > _SHORT_NAME:  # Ana and Anna are both common
            yield Resemblance.TYPO, "~" + _skeleton(key)
        for bare in _without_number(name):
            yield Resemblance.NUMBER, "~" + _skeleton(name_key(bare))
            yield Resemblance.NUMBER, "+" + " ".join(sorted(_words(bare)))
        yield Resemblance.ORDER, "+" + " ".join(sorted(words))
        for part in _parts(words):
            yield Resemblance.ADDITION, "+" + " ".join(sorted(part))
        if not _is_numbered(key):
            yield from ((Resemblance.TYPO, typo) for typo in _typos(key, _LONG_NAME))
    yield from ((Resemblance.EMAIL, typo) for typo in _email_keys(email))


def could_be_called(identity: Identity, name: str) -> bool:
    """Whether the owner of an identity might also go by `name`, to judge by the words alone."""
    own, other = _words(identity[0]), _words(name)
    if len(own) > 1 and len(other) > 1:  # a shared first name or surname is not enough
        shared = {x[:3] for x in own for y in other if x.startswith(y[:3]) or y.startswith(x[:3])}
        return len(shared) > 1
    known = "".join([*own, *_words(identity[1].partition("@")[0])])
    pairs = [*((word, known) for word in other), *((word, "".join(other)) for word in own)]
    return any(len(word) > 2 and (word[:4] in text or word[-4:] in text) for word, text in pairs)


def is_renamed_bot(identity: Identity, original: Identity) -> bool:
    """Whether a job that committed as `original` may have moved to the line that GitHub gives it.

    That line leaves no spelling to choose, so it cannot be shaped to pass for a person. It is
    judged as the original's, as a forger who simply copied that one would be.
    """
    if is_github_actions(*identity):
        return True
    name, mailbox = original[0], original[1].partition("@")[0]
    is_machine = _MACHINE_WORDS.intersection(re.findall("[a-z]+", f"{name} {mailbox}".lower()))
    app = app_of(*identity)
    return bool(app and is_machine and name_key(app) == name_key(name) and not app_of(*original))


def _skeleton(key: str) -> str:
    single = re.sub(r"(.)\1+", r"\1", key.translate(_CONFUSABLE).replace("w", "v"))
    return re.sub(r"m+", "m", single.replace("rn", "m"))


def _words(name: str) -> list[str]:
    parts = unicodedata.normalize("NFKD", name)
    letters = (c for c in parts if unicodedata.category(c) not in ("Mn", "Cf"))
    return [_skeleton(word) for word in re.findall(r"[^\W_]+", "".join(letters).casefold())]


def _parts(words: list[str]) -> Iterator[list[str]]:
    """What is left of a name without some words at either end, or without its middle."""
    yield words[:1]  # a handle with a suffix
    for start in range(len(words)):
        for end in range(start + 2, len(words) + 1):
            yield words[start:end]
            yield [words[start], words[end - 1]]


def _without_number(name: str) -> Iterator[str]:
    """Without any digit, and without the last few, since the others may stand for letters."""
    if (bare := re.sub(r"\d", "", name)) != name:
        yield bare
        yield from (name[:-count] for count in range(1, 5) if name[-count:].isdigit())


def _is_numbered(key: str) -> bool:
    """A number tells people apart: dev1 and dev2."""
    return bool(re.search(r"\d(@|$)", key))


def _typos(key: str, long: int, first: int = 0) -> Iterator[str]:
    """With a letter left out, which meets a letter added, dropped, changed or swapped."""
    folded = key.translate(_CONFUSABLE).replace("rn", "m").replace("vv", "w")
    yield "-" + folded
    if len(folded) >= long:
        yield from ("-" + folded[:i] + folded[i + 1 :] for i in range(first, len(folded)))


def _email_keys(email: str) -> Iterator[str]:
    if (key := email_key(email)) and len(key) <= _LONGEST and not _is_numbered(key):
        at = key.find("@")  # short mailboxes differ by a letter all the time
        yield from _typos(key, _LONG_EMAIL, at if at < 8 else 0)
