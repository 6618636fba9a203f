"""The traits that depend on what came before: new hosts, first abilities, known binaries."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from stylo_audit.content.hosts import is_on_forge
from stylo_audit.content.mark import Mark, Role, Trait
from stylo_audit.content.rules.weights import SETTLED

_HOST, _SERVER, _SOURCE = Trait.NEW_HOST.value, Trait.NEW_SERVER.value, Trait.NEW_SOURCE.value
_GAINED, _BINARY = Trait.GAINED.value, Trait.BINARY.value
_ABILITIES = {x.value: f"can {x.name}" for x in Trait.PROCESS | Trait.NETWORK | Trait.EVALUATE}
_UNREADABLE = (Trait.ENCODED | Trait.MINIFIED | Trait.OBFUSCATED).value


class Memory(NamedTuple):
    knows: Callable[[str], bool]
    """Whether an earlier commit taught this, in the words of `lessons`."""
    commits: int


class Novelty(NamedTuple):
    traits: int
    """All of the mark's."""
    hosts: tuple[str, ...]
    """Its hosts and sources that only unaccepted findings have named before, if anything has."""


NO_MEMORY = Memory(lambda fact: False, 0)


def novelty(mark: Mark, memory: Memory) -> Novelty:
    traits, knows = mark.traits, memory.knows
    new = tuple(host for host in (*mark.hosts, *mark.sources) if _is_new(host, mark, knows))
    for host in new:
        traits |= _HOST if host in mark.hosts else _SOURCE
        if not is_on_forge(host) and not host.startswith("npm:"):
            traits |= _SERVER  # only a server of one's own can collect what is sent
    if traits & _GAINED and memory.commits >= SETTLED and mark.role >= Role.CODE:
        firsts = (traits & trait and not knows(fact) for trait, fact in _ABILITIES.items())
        traits |= Trait.FIRST_HERE.value * any(firsts)
    if any(knows(f"binary {name}") for name in mark.files):
        traits |= Trait.USES_BINARY.value
    if traits & _UNREADABLE and knows(f"spoilt {mark.path}"):
        traits |= Trait.AMID_READABLE.value
    return Novelty(traits, new)


def _is_new(host: str, mark: Mark, knows: Callable[[str], bool]) -> bool:
    if knows(f"accepts {host}"):
        return False
    if knows(f"doubts {host}"):
        return True
    is_mentioned = mark.role < Role.DATA and knows(f"mentions {host}")
    return not (host in mark.settled or is_mentioned or knows(f"names {host}"))


def lessons(mark: Mark, new: Novelty, is_doubted: bool, is_accepted: bool) -> Iterator[str]:
    """What a mark teaches. A `high` one is either doubted or accepted."""
    if mark.traits & _BINARY:
        yield f"binary {mark.path.rpartition('/')[2]}"
    if is_doubted:
        yield from (f"doubts {host}" for host in new.hosts)
        if new.traits & Trait.AMID_READABLE.value:
            yield f"spoilt {mark.path}"
        return
    # A link in a document or a test is easy to plant, so it vouches only for others there.
    verb = "accepts" if is_accepted else "names" if mark.role >= Role.DATA else "mentions"
    yield from (f"{verb} {host}" for host in (*mark.hosts, *mark.sources))
    if mark.role >= Role.CODE:
        yield from (fact for trait, fact in _ABILITIES.items() if mark.traits & trait)
