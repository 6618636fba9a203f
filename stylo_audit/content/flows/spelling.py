"""Turns a source into what its runtime reads, where a grammar would read it otherwise."""

from typing import Any

from stylo_audit.content.patterns import compiled

_BRACES = r"(?m)((?:^|[;&|(])[ \t]*)\{(\w+,[^\s{}]+)\}"  # a command, spelt without spaces
_MANY_COMMENTS = 100
_MAGIC = r"(?m)^([ \t]*(?:[\w, ]+=[ \t]*)?)(?:!!?|%(?:sx|system) |%(pip|run) )(.*)$"
_PROGRAMS = {None: "", "pip": "pip", "run": "python"}


def as_read(text: str, language: str) -> str:
    """Lines keep their numbers, but for those after a line end that was spelt in Java."""
    if language == "Java" and "\\u" in text:
        return compiled(r"\\\\|\\u+(00[0-7][[:xdigit:]])").sub(_unescaped, text)
    if language == "C#" and not text.isascii():
        return compiled("[\x85\u2028\u2029]").sub("\r", text)
    if language == "Python" and text.count("\n#") > _MANY_COMMENTS:
        text = compiled(r"""(?m)^#[^"'\\\n]*$""").sub("", text)  # its parser is slow on long runs
    if language == "Python" and ("!" in text or "%" in text) and _has_magic(text):
        return compiled(_MAGIC).sub(_shell_call, text)
    if language == "shell":
        text = text.replace("$env:", "$")  # steps for PowerShell are read as shell too
    if language == "shell" and "{" in text and "," in text:
        text = compiled(_BRACES).sub(lambda found: found[1] + found[2].replace(",", " "), text)
    if language in ("shell", "C", "C++") and "\\\n" in text:
        return _words_joined(text)
    return text


def _unescaped(found: Any) -> str:
    return chr(int(found[1], 16)).replace("\r", "\n") if found[1] else found[0]


def _has_magic(text: str) -> bool:
    return any(mark in f"\n{text}" for mark in ("\n!", " !", "=!", "\t!", "%s", "%pip", "%run"))


def _shell_call(found: Any) -> str:
    """IPython hands such a line to a shell, with Python's variables filled in."""
    if found[3].startswith("="):  # the operator `!=`
        return str(found[0])
    command = compiled(r"\$([a-z_]\w*)").sub(lambda x: f"{{{x[1]}}}", found[3])
    command = compiled(r"\{\w+\}|[{}\\\"]").sub(_kept, command)
    return f'{found[1]}os.popen(f"{_PROGRAMS[found[2]]} {command}")'


def _kept(found: Any) -> str:
    return {"{": "{{", "}": "}}", "\\": "\\\\", '"': '\\"'}.get(found[0], found[0])


def _words_joined(text: str) -> str:
    """A backslash can continue a line in the middle of a word. The line ends are put back after."""
    lines: list[list[str]] = []
    owed, goes_on = 0, False
    for line in text.split("\n"):
        if goes_on and line[:1].strip():
            lines[-1][-1] = lines[-1][-1][:-1]
            lines[-1].append(line)
            owed += 1
        else:
            if lines and not lines[-1][-1].endswith("\\"):
                lines += [[""]] * owed
                owed = 0
            lines.append([line])
        is_cut = line.endswith("\\") and line[-2:-1] not in (" ", "\t", "\\")
        goes_on = is_cut and not line.lstrip().startswith("#") and " #" not in line
    return "\n".join(map("".join, lines))
