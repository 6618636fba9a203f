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
from stylo_audit.content.rules import commands, signs
from stylo_audit.content.rules.calls import OTHER
from stylo_audit.content.unreadable import noisy_runs
from stylo_audit.content.words import Ability, abilities, command_in, words_of
from stylo_audit.languages import Language

_STRING = r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|`([^`]*)`"""
_ASIDE = r"\(([\w ,]*https?://)"  # no call in brackets takes an address without quotes
_ASSIGNED = r"[^=(\"']*?(\w+)\s*(?::?=[^=]|<-)"
_RUNS_STRING = r"(?i)^\W*(?:command|cmd|script|run)\W*[=:].*[\"'`]|[=(] *`|^`.*`;"
_KEEPS = r"""^(?:<|[\w $@:]*=? *""[,;]?$)"""
_PROGRAM = commands.RUNNABLE.removesuffix("$") + r"\b"
_APART = str.maketrans("\"'(),;", "      ")
_COMMENT = ("#", "//", "-- ", "::", "/*", "* ", "dnl ")
_CONTINUED = ("\\", "|", "`", "(", ",", "^", "+", "..")
_MAX_CONTINUED, _SHORT = 50, 200
_REMEMBERED = 16384  # statements: two versions of a file share nearly all
_NETWORK = Ability.NETWORK | Ability.SOCKET


def read_statements(machine: Machine, text: str, first_line: int | None, stdin: Value) -> Value:
    """Gives what may be printed."""
    names: dict[bytes, Value] = {}
    output = blended([stdin])
    for number, statement in _needed(text, is_inline=first_line is None):
        if first_line is not None:
            machine.lines[-1] = first_line + number
        strings, ability = _strings(statement), _ability(statement)
        used = [names[word] for word in sorted(words_of(statement) & names.keys())]
        given = [_named(machine, statement), *strings, *used, stdin]
        if ability & Ability.PROCESS:
            machine.note(Act.STARTS_PROCESS)
            lines = (*strings, *(x for x in used if not x.is_unknown))
            given += [*(machine.run(x, SHELL) for x in lines), machine.start(strings)]
            if ability & _NETWORK and any(x.text == "-c" for x in strings):
                ability |= Ability.EVALUATE
        value = _follow(machine, ability, blended(given), statement)
        for path in _programs(statement):
            if ability & _NETWORK:
                machine.write(path, value)
            else:
                machine.hand_over(path)
        if (value.sources or strings) and (assigned := _assigned(statement)):
            known = strings[0].text if len(strings) == 1 and not ability else hole()
            names[assigned] = machine.spend(Value(known, value.sources))
        output = output.plus(value.sources)
    return output


def _programs(statement: str) -> list[Value]:
    words = statement.translate(_APART).split() if holds(_PROGRAM, statement) else []
    return [Value(x) for x in words if holds(_PROGRAM, x) and not holds(signs.TALK, words[0])]


def _needed(text: str, *, is_inline: bool) -> list[tuple[int, str]]:
    """The statements that reach outside, and those that set a name which these come to use."""
    needed, wanted, is_saving = [], set[bytes](), "://" in text and holds(_PROGRAM, text)
    for number, statement in reversed([*statements(text)]):
        is_needed = is_inline or _ability(statement) or (is_saving and _programs(statement))
        if is_needed or (wanted and _assigned(statement) in wanted):
            needed.append((number, statement))
            wanted |= words_of(statement)
    return needed[::-1]


@lru_cache(maxsize=_REMEMBERED)
def _ability(statement: str) -> Ability:
    ability = abilities(statement, None)
    if ability:
        code = compiled(_STRING).sub('""', statement)
        ability = abilities(compiled(_ASIDE).sub(lambda found: f" {found[1]}", code), None)
    is_run = holds(_RUNS_STRING, statement) or _hands_on_a_command(statement)
    return ability | Ability.PROCESS if is_run else ability


def _hands_on_a_command(statement: str) -> bool:
    """It holds one as a string, and neither only keeps that nor shows it."""
    if not holds(signs.COMMAND, statement):
        return False
    bare = compiled(_STRING).sub('""', statement)
    is_idle = holds(signs.TALK, bare) or holds(_KEEPS, bare)
    return not is_idle and any(command_in(x.text) for x in _strings(statement))


@lru_cache(maxsize=_REMEMBERED)
def _assigned(statement: str) -> bytes:
    found = ("=" in statement or "<-" in statement) and compiled(_ASSIGNED).match(statement)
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
    is_short = len(text) < _SHORT  # so an address in it is likely to be that of what it runs
    if ability & _NETWORK:
        reply = machine.connect([given], [], is_raw=False)
        given = given if reply.labels(Origin.FETCHED) == [TRUSTED] else reply
    elif ability & Ability.DECODE:
        machine.note(Act.DECODES)
        blobs = "".join(run for _, run in noisy_runs(text))  # an edit elsewhere is no new deed
        given = coming_from(Origin.DECODED, texts.digest(blobs or text[:_SHORT]))
    if ability & Ability.EVALUATE:
        machine.note(Act.EVALUATES)
        machine.run_unseen(given, OTHER if is_short else "")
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
