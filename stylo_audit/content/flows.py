"""Whether what code fetches, decodes or is sent is then run, and whether secrets are sent."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from stylo_audit.content.added import Added, Point
from stylo_audit.content.hosts import is_never_new
from stylo_audit.content.mark import Sign, Trait
from stylo_audit.content.syntax import MAX_TEXT, Setting, Statement, Syntax
from stylo_audit.languages.language import words

_MAX_NAMES = 2_000  # uses that are followed through names

_RUNS = (Trait.EVALUATE | Trait.PROCESS).value
DATA = (Trait.NETWORK | Trait.DECODE | Trait.REQUEST | Trait.SECRET | Trait.HARVEST).value
SINKS = _RUNS | Trait.NETWORK.value
_FLOWS = [
    (source.value, sink.value, flow.value)
    for source, sink, flow in (
        (Trait.NETWORK, Trait.EVALUATE, Trait.RUNS_FETCHED),
        (Trait.DECODE, Trait.EVALUATE | Trait.PROCESS, Trait.RUNS_DECODED),
        (Trait.REQUEST, Trait.EVALUATE | Trait.PROCESS, Trait.RUNS_REQUEST),
        (Trait.SECRET | Trait.HARVEST, Trait.NETWORK, Trait.SENDS_SECRET),
    )
]
_IMPORT = re.compile(
    r"\s*(?:import|from|use|using)\s"
    r"|[^\n(]*=\s*(?:require|__import__)\([^()]*\)[\w.;]*$"
)
_ASSIGNED = re.compile(r"([^=\n(]{1,200}?)(?<![=!<>])=(?![=>~])")
_BOUND = re.compile(
    r"(?:\bas |^\s*(?=\w+: \W{0,2}\{))(\w+)"  # `with ... as name`, or a variable of a CI job
    r"|(?: -[a-zA-Z]*[oO] +|(?<![=>-])> *)[\"']?([\w/$][\w./${}-]*)"  # a file that is written
)
_NAME = re.compile(r"[A-Za-z_]\w*")
_NAMED = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_CREDENTIAL = re.compile(
    r"(?i)(?:private|secret)_?key|mnemonic|\bseed(?:_?phrase)?\b|passw(?:or)?d"
)
_NOT_NAMES = words(
    "import from as use using const let var mut self this err _ std os type export local final"
    " String run null"
)


class Use(NamedTuple):
    trait: int
    point: Point
    statement: Statement
    is_command: bool
    is_value: bool = False
    """The name holds what a call gave, and is not the thing to call."""


def joined(added: Added, syntax: Syntax, direct: list[Use]) -> list[Sign]:
    uses = direct + _through_names(added, syntax, direct)
    return [*_flows(uses), *_at_import(uses)]


def _through_names(added: Added, syntax: Syntax, direct: list[Use]) -> list[Use]:
    """The other uses of names that were bound to an ability or to its result."""
    queue, seen = list(direct), set[tuple[str, int]]()
    places: dict[str, list[int]] = defaultdict(list)
    for use in queue:
        for name, is_value in _bound(use):
            if (name, use.trait) in seen or len(queue) > len(direct) + _MAX_NAMES:
                continue
            seen.add((name, use.trait))
            for match in () if places else _NAMED.finditer(added.text):
                places[match[0]].append(match.start())
            # Functions, and the variables of a CI job, can be defined after their use.
            is_hoisted = use.is_command or not is_value
            for point in map(added.point, _ends(places[name])):
                start, end = use.statement[:2]
                if (point >= end or (is_hoisted and point < start)) and _is_use(syntax, point):
                    statement = syntax.statement(point)
                    queue.append(Use(use.trait, point, statement, use.is_command, is_value))
    return queue[len(direct) :]


def _ends(offsets: list[int], most: int = 30) -> list[int]:
    return offsets if len(offsets) <= 2 * most else offsets[:most] + offsets[-most:]


def _is_use(syntax: Syntax, point: Point) -> bool:
    return syntax.setting(point) is Setting.CODE and not _is_definition(syntax.statement(point))


def _is_definition(statement: Statement) -> bool:
    head = statement.text.partition("(")[0]
    return (
        statement.function is not None
        and head.endswith(f" {statement.function}")
        and "=" not in head
    )


def _bound(use: Use) -> Iterator[tuple[str, bool]]:
    """The names that a use's statement binds, and whether each is a value."""
    text = use.statement.text
    assigned = _ASSIGNED.match(text)
    targets = _NAME.findall(assigned[1].partition(": ")[0]) if assigned else []
    if _IMPORT.match(text):
        names = targets or _NAME.findall(text.rpartition("import ")[2].partition(" from ")[0])
        yield from ((name, False) for name in names[-8:] if name not in _NOT_NAMES)
        return
    if use.trait & DATA:
        written = [a or _stem(b) for a, b in _BOUND.findall(text) if a or use.is_command]
        names = [*targets[-2:], *written[:4]]
        yield from ((name, True) for name in names if name not in _NOT_NAMES)
    elif assigned and "(" not in text:
        yield from ((name, False) for name in targets[-1:])
    if use.statement.function and not use.is_value:
        yield use.statement.function, False


