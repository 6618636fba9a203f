"""Follows values into and out of the functions that a program defines."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from stylo_audit.content.flows.names import NameTable, Scope
from stylo_audit.content.flows.values import Value, blended, either, listed
from stylo_audit.content.rules import nodes

if TYPE_CHECKING:
    from tree_sitter import Node

_PLAIN_DEPTH, _MAX_CALL_DEPTH = 40, 70
_PLAIN_CALLS = 3  # of one function, followed though their arguments are only harmless text
_SHORT_FUNCTION = 400  # bytes: it may just pass on what another one fetches


class _Closure(NamedTuple):
    node: "Node"
    head: "Node"
    """What holds its parameters."""
    scope: Scope
    results: dict[object, Value]


class FunctionTable:
    def __init__(self, names: NameTable, value: Callable[["Node | None"], Value]) -> None:
        self.names, self.source, self.machine = names, names.source, names.library.machine
        self.returns: list[Value] = []
        """What the function that is being read can give back."""
        self._value = value
        self._unread: deque[tuple[Node, Callable[[], Value]]] = deque()
        self._called: dict[int, int] = {}

    def hoisted(self, block: "Node") -> list["Node"]:
        """Defines a block's functions, which may be called above them. Gives the rest."""
        statements = []
        for child in block.named_children:
            if child.type in nodes.FUNCTIONS:
                self.define(child)
            else:
                statements.append(child)
        return statements

    def define(self, node: "Node") -> Value:
        head = node.child_by_field_name("declarator")
        while head and head.type != "function_declarator" and head.named_child_count:
            head = head.named_children[-1]
        name = head.named_children[0] if head and head.named_child_count else None
        name = name or node.child_by_field_name("name")
        closure = _Closure(node, head or node, self.names.scope, {})
        function = Value(function=partial(self._invoke, closure))
        self._unread.append((node, partial(self._body, closure, [])))
        if name:
            spelt = self.source.spelt(name).rpartition(":")[2]
            function = function._replace(name=spelt)
            self.names.functions[spelt] = function
            self.source.defines(node, spelt.encode())
        return function

    def read_the_rest(self) -> None:
        """Those that nothing here has called, if they are touched or use a name that is."""
        done = []
        while self._unread:
            node, read = self._unread.popleft()
            if node.id not in self._called and (
                self.source.is_touched(node) or self.source.is_affected(node)
            ):
                read()
                done.append((node, read))
        # One may use what a later one stores.
        for node, read in done[:-1] if self.names.has_spread else ():
            if self.source.reaches(node):
                read()

    def _invoke(self, closure: _Closure, arguments: Sequence[Value]) -> Value:
        """Read a function's body for these arguments, unless their like was read before."""
        node, results = closure.node, closure.results
        key = tuple(map(self.names.library.gist, arguments))
        if not any(key):
            is_short = node.end_byte - node.start_byte < _SHORT_FUNCTION
            if not (is_short or self.source.reaches(node)) or self.machine.depth > _PLAIN_DEPTH:
                return blended(arguments)
            is_early = self._called.get(node.id, 0) < _PLAIN_CALLS
            is_spelt = any(x.function or not x.is_unknown for x in arguments)
            arguments = arguments if is_early and is_spelt else []
            key = tuple((x.text, x.function) for x in arguments)
        if key not in results:
            results[key] = blended(arguments)  # for a function that calls itself
            if self.machine.depth > _MAX_CALL_DEPTH:
                self._unread.append((node, partial(self._body, closure, arguments)))
            else:
                results[key] = self._body(closure, arguments)
        return results[key]

    def _body(self, closure: _Closure, arguments: Sequence[Value]) -> Value:
        node = closure.node
        self._called[node.id] = self._called.get(node.id, 0) + 1
        saved = self.returns, self.names.scope
        self.returns, self.names.scope = [], closure.scope.new_child()
        self.machine.lines.append(self.machine.lines[-1])
        self.machine.depth += 2
        self._bind_parameters(closure.head, arguments)
        body = node.child_by_field_name("body")
        is_block = body is not None and ("block" in body.type or "compound" in body.type)
        if body and is_block and self.names.library.language not in ("Ruby", "Rust"):
            for statement in self.hoisted(body):
                self._value(statement)
        else:  # its value is that of its last expression
            self.returns.append(self._value(body))
        result = either(self.returns)
        self.machine.depth -= 2
        self.machine.lines.pop()
        self.returns, self.names.scope = saved
        return result

    def _bind_parameters(self, head: "Node", arguments: Sequence[Value]) -> None:
        listing = head.child_by_field_name("parameters") or head.child_by_field_name("parameter")
        by_key = {x.key: x for x in arguments if x.key}
        rest = [x for x in reversed(arguments) if not x.key]
        for parameter in _parameters(listing) if listing else ():
            field = parameter.child_by_field_name
            target = field("name") or field("pattern") or field("declarator") or field("left")
            if parameter.type == "typed_parameter":
                target = parameter.named_children[0]
            name = self.source.spelt(target or parameter)
            if name in ("self", "cls", "&self") or parameter.type in nodes.IGNORED:
                continue
            if name.startswith(("*", "...")):
                value = listed([*reversed(rest), *by_key.values()])
            elif name in by_key or rest:
                value = by_key.get(name) or rest.pop()
            elif default := field("value") or field("right"):
                value = self._value(default)
            else:
                value = Value(name=f"?.{name}")
            self.names.bind(target or parameter, value, is_declared=True)


def _parameters(listing: "Node") -> Iterator["Node"]:
    """In Go, several names can share one declaration."""
    for parameter in listing.named_children or [listing]:
        names = parameter.children_by_field_name("name")
        yield from names if len(names) > 1 else [parameter]
