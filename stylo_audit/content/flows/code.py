"""Reads the syntax tree of a program in any language but shell."""

import unicodedata
from bisect import bisect_left
from collections import ChainMap, deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from stylo_audit.content.flows import imports, texts
from stylo_audit.content.flows.library import Call, Library, plain
from stylo_audit.content.flows.machine import SHELL, Machine, Parsed, is_from_outside
from stylo_audit.content.flows.values import (
    DISGUISED,
    EMPTY,
    HOLE,
    UNKNOWN,
    Value,
    blended,
    either,
    hole,
    joined,
    listed,
    traces,
)
from stylo_audit.content.patterns import compiled
from stylo_audit.content.rules import calls, nodes, signs

if TYPE_CHECKING:
    from tree_sitter import Node

Scope = ChainMap[str, Value]
_PLAIN_DEPTH, _MAX_CALL_DEPTH = 40, 70
_PLAIN_CALLS = 3  # of one function, followed though their arguments are only harmless text
_FEW_NAMES = 20
_SHORT_FUNCTION = 400  # bytes: it may just pass on what another one fetches


class _Closure(NamedTuple):
    node: "Node"
    head: "Node"
    """What holds its parameters."""
    scope: Scope
    results: dict[object, Value]


class Code:
    def __init__(
        self,
        machine: Machine,
        language: str,
        first_line: int | None,
        rows: Iterable[int] | None = None,
    ) -> None:
        self.machine, self.language = machine, language
        self.first_line = first_line
        """Where the text starts in the file. None if it is a string, or another file."""
        self.library = Library(machine, language)
        self.scope: Scope = ChainMap()
        self.functions: dict[str, Value] = {}
        """Every function and method by its name, wherever it is defined."""
        self._unread: deque[tuple[Node, Callable[[], Value]]] = deque()
        self._called: dict[int, int] = {}
        self._returns: list[Value] = []
        self._rows = None if rows is None else sorted(rows)
        self._touched_names: set[bytes] = set()
        self._has_spread = False
        self._source = b""
        self._cues: list[int] = []

    def read(self, parsed: Parsed) -> None:
        """What runs when the file is loaded."""
        root, self._source = parsed
        self._cues = [found.start() for found in compiled(signs.REACHES).finditer(self._source)]
        for child in root.named_children:
            if child.type in nodes.FUNCTIONS:  # it may be called above its definition
                self._function(child)
        was = self.machine.is_unasked
        for child in root.named_children:
            is_main = child.type == "if_statement" and b"__name__" in self._bytes(child)[:20]
            self.machine.is_unasked = was and not is_main
            if child.type not in nodes.FUNCTIONS:
                self.value(child)
        self.machine.is_unasked = was
        if self.language == "Go" and (start := self.functions.get("init")) and start.function:
            start.function([])

    def read_functions(self) -> None:
        """Those that nothing here has called, if they are touched or use a name that is."""
        done = []
        while self._unread:
            node, read = self._unread.popleft()
            if node.id not in self._called and (self._is_touched(node) or self._is_affected(node)):
                read()
                done.append((node, read))
        # One may use what a later one stores.
        for node, read in done[:-1] if self._has_spread else ():
            if self._reaches(node):
                read()

    def _is_touched(self, node: "Node") -> bool:
        if self._rows is None:
            return True
        at = bisect_left(self._rows, node.start_point[0] + 1)
        return at < len(self._rows) and self._rows[at] <= node.end_point[0] + 1

    def _is_affected(self, node: "Node") -> bool:
        if not self._reaches(node):
            return False
        if not self._rows or len(self._touched_names) > _FEW_NAMES:
            return True
        source = self._bytes(node)
        return any(name in source for name in self._touched_names)

    def _reaches(self, node: "Node") -> bool:
        """Whether its own words could run, fetch or decode anything."""
        at = bisect_left(self._cues, node.start_byte)
        return at < len(self._cues) and self._cues[at] < node.end_byte

    def value(self, node: "Node | None") -> Value:
        if node is None:
            return UNKNOWN
        self.machine.depth += 1
        found, pending = [], [node]
        while pending:  # without recursion, since statements can nest very deeply
            node = pending.pop()
            if read := _READERS.get(node.type):
                found.append(self.machine.spend(read(self, node)))
            else:
                pending += reversed(node.named_children)
        self.machine.depth -= 1
        return either(found)

    def _bytes(self, node: "Node") -> bytes:
        return self._source[node.start_byte : node.end_byte]

    def _place(self, node: "Node") -> str:
        """How a short expression is written, to know it again."""
        return self._bytes(node).decode() if node.end_byte - node.start_byte < 80 else ""

    def _parts(self, node: "Node") -> list[Value]:
        return [self.value(x) for x in node.named_children if x.type not in nodes.IGNORED]

    def _spelt(self, node: "Node") -> str:
        """A name as its runtime reads it."""
        name = self._bytes(node).decode()
        if "\\u" in name:
            name = texts.unescaped(name).text
        return name if name.isascii() else unicodedata.normalize("NFKC", name)

    def _name(self, node: "Node") -> Value:
        name = self._spelt(node)
        found = self.scope.get(name) or self.functions.get(name)
        if found is None:
            found = self.library.named(Value(hole(plain(name)), name=name.lstrip("\\")))
        if name.isascii() and len(name) != node.end_byte - node.start_byte:
            found = found.plus([DISGUISED])
        return self.library.by_its_name(name, found)

    def _number(self, node: "Node") -> Value:
        digits = self._bytes(node).decode()[:20]
        is_code = digits.startswith("0x") and len(digits) == 4 and digits[2:].isalnum()
        return Value(str(ord(texts.unescaped("\\" + digits[1:]).text[0])) if is_code else digits)

    def _string(self, node: "Node") -> Value:
        parts, pending, text = [], node.named_children[::-1], ""
        while pending:
            child = pending.pop()
            if child.type.endswith(nodes.STRING_PARTS):
                text += self._bytes(child).decode()
            elif child.type.endswith("_body"):
                pending += child.named_children[::-1]
            elif not child.type.endswith(nodes.STRING_MARKS):
                parts += [self._literal(text), self.value(child)]
                text = ""
        if not node.named_child_count:
            text = self._bytes(node).decode().strip("@:\"'`")
        whole = joined([x for x in (*parts, self._literal(text)) if x.text] or [EMPTY])
        return whole._replace(name="", function=None) if parts else whole

    def _literal(self, text: str) -> Value:
        value = texts.spelt(text)
        return value.plus(self.machine.literal(text).sources) if self.machine.holes else value

    def _command(self, node: "Node") -> Value:
        self._go_to(node)
        return self.machine.run(self._string(node), SHELL)

    def _chain(self, node: "Node") -> Value:
        return joined(self._parts(node))

    def _operation(self, node: "Node") -> Value:
        operator, operands = _operator(node), []
        while node.type in nodes.OPERATIONS and _operator(node) == operator:
            operands.append(node.named_children[-1])
            node = node.named_children[0]
        values = [self.value(x) for x in (node, *reversed(operands))]
        if operator in ("+", ".", "<<"):
            if all(x.items for x in values):
                return listed([item for x in values for item in x.items])
            return joined(values)
        if operator == "/":
            return joined(values, "/")
        if operator == "%" and not values[0].is_unknown:
            return texts.formatted(values[0], values[1:])
        if operator in ("==", "===", "!=", "!==", "<", ">", "<=", ">=", "in", "instanceof"):
            return UNKNOWN
        return either(values) if operator in ("||", "&&", "??", "or", "and") else blended(values)

    def _member(self, node: "Node") -> Value:
        children = node.named_children
        if len(children) < 2:
            return self.value(children[0]) if children else UNKNOWN
        return self._attribute(self.value(children[0]), Value(self._spelt(children[-1])), node)

    def _attribute(self, owner: Value, key: Value, node: "Node") -> Value:
        stored = self.scope.get(self._place(node))
        if owner.name in calls.SELVES or owner.name[:1].isupper():  # a constant of a class
            stored = stored or self.scope.get(key.text)
        found = stored or self.library.member(owner, key)
        return self.library.by_its_name(key.text, found)

    def _subscript(self, node: "Node") -> Value:
        owner, *keys = node.named_children
        if keys and self._bytes(keys[0]).replace(b" ", b"") == b"::-1":
            return texts.backwards(self.value(owner))
        return self._attribute(self.value(owner), either([*map(self.value, keys)]), node)

    def _list(self, node: "Node") -> Value:
        items = self._parts(node)
        if node.type == "array_creation_expression" and items and items[-1].items:
            return items[-1]  # the rest is its type
        return listed(items)

    def _pair(self, node: "Node") -> Value:
        key, *rest = node.named_children
        if not rest:
            return self.value(key)
        spelt = self._spelt(key) if key.end_byte - key.start_byte < 100 else "?"
        if "(" in spelt or spelt == "?":
            self.value(key)
        return self.value(rest[-1])._replace(key=spelt.strip("\"':") or "?")

    def _comprehension(self, node: "Node") -> Value:
        body, *clauses = node.named_children
        over = either([*map(self.value, clauses)])
        if self._bytes(body).startswith(b"chr(") and over.items:
            return texts.folded("chr", UNKNOWN, over.items) or blended([over])
        return blended([self.value(body), over])

    def _assignment(self, node: "Node") -> Value:
        field = node.child_by_field_name
        children = node.named_children
        target = field("alias") or field("left") or field("name") or field("pattern")
        target = target or field("declarator") or field("property")
        if target is None:
            return either(self._parts(node))
        given = field("right") or field("value") or children[0 if field("alias") else -1]
        if given == target:
            self._bind(target, UNKNOWN, is_declared=True)
            return UNKNOWN
        value = self.value(given)
        if _operator(node) in ("+=", ".="):
            old = self.value(target)
            value = listed([*old.items, *value.items]) if value.items else joined([old, value])
        self._bind(target, value, is_declared="assignment" not in node.type)
        if self._rows and (value.function or traces([value])) and self._is_touched(node):
            self._touched_names.add(self._bytes(target)[:80].rpartition(b".")[2])
        for child in children:  # such as the body of a loop
            if child.start_byte >= max(given.end_byte, target.end_byte):
                self.value(child)
        return value

    def _bind(self, target: "Node", value: Value, *, is_declared: bool) -> None:
        pending, is_whole = [target], True
        while pending:
            node = pending.pop()
            if node.type in nodes.MEMBERS or node.type in nodes.SUBSCRIPTS:
                self._store(node, value)
            elif node.type == "shorthand_property_identifier_pattern":
                name = self._spelt(node)
                self.set(name, self.library.member(value, Value(name)), is_declared=is_declared)
            elif node.type == "pair_pattern" and node.named_children[-1].type in nodes.TARGETS:
                key, name = map(self._spelt, (node.named_children[0], node.named_children[-1]))
                self.set(name, self.library.member(value, Value(key)), is_declared=is_declared)
            elif node.type in nodes.TARGETS:
                part = value if is_whole else blended([value])
                self.set(self._spelt(node), part, is_declared=is_declared)
            else:
                is_whole &= node.named_child_count == 1 or not value.items
                pending += node.named_children

    def _store(self, place: "Node", value: Value) -> None:
        """Into a member or an item, which also changes what holds it."""
        if key := self._place(place):
            old = self.scope.get(key)
            self.scope.maps[-1][key] = either([old, value]) if old else value
            self._has_spread |= is_from_outside(value)
            if value.function:
                self.functions.setdefault(key.rpartition(".")[2], value)
        self._absorb(place.named_children[0], [value])
        if value.function and key.rpartition(".")[2].startswith("on"):  # a handler of events
            value.function([blended([self.value(place.named_children[0])])])

    def _absorb(self, holder: "Node", values: Sequence[Value]) -> None:
        name = self._place(holder)
        if name in self.scope and name not in calls.SELVES and traces(values):
            self.set(name, self.scope[name].plus(traces(values)), is_declared=False)

    def set(self, name: str, value: Value, *, is_declared: bool = True) -> None:
        scopes = self.scope.maps[:1] if is_declared else self.scope.maps
        home = next((names for names in scopes if name in names), scopes[0])
        if name in home:  # either may hold, after a branch
            value = either([home[name], value])
        if value.text == HOLE:
            value = value._replace(text=hole(plain(name)))
        self._has_spread |= home is not scopes[0] and is_from_outside(value)
        home[name] = value._replace(key="") if value.key else value
        if value.function:
            self.functions.setdefault(name, value)

    def _global(self, node: "Node") -> Value:
        for name in node.named_children:
            self.scope.maps[-1].setdefault(self._spelt(name), UNKNOWN)
        return UNKNOWN

    def _here_document(self, node: "Node") -> Value:
        """Ruby's grammar puts its text after the statement."""
        start = self._source.find(b"\n", node.end_byte)
        word = self._bytes(node).strip(b"<~-'\"")
        end = self._source.find(word, start)
        return Value(self._source[start:end].decode(errors="replace"))

    def _return(self, node: "Node") -> Value:
        self._returns.append(either(self._parts(node)))
        return UNKNOWN

    def _function(self, node: "Node") -> Value:
        head = node.child_by_field_name("declarator")
        while head and head.type != "function_declarator" and head.named_child_count:
            head = head.named_children[-1]
        name = head.named_children[0] if head and head.named_child_count else None
        name = name or node.child_by_field_name("name")
        closure = _Closure(node, head or node, self.scope, {})
        function = Value(function=partial(self._invoke, closure))
        self._unread.append((node, partial(self._body, closure, [])))
        if name:
            spelt = self._spelt(name).rpartition(":")[2]
            function = function._replace(name=spelt)
            self.functions[spelt] = function
            if self._rows and self._is_touched(node):
                self._touched_names.add(spelt.encode())
        return function

    def _invoke(self, closure: _Closure, arguments: Sequence[Value]) -> Value:
        """Read a function's body for these arguments, unless their like was read before."""
        node, results = closure.node, closure.results
        key = tuple(map(self.library.gist, arguments))
        if not any(key):
            is_short = node.end_byte - node.start_byte < _SHORT_FUNCTION
            if not (is_short or self._reaches(node)) or self.machine.depth > _PLAIN_DEPTH:
                return blended(arguments)
            is_early = self._called.get(node.id, 0) < _PLAIN_CALLS
            is_spelt = any(x.is_known or x.function for x in arguments)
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
        saved = self._returns, self.scope
        self._returns, self.scope = [], closure.scope.new_child()
        self.machine.lines.append(self.machine.lines[-1])
        self.machine.depth += 2
        self._bind_parameters(closure.head, arguments)
        body = node.child_by_field_name("body")
        is_block = body is not None and ("block" in body.type or "compound" in body.type)
        if body and is_block and self.language not in ("Ruby", "Rust"):
            for child in body.named_children:
                if child.type in nodes.FUNCTIONS:
                    self._function(child)
            self._parts_but_functions(body)
        else:  # its value is that of its last expression
            self._returns.append(self.value(body))
        result = either(self._returns)
        self.machine.depth -= 2
        self.machine.lines.pop()
        self._returns, self.scope = saved
        return result

    def _parts_but_functions(self, block: "Node") -> None:
        for child in block.named_children:
            if child.type not in nodes.FUNCTIONS:
                self.value(child)

    def _bind_parameters(self, head: "Node", arguments: Sequence[Value]) -> None:
        listing = head.child_by_field_name("parameters") or head.child_by_field_name("parameter")
        by_key = {x.key: x for x in arguments if x.key}
        rest = [x for x in reversed(arguments) if not x.key]
        for parameter in (listing.named_children or [listing]) if listing else ():
            field = parameter.child_by_field_name
            target = field("name") or field("pattern") or field("declarator") or field("left")
            if parameter.type == "typed_parameter":
                target = parameter.named_children[0]
            name = self._spelt(target or parameter)
            if name in ("self", "cls", "&self") or parameter.type in nodes.IGNORED:
                continue
            if name.startswith(("*", "...")):
                value = listed([*reversed(rest), *by_key.values()])
            elif name in by_key or rest:
                value = by_key.get(name) or rest.pop()
            elif default := field("value") or field("right"):
                value = self.value(default)
            else:
                value = Value(name=f"?.{name}")
            self._bind(target or parameter, value, is_declared=True)

    def _call(self, node: "Node") -> Value:
        field = node.child_by_field_name
        holder = field("object") or field("receiver") or field("scope")
        target = field("function") or field("method") or field("name") or field("constructor")
        target = target or field("type") or field("macro") or node.named_children[0]
        if holder:
            receiver = self.value(holder)
            verb = self._spelt(target)
            callee = self.library.member(receiver, Value(verb))
        elif target.type in nodes.MEMBERS and target.named_child_count > 1:
            holder = target.named_children[0]
            receiver, verb = self.value(holder), self._spelt(target.named_children[-1])
            callee = self._attribute(receiver, Value(verb), target)
        else:
            receiver, callee = UNKNOWN, self.value(target)
            if callee.is_known and not callee.name:  # PHP calls a function by the text of its name
                callee = Value(sources=callee.sources, name=callee.text[:200])
            verb = callee.name.rpartition(".")[2]
        arguments = [x for part in node.named_children for x in self._arguments(part, target)]
        self._go_to(node)
        call = Call(callee, plain(verb), receiver, arguments)
        result = self.library.call(call, self.functions)
        if holder and arguments:
            if result.name in self.library.processes and self._place(holder) in self.scope:
                self.set(self._place(holder), result, is_declared=False)
            self._absorb(holder, [*arguments, result] if call.verb in calls.SENDS else arguments)
        elif (given := field("arguments")) and given.named_child_count:
            if call.verb in calls.FILLS:
                self._fill(call, given.named_children)
            elif call.verb in calls.SENDS:  # its first argument is the connection
                self._absorb(given.named_children[0], [result])
        return result

    def _arguments(self, part: "Node", target: "Node") -> list[Value]:
        if part.type not in nodes.ARGUMENTS or part == target:
            return []
        if part.type.endswith("block"):
            return [self._function(part)]
        if part.type == "token_tree" and self._reaches(part) and b"(" in self._bytes(part)[1:]:
            return [self._macro(part)]
        return [self.value(part)] if part.type in _READERS else self._parts(part)

    def _fill(self, call: Call, given: Sequence["Node"]) -> None:
        """C hands results back through arguments."""
        texts_given = [x for x in call.arguments[1:] if not x.is_unknown]
        if "printf" in call.verb and texts_given:
            rest = call.arguments[call.arguments.index(texts_given[0]) + 1 :]
            self._bind(given[0], texts.formatted(texts_given[0], rest), is_declared=False)
        elif call.verb.startswith("str") and len(given) > 1:
            start = [] if "cpy" in call.verb else call.arguments[:1]
            self._bind(given[0], joined([*start, call.arguments[1]]), is_declared=False)
        elif sources := traces(call.arguments):
            for node in given:
                if node.type in nodes.NAMES:
                    self.set(self._spelt(node), Value(sources=sources), is_declared=False)

    def _macro(self, node: "Node") -> Value:
        """Parse the text of a macro, which the grammar leaves as it is."""
        text = self._bytes(node).decode()
        if not self._reaches(node) and '"' not in text[:3]:
            return UNKNOWN
        self.machine.spend(Value(text * 32))
        source = f"const A: T = ({text[1:-1]});" if self.language == "Rust" else f"int a = {text};"
        self._go_to(node)
        saved, self.first_line = (self.first_line, self._source), None
        root, self._source = self.machine.parse(source, self.language)
        value = self.value(root)
        self.first_line, self._source = saved
        return value

    def _import(self, node: "Node") -> Value:
        self._go_to(node)
        return imports.read(self, node)

    def _go_to(self, node: "Node") -> None:
        if self.first_line is not None:
            self.machine.lines[-1] = self.first_line + node.start_point[0]


def _operator(node: "Node") -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""


_READERS: dict[str, Callable[[Code, "Node"], Value]] = {
    kind: read
    for kinds, read in (
        (nodes.NAMES, Code._name),
        (nodes.NUMBERS, Code._number),
        (nodes.STRINGS, Code._string),
        (nodes.COMMANDS, Code._command),
        (nodes.CHAINS, Code._chain),
        (nodes.OPERATIONS, Code._operation),
        (nodes.MEMBERS, Code._member),
        (nodes.SUBSCRIPTS, Code._subscript),
        (nodes.CALLS, Code._call),
        (nodes.LISTS, Code._list),
        (nodes.PAIRS, Code._pair),
        (nodes.ASSIGNMENTS, Code._assignment),
        (nodes.COMPREHENSIONS, Code._comprehension),
        (nodes.FUNCTIONS, Code._function),
        ({"global_statement"}, Code._global),
        ({"heredoc_beginning"}, Code._here_document),
        (nodes.RETURNS, Code._return),
        (nodes.IMPORTS, Code._import),
        (nodes.MACROS, Code._macro),
        (nodes.IGNORED, lambda code, node: UNKNOWN),
    )
    for kind in kinds
}
