"""Takes the programs out of workflows, manifests and build files, as their own tools would."""

import json
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import lru_cache
from typing import Any, NamedTuple

from stylo_audit.content.entries import ManifestEntry, TooBigError, entries, has_format
from stylo_audit.content.mark import Role
from stylo_audit.content.patterns import compiled, holds
from stylo_audit.content.roles import is_named, role_of
from stylo_audit.content.rules import manifests, signs
from stylo_audit.content.rules.calls import OTHER
from stylo_audit.content.words import abilities, command_in

_Table = dict[str, list[ManifestEntry]]
_SHELL = "shell"
_LANGUAGES = {"python": "Python", "node": "JavaScript", "ruby": "Ruby", "perl": OTHER}
_QUIET = "\t @+-"  # what Make takes off the start of a command
_MAKE_DEPTH, _LONG, _LONGEST_NAME, _FEW_FILES = 5, 2_000, 100, 8
_MAKE_CALL = r"\$[({]call\s+([\w.-]+)\s*,((?:[^(){}]|[({][^(){}]*[)}])*)[)}]"
_MAKE_RUNS = ("$(shell", "$(eval", "$(call")
_MAKE_INCLUDE = r"\s*[-s]?include\s+(.*)"
_HERE_DOCUMENT = r"""<<-?\s*["']?(\w+)["']?"""
_OUTER_INSTRUCTIONS = r"(?i)^(?:(?:ONBUILD|HEALTHCHECK)\s+(?:--\S+\s+)*)+"
_CMAKE_STRING = r'"(?:[^"\\]|\\.)*"'
_CMAKE_CALL = rf'(?ms)^[ \t]*(\w+)[ \t]*\(((?:{_CMAKE_STRING}|\\.|[^()"\\])*)\)'
_MAKE_ASSIGNMENT = r"(?:export |override )?\s*([\w.-]+)\s*(?:::?|[?+]|(!))?=\s*(.*)"


class Script(NamedTuple):
    text: str
    line: int = 1
    language: str = _SHELL
    is_unasked: bool = False
    variable: str = ""
    """If given, the text is no program, but this variable's value for the programs."""
    dialect: str = ""
    """The grammar to parse it with, if not the language's usual one."""


def scripts_in(path: str, text: str, is_hook: Callable[[ManifestEntry], bool]) -> list[Script]:
    """For a file in no language that is parsed here. Raises what `entries` raises."""
    if has_format(path):
        found = entries(path, text)
        exported = _npm_settings(found) if is_named(path, r"(^|/)package\.json$") else ()
        return [*exported, *_declared(found, is_hook, role_of(path) >= Role.BUILD)]
    read = next((read for pattern, read in _READERS if is_named(path, pattern)), _unknown)
    return list(read(text))


def _declared(
    found: Sequence[ManifestEntry], is_hook: Callable[[ManifestEntry], bool], is_automatic: bool
) -> Iterator[Script]:
    """The variables come first, since they hold wherever they are written.

    In a file that tools act on, whatever reads as a command is taken for one under any key.
    """
    tables: dict[int, _Table] = defaultdict(lambda: defaultdict(list))
    for entry in found:
        tables[entry.table][entry.key.rpartition("/")[2].lower()].append(entry)
    yield from (_variable(entry) for entry in found if _kind(entry.key) == "variable")
    yield from (_variable(x) for x in found if _is_input(x))
    shells = [entry for entry in found if entry.key.endswith("defaults/run/shell")]
    for entry in found:
        table = tables[entry.table]
        if shells and entry.key.endswith("/run"):
            table.setdefault("shell", shells)
        if entry.key.endswith("/with/url") and entry is table["url"][0]:
            yield _request(entry, table)
        elif entry.value and _kind(entry.key) == "command":
            yield from _commands(entry, table, is_unasked=is_hook(entry))
        elif entry.value and is_hook(entry):  # its own rule says how much the trigger matters
            yield from _commands(entry, table, is_unasked=False)
        elif is_automatic and _may_run(entry):
            yield Script(entry.value, entry.line)


