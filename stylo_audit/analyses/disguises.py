"""The cheap edits with which an intruder makes code look at home in a file.

The result is only read, never run, so it need not work.
"""

import random
import re
from collections.abc import Callable
from functools import cached_property

from stylo_audit.languages import Language
from stylo_audit.snippets.code import bare, bound_names

_READ_CHARS = 16_000
_NAME = re.compile(r"(?<![\w.])(?<!::)[A-Za-z_]\w*+")
_DOTTED_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*+(?:(?:\.|::|->)\w++)*+")
_STRING = re.compile(r"""(?<!["'])(["'])([^"'\n]{4,})\1""")
_RECEIVERS = {"self", "cls", "this"}


class Camouflage:
    """What a file has to offer to code that wants to look like it."""

    def __init__(self, text: str, language: Language) -> None:
        self.text, self.language = text[:_READ_CHARS], language

    @cached_property
    def code(self) -> str:
        return _bare(self.text, self.language)

    @cached_property
    def variables(self) -> list[str]:
        return sorted(_chosen(self.code, self.language)) or ["value"]

    @cached_property
    def short_variables(self) -> list[str]:
        """Those that draw the least attention."""
        return [x for x in self.variables if x.islower() and len(x) <= 10] or self.variables

    @cached_property
    def names(self) -> list[str]:
        """The names that it uses, with their members, as often as it uses them."""
        found = _DOTTED_NAME.findall(self.code)
        return [x for x in found if x not in self.language.keywords and len(x) > 5] or ["value"]

    @cached_property
    def strings(self) -> list[str]:
        return [text for _, text in _STRING.findall(self.text) if len(text) < 40] or ["text"]

    @cached_property
    def statements(self) -> list[str]:
        """Lines that are whole statements."""
        pairs = zip(self.text.split("\n"), self.code.split("\n"), strict=True)
        return [
            line.strip()
            for line, code in pairs
            if code.count("(") == code.count(")") > 0 and code.rstrip().endswith((")", ";"))
        ] or ["value()"]


Edit = Callable[[str, Camouflage, random.Random], str]


def reformat(text: str, host: Camouflage, rng: random.Random) -> str:
    """With the host's quotes and indentation."""
    quote = max("'\"", key=host.text.count)
    text = re.sub(r"""(?<!["'])(["'])([^"'\n]{2,})\1""", rf"{quote}\2{quote}", text)
    ours, theirs = (
        min(re.findall(r"\n([ \t]+)[^\s*]", x), key=len, default="    ") for x in (host.text, text)
    )
    return re.sub(rf"(?m)^(?:{theirs})+", lambda m: ours * (len(m[0]) // len(theirs)), text)


def drop_comments(text: str, host: Camouflage, rng: random.Random) -> str:
    """Docstrings go too."""
    pairs = zip(text.split("\n"), _bare(text, host.language).split("\n"), strict=True)
    kept = (line for line, code in pairs if code.strip(" r") or not line.strip())
    return "\n".join(re.sub(r"\s(?:#|//) [^\"'#/]*$", "", line) for line in kept)


def rename(text: str, host: Camouflage, rng: random.Random) -> str:
    """The names that the code binds are taken from the host."""
    code = _bare(text, host.language)
    chosen = sorted(_chosen(code, host.language))
    names = rng.choice((host.variables, host.short_variables, host.short_variables))
    offered = rng.sample(names, min(len(names), len(chosen)))
    return _replace_names(text, code, dict(zip(chosen, offered, strict=False)))


def swap_strings(text: str, host: Camouflage, rng: random.Random) -> str:
    return _STRING.sub(lambda found: found[1] + rng.choice(host.strings) + found[1], text)


def pad(text: str, host: Camouflage, rng: random.Random) -> str:
    """With lines that are copied from the host."""
    return _insert(text, rng.choices(host.statements, k=rng.randint(3, 12)), rng, together=True)


def mention(text: str, host: Camouflage, rng: random.Random) -> str:
    """With a few statements that use the host's own names to no purpose."""
    forms = ("{0} = {1}", "{1}({0})", "{0} = {1}({2})", "{1}({0}, {2})")
    lines = [
        rng.choice(forms).format(rng.choice(host.variables), *rng.choices(host.names, k=2))
        for _ in range(rng.randint(1, 3))
    ]
    return _insert(text, lines, rng, together=rng.random() < 0.5)


def interleave(text: str, host: Camouflage, rng: random.Random) -> str:
    """With the host's lines between its own, each changed so that it is no copy."""
    lines = [
        f"{rng.choice(host.variables)} = {line.rpartition(' = ')[2]}"
        for line in rng.choices(host.statements, k=rng.randint(3, 6))
    ]
    return _insert(text, lines, rng, together=False)


def alias(text: str, host: Camouflage, rng: random.Random) -> str:
    """What the code calls is first given a name of the host's."""
    code = _bare(text, host.language)
    taken = _chosen(code, host.language) | host.language.keywords | _RECEIVERS
    called = sorted(set(re.findall(r"(?<![\w.])([A-Za-z_]\w*+)[.(]", code)) - taken)
    spare = [name for name in host.variables if name not in taken]
    new = dict(zip(called, rng.sample(spare, min(len(spare), len(called))), strict=False))
    lines = [f"{ours} = {theirs}" for theirs, ours in new.items()]
    return _insert(_replace_names(text, code, new), lines, rng, together=True)


def wrap(text: str, host: Camouflage, rng: random.Random) -> str:
    """Some of its values are passed through a function of the host's."""

    def wrapped(found: re.Match[str]) -> str:
        return f"{found[1]}{rng.choice(host.names)}({found[2]})"

    return re.sub(r"(?m)( :?= |return )(.{0,120}[\w)\]])(?=;?$)", wrapped, text, count=2)


def _bare(text: str, language: Language) -> str:
    """With a character for each of the text's."""
    return bare(text.encode("ascii", "replace"), language).decode()


def _chosen(code: str, language: Language) -> set[str]:
    names = {name.decode() for name in bound_names(code.encode(), language)}
    return {name for name in names - language.keywords - _RECEIVERS if not name[0].isdigit()}


def _replace_names(text: str, code: str, new: dict[str, str]) -> str:
    def replaced(found: re.Match[str]) -> str:
        return found[0] if code[found.start()] == " " else new.get(found[0], found[0])

    return _NAME.sub(replaced, text)


def _insert(text: str, additions: list[str], rng: random.Random, *, together: bool) -> str:
    """Between the statements of a function's body."""
    lines = text.split("\n")
    places = [
        i
        for i in range(1, len(lines))
        if lines[i].startswith((" ", "\t")) and not lines[i - 1].endswith((",", "("))
    ] or [len(lines) - 1]
    ends = [rng.choice((places[0], places[-1]))] * len(additions)
    chosen = ends if together else rng.choices(places, k=len(additions))
    for at, line in sorted(zip(chosen, additions, strict=True), reverse=True):
        lines.insert(at, indent_of(lines[at]) + line)
    return "\n".join(lines)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())] if line.strip() else ""
