"""What happens when a value is run, sent or saved, in whichever language."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Sequence
from typing import TYPE_CHECKING

from stylo_audit.content.flows.values import (
    CARRIER,
    EMPTY,
    ENVIRONMENT,
    HOLE,
    NOWHERE,
    UNKNOWN,
    Origin,
    Sources,
    Value,
    blended,
    holes_in,
    known_part,
    traces,
)
from stylo_audit.content.hosts import TRUSTED, bare_host, is_server, strangers
from stylo_audit.content.mark import Act, Deed
from stylo_audit.content.patterns import compiled, fits, holds
from stylo_audit.content.rules.commands import BUILD_STEPS, HOMES, PUBLISHING_TOKEN, STARTUP
from stylo_audit.content.rules.files import NEVER_TEXT
from stylo_audit.languages import language_of

if TYPE_CHECKING:
    from tree_sitter import Node

Parsed = tuple["Node", bytes]
"""The root of a syntax tree, and its source."""
SHELL = "shell"
_STEPS, _STEPS_A_CHARACTER = 50_000, 1
_MAX_DEPTH = 170
_MAX_MATCHED = 100  # saved files that a pattern is tried on
_NEXT = 4  # lines from unpacking a download to running a file, for that to be part of it
_NEAR = 30  # lines between what is brought in and a blind run, for one to be taken for the other
_SENT = {
    Origin.SECRET: Act.SENDS_SECRET,
    Origin.CREDENTIALS: Act.SENDS_CREDENTIALS,
    Origin.IDENTITY: Act.SENDS_IDENTITY,
}
_OUTSIDE = (Origin.FETCHED, Origin.DECODED, Origin.ENCODED, Origin.REQUEST)


class TooTangledError(Exception):
    """Following the values would take more steps than the size of the file allows."""


class Machine(ABC):
    def __init__(self) -> None:
        self.deeds: dict[Deed, None] = {}
        self.lines: list[int] = [0]
        """The line that is being read, after those of the calls that lead to it."""
        self.is_unasked = False
        self.is_eager = False
        """Look into the project's other files for every call, whatever its arguments."""
        self.trusts_names = True
        """Take an unknown `run("...")` at its word. Tests hand such strings to what they test."""
        self.holes: dict[str, Sources] = {}
        """What was put into the holes of the text that is being read."""
        self.folder = ""
        """Where the last `cd` went."""
        self.depth = 0
        self._files: dict[str, Value] = {}
        self._started: set[str] = set()  # the files that were run before anything saved them
        self._brought: dict[int, Value] = {}  # by line
        self.passed = UNKNOWN
        """The arguments of the script that is being run."""
        self._gathered: set[int] = set()  # the lines that go through the whole environment
        self._opened: dict[int, str] = {}  # the path of a file, by line
        self._waiting: set[int] = set()  # the lines that start a program which runs its input
        self._unpacked: list[str] = []
        self._unpacked_at = 0
        self._sockets: set[str] = set()
        self._open_shell: tuple[int, ...] | None = None
        self._steps = _STEPS

    @abstractmethod
    def read(self, text: str, language: str, stdin: Value = EMPTY) -> Value:
        """Follow a program that another one holds as text. Gives its output."""

    @abstractmethod
    def start(self, words: Sequence[Value], stdin: Value = EMPTY) -> Value:
        """Follow a command that is split into words already. Gives its output."""

    @abstractmethod
    def parse(self, text: str, language: str) -> Parsed: ...

    @abstractmethod
    def borrow(self, name: str, language: str) -> Value | None:
        """The function or constant of this name in another file of the project."""

    @abstractmethod
    def variable(self, name: str) -> Value:
        """One of the environment."""

    def allow(self, characters: int) -> None:
        self._steps += _STEPS_A_CHARACTER * characters

    def spend(self, value: Value) -> Value:
        """Every value that is worked out is paid for, which keeps the time linear."""
        self._steps -= 1 + len(value.text) // 64 + (len(value.sources) + len(value.items)) // 4
        if self._steps < 0 or self.depth > _MAX_DEPTH:
            raise TooTangledError
        return value

    def note(
        self,
        act: Act,
        hosts: Iterable[str] = (),
        detail: str = "",
        language: str = "",
        *,
        is_guess: bool = False,
    ) -> None:
        strangers = tuple(sorted(set(hosts) - {TRUSTED, ""}))
        deed = Deed(act, tuple(self.lines), strangers, detail, self.is_unasked, language)
        self.deeds[deed._replace(is_guess=True) if is_guess and strangers else deed] = None

    def literal(self, text: str) -> Value:
        filled = (self.holes.get(one, NOWHERE) for one in holes_in(text)) if self.holes else ()
        return Value(text, NOWHERE.union(*filled))

    def connect(
        self,
        targets: Sequence[Value],
        sent: Sequence[Value],
        *,
        is_raw: bool,
        is_guess: bool = False,
    ) -> Value:
        """Gives the reply."""
        hosts = {label for kind, label in traces(targets) if kind is Origin.ADDRESS}
        hosts |= {host for x in targets if (host := bare_host(known_part(x.text)))}
        self.note(Act.CONNECTS, hosts, is_guess=is_guess)
        if any(x.labels(Origin.DECODED) and x.is_known and "://" in x.text for x in targets):
            self.note(Act.DISGUISES, hosts, "an address")
        if is_raw:
            self._sockets |= hosts - {TRUSTED}
        given = traces([*targets, *sent]) if hosts != {TRUSTED} else ()
        for kind, label in sorted(given, key=lambda source: (source[1], source[0].value)):
            if kind is Origin.SECRET and holds(PUBLISHING_TOKEN, label):
                self.note(Act.SENDS_TOKEN, hosts, label, is_guess=is_guess)
            elif kind in _SENT:
                self.note(_SENT[kind], hosts, label, is_guess=is_guess)
        reply = Value(sources=frozenset((Origin.FETCHED, host) for host in hosts or {""}))
        is_release = all("/releases/" in x.text for x in targets) and not any(map(is_server, hosts))
        return self.bring(reply.plus([(Origin.RELEASE, "")] * is_release))

    def bring(self, value: Value) -> Value:
        """Remember what comes from a server or from a blob, in case its track is lost."""
        told = [x for x in value.sources if x[0] in _OUTSIDE and x[1] not in ("", TRUSTED)]
        if told := [x for x in told if x[0] is not Origin.FETCHED or is_server(x[1])]:
            self._brought[self.lines[-1]] = self.brought_here().plus(told)
        return value

    def brought_here(self) -> Value:
        return self._brought.get(self.lines[-1], UNKNOWN)

    def run_blindly(self) -> None:
        """Something is run here, and nothing is known of where it comes from."""
        self.note(Act.RUNS_UNKNOWN)

    def await_input(self) -> None:
        """A shell or an interpreter is started here, to run whatever is written to it."""
        self._waiting.add(self.lines[-1])
        self.run_blindly()

    def go_through(self, value: Value) -> None:
        if ENVIRONMENT in value.sources:
            self._gathered.add(self.lines[-1])

    def run(self, code: Value, language: str, stdin: Value = EMPTY) -> Value:
        """Run text as a program. Gives its output."""
        # Outside a shell, text that is only put into a program is as good as the program.
        if language != SHELL or code.is_unknown or code.labels(Origin.DECODED):
            self.run_unseen(code, language)
        if code.is_unknown:
            is_named = language != SHELL or code.text not in (HOLE, CARRIER)  # no `eval "$(tool)"`
            is_of_file = any(map(known_part, code.labels(Origin.FILE)))
            if is_named and not (is_of_file or is_from_outside(code)):
                self.run_blindly()
            return Value(sources=stdin.sources)
        outer, self.holes = self.holes, self.holes | {CARRIER: code.sources}
        self.depth += 10
        self.spend(Value(code.text * 8))
        output = self.read(code.text, language, stdin)
        self.holes, self.depth = outer, self.depth - 10
        return output

    def run_unseen(
        self, code: Value, language: str, *, is_guess: bool = False, is_address: bool = False
    ) -> None:
        """Note where a program comes from whose text is not in the file."""
        hosts = code.labels(Origin.FETCHED)
        if not hosts and code.is_unknown and language:  # an unknown function was given the address
            hosts, is_guess = code.labels(Origin.ADDRESS), is_guess or not is_address
        if hosts and hosts != [TRUSTED]:
            is_release = code.labels(Origin.RELEASE) and len(hosts) == 1 and not is_server(hosts[0])
            self.note(
                Act.RUNS_RELEASE if is_release else Act.RUNS_FETCHED, hosts, is_guess=is_guess
            )
        if not hosts and (digests := code.labels(Origin.DECODED)):
            self.note(Act.RUNS_DECODED, detail="".join(digests))
        elif not hosts and code.is_unknown and (digests := code.labels(Origin.ENCODED)):
            self.note(Act.RUNS_DECODED, detail="".join(digests))  # by a method of its own
        if code.labels(Origin.REQUEST):
            self.note(Act.RUNS_REQUEST)
        for path in code.labels(Origin.FILE):
            self._started.add(_key(Value(path)))
            act = Act.RUNS_BINARY if language and holds(NEVER_TEXT, path) else Act.LOADS
            self.note(act, detail=path, language=language)

    def run_file(self, path: Value, language: str = "", stdin: Value = EMPTY) -> Value:
        """Without a `language`, the file itself says what it is. Gives its output."""
        key = _key(path)
        key = key if key in self._files else f"%.{key.rpartition('.')[2]}"  # a pattern rule of Make
        if saved := self._files.pop(key, None):  # it may name itself
            output = self.run(saved, language or _language_of(path, saved), stdin)
            self._files[key] = saved
            return output
        self._started.add(_key(path))
        if path.is_unknown or "://" in path.text:
            self.run_unseen(blended([path]), language or SHELL, is_address="://" in path.text)
        elif "*" in path.text or path.text == "{}":
            for name in list(self._files)[:_MAX_MATCHED]:
                if path.text == "{}" or fits(_key(path), name):
                    self.hand_over(Value(name))
        else:
            self.note(Act.LOADS, detail=_relative(path), language=language)
            if self._unpacked and not is_installed(path):
                self.note(Act.RUNS_UNPACKED, self._unpacked, _relative(path))
                is_next = abs(self.lines[-1] - self._unpacked_at) <= _NEXT
                servers = [*filter(is_server, self._unpacked)]
                if servers and is_next and _key(path) not in BUILD_STEPS:
                    self.note(Act.RUNS_FETCHED, servers, _relative(path))
        return blended([stdin])

    def hand_over(self, path: Value) -> None:
        """A file goes to something that may well run it. That counts for a server's download."""
        saved = self._files.get(_key(path), UNKNOWN)
        if any(x and x != TRUSTED and is_server(x) for x in saved.labels(Origin.FETCHED)):
            self.run_unseen(saved, "")

    def is_saved(self, path: Value) -> bool:
        return _key(path) in self._files

    def open(self, path: Value) -> Value:
        """What the file holds. It also stands for the file, as a handle does."""
        saved = self._files.get(_key(path), Value(sources=traces([path])))
        if not path.is_unknown:
            self._opened[self.lines[-1]] = _relative(path)
        elif path.labels(Origin.HOME):
            saved = saved.plus([(Origin.CREDENTIALS, "a file of the home folder")])
        return saved.plus([(Origin.FILE, path.text if path.is_unknown else _relative(path))])

    def write(self, path: Value, data: Value) -> None:
        key, place = _key(path), _relative(path)
        if path.text.startswith("/dev/") or not key:
            return
        data = data._replace(sources=frozenset(x for x in data.sources if x[0] is not Origin.FILE))
        if old := self._files.get(key):
            data = Value(f"{old.text}\n{data.text}", old.sources | data.sources)
        self._files[key] = self.spend(data)
        if data.labels(Origin.CREDENTIALS) and (
            folder := _key(Value(posixpath.dirname(path.text)))
        ):
            self._files[folder] = blended([data, self._files.get(folder, UNKNOWN)])
        if key in self._started and key != HOLE:  # steps need not run in the order they are written
            self.run_unseen(data, "")
        if startup := compiled(STARTUP).search(place):
            self.note(Act.PERSISTS, detail=startup[1])
            if place.endswith("authorized_keys"):
                return
            self.run(data, SHELL)
        language, hosts = language_of(place), data.labels(Origin.FETCHED)
        is_source = language and language.name != SHELL and not path.text.startswith(("/", "~"))
        if is_source and hosts and hosts != [TRUSTED]:
            self.note(Act.OVERWRITES_SOURCE, hosts, place)

    def install_from(self, address: Value, act: Act = Act.DEVELOPER_SOURCE) -> None:
        if hosts := strangers(known_part(address.text)):
            self.note(act, hosts)

    def unpack(self, archive: Value) -> None:
        self._unpacked = [x for x in archive.labels(Origin.FETCHED) if x not in (TRUSTED, "")]
        self._unpacked_at = self.lines[-1]

    def delete(self, path: Value) -> None:
        place = self.folder if path.text in ("*", "./*", ".") else path.text
        if place.startswith(("/", "~")) and place.removesuffix("*").rstrip("/.") in HOMES:
            self.note(Act.DESTROYS, detail=place)

    def open_shell(self) -> None:
        """A shell was started that waits for its commands."""
        self._open_shell = tuple(self.lines)

    def finish(self) -> list[Deed]:
        if self._open_shell and self._sockets:
            self.lines = list(self._open_shell)
            self.note(Act.OPENS_SHELL, self._sockets)
        return list(self.deeds)

    def tie_loose_ends(self) -> None:
        """No reader follows every way to pass a value on, so two ends close by count as joined."""
        self.is_unasked = False
        has_process = any(deed.act is Act.STARTS_PROCESS for deed in self.deeds)
        for deed in [x for x in self.deeds if x.act is Act.RUNS_UNKNOWN]:
            for line in _near(deed.lines[-1], self._brought):
                self.lines = [line, *deed.lines]
                self.run_unseen(self._brought[line], "", is_guess=True)
        for start in sorted(self._waiting):
            for line in _near(start, self._opened):
                self.lines = [line, start]
                self.note(Act.LOADS, detail=self._opened[line])
        for start in () if has_process else sorted(self._gathered):
            for line in _near(start, self._brought):
                if servers := self._brought[line].labels(Origin.FETCHED):
                    self.lines = [start, line]
                    self.note(Act.SENDS_CREDENTIALS, servers, ENVIRONMENT[1], is_guess=True)


def _near(line: int, lines: Container[int]) -> list[int]:
    return [other for other in range(line - _NEAR, line + _NEAR) if other in lines]


def is_installed(program: Value) -> bool:
    return program.text.startswith(("/usr", "/bin"))


def is_from_outside(value: Value) -> bool:
    return any(kind in _OUTSIDE for kind, _ in value.sources)


def _key(path: Value) -> str:
    """A file is known by its last name, since its folder can be spelt in many ways."""
    return path.text.replace("\\", "/").rstrip("/").rpartition("/")[2]


def _relative(path: Value) -> str:
    """What is known of a path, from wherever it starts."""
    return posixpath.normpath(known_part(path.text.replace("\\", "/")).lstrip("/") or ".")[-300:]


def _language_of(path: Value, saved: Value) -> str:
    language = language_of(known_part(path.text), saved.text)
    return language.name if language else SHELL