def _is_input(entry: ManifestEntry) -> bool:
    """A secret or an address that is given to an action or to another workflow."""
    return ("secrets" in entry.value or "://" in entry.value) and "/with/" in entry.key


def _may_run(entry: ManifestEntry) -> bool:
    if not command_in(entry.value):
        return False
    return not (_kind(entry.key) or holds(signs.TALK, entry.key.rpartition("/")[2]))


def _variable(entry: ManifestEntry) -> Script:
    name, value = entry.key.rpartition("/")[2], entry.value
    if name.lower() in ("env", "environment", "global") and "=" in value:  # a list of NAME=value
        name, _, value = value.partition("=")
    return Script(value, entry.line, variable=name or "_")


def _npm_settings(found: Sequence[ManifestEntry]) -> Iterator[Script]:
    """npm hands a package's `config` to its scripts as variables, and runs those by name."""
    for entry in found:
        if entry.key.startswith("scripts/"):
            yield Script(entry.value, entry.line, variable=f"script {entry.key[8:]}")
        if entry.key.startswith("config/"):
            name = "npm_package_" + entry.key.replace("/", "_")
            yield Script(entry.value, entry.line, variable=name)


def _request(address: ManifestEntry, inputs: _Table) -> Script:
    """An action that is given an address is taken to post its other inputs there."""
    sent = " ".join(x.value for entries in inputs.values() for x in entries if "${{" in x.value)
    return Script(f"curl {_quoted(address.value)} -d {_quoted(sent + ' ')}", address.line)


def _commands(entry: ManifestEntry, table: _Table, *, is_unasked: bool) -> Iterator[Script]:
    parts = [table[key] for key in manifests.COMMAND_PARTS if key in table]
    if parts and entry is parts[0][0] and sum(map(len, parts)) > 1:
        words = [_quoted(word.value) for part in parts for word in part]
        yield Script(" ".join([entry.value, *words[1:]]), entry.line, is_unasked=is_unasked)
    if " " in entry.value or not entry.key.endswith(("args", "argument")):
        for language in _languages(entry, table):
            yield Script(entry.value, entry.line, language, is_unasked)


@lru_cache(maxsize=4096)
def _kind(key: str) -> str:
    if holds(manifests.VARIABLES, key):
        return "variable"
    if key.rpartition("/")[2] in manifests.LABELS:
        return ""
    return "command" if holds(manifests.COMMANDS, key) else ""


def _quoted(word: str) -> str:
    return '"{}"'.format(word.replace('"', '\\"')) if " " in word else word


def _languages(entry: ManifestEntry, table: _Table) -> list[str]:
    if entry.key.endswith("/with/script"):  # for github-script, or for an action's own shell
        return ["JavaScript", _SHELL]
    shells = {_language_of(x.value[:20]) for x in table.get("shell", ())[:_FEW_FILES]}
    named = sorted(shells) if shells - {_SHELL} else []
    is_powershell = compiled(r"(?i)\biex\b|invoke-|downloadstring").search(entry.value)
    return named or ([_SHELL, OTHER] if is_powershell else [_SHELL])


def _language_of(shell: str) -> str:
    return next((language for name, language in _LANGUAGES.items() if name in shell), _SHELL)


def _logical_lines(text: str, escape: str = "\\") -> Iterator[tuple[int, str]]:
    parts: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if parts and line.lstrip().startswith("#"):
            parts.append("")
            continue
        parts.append(line.removesuffix(escape))
        if not line.endswith(escape) or line.startswith("#"):
            yield number + 1 - len(parts), "".join(parts)
            parts = []


