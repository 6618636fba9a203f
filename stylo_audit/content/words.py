"""What code can reach, told by the names in it. This takes no parser, and so next to no time."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from itertools import pairwise
from string import ascii_letters, digits

from stylo_audit.content.patterns import compiled, holds
from stylo_audit.content.rules import signs
from stylo_audit.content.rules.calls import CALLS, GLOBALS, OTHER
from stylo_audit.content.rules.calls import Ability as Ability
from stylo_audit.content.rules.commands import CUES
from stylo_audit.languages import Language

NO_ABILITY = Ability(0)
_LETTERS = (ascii_letters + digits + "_").encode()
_WORDS = bytes(byte if byte in _LETTERS else ord(" ") for byte in range(256))
_CUES = frozenset(word.encode() for word in CUES)
_IGNORES_CASE = ("PHP", OTHER)
# RE2's wrapper is slow on many matches. These cannot fail once begun, so `re` is linear on them.
_STRINGS = r"""(?s:\"\"\".*?(?:\"\"\"|\Z))|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
_INERT = {
    True: rf"{_STRINGS}|#.*|(?<!\S)def \w++",
    False: rf"{_STRINGS}|//.*|/\*(?s:.*?)(?:\*/|\Z)|(?m:^[ \t]*+\*.*)",
}


def words_of(text: str) -> set[bytes]:
    return set(text.encode("ascii", "replace").translate(_WORDS).split())


def live_code(text: str, language: Language) -> str:
    """Less strings, comments and the names that `def` gives. It may start or end in a string."""
    return re.sub(_INERT[language.name in ("Python", "Ruby")], " ", text)


def live_lines(text: str, language: Language) -> list[str]:
    """What `live_code` leaves of each line."""
    inert = _INERT[language.name in ("Python", "Ruby")]
    return re.sub(inert, lambda found: " " + "\n" * found[0].count("\n"), text).split("\n")


def has_cue(text: str) -> bool:
    """Whether it names a program that matters."""
    return not _CUES.isdisjoint(words_of(text))


def command_in(text: str) -> str:
    """The text, less any `option=`, if it starts as a command does and names such a program."""
    if " " not in text or not holds(signs.COMMAND, text):
        return ""
    start = compiled(signs.STARTS_AS_COMMAND).match(text)
    return text[start.start(1) :] if start else ""


def abilities(text: str, language: Language | None) -> Ability:
    """Those of the names in the text, comments and strings included.

    Both parts of `os.system` must be there, but need not stand together.
    """
    name = language.name if language and language.name in CALLS else OTHER
    text = text.lower() if name in _IGNORES_CASE else text
    index, words, found = _by_word(name), words_of(text), 0
    for word in words & index.keys():
        for ability, others, use in index[word]:
            if not found & ability and others <= words and (not use or holds(use, text)):
                found |= ability
    return Ability(found)


@lru_cache(maxsize=16384)
def ability_of(name: str, language: str) -> Ability:
    """That of a dotted name, as the imports and assignments of its file resolve it."""
    table = _by_name(language)
    parts = (name.lower() if language in _IGNORES_CASE else name).split(".")
    while len(parts) > 1 and parts[0] in GLOBALS and parts[0] != "self":
        del parts[0]
    is_of_error = len(parts) > 2 and parts[-2].endswith("Error")  # only tells what went wrong
    modules = [] if is_of_error else parts[:-1]
    forms = [".".join(parts), f".{parts[-1]}", *(f"{part}.*" for part in modules)]
    forms += map(".".join, pairwise(parts))
    return next((table[form] for form in forms if form in table), NO_ABILITY)


@cache
def network_libraries(language: str) -> frozenset[str]:
    names = (name for name, ability in _rows(language) if ability is Ability.NETWORK)
    return frozenset(name.partition(".")[0] for name in names if name.find(".") > 0)


def _rows(language: str) -> list[tuple[str, Ability]]:
    rows = [(name, ability) for ability, names in CALLS[language].items() for name in names.split()]
    return [(name.lower(), x) for name, x in rows] if language in _IGNORES_CASE else rows


@cache
def _by_name(language: str) -> dict[str, Ability]:
    return {name.rstrip("("): ability for name, ability in _rows(language)}


@cache
def _by_word(language: str) -> dict[bytes, list[tuple[int, set[bytes], str]]]:
    """For one word of each name: its ability, all its words, and a pattern for its use."""
    index = defaultdict(list)
    for name, ability in _rows(language):
        words = words_of(name)
        index[max(sorted(words), key=len)].append((ability.value, words, _use(name, language)))
    return dict(index)


def _use(name: str, language: str) -> str:
    """A plain word also turns up in prose and as a method, so it must stand as it does in code."""
    word = name.strip(".(")
    if language == OTHER and name[-1] != "(" and len(word) > 6:
        return ""
    if not word.isalpha() or (name[0] == "." and name[-1] != "("):
        return ""
    before = r"\." if name[0] == "." else rf"(?:^|[^\w.-]|(?:{'|'.join(sorted(GLOBALS))})\.)"
    if name[-1] == "(":
        return rf"{before}{word}\s*(?:[(`]|/\*|\?\.|as )"
    is_bare = language in ("Ruby", OTHER)  # a call needs no brackets there
    return (
        rf"{before}{word}\b"
        if is_bare
        else rf"(?m){before}{word}\s*(?:[^\w\s.]|\.\w|as |$)|[\"']{word}[\"']"
    )
