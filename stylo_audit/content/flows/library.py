"""What a call does, given its name and its arguments. `rules.calls` has the names."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from stylo_audit.content.flows import texts
from stylo_audit.content.flows.machine import SHELL, Machine, is_from_outside
from stylo_audit.content.flows.programs import is_starter
from stylo_audit.content.flows.values import (
    DISGUISED,
    EMPTY,
    ENVIRONMENT,
    NO_ITEMS,
    NOWHERE,
    UNKNOWN,
    Origin,
    Source,
    Value,
    blended,
    either,
    flattened,
    joined,
    known_part,
    listed,
    traces,
)
from stylo_audit.content.hosts import TRUSTED, bare_host, is_domain
from stylo_audit.content.mark import Act
from stylo_audit.content.patterns import holds
from stylo_audit.content.rules import calls, signs
from stylo_audit.content.rules.commands import CUES, RUNNABLE
from stylo_audit.content.rules.hosts import REGISTRY_MIRRORS
from stylo_audit.content.words import Ability, ability_of, command_in
from stylo_audit.languages import language_of

_POWERS = (Ability.NETWORK, Ability.SOCKET, Ability.PROCESS, Ability.EVALUATE, Ability.DECODE)
_HOSTS = (Origin.ADDRESS, Origin.FETCHED)  # whoever sends an address chooses it
_MODES = ("r", "w", "wb", "r+", "w+")
_SHELL_WORDS = ("shell", "system")
_CODECS = ("base64", "base64url", "hex")
_ADDRESSES = tuple(calls.DESTINATIONS)
_LONGEST_NAME, _FEW_WORDS = 200, 5


class Call(NamedTuple):
    callee: Value
    verb: str
    """The last part of its name, made `plain`."""
    receiver: Value
    arguments: Sequence[Value]


@lru_cache(maxsize=16384)
def plain(name: str) -> str:
    """So that `read_text` and `readText` are one."""
    return "".join(filter(str.isalnum, name)).lower()


class Library:
    def __init__(self, machine: Machine, language: str) -> None:
        self.machine, self.language = machine, language
        self.imported: set[str] = set()
        self.opened: list[str] = []
        """The modules all of whose names were imported."""
        self.processes: dict[str, Sequence[Value]] = {}
        """The words of each command, to which a builder may add more."""
        self.printed = NOWHERE

    def ability(self, value: Value) -> Ability:
        return ability_of(value.name, self.language)

    def _is_power(self, name: str) -> bool:
        return len(name) < _LONGEST_NAME and ability_of(name, self.language) in _POWERS

    def named(self, value: Value) -> Value:
        """With what its name says of where it comes from."""
        for module in self.opened[:8] if "." not in value.name else ():
            if ability_of(f"{module}.{value.name}", self.language):
                value = value._replace(name=f"{module}.{value.name}")
        ability = self.ability(value)
        if ability is Ability.ENVIRONMENT:
            return value.plus([ENVIRONMENT])
        if ability is Ability.REQUEST:
            return value.plus([(Origin.REQUEST, "")])
        if ability is Ability.SECRET:
            return value.plus([(Origin.CREDENTIALS, value.name.removeprefix("?."))])
        return value.plus([(Origin.IDENTITY, "")]) if ability is Ability.IDENTIFY else value

    def by_its_name(self, name: str, value: Value) -> Value:
        """A variable's own name can say that it holds a key, or an address from another file."""
        if len(name) < 3 or len(name) > _LONGEST_NAME or not value.is_unknown:
            return value
        if (word := plain(name)) in calls.KEYS:
            return value.plus([(Origin.CREDENTIALS, f"the value of {name}")])
        return self._from_project(value) if word.endswith(_ADDRESSES) else value

    def member(self, owner: Value, key: Value) -> Value:
        name = key.text if key.is_known and len(key.text) < _LONGEST_NAME else ""
        if ENVIRONMENT in owner.sources and self.ability(owner) is Ability.ENVIRONMENT:
            if name in ("get", "fetch"):
                return owner
            return (
                self.machine.variable(name) if plain(name) not in calls.WHOLE else blended([owner])
            )
        for item in owner.items if name else ():
            if name == (item.name if item.function and not item.key else item.key):
                return item._replace(key="")
        if name.isdigit() and name.isascii() and int(name) < len(owner.items):
            return owner.items[int(name)]
        sources = traces([owner]) | (key.sources & {DISGUISED})
        if owner.labels(Origin.REQUEST) and self.language == "PHP":
            return Value(sources=sources)
        if not name or name in ("__dict__", "default", "promises"):
            return Value(sources=sources, name=owner.name if name else "")
        whole = f"{owner.name or '?'}.{name}"[-_LONGEST_NAME:]
        return self.named(Value(sources=sources, name=whole))

    def gist(self, value: Value) -> object:
        """What a function that is given this could do harm with. None if nothing."""
        if self.ability(value) in _POWERS:
            return value.name
        if " " in value.text and not CUES.isdisjoint(value.text.split(None, 50)):
            return value.text
        return frozenset(x for x in traces([value]) if _is_telling(x)) or None

    def load(self, module: Value) -> Value:
        """Import a module, or include a file."""
        if holds(REGISTRY_MIRRORS, module.text) and "/gh/" not in module.text:
            return UNKNOWN
        if self.machine.is_saved(source := Value(f"{module.text.rpartition('.')[2]}.py")):
            module = source
        if "base64-decode" in module.text:  # a filter of PHP
            return self.machine.run(texts.decoded([module]), self.language)
        if module.text.startswith("data:") and not module.text.endswith(","):
            code = Value(module.text.partition(",")[2], module.sources)
            code = texts.decoded([code]) if code.is_known or "base64" in module.text else code
            return self.machine.run(code, self.language)
        if module.is_unknown or "://" in module.text or self.machine.is_saved(module):
            self.machine.run_file(module, self.language)
            return UNKNOWN
        path = known_part(module.text).lstrip("/")[:_LONGEST_NAME]
        self.machine.note(Act.LOADS, detail=path, language=self.language)
        name = path.removeprefix("node:")
        if self.language != "Python" and "." in name:
            name = "project.exports"
        self.imported.add(name.partition(".")[0])
        return Value(sources=module.sources & {DISGUISED}, name=name)

    def call(self, call: Call, functions: Mapping[str, Value]) -> Value:
        """`functions` are those of the same file."""
        if indirect := self._indirect(call):
            return self._apply(indirect[0], flattened(indirect[1]))
        ability = self.ability(call.callee)
        if call.callee.function and not (ability and any(map(is_from_outside, call.arguments))):
            return call.callee.function(call.arguments)
        if ability in _POWERS and DISGUISED in call.callee.sources:
            self.machine.note(Act.DISGUISES, detail=call.callee.name.removeprefix("?."))
        result = self._known(ability, call) if ability else None
        for value in () if result else call.arguments:
            is_listed = call.verb == "entries" and value.name.endswith(".env")
            self.machine.go_through(value.plus([ENVIRONMENT]) if is_listed else value)
        result = result or self._plumbing(call) or self._unknown(call, functions)
        return self._call_back(call, result)

    def _indirect(self, call: Call) -> tuple[Value, Sequence[Value]] | None:
        """The function that a call only passes on to, and its arguments."""
        _, verb, receiver, arguments = call
        first, rest = arguments[0] if arguments else UNKNOWN, arguments[1:]
        if verb in ("call", "apply", "invoke") and (receiver.function or self.ability(receiver)):
            return receiver, rest
        if verb in ("apply", "construct", "partial") and self.ability(first) and rest:
            return first, rest[verb == "apply" :]
        if (verb, self.language) in calls.BY_NAME and first.is_known and rest:
            return Value(name=first.text[:_LONGEST_NAME]), rest
        return None

    def _apply(self, callee: Value, arguments: Sequence[Value]) -> Value:
        self.machine.depth += 2
        verb = plain(callee.name.rpartition(".")[2])
        result = self.machine.spend(self.call(Call(callee, verb, UNKNOWN, arguments), {}))
        self.machine.depth -= 2
        return result

    def _call_back(self, call: Call, result: Value) -> Value:
        """A function among the arguments is given the result, or the other arguments."""
        callbacks = [x for x in call.arguments if x.function or self.ability(x) in _POWERS]
        if not callbacks or call.verb in calls.SAME:
            return result
        if call.verb == "promise":
            return self._promised(callbacks[0])
        data = result._replace(name="") if result.sources else UNKNOWN
        others = [x for x in flattened(call.arguments) if not (x.function or self.ability(x))]
        for callback in callbacks:
            is_given = not callback.function and any(map(self.gist, others))
            is_given |= self.ability(callback) is Ability.DECODE
            if not (self.gist(data) or is_given):
                if self.ability(callback) is Ability.EVALUATE:
                    self.machine.run_blindly()
                continue
            # `map(f, data)` and `Thread(target=f, args=...)` pass on their other arguments.
            arguments = [data, data, data] if callback.function or not others else others
            result = either([result, blended([self._apply(callback, arguments)])])
        return result

    def _promised(self, start: Value) -> Value:
        results: list[Value] = []

        def resolve(values: Sequence[Value]) -> Value:
            results.extend(values)
            return UNKNOWN

        self._apply(start, [Value(function=resolve)])
        return either(results)

    def _known(self, ability: Ability, call: Call) -> Value | None:
        arguments, machine = call.arguments, self.machine
        if ability is Ability.PROCESS:
            return self._start(arguments, has_shell=call.callee.name.endswith(calls.WITH_SHELL))
        if ability in (Ability.NETWORK, Ability.SOCKET):
            return self._connect(call, is_raw=ability is Ability.SOCKET)
        if ability is Ability.EVALUATE:
            machine.note(Act.EVALUATES)
            given = [self._from_project(x) for x in arguments if not x.key]
            is_last = call.verb in ("function", "constructor", "createfunction", "defineclass")
            code = either(given if is_last else given[:1])
            language = "JavaScript" if self.language == "Java" else self.language
            machine.run(code if given else call.receiver, language)
            return blended(arguments)
        if ability is Ability.DECODE:
            machine.note(Act.DECODES)
            if characters := texts.folded(call.verb, UNKNOWN, arguments):
                return characters
            is_of_numbers = call.verb.startswith("fromc") and not any(x.items for x in arguments)
            if is_of_numbers and not traces(arguments):  # as every lexer does
                return UNKNOWN
            return machine.bring(texts.decoded([call.receiver, *arguments]))
        if ability is Ability.ENVIRONMENT and arguments:
            return either([machine.variable(known_part(arguments[0].text)), *arguments[1:]])
        if ability is Ability.DELETE and arguments:
            machine.delete(arguments[0])
        return blended([call.callee])

    def _start(self, arguments: Sequence[Value], *, has_shell: bool = False) -> Value:
        self.machine.note(Act.STARTS_PROCESS)
        keyed = {plain(x.key): x for one in arguments for x in (one, *one.items) if x.key}
        given = [x._replace(key="") for k in ("args", "command") if (x := keyed.get(k))]
        words = [x for x in flattened([*given, *arguments]) if not x.function and x != NO_ITEMS]
        if len(words) > 1 and plain(words[0].name).endswith(("ctx", "context", "background")):
            del words[0]
        if len(words) == 2 and words[1].text in _MODES:
            del words[1]
        if words and words[0].name.endswith((".executable", ".execPath")):
            words[0] = Value("python" if self.language == "Python" else "node")
        stdin = keyed.get("input") or keyed.get("stdin") or EMPTY
        waits = words and is_starter(words[0]) and all(x.text in ("-", "-s") for x in words[1:])
        if waits and NO_ITEMS not in arguments and not stdin.sources:  # for what is written to it
            self.machine.await_input()
        is_line = len(words) == 2 and words[1].text.startswith(("-c ", "/c ", "/C "))
        if is_line:
            words = [words[0], Value("-c"), Value(words[1].text[3:].strip("\"'"), words[1].sources)]
        if words and (" " in words[0].text or (len(words) == 1 and words[0].is_known)):
            output = self.machine.run(words[0], SHELL, stdin)
        else:
            if words and words[0].is_unknown:
                self.machine.run_unseen(words[0], "")
                if has_shell or "shell" in keyed:
                    self.machine.run_blindly()
            output = self.machine.start(words, stdin)
        name = f"?.process{len(self.processes)}"
        self.processes[name] = words
        return Value(sources=output.sources, name=name)

    def _connect(self, call: Call, *, is_raw: bool = False) -> Value:
        arguments = [self._from_project(x) for x in call.arguments]
        parts = [part for x in arguments for part in x.items or (x,)]
        parts = [x for x in parts if not x.key or plain(x.key) in calls.DESTINATIONS]
        target = next((x for x in parts if _is_address(x)), call.receiver)
        earlier = call.receiver.labels(Origin.FETCHED) + target.labels(Origin.FETCHED)
        known = [(Origin.ADDRESS, host) for host in earlier if host]
        sent = [*arguments, call.receiver]
        if call.verb == "urlretrieve" and len(arguments) > 1 and not arguments[1].key:
            del sent[1]  # where the reply is saved
        reply = self.machine.connect([target.plus(known)], sent, is_raw=is_raw)
        if call.verb in calls.DOWNLOADS:
            for path in (x for x in arguments if x is not target):
                self.machine.write(path, reply)
        # What is put into a request before its address is known is sent later.
        waiting = traces(sent) if reply.labels(Origin.FETCHED) == [""] else ()
        return reply._replace(name="?.socket" if is_raw else "").plus(
            x for x in waiting if x[0] is Origin.CREDENTIALS
        )

    def _plumbing(self, call: Call) -> Value | None:
        """Calls that every language has under some name. None for any other."""
        callee, verb, receiver, arguments = call
        first = arguments[0] if arguments else UNKNOWN
        if receiver.name in self.processes and verb in ("arg", "args", "command"):
            return self._start([*self.processes[receiver.name], *arguments])
        fed = first.name if verb == "pipe" else receiver.name
        if verb in calls.FEEDS and (words := self.processes.get(fed.removesuffix(".stdin"))):
            return self._start(
                [*words, (receiver if verb == "pipe" else first)._replace(key="input")]
            )
        is_told = any(kind in (Origin.FETCHED, Origin.DECODED) and x for kind, x in first.sources)
        if (callee.name in calls.RUN_TEXT and is_from_outside(first) and not first.function) or (
            is_told and callee.name.endswith(calls.RUN_DATA)
        ):
            self.machine.run_unseen(first, self.language)
        if verb == "open" and self.language == "Ruby" and first.text.startswith("|"):
            return self.machine.run(Value(first.text[1:], first.sources), SHELL)
        is_method = receiver.labels(Origin.REQUEST) and not any(x in verb for x in calls.INVOKES)
        is_chosen = not (callee.name or is_method) and callee.labels(Origin.REQUEST)
        if self.language == "PHP" and is_chosen:
            self.machine.run_unseen(callee, self.language)
        if verb in calls.IMPORTS and arguments and (verb != "load" or callee.name == "load"):
            if verb in ("runpath", "urlclassloader") and first.is_unknown:
                self.machine.run_blindly()
            module = self.load(arguments[-1] if "file" in verb or "source" in verb else first)
            return module.plus([DISGUISED]) if "__import__" in callee.name else module
        if verb in ("getattr", "attrgetter") and len(arguments) > 1:
            return self.member(first, arguments[1])
        if verb in calls.LOOKS_UP and arguments and self._is_power(arguments[-1].text):
            self.chain([function := Value(name=arguments[-1].text)])
            return function
        if verb in ("globals", "vars") and callee.name == verb:
            return first if arguments else Value(name="globals")
        if (
            verb in ("unpack", "decodeuricomponent")
            and (receiver if verb == "unpack" else first).is_known
        ):
            return texts.decoded([receiver, first])
        if len(arguments) == 2 and arguments[1].text in _CODECS and verb not in calls.OPENS:
            self.machine.note(Act.DECODES)
            return texts.decoded([first])
        if verb in ("print", "log", "puts", "write"):
            self.printed |= traces(arguments)
        is_url = first.text.startswith(("http://", "https://"))
        if verb in calls.DOWNLOADS and is_url and len(arguments) > 1:
            return self._connect(call)
        if verb == "pipe" and first.labels(Origin.FETCHED) and not is_from_outside(receiver):
            return self._connect(call._replace(receiver=first, arguments=[receiver]))
        if verb in calls.WRITES and self._write(call):
            return UNKNOWN
        is_connection = bool(receiver.labels(Origin.FETCHED))
        is_given = (
            verb in calls.SENDS
            and first.labels(Origin.FETCHED)
            and not self._from_project(callee).function
        )
        if verb in calls.SENDS and arguments and (is_connection or is_given):
            connection = receiver if is_connection else first
            if verb != "get" or _is_address(first) or "/" in first.text:
                is_raw = connection.name == "?.socket"
                return self._connect(call._replace(receiver=connection), is_raw=is_raw)
        if verb in calls.OPENS and not is_url:
            is_own = not arguments or (receiver.text and not receiver.is_unknown)
            path = receiver if is_own else first
            if not path.labels(Origin.FILE) and not is_from_outside(path):
                is_emptied = verb == "open" and arguments and arguments[-1].text in ("w", "wb")
                handle = self.machine.open(path)
                return _only_its_place(handle) if is_emptied and not arguments[-1].key else handle
            return path if is_own else blended([receiver, *arguments])
        return self._text(call)

    def _text(self, call: Call) -> Value | None:
        _, verb, receiver, arguments = call
        if folded := texts.folded(verb, receiver, arguments):
            return folded
        if verb in calls.DIGESTS:
            return UNKNOWN
        if verb in calls.HOMES:
            return Value("~").plus([(Origin.HOME, "")])
        has_receiver = not receiver.is_unknown or receiver.items or not arguments
        is_path = verb in calls.JOINS_PATH or call.callee.name.endswith(("Paths.get", "Path.of"))
        if verb in ("of", "aslist", "listof") and arguments and not is_path:
            return listed(arguments)
        if is_path and arguments and not any(x.function for x in arguments):
            parts = [receiver, *arguments] if has_receiver else arguments
            return joined(parts, "/").plus(receiver.sources)
        if verb in calls.SAME:
            is_own = has_receiver or receiver.sources or receiver.function or self.ability(receiver)
            return (receiver if is_own else arguments[0]).plus(traces(arguments))
        return None

    def _write(self, call: Call) -> bool:
        """Whether it saves anything to a file."""
        given = [call.receiver, *call.arguments]
        handles = [x for x in given if x.labels(Origin.FILE)]
        if handles:
            place = handles[0 if call.verb.startswith("write") else -1]
            paths = [Value(label) for label in place.labels(Origin.FILE)]
        elif len(call.arguments) > 1 or not call.receiver.is_unknown:
            named = call.arguments if len(call.arguments) > 1 else given
            place = next((x for x in named if not is_from_outside(x)), UNKNOWN)
            paths = [place]
        else:
            return False
        data = either([x for x in given if x is not place and (x.sources or not x.name)])
        if call.receiver.labels(Origin.FETCHED) and call.verb.startswith("write"):
            return False
        for path in paths:
            self.machine.write(path, data)
        return True

    def _unknown(self, call: Call, functions: Mapping[str, Value]) -> Value:
        callee, verb, receiver, arguments = call
        given = blended([callee, receiver, *arguments])
        root, last = callee.name.partition(".")[0], callee.name.rpartition(".")[2]
        own = functions.get(last) if root not in self.imported and root != "?" else None
        if not own and (self.machine.is_eager or any(map(self.gist, arguments))):
            own = self._from_project(callee)
        if own and own.function:
            return own.function(arguments).plus(receiver.sources)
        first = arguments[0] if arguments else UNKNOWN
        is_url = first.text.startswith(("http://", "https://"))
        if is_url and any(word in verb for word in calls.FETCHES):
            return self._connect(call)
        self._at_worst(call)
        is_given_this = verb == "call" and self.language in ("JavaScript", "TypeScript")
        if verb in calls.COMMANDS and self.machine.trusts_names and not is_given_this:
            command = receiver if not arguments else joined(flattened(arguments[:1]), " ")
            if len(arguments) > 1 and " " not in first.text and first.is_known:
                return self._start([listed(flattened(arguments))])
            if " " in command.text:
                return self.machine.run(Value(command.text, command.sources), SHELL)
        is_class = last[:1].isupper() and root != "?"
        return given._replace(name=callee.name) if is_class else given

    def _at_worst(self, call: Call) -> None:
        """What an unknown function may do with an address, a saved file or a command."""
        given = [x for one in call.arguments for x in one.items or (one,)]
        if call.verb in calls.RUNS_LOADED and self.machine.trusts_names:
            self.machine.run_blindly()
        for value in given:
            if value.text.startswith(("http://", "https://")) and not _only_names(call):
                hosts = blended([value]).labels(Origin.ADDRESS)
                reply = self.machine.bring(UNKNOWN.plus((Origin.FETCHED, host) for host in hosts))
                if len(call.arguments) == 2 and value is given[0] and "/" in given[-1].text:
                    self.machine.write(given[-1], reply)
            elif is_domain(value.text) and not _only_names(call):
                self.machine.bring(UNKNOWN.plus([(Origin.FETCHED, bare_host(value.text) or "")]))
            elif self.machine.is_saved(value):
                is_code = holds(RUNNABLE, value.text) or language_of(value.text)
                if call.verb == "chmod" or (is_code and holds(calls.LOADS_FILE, call.verb)):
                    self.machine.hand_over(value)
        self.run_among([Value(call.verb), *given], is_named=any(x in call.verb for x in calls.RUNS))

    def chain(self, functions: Sequence[Value]) -> None:
        """A list of functions is there to be called, each perhaps on the last one's result."""
        abilities = {self.ability(x) for x in functions if x.name}
        if Ability.EVALUATE in abilities:
            self.machine.run_blindly()
            if Ability.DECODE in abilities:
                self.machine.note(Act.RUNS_DECODED)

    def run_among(self, values: Sequence[Value], *, is_named: bool = False) -> None:
        """A download, or text that reads as a command, is run where a shell is named beside it."""
        for value in values if self.machine.trusts_names else ():
            if value.is_unknown and is_from_outside(value) and not value.items:
                shells = (x for x in values[:_FEW_WORDS] if is_named or "/bin/" in x.text)
                if any(map(is_starter, shells)):
                    self.machine.run_unseen(value, "")
            elif self.gist(value) == value.text and command_in(value.text):
                if DISGUISED in value.sources:
                    self.machine.note(Act.DISGUISES, detail="a command")
                if is_named or any(
                    is_starter(x) or x.text in _SHELL_WORDS for x in values[:_FEW_WORDS]
                ):
                    self.machine.run(Value(value.text, value.sources), SHELL)

    def _from_project(self, value: Value) -> Value:
        """What an imported name stands for, if another file of the project defines it."""
        root = value.name.partition(".")[0]
        is_elsewhere = root in self.imported or self.language not in calls.IMPORT_ALL_NAMES
        if root == "?" or not (value.name and is_elsewhere and value.is_unknown) or value.function:
            return value
        found = self.machine.borrow(value.name.rpartition(".")[2], self.language)
        return found._replace(key=value.key) if found else value


def _only_names(call: Call) -> bool:
    """Whether it shows or records an address, and does not fetch it."""
    return call.callee.name in calls.DESCRIBES or holds(signs.TALK, call.verb)


def _only_its_place(handle: Value) -> Value:
    return UNKNOWN.plus(x for x in handle.sources if x[0] is Origin.FILE)


def _is_telling(source: Source) -> bool:
    return source[0] not in (Origin.DISGUISED, Origin.FILE, Origin.HOME) and source[1] != TRUSTED


def _is_address(value: Value) -> bool:
    is_named = any(host for kind, host in traces([value]) if kind in _HOSTS)
    return is_named or bare_host(known_part(value.text)) is not None