class _MakeVariables:
    def __init__(self, size: int) -> None:
        self.values = {"SHELL": "sh"}
        self._room = 100_000 + 10 * size

    def expanded(self, line: str) -> str:
        for _ in range(_MAKE_DEPTH if "$" in line else 0):
            was, line = line, compiled(_MAKE_CALL).sub(self._called, line)
            line = compiled(r"\$\$|\$[({]([\w.-]+)[)}]").sub(self._value, line)
            if line == was:
                break
        return line.replace("$$", "$").replace("$(shell ", "$(")

    def with_files(self, line: str, files: dict[str, list[str]]) -> str:
        def named(found: Any) -> str:
            names = (x[-_LONGEST_NAME:] for x in files.get(found[1] or found[2], ()))
            return self._paid(" ".join(names)) or found[0]

        return str(compiled(r"\$\$|\$([@<^])|\$[({]([@<^])[)}]").sub(named, line))

    def _value(self, found: Any) -> str:
        unset = found[0] if found[1] is None else f"${{{found[1]}}}"
        return self._paid(self.values.get(found[1], unset))

    def _called(self, found: Any) -> str:
        arguments = {str(at): text for at, text in enumerate(found[2].split(","), 1)}

        def argument(place: Any) -> str:
            number = place[1] or place[2]
            return self._paid(arguments.get(number, "") if number else place[0])

        body = self._paid(self.values.get(found[1], found[0]))
        return str(compiled(r"\$\$|\$(\d)|\$[({](\d+)[)}]").sub(argument, body))

    def _paid(self, text: str) -> str:
        self._room -= len(text)
        if self._room < 0:
            raise TooBigError
        return text


def _makefile(text: str) -> Iterator[Script]:
    make = _MakeVariables(len(text))
    variables, defined, target = make.values, "", ""
    recipes: list[tuple[int, str, str]] = []
    includes: list[tuple[int, str]] = []
    rules: list[str] = []
    for number, line in _logical_lines(text):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if defined or line.startswith("define "):
            if defined and line.strip() != "endef":
                variables[defined] = f"{variables.get(defined, '')[:_LONG]}\n{line.lstrip(_QUIET)}"
            defined = "" if line.strip() == "endef" else defined or line[7:].strip(" =:")
        elif line[0] != "\t" and (assigned := compiled(_MAKE_ASSIGNMENT).match(line.strip())):
            name, value = assigned[1], f"$(shell {assigned[3]})" if assigned[2] else assigned[3]
            old = variables.get(name, "")[:_LONG]
            is_kept = "+=" in line or "://" in old  # either may hold, after a condition
            variables[name] = f"{old} {value}" if is_kept else value
            recipes += [(number, "", f": {value}")] * ("$(shell" in value)
        elif "$(shell" not in line and (include := compiled(_MAKE_INCLUDE).match(line)):
            includes.append((number, include[1]))
        elif line[0] in "\t ":
            recipes.append((number, target, line.lstrip(_QUIET)))
        else:
            target = line.partition(":")[0].strip()[:_LONG] if ":" in line else target
            rules.append(line.partition(";")[0])
            if ";" in line or any(word in line for word in _MAKE_RUNS):
                recipes.append((number, target, line.partition(";")[2] or f": {line}"))
    # A variable may be set below the line that uses it.
    included = {name: number for number, names in includes for name in make.expanded(names).split()}
    if holds(r"\b(?:curl|wget)\b", text):  # one rule may pass a download to another
        with suppress(TooBigError):  # long lists of files must not keep the recipes from being read
            recipes = _as_made(copy(make), rules, recipes)
    exported = (x[7:].strip() for x in rules if x.startswith("export "))
    yield from (Script(variables[x], variable=x) for x in dict.fromkeys(exported) if x in variables)
    words = set()
    for number, target, recipe in recipes:
        line = make.expanded(recipe)
        if "$@" in line:
            made = make.expanded(target) if included else ""
            line = line.replace("$@", made[-_LONGEST_NAME:] if made in included else "${target}")
        words.update(line.replace(">", " ").replace(")", " ").replace(";", " ").split())
        yield Script(line.lstrip(_QUIET), number, _language_of(variables["SHELL"]))
    # Make runs the recipe of a file that it includes, and then reads the result.
    is_made = any("%." in word for word in words)  # perhaps, by a pattern
    yield from (Script(f". {x}", number) for x, number in included.items() if is_made or x in words)