def _stem(path: str) -> str:
    """The name by which a file that a command writes is found again."""
    return next(iter(_NAME.findall(path.rpartition("/")[2])), "null")


def _flows(uses: list[Use]) -> Iterator[Sign]:
    for source_trait, sink_trait, flow in _FLOWS:
        sources = sorted((use for use in uses if use.trait & source_trait), key=_point)
        sinks = (use for use in uses if use.trait & sink_trait and not use.is_value)
        if flow == Trait.RUNS_FETCHED:
            sources = [
                use
                for use in sources
                if not (use.is_command and _is_known_installer(use.statement.text))
            ]
        reached = {sink.is_command: sink for sink in sinks if _is_reached(sink, sources, flow)}
        for is_command, sink in reached.items():
            is_piped = is_command and flow == Trait.RUNS_FETCHED  # as honest installers are
            yield Sign(Trait.PIPES_FETCHED.value if is_piped else flow, sink.point[0])


@lru_cache(maxsize=64)
def _is_known_installer(statement: str) -> bool:
    """All that the statement pipes anywhere comes from hosts that are never new."""
    commands = re.findall(r"\b(?:curl|wget)\s([^|;&]*)\|", statement)
    targets = [x for command in commands for x in command.split() if re.match(r"(?!-).*[.$`]", x)]
    is_whole = len(statement) < MAX_TEXT and len(targets) >= len(commands) > 0
    return is_whole and all(map(is_never_new, targets))


def _point(use: Use) -> Point:
    return use.point


def _is_reached(sink: Use, sources: list[Use], flow: int) -> bool:
    """A source is an argument of the sink, is piped to it, calls it back or guards it."""
    if (
        flow == Trait.SENDS_SECRET
        and not sink.is_command
        and _CREDENTIAL.search(sink.statement.text)
    ):
        return "(" in sink.statement.text and not _IMPORT.match(sink.statement.text)
    after = bisect_right(sources, sink.point, key=_point)
    if after < len(sources) and sources[after].point < sink.statement.end:
        return True
    if not after or sources[after - 1].point == sink.point:
        return False
    source = sources[after - 1]
    if source.point >= sink.statement.start:
        return sink.is_command or sink.trait == Trait.EVALUATE
    is_evaluated = sink.trait == Trait.EVALUATE and flow != Trait.RUNS_DECODED
    return is_evaluated and sink.point < source.statement.end


def _at_import(uses: list[Use]) -> Iterator[Sign]:
    for use in uses:
        statement = use.statement
        is_call = "(" in statement.text and not use.is_value and not _IMPORT.match(statement.text)
        if use.trait & SINKS and statement.at_import and is_call and not use.is_command:
            yield Sign(Trait.AT_IMPORT.value, use.point[0])
            return
