"""What a command does, given its words and its input. `rules.commands` names the programs."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from stylo_audit.content.flows import texts
from stylo_audit.content.flows.machine import SHELL, Machine, is_from_outside, is_installed
from stylo_audit.content.flows.values import (
    EMPTY,
    ENVIRONMENT,
    UNKNOWN,
    Origin,
    Value,
    blended,
    coming_from,
    joined,
    known_part,
    variable,
)
from stylo_audit.content.hosts import bare_host, is_domain
from stylo_audit.content.mark import Act
from stylo_audit.content.patterns import fits, holds
from stylo_audit.content.rules import commands, signs
from stylo_audit.content.rules.calls import OTHER
from stylo_audit.content.words import command_in

Words = Sequence[Value]
_STDIN = ("-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")
_PLAIN_STARTERS = commands.STARTERS - {"at", "batch"}
_OUTPUTS = ("-o", "-out", "--out", "--output")


def start(machine: Machine, words: Words, stdin: Value) -> Value:
    """Gives what the command prints."""
    if not words:
        return EMPTY
    program, arguments, name = words[0], words[1:], _name(words[0])
    machine.spend(Value(items=tuple(words)))
    if any(map(machine.is_saved, words[:2])):
        machine.passed = blended(arguments)
    if machine.is_saved(program) or (program.is_unknown and is_from_outside(program)):
        return machine.run_file(program, "", stdin)
    if "/" in program.text and "://" not in program.text and not is_installed(program):
        machine.run_file(program, "", stdin)  # whichever program it is named after
    is_shell_like = _has(arguments[:1], "-c") or (is_from_outside(stdin) and not arguments)
    if program.is_unknown and is_shell_like:  # such as "$0", or a variable that is set elsewhere
        name = "sh"
    if program.is_known and program.labels(Origin.DECODED):
        machine.run_unseen(program, SHELL)
    if name in commands.INSTALLERS or (name == "python" and _has(arguments, "pip")):
        _install(machine, arguments)
    if name in commands.WRAPPERS:
        return _wrapped(machine, name, arguments, stdin)
    if name in commands.STARTERS:
        return _interpret(machine, name, arguments, stdin)
    if name in commands.EVALUATORS:
        machine.note(Act.EVALUATES)
        code = arguments[:1] if name == "trap" else arguments
        return machine.run(joined(code, " ") if code else stdin, SHELL, stdin)
    if name in ("source", ".") and arguments:
        return _script(machine, arguments[0], SHELL, stdin)
    if name in commands.FETCHERS:
        return _fetch(machine, name, arguments, stdin)
    if name in commands.SOCKETS or name in commands.LOOKUPS or _has(arguments[:1], "s_client"):
        return _connect(machine, name, arguments, stdin)
    if (output := _utility(machine, name, arguments, stdin)) is not None:
        return output
    return _other(machine, words, stdin)


def _name(program: Value) -> str:
    name = known_part(program.text).replace("\\", "/").rpartition("/")[2].lower()
    name = name.removesuffix(".exe").removeprefix("@")  # as Composer and batch files write it
    if ("*" in name or "?" in name) and len(name) < 9:
        name = next((x for x in ("sh", "bash", "curl", "wget") if fits(name, x)), name)
    if name.startswith(commands.LOADERS):
        return "exec"
    plain = name.rstrip("0123456789.")
    return plain if plain in commands.INTERPRETERS or plain == "pip" else name


def is_starter(word: Value) -> bool:
    """Whether it names a shell or an interpreter, and is no common word besides."""
    is_other = "://" in word.text or word.text.rpartition("/")[2] == "*"  # all files of a folder
    return len(word.text) < 40 and not is_other and _name(word) in _PLAIN_STARTERS


def _has(words: Words, *wanted: str) -> bool:
    return any(word.text in wanted for word in words)


def _operands(words: Words) -> list[Value]:
    return [word for word in words if not word.text.startswith("-")]


def _flags(words: Words) -> str:
    return " ".join(word.text for word in words if word.text.startswith("-"))


def _wrapped(machine: Machine, name: str, words: Words, stdin: Value) -> Value:
    if name == "command" and _has(words[:1], "-v", "-V"):
        return words[-1]
    if name == "env" and _has(words[:1], "-S"):
        return machine.run(joined(words[1:], " "), SHELL, stdin)
    if name == "npx":
        _install(machine, [Value("install"), *words])
    at = 0
    while at < len(words):
        text, following = words[at].text, words[at + 1 : at + 2]
        if text in commands.WRAPPER_OPTIONS and following and not is_starter(following[0]):
            at += 1
        elif not (text.startswith("-") or "=" in text or text[:1].isdigit()):
            break
        at += 1
    rest = list(words[at:])
    if not rest:
        if name == "sudo":  # `sudo -s` is a shell
            return _interpret(machine, "sh", [], stdin)
        return Value(sources=frozenset({ENVIRONMENT})) if name == "env" else stdin
    if name == "xargs":
        rest, stdin = [stdin if x.text in ("{}", "%") else x for x in rest] + [stdin], EMPTY
    machine.depth += 1
    output = machine.start(rest, stdin)
    machine.depth -= 1
    return output


def _interpret(machine: Machine, name: str, words: Words, stdin: Value) -> Value:
    """A shell or an interpreter runs the text of an option, or else a file, or else its input."""
    machine.note(Act.STARTS_PROCESS)
    language = commands.INTERPRETERS.get(name, OTHER if name in commands.POWERSHELLS else SHELL)
    for at, word in enumerate(words):
        option, rest = word.text.lower(), words[at + 1 :]
        if name in commands.POWERSHELLS and option.startswith(("-enc", "-ec")) + (option == "-e"):
            return machine.run(texts.decoded(rest[:1]), OTHER)
        if _gives_code(name, option) and rest and rest[0].text not in _STDIN:
            is_whole_line = name == "cmd" or name in commands.POWERSHELLS
            code = joined(rest, " ") if is_whole_line else (_operands(rest) or rest)[0]
            if code.is_unknown and not code.sources:
                machine.run_blindly()
            return machine.run(code, language, stdin)
        if option == "-m" and language == "Python":
            return _other(machine, rest, stdin) if rest else UNKNOWN
        if option == "-s" and language == SHELL:
            break
        is_value = at > 0 and words[at - 1].text in ("-o", "-euo", "-eo", "-W", "-X", "-cp")
        if not (option.startswith(("-", "+")) or is_value or option in ("run", name)):
            if name in ("su", "at"):
                continue
            return _script(machine, word, "" if name == "java" else language, stdin)
    if _has(words, "--version", "-V", "-v") and not stdin.text:
        return UNKNOWN
    if language == SHELL and (not stdin.text or stdin.labels(Origin.FILE) or _has(words, "-i")):
        machine.open_shell()
    return machine.run(stdin, language) if stdin.text else UNKNOWN


def _gives_code(name: str, option: str) -> bool:
    if name in commands.SHELLS:
        return option in ("/c", "/k") or (option[:1] == "-" != option[1:2] and "c" in option)
    if commands.INTERPRETERS.get(name) == "Python":
        return option[:1] == "-" != option[1:2] and option.endswith("c")
    return option in ("-e", "--eval", "eval", "-p", "--print", "-c", "-command") or (
        name == "php" and option == "-r"
    )


def _script(machine: Machine, path: Value, language: str, stdin: Value) -> Value:
    if path.text in _STDIN:
        return machine.run(stdin, language)
    if language and path.is_unknown and not (path.sources or path.name or machine.is_saved(path)):
        machine.run_blindly()
    return machine.run_file(path, language, stdin)


def _fetch(machine: Machine, name: str, words: Words, stdin: Value) -> Value:
    name = name if name in commands.VALUE_OPTIONS else ""
    targets, sent, output = [], [], None
    keeps_name = name == "wget"
    for option, value in _options(words, commands.VALUE_OPTIONS[name]):
        if option == commands.OUTPUT_OPTIONS[name] or option in commands.LONG_OUTPUTS:
            output = value
        elif option in ("O", "--remote-name") and name == "curl":
            keeps_name = True
        elif option in ("", "x", "--url", "--proxy"):
            targets.append(value)
        elif option == "K" and name == "curl":
            settings = stdin if value.text == "-" else machine.open(value)
            targets.append(Value(settings.text.replace(" ", ""), settings.sources))
        elif "@" in value.text or option in ("T", "--upload-file", "--post-file", "--body-file"):
            path = Value(value.text.rpartition("@")[2], value.sources)
            sent += [value, stdin if path.text in _STDIN else machine.open(path)]
        else:
            sent.append(value)
    reply = machine.connect(targets, sent, is_raw=False)
    if output is None and keeps_name:
        for target in targets:
            machine.write(Value(target.text.partition("?")[0].rpartition("/")[2]), reply)
    elif output is None or output.text in ("-", "/dev/stdout"):
        return reply
    else:
        machine.write(output, reply)
    return EMPTY


def _options(words: Words, takes_value: str) -> Iterator[tuple[str, Value]]:
    """Each option with its value, and each operand under the empty option."""
    rest = list(reversed(words))
    while rest:
        word = rest.pop()
        long, equals, attached = word.text.partition("=")
        if long.lower() in commands.LONG_OUTPUTS | commands.LONG_VALUES or long.startswith("--"):
            if equals:
                yield long, Value(attached, word.sources)
            elif rest and long.lower() in commands.LONG_OUTPUTS | commands.LONG_VALUES:
                yield long.lower(), rest.pop()
            else:
                yield long, EMPTY
        elif word.text.startswith("-") and long.lower() != "-uri":
            for at, letter in enumerate(word.text[1:], 2):
                if letter in takes_value:
                    attached = word.text[at:]
                    has_next = rest and not attached
                    yield letter, rest.pop() if has_next else Value(attached, word.sources)
                    break
                yield letter, EMPTY
        else:
            yield "", word


def _connect(machine: Machine, name: str, words: Words, stdin: Value) -> Value:
    is_raw = name in commands.SOCKETS
    if is_raw and (_has(words, "-e", "-c", "--exec") or "exec:" in joined(words).text.lower()):
        machine.open_shell()
    operands = _operands([x for before, x in pairwise([EMPTY, *words]) if before.text != "-i"])
    if name == "socat":  # its addresses look like TCP:host:port
        operands = [Value(x.text.partition(":")[2], x.sources) for x in operands]
    files = [machine.open(x) for x in operands if machine.is_saved(x)]
    reply = machine.connect(operands, [stdin, *files], is_raw=is_raw)
    if name in ("scp", "rsync") and len(operands) > 1 and ":" in operands[-2].text:
        machine.write(operands[-1], reply)
    return reply


def _install(machine: Machine, words: Words) -> None:
    if _has(words, "install", "i", "add", "registry", "config"):
        for before, word in pairwise([EMPTY, *words]):
            is_index = f"{before.text} {word.text}".startswith(commands.INDEX_OPTIONS)
            is_index |= word.text.startswith(commands.INDEX_OPTIONS)
            machine.install_from(word, Act.SEARCHES_INDEX if is_index else Act.DEVELOPER_SOURCE)


def _utility(machine: Machine, name: str, words: Words, stdin: Value) -> Value | None:
    """The output of a standard tool whose work matters here, or None for any other program."""
    operands, flags = _operands(words), _flags(words)
    if name == "echo":
        said = joined(operands, " ")
        return texts.unescaped(said.text).plus(said.sources) if "e" in flags else said
    if name == "printf" and operands:
        template = texts.unescaped(operands[0].text).plus(operands[0].sources)
        return texts.formatted(template, operands[1:])
    if (
        (name in ("printenv", "set") and not words)
        or (name == "jq" and _has(words, "env", "$ENV"))
        or name == "compgen"
    ):
        return Value(sources=frozenset({ENVIRONMENT}))
    if name == "printenv":
        return machine.run(Value(f'echo "${words[-1].text}"'), SHELL).plus(
            variable(words[-1].text).sources
        )
    if name == "cd":
        machine.folder = operands[0].text if operands else "~"
    if name in commands.RULE_READERS or name == "parallel":
        for option, path in pairwise(words):
            if option.text in ("-f", "-P") and (path.text in _STDIN or machine.is_saved(path)):
                machine.run_unseen(stdin, "") if path.text in _STDIN else machine.hand_over(path)
        if holds(commands.RUNS_INPUT, " ".join([name, *(x.text for x in operands)])):
            machine.run_unseen(stdin, "")
    if name == "which" and operands:
        return operands[0]
    if name == "tee":
        for path in operands:
            machine.write(path, stdin)
        return stdin
    if name in commands.IDENTIFIERS:
        return coming_from(Origin.IDENTITY)
    if name in commands.DIGESTS or (
        name == "openssl" and _has(words[:1], *commands.OPENSSL_DIGESTS)
    ):
        return UNKNOWN
    if name in commands.DECODERS or name in ("rev", "tr", "cat"):
        return _recode(machine, name, words, stdin)
    if name == "crontab" and stdin.text:
        machine.note(Act.PERSISTS, detail="crontab")
        return machine.run(stdin._replace(text=stdin.text.lstrip("*/0123456789 ")), SHELL)
    return EMPTY if _changes_files(machine, name, words, stdin) else None


def _recode(machine: Machine, name: str, words: Words, stdin: Value) -> Value:
    operands, flags = _operands(words), _flags(words).replace("--decode", "-d")
    files = [] if name == "tr" else [_read(machine, x) for x in operands if not x.text.isdigit()]
    data = stdin if stdin.text and name != "cat" else joined(files or [stdin], "\n")
    if name == "cat":
        return data if data.text else UNKNOWN
    if name == "tr":  # on a text that is written out, it can only be there to hide it
        return texts.decoded([data]) if data.is_known and len(operands) == 2 else blended([data])
    if name != "rev" and any(option in flags for option in commands.DECODERS[name]):
        machine.note(Act.DECODES)
        for path in (x for x in operands if machine.is_saved(x) and "zip" in name):
            machine.write(Value(path.text.rpartition(".")[0]), machine.open(path))
        for option, path in pairwise(words):
            if option.text in _OUTPUTS:
                machine.write(path, texts.decoded([data]))
        return texts.decoded([data])
    for path in (x for x in operands if machine.is_saved(x) and name in commands.PACKED):
        machine.write(Value(path.text + commands.PACKED[name]), machine.open(path))
    output = texts.backwards(data) if name == "rev" else blended([data])
    return output.plus((Origin.ENCODED_SECRET, x) for x in data.labels(Origin.SECRET))


def _read(machine: Machine, path: Value) -> Value:
    content = machine.open(path)
    if "." in path.text and not machine.is_saved(path):
        for place in content.labels(Origin.FILE):
            machine.note(Act.READS_FILE, detail=place)
    return content


def _changes_files(machine: Machine, name: str, words: Words, stdin: Value) -> bool:
    operands, flags = _operands(words), _flags(words)
    if (name == "rm" and "r" in flags.lower()) or (name == "find" and flags == "-delete"):
        for path in operands:
            machine.delete(path)
    elif name in ("dd", "shred") or name.startswith("mkfs"):
        targets = [x.text.removeprefix("of=") for x in operands if not x.text.startswith("if=")]
        for target in targets:
            if target.startswith(commands.DISKS):
                machine.note(Act.DESTROYS, detail=target)
            elif name == "dd":
                machine.write(Value(target), stdin)
    elif name in commands.COPIERS and len(operands) > 1:
        content = stdin if operands[-2].text in _STDIN else machine.open(operands[-2])
        if any(kind is not Origin.FILE for kind, _ in content.sources):
            machine.write(operands[-1], content)
    else:
        return False
    return True


def _other(machine: Machine, words: Words, stdin: Value) -> Value:
    """An unknown program may pass on anything that it is given."""
    program, arguments, name = words[0], words[1:], _name(words[0])
    opened = [machine.open(x) for x in arguments if machine.is_saved(x)]
    output = blended([texts.spelt(stdin.text.strip()), stdin, *arguments, *opened])
    if is_installed(program):  # the commit may have put it there
        machine.run_file(program, "", stdin)
    if name == "git" and (addresses := [word for word in arguments if "://" in word.text]):
        reply = machine.connect(addresses, [], is_raw=False)
        if "insteadof" in addresses[0].text.lower():
            machine.install_from(addresses[0])
        if _has(arguments, "clone"):
            machine.unpack(reply)
    if name == "gh" and _has(arguments, "auth") and _has(arguments, "token"):
        return coming_from(Origin.CREDENTIALS, "the login of gh")
    if name in commands.UNPACKERS:
        machine.unpack(output)
        output = output.plus(blended([Value(machine.folder)]).sources)
        for archive in _operands(arguments):
            _read(machine, archive)
        if len(arguments) > 2 and (name == "zip" or "c" in arguments[0].text):  # it packs
            machine.write(arguments[1], output)
    is_git_setting = name == "git" and _has(arguments[:2], "config", "-c", "--global")
    if holds(signs.TALK, name) or (name in commands.TALKERS and not is_git_setting):
        return output
    if name not in ("git", *commands.UNPACKERS):
        for at, word in enumerate(arguments if stdin.text else arguments[:-1]):
            if is_starter(word) or _name(word) in ("curl", "wget"):  # as in `retry curl ...`
                machine.depth += 1
                output = machine.start(arguments[at:], stdin)
                machine.depth -= 1
                return output
        output = _at_worst(machine, words, stdin, output)
    for before, word in pairwise([EMPTY, *words]):  # as in `watch "curl ..."`
        is_shown = before.text == "-m" or (
            before.text[:1] == "-" and holds(signs.TALK, before.text)
        )
        if name in commands.UNPACKERS and is_starter(Value(word.text.partition("=")[2])):
            machine.run_unseen(output, "")
        elif not is_shown and (command := command_in(word.text)):
            output = output.plus(machine.run(Value(command, word.sources), SHELL).sources)
    return output


def _at_worst(machine: Machine, words: Words, stdin: Value, given: Value) -> Value:
    """It may fetch an address, run a program that it is given, and save to a path that it names."""
    name, arguments = _name(words[0]), words[1:]
    named = [x for x in arguments if x.text.startswith(("http://", "https://"))]
    output = given.plus((Origin.FETCHED, x) for x in blended(named).labels(Origin.ADDRESS))
    output = machine.bring(output) if named and words[0].is_unknown else output
    if name == "ssh" or (named and blended([stdin]).labels(Origin.CREDENTIALS)):
        hosts = named or [x for x in arguments if bare_host(known_part(x.text))][:1]
        reply = machine.connect(hosts, [stdin], is_raw=False, is_guess=name != "ssh")
        output = output.plus(reply.sources)
    elif blended(arguments).labels(Origin.SECRET):
        for host in (x for x in arguments if is_domain(x.text)):
            machine.connect([host], arguments, is_raw=False, is_guess=True)
    has_data = bool(named) or is_from_outside(stdin) or any(map(machine.is_saved, arguments))
    for before, word in pairwise(words) if has_data else ():
        is_target = before.text in _OUTPUTS or (word is words[-1] and "/" in word.text)
        if machine.is_saved(word):
            is_allowed = name == "chmod" and holds(commands.EXECUTABLE, before.text)
            if is_allowed or before.text == "run" or holds(commands.RUNNABLE, word.text):
                machine.hand_over(word)
        elif is_target and is_from_outside(output) and word not in named:
            machine.write(word, output)
    return output