def _as_made(
    make: _MakeVariables, rules: Sequence[str], recipes: Sequence[tuple[int, str, str]]
) -> list[tuple[int, str, str]]:
    """The recipes after those of their prerequisites, with `$@`, `$<` and `$^` filled in."""
    needs: dict[str, list[str]] = defaultdict(list)
    for rule in rules:
        target, _, needed = rule.partition(":")
        needs[make.expanded(target.strip())] += make.expanded(needed).replace("|", " ").split()
    lines = defaultdict(list)
    for number, target, recipe in recipes:
        lines[make.expanded(target)].append((number, target, recipe))
    ordered, seen = [], set()
    pending = [(name, False) for name in reversed(lines)]
    while pending:
        name, is_ready = pending.pop()
        if is_ready:
            files = {"@": [name], "<": needs[name][:1], "^": needs[name][:_FEW_FILES]}
            ordered += [(n, x, make.with_files(line, files)) for n, x, line in lines[name]]
        elif name not in seen:
            seen.add(name)
            pending += [(name, True), *((x, False) for x in reversed(needs[name]))]
    return ordered


def _cmake(text: str) -> Iterator[Script]:
    """Its variables, downloads and commands as shell, so that a saved file is followed."""
    yield from _unknown(text)
    line, done = 1, 0
    for call in compiled(_CMAKE_CALL).finditer(text) if holds("DOWNLOAD|curl|wget", text) else ():
        line, done = line + text.count("\n", done, call.start()), call.start()
        found = compiled(rf'(?s:{_CMAKE_STRING})|#.*|[^\s"]+').findall(call[2])
        words = [x if x[0] == '"' else f'"{x}"' for x in found if x[0] != "#"]
        name = call[1].lower()
        if name == "set" and len(words) > 1 and words[0].strip('"').isidentifier():
            yield Script("{}={}".format(words[0].strip('"'), words[1]), line)
        elif name == "file" and len(words) > 2 and words[0] == '"DOWNLOAD"':
            yield Script(f"curl {words[1]} -o {words[2]}", line)
        elif name == "include" and words:
            yield Script(f"cmake -P {words[0]}", line)
        elif commands := " ".join(words).split('"COMMAND"')[1:]:
            yield Script(("|" if name == "execute_process" else ";").join(commands), line)


def _dockerfile(text: str) -> Iterator[Script]:
    lines, room, shell = text.split("\n"), 100_000 + 10 * len(text), ""
    escape = "`" if holds(r"(?im)^#\s*escape\s*=\s*`", text) else "\\"
    for number, line in _logical_lines(text, escape):
        word, rest = _instruction(line)
        if opening := word in ("RUN", "COPY") and compiled(_HERE_DOCUMENT).search(rest):
            body = _here_document(lines, number, opening[1])
            if (room := room - len(body)) < 0:
                raise TooBigError
            if body.endswith(f"\n{opening[1]}"):
                yield Script(_with_document(word, rest, opening[0], body), number)
        if word in ("RUN", "CMD", "ENTRYPOINT", "SHELL"):
            language = _language_of(shell)
            with suppress(ValueError, TypeError, RecursionError):
                if rest.startswith("["):
                    rest, language = shlex.join(json.loads(rest)), _SHELL
            shell = rest if word == "SHELL" else shell
            yield Script(rest.encode(errors="replace").decode(), number, language)
        elif word in ("ENV", "ARG"):
            yield Script(rest if "=" in rest else rest.replace(" ", "=", 1), number)
        elif word == "ADD" and ("://" in rest or (rest[:1] == "$" and "://" in text)):
            address, _, target = rest.partition(" ")
            yield Script(f"curl {address} -o {target.strip().rstrip('/')}; wget {address}", number)
        elif word == "COPY" and "--from" in line:
            yield Script(f"cp {rest}", number)
        elif word not in manifests.DOCKER_WORDS and not word.startswith("#"):
            yield Script(line, number)  # a line of a here-document, whatever reads it


