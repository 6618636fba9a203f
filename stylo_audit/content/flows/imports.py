"""Binds the names that a program imports, and notes the files that it loads."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from stylo_audit.content.flows.values import UNKNOWN, Value, either
from stylo_audit.content.words import network_libraries

if TYPE_CHECKING:
    from tree_sitter import Node

    from stylo_audit.content.flows.code import Code


def read(code: "Code", node: "Node") -> Value:
    if code.language == "Python":
        _python(code, node)
    elif code.language == "PHP":
        code.library.load(code.value(node.named_children[-1]))
    elif code.language in ("JavaScript", "TypeScript"):
        _javascript(code, node)
    elif node.type == "mod_item":
        if body := node.child_by_field_name("body"):
            return code.value(body)
        above = node.prev_named_sibling  # as in #[path = "..."]
        quoted = _text(above).split('"') if above and above.type == "attribute_item" else []
        name = _text(node.child_by_field_name("name"))
        code.library.load(Value(quoted[1] if len(quoted) == 3 else f"{name}.rs"))
    elif node.type == "preproc_include":
        code.library.load(code.value(node.child_by_field_name("path")))
    else:
        _aliases(code, node)
    return UNKNOWN


def _python(code: "Code", node: "Node") -> None:
    package = _text(node.child_by_field_name("module_name"))
    for child in node.children_by_field_name("name"):
        name = _text(child.child_by_field_name("name") or child)
        alias = _text(child.child_by_field_name("alias"))
        whole = f"{package}.{name}" if package.strip(".") else package + name
        code.library.load(Value(whole))
        if package or alias:
            _bind(code, alias or name, whole)
        else:
            _bind(code, name.partition(".")[0], name.partition(".")[0])
    if package:
        code.library.load(Value(package))
    if any(child.type == "wildcard_import" for child in node.children):
        code.library.opened.append(package)


def _javascript(code: "Code", node: "Node") -> None:
    if not (source := node.child_by_field_name("source")):  # it exports something of its own
        exported = either([code.value(child) for child in node.named_children])
        if exported.function and any(child.type == "default" for child in node.children):
            code.names.functions["exports"] = exported
        return
    if any(child.type == "type" for child in node.children):  # which the compiler drops
        return
    module = code.library.load(code.value(source)).name
    for child in _within(node):
        if child.type == "import_specifier":
            name = _text(child.child_by_field_name("name"))
            _bind(code, _text(child.child_by_field_name("alias")) or name, f"{module}.{name}")
        elif child.type in ("import_clause", "namespace_import"):
            for whole in (x for x in child.named_children if x.type == "identifier"):
                _bind(code, _text(whole), module)


def _aliases(code: "Code", node: "Node") -> None:
    """Names are matched by their last parts, so only one that is given another needs binding."""
    for child in _within(node):
        path = _text(child.child_by_field_name("path")).strip('"').replace("::", ".")
        if child.type == "use_as_clause":
            _bind(code, _text(child.child_by_field_name("alias")), path)
        elif child.type == "using_directive" and (name := child.child_by_field_name("name")):
            _bind(code, _text(name), _text(child.named_children[-1]))
        elif child.type == "import_spec" and (alias := _text(child.child_by_field_name("name"))):
            if alias == ".":
                code.library.opened.append(path.rpartition("/")[2])
            _bind(code, alias, path.rpartition("/")[2])


def _bind(code: "Code", local: str, name: str) -> None:
    code.library.imported.add(name.partition(".")[0])
    code.names.set(local, code.library.named(Value(name=name)))
    if name in network_libraries(code.language):
        code.names.libraries.add(local)


def _within(node: "Node") -> Iterator["Node"]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += node.named_children


def _text(node: "Node | None") -> str:
    return (node.text or b"").decode() if node else ""
