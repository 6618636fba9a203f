"""A workflow's `${{ ... }}`, which is filled in before any shell sees the text."""

from typing import Any

from stylo_audit.content.flows.machine import Machine
from stylo_audit.content.flows.shell import Shell
from stylo_audit.content.flows.texts import formatted
from stylo_audit.content.flows.values import ENVIRONMENT, Origin, Value, either, hole
from stylo_audit.content.mark import Act
from stylo_audit.content.patterns import compiled

_EXPRESSION = r"(?s)\$\{\{(.*?)\}\}"
_TOKEN = r"'((?:[^']|'')*)'|([A-Za-z_][\w.*-]*)(\s*\()?|(==|!=|[<>]=?|[()])"
_INDEX = r"\[\s*(?:'([^']*)'|[\d*]+)\s*\]"
_TESTS = ("contains", "startswith", "endswith")
_OUTSIDERS = (
    r"github\.(?:head_ref|event\.(?:\S*\.)?(?:title|body|message|page_name|head_branch"
    r"|display_title|head\.(?:ref|label|repo\.default_branch)|(?:author|committer)\.(?:name|email)))"
)


def filled(machine: Machine, shell: Shell, text: str, *, is_run: bool) -> str:
    """With each expression replaced by its text, or by a hole that has its sources."""
    if "${{" not in text:
        return text

    def fill(found: Any) -> str:
        value = machine.spend(_value(machine, shell, found[1], is_run))
        if not value.sources:
            return value.text
        name = hole(f"expression{len(machine.holes)}")
        machine.holes[name] = value.sources
        return name if value.is_unknown else value.text + name

    return str(compiled(_EXPRESSION).sub(fill, text))


def _value(machine: Machine, shell: Shell, expression: str, is_run: bool) -> Value:
    values = []
    for text, path in _results(expression):
        context, last = path.lower().partition(".")[0], path.rpartition(".")[2]
        if not path:
            values.append(Value(text))
        elif path.lower() in ("secrets", "secrets.*"):
            machine.note(Act.REVEALS_SECRETS, detail="all secrets")
            values.append(Value(sources=frozenset({ENVIRONMENT})))
        elif context == "secrets" or path.lower() == "github.token":
            values.append(Value(sources=frozenset({(Origin.SECRET, last)})))
        elif is_run and compiled(_OUTSIDERS).fullmatch(path.lower()):
            machine.note(Act.INJECTABLE, detail=path)
        elif context != "github":
            values.append(shell.look_up(last))
    if expression.strip().startswith("format(") and values:
        return formatted(values[0], values[1:])
    return either(values)


def _results(expression: str) -> list[tuple[str, str]]:
    """The strings and the paths that the expression can give. What is only compared is left out."""
    expression = compiled(_INDEX).sub(lambda found: f".{found[1] or '*'}", expression)
    results: list[tuple[str, str]] = []
    calls: list[bool] = []  # for each open bracket, whether it is within a test
    is_compared = False
    for token in compiled(_TOKEN).finditer(expression):
        is_in_test = bool(calls) and calls[-1]
        if token[3] or token[4] == "(":
            calls.append(is_in_test or (token[2] or "").lower() in _TESTS)
        elif token[4] == ")":
            del calls[-1:]
        elif token[4]:
            del results[len(results) - (not is_in_test) :]
        elif not is_in_test and not is_compared:
            results.append((token[1] or "", token[2] or ""))
        is_compared = token[4] not in (None, "(", ")")
    return results