def _instruction(line: str) -> tuple[str, str]:
    """Its word, and what follows its options. One that holds another stands for that one."""
    line = compiled(_OUTER_INSTRUCTIONS).sub("", line.strip(), 1)
    word, _, rest = line.replace("\t", " ").partition(" ")
    return word.upper(), compiled(r"^\s*(?:--\S+\s+)*").sub("", rest, 1)


def _here_document(lines: Sequence[str], number: int, last: str) -> str:
    """What follows the instruction on this line, up to the word that ends it or the file's end."""
    while number < len(lines) and lines[number - 1].endswith("\\"):
        number += 1
    end = next((at for at in range(number, len(lines)) if lines[at].strip() == last), None)
    return "\n".join(lines[number:] if end is None else [*lines[number:end], last])


def _with_document(word: str, rest: str, opening: str, body: str) -> str:
    """The shell for an instruction that is given a here-document."""
    if word == "COPY":
        return f"cat {opening} > {rest.split()[-1]}\n{body}\n"
    if rest.strip() == opening and body.startswith("#!"):
        rest = body[2:].partition("\n")[0] + f" {opening}"
    return f"{rest}\n{body}\n"


def _settings(text: str) -> Iterator[Script]:
    """Any value of an INI file may be a command, and so may a line that continues one."""
    for number, line in _logical_lines(text):
        value = line if line[:1].isspace() else line.partition("=")[2]
        if value.strip() and not line.lstrip().startswith(("#", ";")):
            yield Script(value.strip(), number)


def _xcode(text: str) -> Iterator[Script]:
    phases, line, done = [], 1, 0
    for found in compiled(r'(\w+) = "((?:[^"\\]|\\(?s:.))*)"').finditer(text):
        line, done = line + text.count("\n", done, found.start()), found.start()
        value = found[2].replace("\n", "").replace('\\"', '"').replace("\\n", "\n")
        if found[1] in ("shellScript", "script"):
            phases.append(Script(value, line, is_unasked=True))
        elif found[1].isupper():
            yield Script(value, line, variable=found[1])
    yield from phases


def _python_paths(text: str) -> Iterator[Script]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("import"):
            yield Script(line, number, "Python", is_unasked=True)


def _gyp(text: str) -> Iterator[Script]:
    for number, line in enumerate(text.split("\n"), 1):
        if command := compiled(r"<!@?\((.*)\)").search(line):
            yield Script(command[1], number, is_unasked=True)
        elif compiled(r"action[\"']\s*:").search(line):
            words = compiled(r"[\"']([^\"']*)[\"']").findall(line.partition(":")[2])
            yield Script(shlex.join(words), number, is_unasked=True)


def _command_lines(text: str) -> Iterator[Script]:
    """Without a `#!` line, a file with no suffix is mostly a note or a list."""
    if holds(signs.COMMAND, text) or ("://" in text and holds(signs.STARTS_WITH_CODE, text)):
        yield Script(text)
    yield from _unknown(text)


def _unknown(text: str) -> Iterator[Script]:
    if abilities(text, None) or holds(signs.COMMAND, text):
        yield Script(text, language=OTHER)


_READERS: tuple[tuple[str, Callable[[str], Iterator[Script]]], ...] = (
    (r"(^|/)((gnu)?makefile(\.(am|in))?|\.?justfile|debian/rules)$|\.ma?k$", _makefile),
    (r"(^|/)(docker|container)file[^/]*$|\.dockerfile$", _dockerfile),
    (r"(^|/)(pytest|mypy)\.ini$", _unknown),  # the paths in these are not commands
    (r"\.(ini|cfg|conf|service|desktop|npmrc|gitconfig|gitmodules)$", _settings),
    (r"(^|/)cmakelists\.txt$|\.cmake$", _cmake),
    (r"\.pbxproj$", _xcode),
    (r"\.pth$", _python_paths),
    (r"\.gypi?$", _gyp),
    (r"\.(ps[dm]?1|bat|cmd|fish|csh|m4|ac|spec|nix)$|(^|/)\.?[^./]*$", _command_lines),
)
