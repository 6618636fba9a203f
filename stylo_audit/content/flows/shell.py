"""Reads shell: its words, pipes, redirections, variables and functions."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from stylo_audit.content.flows import programs
from stylo_audit.content.flows.machine import SHELL, Machine
from stylo_audit.content.flows.texts import unescaped
from stylo_audit.content.flows.values import (
    EMPTY,
    ENVIRONMENT,
    HOLE,
    UNKNOWN,
    Value,
    blended,
    either,
    joined,
    known_part,
    listed,
    traces,
    variable,
)
from stylo_audit.content.hosts import strangers
from stylo_audit.content.mark import Act
from stylo_audit.content.patterns import compiled, holds
from stylo_audit.content.rules.commands import (
    PACKAGE_MANAGERS,
    RUN_VARIABLES,
    SOURCE_VARIABLES,
    UPLOAD_VARIABLES,
)
from stylo_audit.content.words import command_in

if TYPE_CHECKING:
    from tree_sitter import Node

_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_EXPANSIONS = ("simple_expansion", "expansion")
_JOBS_FILES = ("GITHUBENV", "GITHUBOUTPUT")  # a line `name=value` there reaches the later steps


class Shell:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.variables: dict[str, Value] = {}
        self.first_line: int | None = None
        """Where the text starts in the file. None if it is a string of another program."""
        self._functions: dict[str, Node] = {}
        self._uncalled: dict[Node, int | None] = {}
        self._results: dict[object, Value] = {}
        self._arguments: Sequence[Value] = ()
        self._late_words: dict[Node, list[Value]] = {}
        self._descriptors: dict[str, Value] = {}  # where each was opened to write
        self._news = 0  # how often a variable was given something that matters

    def run(self, node: "Node", stdin: Value = EMPTY) -> Value:
        """Gives what is printed."""
        self.machine.depth += 1
        outputs, pending = [], [node]
        while pending:
            node = pending.pop()
            if (output := self._statement(node, stdin)) is None:
                pending += reversed(node.named_children)
            elif self.machine.spend(output) is not EMPTY:
                outputs.append(output)
        self.machine.depth -= 1
        return joined(outputs, "\n") if outputs else EMPTY

    def finish(self) -> None:
        """Read the functions that nothing here calls, since another file may."""
        while self._uncalled:
            body, self.first_line = self._uncalled.popitem()
            self.run(body)

    def start(self, words: Sequence[Value], stdin: Value) -> Value:
        if not words:
            return EMPTY
        name = words[0].text
        if name in self._functions:
            return self._call(self._functions[name], words[1:], stdin)
        if name in ("read", "mapfile", "readarray"):
            for option, number in pairwise(words):
                stdin = (
                    self.machine.open(Value(f"/proc/self/fd/{number.text}"))
                    if option.text == "-u"
                    else stdin
                )
            for word in words[1:] or [Value("REPLY")]:
                self.assign(word.text, stdin if stdin.text else UNKNOWN)
            return EMPTY
        if name == "set" and words[1:] and words[1].text == "--":
            self._arguments = words[2:]
        if name == "printf" and len(words) > 3 and words[1].text == "-v":
            self.assign(words[2].text, self.start([words[0], *words[3:]], stdin))
        if name in PACKAGE_MANAGERS:  # which run a package's scripts by name
            for word in words[1:4]:
                if script := self.variables.pop(f"script {word.text}", None):
                    output = self.machine.run(script, SHELL, stdin)
                    self.variables[f"script {word.text}"] = script
                    return output
        if name == "alias":
            for word in words[1:]:
                alias, _, meaning = word.text.partition("=")
                self.variables[f"alias {alias}"] = Value(meaning, word.sources)
        elif meaning_of := self.variables.get(f"alias {name}"):
            words = [*_split(meaning_of), *words[1:]]
        return programs.start(self.machine, words, stdin)

    def assign(self, name: str, value: Value) -> None:
        if old := self.variables.get(name):  # either may hold, after a branch
            value = either([old, value])
        self._news += bool(traces([value]))
        if not value.is_unknown or self.machine.is_saved(value):
            self._run_by_others(name, value)
        is_plain = value.is_unknown and not (value.items or self.machine.is_saved(value))
        self.variables[name] = variable(name).plus(value.sources) if is_plain else value

    def _run_by_others(self, name: str, value: Value) -> None:
        if "://" in value.text and holds(SOURCE_VARIABLES, name):
            self.machine.install_from(value)
        if name in UPLOAD_VARIABLES:
            self.machine.note(Act.SENDS_TOKEN, strangers(known_part(value.text)), "a password")
        if name.isupper() and holds(RUN_VARIABLES, name):
            self.machine.hand_over(Value(value.text.replace("=", " ").rpartition(" ")[2]))
            if command := command_in(value.text):
                self.machine.run(Value(command, value.sources), SHELL)

    def look_up(self, name: str) -> Value:
        if name in ("@", "*"):
            return listed(self._arguments) if self._arguments else self.machine.passed
        if name.isdigit() and self.machine.passed.sources and not self._arguments:
            return self.machine.passed
        if name.isdigit() and 0 < int(name[:4]) <= len(self._arguments):
            return self._arguments[int(name[:4]) - 1]
        return self.variables.get(name) or (Value("sh") if name == "SHELL" else variable(name))

    def _statement(self, node: "Node", stdin: Value) -> Value | None:
        """None for one that only holds other statements."""
        kind = node.type
        if kind == "command":
            return self._redirected(node, node, stdin)
        if kind == "redirected_statement":
            return self._redirected(node, node.child_by_field_name("body"), stdin)
        if kind == "pipeline":
            for part in node.named_children:
                stdin = stdin if part.type == "comment" else self.run(part, stdin)
            return stdin
        if kind == "variable_assignment":
            self._assignment(node, stdin)
        elif kind == "function_definition":
            name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
            if name and body:
                self._functions[_text(name)], self._uncalled[body] = body, self.first_line
        elif kind in _SUBSTITUTIONS:
            self._word(node, stdin)
        elif kind == "declaration_command" and _text(node).split()[1:] in ([], ["-p"], ["-x"]):
            return Value(sources=frozenset({ENVIRONMENT}))
        else:
            if kind == "for_statement" and (name := node.child_by_field_name("variable")):
                values = [self._word(x, stdin) for x in node.children_by_field_name("value")]
                self.assign(_text(name), either(values))
            return None
        return EMPTY

    def _assignment(self, node: "Node", stdin: Value) -> None:
        name, given = _text(node.children[0]).partition("[")[0], node.child_by_field_name("value")
        value = self._word(given, stdin) if given else EMPTY
        if node.children[1].type == "+=":
            old = self.look_up(name)
            value = listed([*old.items, *value.items]) if value.items else joined([old, value])
        self.assign(name, value)

    def _redirected(self, node: "Node", body: "Node | None", stdin: Value) -> Value:
        if body and body.type == "list":  # the grammar gives `a && b > file` to both
            *earlier, last = body.named_children
            outputs = [*(self.run(x, stdin) for x in earlier), self._redirected(node, last, stdin)]
            return joined([x for x in outputs if x is not EMPTY] or [EMPTY], "\n")
        targets: list[Value] = []
        following: list[Node] = []
        for redirect in _redirects(node):
            if redirect.type == "file_redirect":
                stdin = self._redirect(redirect, body, stdin, targets)
            elif redirect.type == "herestring_redirect":
                stdin = self._word(redirect.named_children[-1], stdin)
            else:
                stdin = self._here_document(redirect, stdin)
                following += [x for x in redirect.named_children if not _is_part_of_input(x)]
        if body is None:
            output = stdin  # as in `$(< file)`
        else:
            output = self._command(node, stdin) if body is node else self.run(body, stdin)
        for target in targets:
            self._save(target, output)
        output = EMPTY if targets else output
        for rest in following:  # the grammar puts the rest of the line inside a here-document
            output = self.run(rest, output)
        return output

    def _redirect(
        self, node: "Node", body: "Node | None", stdin: Value, targets: list[Value]
    ) -> Value:
        """Gives the new input, and adds to the `targets` of the output."""
        places = node.children_by_field_name("destination")
        if not places:
            return stdin
        descriptor = node.child_by_field_name("descriptor")
        operator = "".join(x.type for x in node.children if not x.is_named)
        number = _text(descriptor) if descriptor else ""
        if places[0].type == "process_substitution" and ">" in operator:
            targets.append(Value(function=lambda data: self.run(places[0], data[0])))
            self._descriptors[number] = targets[-1]
            return stdin
        place, *late = (self._word(x, stdin) for x in places)
        late = [word for word in late if not word.text.isdigit()]  # the next one's descriptor
        while late and body and body.type != "command" and body.named_child_count:
            body = body.named_children[-1]
        if late and body:  # the grammar takes arguments after a redirection for more targets
            self._late_words[body] = late
        if place.text.startswith(("/dev/tcp/", "/dev/udp/")):
            host = Value(place.text.split("/")[3], place.sources)
            targets.append(Value(function=lambda x: self.machine.connect([host], x, is_raw=True)))
            self._descriptors[number] = targets[-1]
            reply = self.machine.connect([host], [], is_raw=True)
            if number:
                self.machine.write(Value(f"/proc/self/fd/{number}"), reply)
            return reply if "<" in operator else stdin
        if "<" in operator:
            data = self.machine.open(
                Value(f"/proc/self/fd/{place.text}") if "&" in operator else place
            )
            if number not in ("", "0"):
                self.machine.write(Value(f"/proc/self/fd/{number}"), data)
            return data
        if "&" in operator and place.text not in ("", "1", "2"):
            place = self._descriptors.get(place.text, place)
        if number not in ("", "1"):
            if self._descriptors.get(number, place).text != "1" or place.text == "1":
                self._descriptors[number] = place  # a copy of the output may outlast this one
        elif not place.text.isdigit() and place.text != "/dev/stdout":
            targets.append(place)
        return stdin

    def _save(self, target: Value, output: Value) -> None:
        if target.function:
            target.function([output])
        elif target.text.strip("\x1a") in _JOBS_FILES:
            for line in output.text.split("\n"):
                name, _, value = line.partition("=")
                if "<<" in name:  # its value is in the next lines
                    name, value = name.partition("<<")[0], HOLE
                if output.is_unknown and "ENV" in target.text:
                    self.machine.run_unseen(output, "")  # it can set any variable
                self.assign(name, Value(value, output.sources))
        else:
            self.machine.write(target, output)

    def _here_document(self, node: "Node", stdin: Value) -> Value:
        parts = {x.type: x for x in node.named_children}
        if not (body := parts.get("heredoc_body")):
            return EMPTY
        return self._interpolated(body, body.start_byte, body.end_byte, stdin)

    def _command(self, node: "Node", stdin: Value) -> Value:
        words: list[Value] = []
        for child in node.named_children:
            if child.type == "variable_assignment":
                self._assignment(child, stdin)
            elif child.type not in _REDIRECTS:
                inner = child.named_children[0] if child.type == "command_name" else child
                word = self._word(inner, stdin)
                is_split = inner.type in (*_EXPANSIONS, "command_substitution")
                is_split |= inner.type == "concatenation" and "IFS" in _text(inner)
                if inner.type == "concatenation" and not is_split:
                    words += map(self.machine.spend, _in_braces(word))
                else:
                    words += word.items or (_split(word) if is_split else [word])
        if self.first_line is not None:
            self.machine.lines[-1] = self.first_line + node.start_point[0]
        if len(words) == 1 and words[0].is_unknown and words[0].text != HOLE:
            self.machine.run_blindly()
        return self.start([*words, *self._late_words.pop(node, ())], stdin)

    def _call(self, body: "Node", arguments: Sequence[Value], stdin: Value) -> Value:
        key = body, self._news, stdin[:2], *(x[:2] for x in arguments)
        if key not in self._results:
            self._results[key] = blended(arguments)  # for a function that calls itself
            self._uncalled.pop(body, None)
            if self.machine.depth < 40:
                outer, self._arguments = self._arguments, arguments
                self.machine.lines.append(self.machine.lines[-1])
                self._results[key] = self.run(body, stdin)
                self.machine.lines.pop()
                self._arguments = outer
        return self._results[key]

    def _word(self, node: "Node", stdin: Value) -> Value:
        self.machine.depth += 1
        value = self.machine.spend(self._expanded(node, stdin))
        self.machine.depth -= 1
        return value

    def _expanded(self, node: "Node", stdin: Value) -> Value:
        kind = node.type
        if kind in ("word", "number", "variable_name"):
            return self.machine.literal(_text(node).replace("\\", ""))
        if kind == "raw_string":
            return self.machine.literal(_text(node)[1:-1])
        if kind == "ansi_c_string":
            return unescaped(_text(node)[2:-1])
        if kind == "string":
            return self._interpolated(node, node.start_byte + 1, node.end_byte - 1, stdin)
        if kind in _EXPANSIONS:
            return self._expansion(node, stdin)
        if kind in _SUBSTITUTIONS:
            output = joined([self._substituted(x, stdin) for x in node.named_children], "\n")
            if kind == "command_substitution":
                return output
            path = Value(f"/proc/self/fd/{node.start_byte}")
            self.machine.write(path, output)
            return path.plus(output.sources)
        parts = [self._word(child, stdin) for child in node.named_children]
        if kind == "array":
            return listed(parts)
        return joined(parts) if kind in ("concatenation", "translated_string") else blended(parts)

    def _substituted(self, node: "Node", stdin: Value) -> Value:
        if node.type == "file_redirect":
            return self._redirect(node, None, stdin, [])
        output = self.run(node, stdin)
        return UNKNOWN if output is EMPTY else output

    def _expansion(self, node: "Node", stdin: Value) -> Value:
        if not node.named_child_count:
            return UNKNOWN
        name, *rest = node.named_children
        key = _text(name).partition("[")[0]
        value = Value(" ") if key == "IFS" else self.look_up(key)
        if value.items and (index := name.child_by_field_name("index")):
            value = _item(value, _text(index))
        if _text(node).startswith("${!"):
            value = self.look_up(value.text)
        if not rest:
            return value
        others = [self._word(x, stdin) for x in rest]
        operator = node.child_by_field_name("operator")
        is_default = operator is not None and operator.type in (":-", "-", ":=", "=")
        return either([value, joined(others)]) if is_default else blended([value, *others])

    def _interpolated(self, node: "Node", start: int, end: int, stdin: Value) -> Value:
        """The text between two offsets, with its variables and commands expanded."""
        source, base, parts = node.text or b"", node.start_byte, []
        for child in node.named_children:
            if not child.type.endswith("_content"):
                # The grammar counts the spaces before an expansion as part of it.
                begins = child.end_byte - len((child.text or b"").lstrip())
                parts += [self._quoted(source[start - base : begins - base])]
                parts += [self._word(child, stdin)]
                start = child.end_byte
        parts.append(self._quoted(source[start - base : end - base]))
        return joined([part for part in parts if part.text] or [EMPTY])

    def _quoted(self, source: bytes) -> Value:
        text = source.decode()
        if "\\" in text:
            text = compiled(r'\\(?:\n|(["$`\\]))').sub(lambda found: found[1] or "", text)
        return self.machine.literal(text)


def _text(node: "Node") -> str:
    return (node.text or b"").decode()


def _item(array: Value, index: str) -> Value:
    for at, item in enumerate(array.items):
        if index == str(at) or item.text.startswith(f"[{index}]="):
            return item._replace(text=item.text.removeprefix(f"[{index}]="))
    return array


def _split(word: Value) -> list[Value]:
    pieces = [word.text] if word.is_unknown else word.text.split()
    return [Value(piece, word.sources) for piece in pieces]


def _in_braces(word: Value) -> Iterable[Value]:
    """`a{b,c}` is two words."""
    before, _, rest = word.text.partition("{")
    inside, is_closed, after = rest.partition("}")
    if not is_closed or "," not in inside or " " in word.text or '"' in word.text:
        return word.items or [word]
    return (Value(before + x + after, word.sources) for x in inside.split(","))


def _redirects(node: "Node") -> Iterator["Node"]:
    for child in node.named_children:
        if child.type in _REDIRECTS:
            yield child
            if child.type == "heredoc_redirect":
                yield from (x for x in child.named_children if x.type == "file_redirect")


def _is_part_of_input(node: "Node") -> bool:
    return node.type.startswith("heredoc") or node.type in ("file_redirect", "word")
