"""Reads the syntax tree of a program in any language but shell."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from stylo_audit.content.flows import imports, texts
from stylo_audit.content.flows.functions import FunctionTable
from stylo_audit.content.flows.library import Call, Library, plain
from stylo_audit.content.flows.listing import SourceText
from stylo_audit.content.flows.machine import SHELL, Machine
from stylo_audit.content.flows.names import NameTable
from stylo_audit.content.flows.values import (
    DISGUISED,
    EMPTY,
    NO_ITEMS,
    UNKNOWN,
    Origin,
    Value,
    blended,
    either,
    hole,
    joined,
    listed,
    traces,
)
from stylo_audit.content.rules import calls, nodes

if TYPE_CHECKING:
    from tree_sitter import Node

_LONG_TABLE = 50_000  # bytes


class Code:
    def __init__(
        self, machine: Machine, language: str, source: SourceText, first_line: int | None = None
    ) -> None:
        self.machine, self.language, self.source = machine, language, source
        self.first_line = first_line
        """Where the text starts in the file. None if it is a string, or another file."""
        self.library = Library(machine, language)
        self.names = NameTable(self.library, source)
        self.functions = FunctionTable(self.names, self.value)
        self._hidden: dict[str, Value] = {}  # by the `with` that is being read

    def read(self, root: "Node") -> None:
        """What runs when the file is loaded."""
        was = self.machine.is_unasked
        for statement in self.functions.hoisted(root):
            is_if = statement.type == "if_statement"
            is_main = is_if and b"__name__" in self.source.of(statement)[:20]
            self.machine.is_unasked = was and not is_main
            self.value(statement)
        self.machine.is_unasked = was
        start = self.names.functions.get("init") if self.language == "Go" else None
        if start and start.function:
            start.function([])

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

    def _parts(self, node: "Node") -> list[Value]:
        return [self.value(x) for x in node.named_children if x.type not in nodes.IGNORED]

    def _name(self, node: "Node") -> Value:
        name = self.source.spelt(node)
        found = self.names.scope.get(name) or self.names.functions.get(name)
        if found is None:
            found = self.library.named(Value(hole(plain(name)), name=name.lstrip("\\")))
        if name.isascii() and len(name) != node.end_byte - node.start_byte:
            found = found.plus([DISGUISED])
        return self.library.by_its_name(name, found)

    def _number(self, node: "Node") -> Value:
        digits = self.source.of(node).decode()[:20]
        is_code = digits.startswith("0x") and len(digits) == 4 and digits[2:].isalnum()
        return Value(str(ord(texts.unescaped("\\" + digits[1:]).text[0])) if is_code else digits)

    def _string(self, node: "Node") -> Value:
        parts, pending, text = [], node.named_children[::-1], ""
        while pending:
            child = pending.pop()
            if child.type.endswith(nodes.STRING_PARTS):
                text += self.source.of(child).decode()
            elif child.type.endswith("_body"):
                pending += child.named_children[::-1]
            elif not child.type.endswith(nodes.STRING_MARKS):
                parts += [self._literal(text), self.value(child)]
                text = ""
        if not node.named_child_count:
            text = self.source.of(node).decode().strip("@:\"'`")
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
            if values[0].items and self.language == "Python":  # which never makes text of a list
                return listed([item for x in values for item in x.items or (x,)])
            return joined(values)
        if operator == "/":
            return joined(values, "/")
        if operator == "%" and not values[0].is_unknown:
            return texts.formatted(values[0], values[1:])
        if operator in ("==", "===", "!=", "!==", "<", ">", "<=", ">=", "in", "instanceof"):
            return UNKNOWN
        return either(values) if operator in ("||", "&&", "??", "or", "and") else blended(values)

    def _comparison(self, node: "Node") -> Value:
        self._parts(node)
        return UNKNOWN

    def _with(self, node: "Node") -> Value:
        """In its block, a name is only what it was given. After it, the old value may hold."""
        outer, self._hidden = self._hidden, {}
        value = either(self._parts(node))
        for name, old in self._hidden.items():
            self.names.set(name, old)
        self._hidden = outer
        return value

    def _member(self, node: "Node") -> Value:
        children = node.named_children
        if len(children) < 2:
            return self.value(children[0]) if children else UNKNOWN
        return self._attribute(
            self.value(children[0]), Value(self.source.spelt(children[-1])), node
        )

    def _attribute(self, owner: Value, key: Value, node: "Node") -> Value:
        stored = self.names.scope.get(self.source.place(node))
        if owner.name in calls.SELVES or owner.name[:1].isupper():  # a constant of a class
            stored = stored or self.names.scope.get(key.text)
        found = stored or self.library.member(owner, key)
        return self.library.by_its_name(key.text, found)

    def _subscript(self, node: "Node") -> Value:
        owner, *keys = node.named_children
        if keys and self.source.of(keys[0]).replace(b" ", b"") == b"::-1":
            return texts.backwards(self.value(owner))
        return self._attribute(self.value(owner), either([*map(self.value, keys)]), node)

    def _list(self, node: "Node") -> Value:
        is_long = node.end_byte - node.start_byte > _LONG_TABLE
        if is_long and (data := texts.as_data(self.source.of(node))):
            return data
        items = self._parts(node)
        if node.type == "array_creation_expression" and items and items[-1].items:
            return items[-1]  # the rest is its type
        self._go_to(node)
        self.library.chain(items)
        if any(x.text == "-c" or "/bin/" in x.text for x in items[:3]):
            self.library.run_among(items)
        return texts.table(items) if items else NO_ITEMS

    def _pair(self, node: "Node") -> Value:
        key, *rest = node.named_children
        if not rest:
            return self.value(key)
        spelt = self.source.spelt(key) if key.end_byte - key.start_byte < 100 else "?"
        if "(" in spelt or spelt == "?":
            self.value(key)
        return self.value(rest[-1])._replace(key=spelt.strip("\"':") or "?")

    def _comprehension(self, node: "Node") -> Value:
        body, *clauses = node.named_children
        over = either([*map(self.value, clauses)])
        if self.source.of(body).startswith(b"chr(") and over.items:
            return texts.folded("chr", UNKNOWN, over.items) or blended([over])
        return blended([self.value(body), over])

    def _assignment(self, node: "Node") -> Value:
        field = node.child_by_field_name
        children = node.named_children
        target = field("alias") or field("left") or field("name") or field("pattern")
        target = target or field("declarator") or field("property")
        if target is None:
            return either(self._parts(node))
        if target.type == "expression_list" and target.named_child_count == 1:
            target = target.named_children[0]
        given = field("right") or field("value") or children[0 if field("alias") else -1]
        if given == target:
            self.names.bind(target, UNKNOWN, is_declared=True)
            return UNKNOWN
        value = self.value(given)
        if node.type.startswith(nodes.LOOPS):
            self._go_to(node)
            self.machine.go_through(value)
        if _operator(node) in ("+=", ".="):
            old = self.value(target)
            value = listed([*old.items, *value.items]) if value.items else joined([old, value])
        if field("alias") and node.parent and node.parent.type == "with_item":
            name = self.source.spelt(target)
            if name in self.names.scope.maps[0]:
                self._hidden.setdefault(name, self.names.scope.pop(name))
        self.names.bind(target, value, is_declared="assignment" not in node.type)
        last_name = self.source.of(target)[:80].rpartition(b".")[2]
        if value.function or traces([value]):
            self.source.defines(node, last_name)
        if target.type in nodes.MEMBERS and last_name.lower().startswith((b"on", b"stdin")):
            owner = self.value(target.named_children[0])
            if value.function:  # a handler of its owner's events
                value.function([blended([owner])])
            elif owner.name in self.library.processes:
                self.library.call(Call(UNKNOWN, "write", owner, [value]), {})
        elif last_name == b"src" and blended([value]).labels(Origin.CREDENTIALS):
            self.machine.connect([value], [], is_raw=False)  # a picture's address is fetched
        for child in children:  # such as the body of a loop
            if child.start_byte >= max(given.end_byte, target.end_byte):
                self.value(child)
        return value

    def _global(self, node: "Node") -> Value:
        for name in node.named_children:
            self.names.scope.maps[-1].setdefault(self.source.spelt(name), UNKNOWN)
        return UNKNOWN

    def _here_document(self, node: "Node") -> Value:
        """Ruby's grammar puts its text after the statement."""
        start = self.source.data.find(b"\n", node.end_byte)
        word = self.source.of(node).strip(b"<~-'\"")
        end = self.source.data.find(word, start)
        return Value(self.source.data[start:end].decode(errors="replace"))

    def _return(self, node: "Node") -> Value:
        self.functions.returns.append(either(self._parts(node)))
        return UNKNOWN

    def _call(self, node: "Node") -> Value:
        field = node.child_by_field_name
        holder = field("object") or field("receiver") or field("scope")
        target = field("function") or field("method") or field("name") or field("constructor")
        target = target or field("type") or field("macro") or node.named_children[0]
        if holder:
            receiver = self.value(holder)
            verb = self.source.spelt(target)
            callee = self.library.member(receiver, Value(verb))
        elif target.type in nodes.MEMBERS and target.named_child_count > 1:
            holder = target.named_children[0]
            receiver, verb = self.value(holder), self.source.spelt(target.named_children[-1])
            callee = self._attribute(receiver, Value(verb), target)
        else:
            receiver, callee = UNKNOWN, self.value(target)
            if callee.is_known and not callee.name:  # PHP calls a function by the text of its name
                callee = Value(sources=callee.sources, name=callee.text[:200])
            verb = callee.name.rpartition(".")[2]
        arguments = [x for part in node.named_children for x in self._arguments(part, target)]
        self._go_to(node)
        if self._is_round_trip(node, callee):
            return blended(arguments)
        call = Call(callee, plain(verb), receiver, arguments)
        result = self.library.call(call, self.names.functions)
        if holder and arguments:
            # A builder becomes its longer command. A module that starts one stays what it is.
            is_builder = {receiver.name, result.name} <= self.library.processes.keys()
            if is_builder and self.source.place(holder) in self.names.scope:
                self.names.set(self.source.place(holder), result, is_declared=False)
            self.names.absorb(
                holder, [*arguments, result] if call.verb in calls.SENDS else arguments
            )
        elif (given := field("arguments")) and given.named_child_count:
            if call.verb in calls.FILLS:
                self.names.fill(call, given.named_children)
            elif call.verb in calls.SENDS:  # its first argument is the connection
                self.names.absorb(given.named_children[0], [result])
        return result

    def _is_round_trip(self, node: "Node", callee: Value) -> bool:
        """`pickle.loads(pickle.dumps(x))` only copies `x`, unless its class says otherwise."""
        if callee.name not in calls.RUN_DATA or callee.function or self.source.redefines_copies:
            return False
        given = node.child_by_field_name("arguments")
        inner = given.named_children[0] if given and given.named_child_count == 1 else None
        writer = inner.child_by_field_name("function") if inner else None
        if not writer or not self.source.place(writer):
            return False
        return self.value(writer).name == callee.name.removesuffix("loads") + "dumps"

    def _arguments(self, part: "Node", target: "Node") -> list[Value]:
        if part.type not in nodes.ARGUMENTS or part == target:
            return []
        if part.type.endswith("block"):
            return [self.functions.define(part)]
        if (
            part.type == "token_tree"
            and self.source.reaches(part)
            and b"(" in self.source.of(part)[1:]
        ):
            return [self._macro(part)]
        return [self.value(part)] if part.type in _READERS else self._parts(part)

    def _macro(self, node: "Node") -> Value:
        """Parse the text of a macro, which the grammar leaves as it is."""
        text = self.source.of(node).decode()
        if not self.source.reaches(node) and '"' not in text[:3]:
            return UNKNOWN
        self.machine.spend(Value(text * 32))
        source = f"const A: T = ({text[1:-1]});" if self.language == "Rust" else f"int a = {text};"
        self._go_to(node)
        root, data = self.machine.parse(source, self.language)
        inner = Code(self.machine, self.language, SourceText(data))
        inner.names.scope, inner.names.functions = self.names.scope, self.names.functions
        return inner.value(root)

    def _definition(self, node: "Node") -> Value:
        """A macro that stands for a text is a constant. No other may hide the name it takes."""
        name = node.child_by_field_name("name")
        value = self.value(node.child_by_field_name("value"))
        if name and not value.is_unknown:
            self.names.bind(name, value, is_declared=True)
            if traces([value]):
                self.source.defines(node, self.source.of(name))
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
        (nodes.FUNCTIONS, lambda code, node: code.functions.define(node)),
        ({"comparison_operator"}, Code._comparison),
        ({"with_statement"}, Code._with),
        ({"global_statement"}, Code._global),
        ({"heredoc_beginning"}, Code._here_document),
        (nodes.RETURNS, Code._return),
        (nodes.IMPORTS, Code._import),
        ({"preproc_def"}, Code._definition),
        (nodes.MACROS, Code._macro),
        (nodes.IGNORED, lambda code, node: UNKNOWN),
    )
    for kind in kinds
}
