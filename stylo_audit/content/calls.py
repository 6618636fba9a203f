"""Finds the rules' names and commands in a text. Only rules whose words occur are tried."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from itertools import islice
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

from stylo_audit.content.roles import compiled
from stylo_audit.content.rules.calls import CALLS, OTHER
from stylo_audit.content.rules.commands import COMMANDS, IDIOMS
from stylo_audit.languages import Language

MAX_MATCHES = 5_000
"""Of one rule in one file. With more, the file counts as unread."""
_BEHIND, _AHEAD = 60, 150
_KEPT = dict(zip((ascii_uppercase + ascii_lowercase + digits).encode(),
                 (ascii_lowercase * 2 + digits).encode(), strict=True))  # fmt: skip
_WORDS = bytes(_KEPT.get(byte, ord(" ")) for byte in range(256))
_JOINER = r"(?:\s*(?:\??\.|::|->)\s*|[\"']\)\.| import [\w, ]{0,80}?\b)"
_NOT_DEFINED = r"(?<!def )(?<!function )(?<!fn )(?<!func )"


class Form(Enum):
    """Where in a program a rule counts."""

    NAME = auto()
    MODULE = auto()
    COMMAND = auto()
    IDIOM = auto()


_NEARBY = (Form.COMMAND, Form.IDIOM)


class Rule(NamedTuple):
    trait: int
    form: Form
    pattern: str
    words: frozenset[bytes]
    """A name needs all of these in the text. Any other rule is tried only near one of them."""


class Searched:
    """A text to look for rules in."""

    def __init__(self, text: str) -> None:
        # Inside a string, a command can follow an escaped line break.
        self.text = text.replace("\\n", "  ").replace("\\t", "  ") if "\\" in text else text
        self.spaced = b" " + _spaced(self.text) + b" "

    def matches(self, language: Language | None) -> dict[Rule, list[int]]:
        """The rules that match, in a fixed order, each with where it does."""
        index, words = _index(language.name if language else OTHER), set(self.spaced.split())
        cued = dict.fromkeys(rule for word in sorted(words & index.keys()) for rule in index[word])
        possible = (rule for rule in cued if rule.form in _NEARBY or rule.words <= words)
        found = ((rule, list(islice(self.offsets(rule), MAX_MATCHES + 1))) for rule in possible)
        return {rule: offsets for rule, offsets in found if offsets}

    def offsets(self, rule: Rule) -> Iterator[int]:
        pattern = compiled(rule.pattern)
        for start, end in self._near(rule.words) if rule.form in _NEARBY else [(0, len(self.text))]:
            yield from (match.start() for match in pattern.finditer(self.text, start, end))

    def has(self, rule: Rule) -> bool:
        return next(self.offsets(rule), None) is not None

    def _near(self, words: frozenset[bytes]) -> list[tuple[int, int]]:
        """The stretches of text around the words, each to the end of a line."""
        spans = []
        for word in words:
            at = self.spaced.find(b" %b " % word)
            while at >= 0:
                end = self.text.find("\n", at + _AHEAD)
                while end > 0 and self.text[end - 1] == "\\":
                    end = self.text.find("\n", end + 1)
                spans.append((max(at - _BEHIND, 0), end if end >= 0 else len(self.text)))
                at = self.spaced.find(b" %b " % word, spans[-1][1])
        merged: list[tuple[int, int]] = []
        for start, end in sorted(spans):
            if merged and start <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged


def _spaced(text: str) -> bytes:
    """In lower case, with a space for each character that is no letter or digit."""
    return text.encode("ascii", "replace").translate(_WORDS)


@cache
def _index(language: str) -> dict[bytes, list[Rule]]:
    index = defaultdict(list)
    for trait, names in CALLS.get(language, CALLS[OTHER]).items():
        for name in names.split():
            rule = name_rule(trait.value, name, ignore_case=language == "PHP")
            index[max(sorted(rule.words), key=len)].append(rule)
    for rule in shared_rules():
        for word in rule.words:
            index[word].append(rule)
    return dict(index)


def shared_rules() -> Iterator[Rule]:
    for form, table in ((Form.COMMAND, COMMANDS), (Form.IDIOM, IDIOMS)):
        for trait, words, pattern in table:
            yield Rule(trait.value, form, f"(?im){pattern}", frozenset(words.encode().split()))


def name_rule(trait: int, name: str, ignore_case: bool = False) -> Rule:
    """The rule for a name in the notation of `rules.calls`.

    Each pattern starts with plain text, which the regex engine finds quickly, and only then
    looks behind it.
    """
    words = frozenset(_spaced(name).split())
    if name.startswith("'"):
        module = re.escape(name.strip("'"))
        alone = rf"(?<=[\"'`]{module})(?<![\[,:=].{module})(?<![,:=] .{module})"
        return Rule(trait, Form.MODULE, rf"{module}{alone}(?=[\"'`] *(?:[);\n]|$))", words)
    first, *rest = map(re.escape, name.strip(".(").split("."))
    is_plain = not rest and not name.startswith(".") and name.islower()
    before = r"(?<![\w$.])(?<!->)" if is_plain else r"(?<![\w$])"
    pattern = rf"{first}(?<={before}{_NOT_DEFINED}{first})" + "".join(_JOINER + x for x in rest)
    pattern += r"(?=\s*\()" if name.endswith("(") else r"\b"
    return Rule(trait, Form.NAME, "(?i)" * ignore_case + pattern, words)
