"""What the names of a program stand for."""

from collections import ChainMap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from stylo_audit.content.flows import texts
from stylo_audit.content.flows.library import Call, Library, plain
from stylo_audit.content.flows.listing import SourceText
from stylo_audit.content.flows.machine import is_from_outside
from stylo_audit.content.flows.values import (
    DISGUISED,
    HOLE,
    Value,
    blended,
    either,
    hole,
    joined,
    traces,
)
from stylo_audit.content.rules import calls, nodes

if TYPE_CHECKING:
    from tree_sitter import Node

Scope = ChainMap[str, Value]


class NameTable:
    def __init__(self, library: Library, source: SourceText) -> None:
        self.library, self.source = library, source
        self.scope: Scope = ChainMap()
        self.functions: dict[str, Value] = {}
        """Every function and method by its name, wherever it is defined."""
        self.libraries: set[str] = set()
        """The names of known libraries, which keep nothing from one call for the next."""
        self.has_spread = False
        """A function has stored something from outside where other functions can find it."""

    def set(self, name: str, value: Value, *, is_declared: bool = True) -> None:
        self.libraries.discard(name)
        scopes = self.scope.maps[:1] if is_declared else self.scope.maps
        home = next((names for names in scopes if name in names), scopes[0])
        if name in home:  # either may hold, after a branch
            value = either([home[name], value])
        if value.text == HOLE:
            value = value._replace(text=hole(plain(name)))
        self.has_spread |= home is not scopes[0] and is_from_outside(value)
        home[name] = value._replace(key="") if value.key else value
        if value.function:
            self.functions.setdefault(name, value)

    def bind(self, target: "Node", value: Value, *, is_declared: bool) -> None:
        pending, is_whole = [target], True
        while pending:
            node = pending.pop()
            if node.type in nodes.MEMBERS or node.type in nodes.SUBSCRIPTS:
                self._store(node, value)
            elif node.type == "shorthand_property_identifier_pattern":
                name = self.source.spelt(node)
                self.set(name, self.library.member(value, Value(name)), is_declared=is_declared)
            elif node.type == "pair_pattern" and node.named_children[-1].type in nodes.TARGETS:
                key, name = map(
                    self.source.spelt, (node.named_children[0], node.named_children[-1])
                )
                self.set(name, self.library.member(value, Value(key)), is_declared=is_declared)
            elif node.type in nodes.TARGETS:
                part = value if is_whole else blended([value])
                self.set(self.source.spelt(node), part, is_declared=is_declared)
            else:
                is_whole &= node.named_child_count == 1 or not value.items
                pending += node.named_children

    def _store(self, place: "Node", value: Value) -> None:
        """Into a member or an item, which also changes what holds it."""
        if key := self.source.place(place):
            old = self.scope.get(key)
            self.scope.maps[-1][key] = either([old, value]) if old else value
            self.has_spread |= is_from_outside(value)
            if value.function:
                self.functions.setdefault(key.rpartition(".")[2], value)
        self.absorb(place.named_children[0], [value])

    def absorb(self, holder: "Node", values: Sequence[Value]) -> None:
        name = self.source.place(holder)
        if name in calls.SELVES or name in self.libraries:
            return
        # To hold something that was spelt oddly does not disguise the holder's own methods.
        if name in self.scope and (sources := traces(values) - {DISGUISED}):
            self.set(name, self.scope[name].plus(sources), is_declared=False)

    def fill(self, call: Call, given: Sequence["Node"]) -> None:
        """C hands results back through arguments."""
        texts_given = [x for x in call.arguments[1:] if not x.is_unknown]
        if "printf" in call.verb and texts_given:
            rest = call.arguments[call.arguments.index(texts_given[0]) + 1 :]
            self.bind(given[0], texts.formatted(texts_given[0], rest), is_declared=False)
        elif call.verb.startswith("str") and len(given) > 1:
            start = [] if "cpy" in call.verb else call.arguments[:1]
            self.bind(given[0], joined([*start, call.arguments[1]]), is_declared=False)
        elif sources := traces(call.arguments):
            for node in given:
                if node.type in nodes.NAMES:
                    self.set(self.source.spelt(node), Value(sources=sources), is_declared=False)
