"""Every pattern that the product gives to `re`, with the way in which it is run."""

import ast
import re
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import stylo_audit
from stylo_audit.languages import LANGUAGES

PACKAGE = Path(stylo_audit.__file__).parent
_ONCE = "match", "fullmatch", "search"
_FUNCTIONS = *_ONCE, "compile", "findall", "finditer", "split", "sub", "subn"


class Use(NamedTuple):
    where: str
    pattern: str | bytes
    method: str
    """One of `_ONCE`, or "finditer" for whatever runs along the whole text."""
    flags: int = 0


def all_uses():
    files = (x for x in sorted(PACKAGE.rglob("*.py")) if not x.is_relative_to(PACKAGE / "research"))
    uses = [use for file in files for use in _in_file(file)]
    uses += [use for language in LANGUAGES for use in _in_language(language)]
    return list({use[1:]: use for use in uses if use.pattern}.values())


def _in_language(language):
    """The patterns that are data, and reach `re` through a variable."""
    where, functions = f"languages: {language.name}", language.functions
    for field in ("telltale", "script_sign"):
        yield Use(f"{where}, {field}", getattr(language, field), "search")
    yield Use(f"{where}, encoding_line", language.encoding_line, "match")
    yield Use(f"{where}, preamble", language.preamble, "fullmatch")
    for field in ("head", "preface", "inner"):
        yield Use(f"{where}, {field}", getattr(functions, field, None), "match")
    naming = language.naming
    yield from (Use(f"{where}, naming", one, "finditer") for one in (*naming.bindings, naming.slot))
    yield from (Use(f"{where}, naming", one, "match") for one in (naming.module, naming.template))
    yield Use(f"{where}, naming", naming.literal, "finditer")
    for habit, answers in language.habits.items():
        yield from (Use(f"{where}, {habit}", one, "finditer") for one in answers.values())


def _in_file(file):
    source, where = file.read_text(), file.relative_to(PACKAGE)
    if not re.search(r"(?m)^ *import re$", source):
        return []
    name = ".".join(("stylo_audit", *where.with_suffix("").parts)).removesuffix(".__init__")
    return uses_in(ast.parse(source), vars(import_module(name)) | {"re": re}, where.as_posix())


def uses_in(tree, names, where):
    """`names` are the module's own."""
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    for call in parents:
        match call:
            case ast.Call(ast.Attribute(ast.Name("re"), function)) if function in _FUNCTIONS:
                is_kept = function == "compile"
                methods = _methods(call, parents) if is_kept else {function}
                given = [word.value for word in call.keywords if word.arg == "flags"]
                given += call.args[1:] if is_kept else call.args[2:] * (function in _ONCE)
                flags = eval(ast.unparse(given[0]), names) if given else 0
                for pattern in _patterns(call.args[0], names):
                    for method in sorted({x if x in _ONCE else "finditer" for x in methods}):
                        yield Use(f"{where}:{call.lineno}", pattern, method, flags)


def _methods(call, parents):
    """How its module runs a compiled pattern. One that is handed on may be run in any way."""
    match parents[call]:
        case ast.Assign([ast.Name(name)]):
            loads = (x for x in parents if isinstance(x, ast.Name) and x.id == name)
            users = (parents[x] for x in loads if isinstance(x.ctx, ast.Load))
            return {getattr(user, "attr", "any") for user in users} - {"pattern"} or {"any"}
    return {"any"}


def _patterns(expression, names):
    """What an expression gives for each language, with "x" for a part that is known only later."""

    def value(node, language):
        if isinstance(node, ast.JoinedStr):
            parts = (x.value if isinstance(x, ast.FormattedValue) else x for x in node.values)
            return "".join(str(value(part, language) or "x") for part in parts)
        with suppress(NameError):
            return eval(ast.unparse(node), names | {"language": language})
        return None

    return {value(expression, language) for language in LANGUAGES}
