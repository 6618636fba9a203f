"""Reads code that no grammar here parses, by the words of each statement.

Whatever a statement fetches or decodes is taken to reach whatever it runs.
"""

from collections.abc import Iterator
from functools import lru_cache

from stylo_audit.content.flows import texts
from stylo_audit.content.flows.machine import SHELL, Machine
from stylo_audit.content.flows.values import Origin, Value, blended, coming_from, hole
from stylo_audit.content.hosts import TRUSTED, addresses
from stylo_audit.content.mark import Act
from stylo_audit.content.patterns import compiled, holds
from stylo_audit.content.rules import commands
from stylo_audit.content.words import Ability, abilities, words_of
from stylo_audit.languages import Language

_STRING = r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|`([^`]*)`"""
_ASSIGNED = r"[^=(\"']*?(\w+)\s*:?=[^=]"
_RUNS_STRING = r"(?i)^\W*(?:command|cmd|script|run)\W*[=:].*[\"'`]|[=(] *`|^`.*`;"
_COMMENT = ("#", "//", "-- ", "::", "/*", "* ", "dnl ")
_CONTINUED = ("\\", "|", "`", "(", ",", "^", "+", "..")
_MAX_CONTINUED = 50
_REMEMBERED = 16384  # statements: two versions of a file share nearly all
_NETWORK = Ability.NETWORK | Ability.SOCKET


def read_statements(machine: Machine, text: str, first_line: int | None) -> None:
    names: dict[bytes, Value] = {}
    for number, statement in _needed(text):
        if first_line is not None:
            machine.lines[-1] = first_line + number
        strings, ability = _strings(statement), _ability(statement)
        used = [names[word] for word in sorted(words_of(statement) & names.keys())]
        value = _follow(
            machine, ability, blended([_named(machine, statement), *strings, *used]), statement
        )
        if ability & Ability.PROCESS:
            machine.note(Act.STARTS_PROCESS)
            for command in (*strings, *(x for x in used if not x.is_unknown)):
                machine.run(command, SHELL)
            machine.start(strings)
        if (value.sources or strings) and (assigned := _assigned(statement)):
            known = strings[0].text if len(strings) == 1 and not ability else hole()
            names[assigned] = machine.spend(Value(known, value.sources))


def _needed(text: str) -> list[tuple[int, str]]:
    """The statements that reach outside, and those that set a name which these come to use."""
    needed, wanted = [], set[bytes]()
    for number, statement in reversed([*statements(text)]):
        if _ability(statement) or (wanted and _assigned(statement) in wanted):
            needed.append((number, statement))
            wanted |= words_of(statement)
    return needed[::-1]


@lru_cache(maxsize=_REMEMBERED)
def _ability(statement: str) -> Ability:
    ability = abilities(statement, None)
    if ability:
        ability = abilities(compiled(_STRING).sub('""', statement), None)
    return ability | Ability.PROCESS if holds(_RUNS_STRING, statement) else ability


@lru_cache(maxsize=_REMEMBERED)
def _assigned(statement: str) -> bytes:
    found = "=" in statement and compiled(_ASSIGNED).match(statement)
    return found[1].encode() if found else b""


def read_at_worst(machine: Machine, text: str, language: Language | None) -> None:
    """For a text that could not be followed: as if all of it were one statement, strings too."""
    ability = abilities(text, language)
    words = {word.decode() for word in words_of(text)}
    if words & {"curl", "wget", "nc", "ncat"}:
        ability |= Ability.NETWORK
    if words & {"base64", "xxd"} and (language is None or language.name == SHELL):
        ability |= Ability.DECODE
    if ability & Ability.PROCESS or words & (commands.SHELLS | commands.EVALUATORS):
        ability |= Ability.EVALUATE
    _follow(machine, ability, _named(machine, text), text)


def _follow(machine: Machine, ability: Ability, given: Value, text: str) -> Value:
    if ability & _NETWORK:
        reply = machine.connect([given], [], is_raw=False)
        given = given if reply.labels(Origin.FETCHED) == [TRUSTED] else reply
    elif ability & Ability.DECODE:
        machine.note(Act.DECODES)
        given = coming_from(Origin.DECODED, texts.digest(text))
    if ability & Ability.EVALUATE:
        machine.note(Act.EVALUATES)
        machine.run_unseen(given, "")
    return given


def _named(machine: Machine, text: str) -> Value:
    hosts = [(Origin.ADDRESS, host) for host, _, _ in addresses(text)]
    return Value(sources=machine.literal(text).sources).plus(hosts)


def _strings(statement: str) -> list[Value]:
    if not any(quote in statement for quote in "\"'`"):
        return []
    found = compiled(_STRING).finditer(statement)
    return [texts.unescaped(x[1] or x[2] or x[3] or "") for x in found]


def statements(text: str) -> Iterator[tuple[int, str]]:
    """Lines that continue are joined, and those that are only a comment left out."""
    lines: list[str] = []
    is_quoted = False
    for number, line in enumerate([*text.split("\n"), ""]):
        line = line.strip()
        if not lines and (line.startswith(_COMMENT) or line[:4].lower() == "rem "):
            continue
        lines.append(line)
        is_quoted ^= (line.count("'''") + line.count('"""')) % 2 == 1
        if is_quoted:
            lines[-1] += "\n"
        if not (is_quoted or line.endswith(_CONTINUED)) or len(lines) > _MAX_CONTINUED:
            is_quoted = False
            if statement := " ".join(lines).replace("'''", "'").replace('"""', '"').strip():
                yield number + 1 - len(lines), statement
            lines = []
