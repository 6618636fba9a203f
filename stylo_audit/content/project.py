"""The other files of a commit's tree. Each is read only when something needs it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import pygit2
from msgspec.structs import replace

from stylo_audit.content.mark import Role
from stylo_audit.content.patterns import compiled, holds
from stylo_audit.content.roles import role_of
from stylo_audit.content.rules import calls, signs
from stylo_audit.content.words import Ability, abilities, words_of
from stylo_audit.errors import AuditError
from stylo_audit.history import binaries, limits
from stylo_audit.history.changes import Change, FileChange, whole_file
from stylo_audit.history.hunks import diff
from stylo_audit.history.objects import UNREADABLE, read_blob, remembered
from stylo_audit.history.trees import TreeEntry, UnwalkableError, differences, find_file
from stylo_audit.languages import Language, language_of

MAX_BORROWED_CHARS = 2_000_000
"""Of the files whose functions one commit's calls are followed into."""
_MAX_HELPER_BYTES = 500_000
_MAX_NEIGHBOURS = 60
_SHORT = 5_000  # characters
_FEW_LOOKUPS = 1_000  # for more, it is quicker to list the whole tree
_JAVASCRIPT = (".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts")
_SUFFIXES = {"JavaScript": _JAVASCRIPT, "TypeScript": _JAVASCRIPT, "Ruby": (".rb",)}
SHARE_A_FOLDER = ("Go", "Java", "C#", "C", "C++", "Rust")
_POWERS = ~(Ability.REQUEST | Ability.DELETE)


class Project:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.changed = {x.path: x for x in change.files if x.status != "deleted" and not x.embedded}
        self.is_cut_short = False
        """Its tree was needed whole, and could not be listed."""
        self._entries: dict[str, TreeEntry | None] = {}
        self._room = MAX_BORROWED_CHARS
        self._resolved: dict[tuple[str, str, str], str | None] = {}
        self._helpers: dict[str, tuple[str, set[bytes]]] = {}

    def has(self, path: str) -> bool:
        return path in self.changed or self._entry(path) is not None

    def whole(self, path: str) -> FileChange:
        """A file as if the commit added all of it."""
        file, entry = self.changed.get(path), self._entry(path)
        if file and (file.status == "added" or entry is None):
            return replace(file, status="added", before="", hunks=diff("", file.after))
        if entry and entry.is_link:
            return FileChange(path, "added", "link")
        data = self._bytes(entry, limits.MAX_FILE_BYTES)
        if data is None:
            return FileChange(path, "added", unread="too large, or missing")
        return whole_file(path, data).files[0]

    def hides_binary(self, path: str) -> bool:
        """Whether it is binary, though its name or its first line may have it read as text."""
        return not binaries.is_text(self._data(path))

    def is_executable(self, path: str) -> bool:
        return self._data(path).startswith(binaries.EXECUTABLE_STARTS)

    def link_target(self, path: str) -> str:
        return (self._bytes(self._entry(path), 4096) or b"").decode(errors="replace")

    def resolve(self, loader: str, name: str, language: str) -> str | None:
        """The path of the file that one means by this name, if the project has it."""
        key = posixpath.dirname(loader), name, language
        if key not in self._resolved:
            self._resolved[key] = self._find(*key)
        return self._resolved[key]

    def _find(self, folder: str, name: str, language: str) -> str | None:
        if language == "Python" and "/" not in name:
            if found := next(filter(self.has, _modules(folder, name)), None):
                return found
            name = "" if name.startswith(".") else name
        if not name.strip("./"):
            return None
        bases = dict.fromkeys((posixpath.join(folder, name), name.removeprefix("../")))
        paths = [
            posixpath.normpath(x) + y for x in bases for y in ("", *_SUFFIXES.get(language, ()))
        ]
        if language == "JavaScript" and not self.has(paths[0]):
            paths += self._main(posixpath.normpath(name))
        # A script may have changed its folder first.
        return next(filter(self.has, paths), None) or self._by_name.get(posixpath.basename(name))

    def _main(self, folder: str) -> list[str]:
        """The file that Node loads for a folder with a manifest."""
        text = self.whole(package).after if self.has(package := f"{folder}/package.json") else ""
        found = compiled(r'"main"\s*:\s*"([^"]+)"').findall(text) if text else ()
        return [posixpath.normpath(f"{folder}/{main}") for main in found[:1]]

    def defining(
        self, path: str, language: Language, name: str, modules: Sequence[str]
    ) -> Iterator[str]:
        """The texts of the files near one that hold a name, and that reach outside themselves."""
        imported = (self.resolve(path, x, language.name) for x in modules[-_MAX_NEIGHBOURS:])
        changed = self._changed_with.get(name.encode(), [])[:20]
        if language.name in calls.IMPORT_ALL_NAMES and (user := self.changed.get(path)):
            changed = [x for x in changed if word_for(x).decode() in user.after]
        paths = [*filter(None, imported), *changed]
        if language.name in SHARE_A_FOLDER:
            paths += self._siblings(posixpath.dirname(path))
        for other in dict.fromkeys(paths):
            theirs = language_of(other)
            if other != path and theirs and theirs.family == language.family:
                text, words = self._helper(other)
                is_default = name == "exports" and (b"default" in words or b"exports" in words)
                if is_default or (name.encode() in words and _defines(text, name)):
                    self._room -= len(text)
                    yield from [text] * (self._room > 0)

    def imported(self, path: str, language: Language, modules: Sequence[str]) -> Iterator[str]:
        """The texts of those that are short files of the project, and reach outside themselves."""
        for other in dict.fromkeys(self.resolve(path, x, language.name) for x in modules):
            if other and 0 < len(text := self._helper(other)[0]) < _SHORT:
                yield text

    def mentions(self, names: set[bytes]) -> Iterator[tuple[str, set[bytes]]]:
        """The live files that hold any of these words, each with those that it holds."""
        wanted, objects = frozenset(names), self.change.objects
        for path in dict.fromkeys([*self.changed, *self._tree]):
            entry, file = self._tree.get(path), self.changed.get(path)
            if role_of(path) < Role.CODE and not (entry and entry.is_link):
                continue
            if file and file.after:
                found = _held(wanted, file.after)
            else:
                found = (
                    _held_in(wanted, objects, entry.oid) if entry and objects is not None else set()
                )
            if found:
                yield path, found

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return {posixpath.basename(path): path for path in self.changed if "." in path}

    @cached_property
    def _changed_with(self) -> dict[bytes, list[str]]:
        index = defaultdict(list)
        for path, file in self.changed.items():
            for word in self._helper(path)[1] if file.language else ():
                index[word].append(path)
        return index

    def _helper(self, path: str) -> tuple[str, set[bytes]]:
        if path not in self._helpers:
            file = self.changed.get(path)
            data = b"" if file else self._bytes(self._entry(path), _MAX_HELPER_BYTES) or b""
            text = file.after if file else data.decode(errors="replace")
            has_address = '"http' in text or "'http" in text
            reaches = has_address or abilities(text, language_of(path, text)) & _POWERS
            matters = reaches or holds(signs.CREDENTIALS, text)
            self._helpers[path] = (text, words_of(text)) if matters else ("", set())
        return self._helpers[path]

    def _siblings(self, folder: str) -> list[str]:
        if self.change.objects is None or self.change.tree is None:
            return []
        with suppress(*UNREADABLE):
            tree = self.change.objects[self.change.tree]
            listing: Any = tree / folder if folder else tree  # type: ignore[operator]
            return [posixpath.join(folder, x.name) for x in islice(listing, _MAX_NEIGHBOURS)]
        return []

    @cached_property
    def _tree(self) -> dict[str, TreeEntry]:
        objects, tree, entries = self.change.objects, self.change.tree, {}
        if objects is not None and tree is not None:
            try:
                for path, entry, _ in differences(objects, tree, [None]):
                    if entry and not entry.is_submodule:
                        entries[path] = entry
            except (UnwalkableError, AuditError):
                self.is_cut_short = True
        return entries

    def _entry(self, path: str) -> TreeEntry | None:
        objects, tree = self.change.objects, self.change.tree
        if path not in self._entries:
            if len(self._entries) >= _FEW_LOOKUPS:
                return self._tree.get(path)
            self._entries[path] = None
            if objects is not None and tree is not None:
                with suppress(AuditError):
                    self._entries[path] = find_file(objects, tree, path)
        return self._entries[path]

    def _data(self, path: str) -> bytes:
        return self._bytes(self._entry(path), limits.MAX_FILE_BYTES) or b""

    def _bytes(self, entry: TreeEntry | None, most: int) -> bytes | None:
        objects = self.change.objects
        return read_blob(objects, entry.oid, most) if entry and objects is not None else None


def _held(names: frozenset[bytes], text: str) -> set[bytes]:
    is_near = len(names) > 20 or any(name.decode() in text for name in names)
    return words_of(text) & names if is_near else set()


@remembered(20_000)  # a generated file is a suspect again in each commit
def _held_in(names: frozenset[bytes], objects: pygit2.Repository, oid: str) -> set[bytes]:
    return _held(names, (read_blob(objects, oid, limits.MAX_FILE_BYTES) or b"").decode("latin-1"))


def word_for(path: str) -> bytes:
    """A word that any loader of the file must spell."""
    folder, name = posixpath.split(path)
    if name.startswith(("index.", "__init__.", "package.json")):
        name = posixpath.basename(folder)
    return max(sorted(words_of(name.rpartition(".")[0] or name)), key=len, default=b"?")


def _defines(text: str, name: str) -> bool:
    """It may. A name that is only ever called is defined elsewhere."""
    heads = (f"{word} {name}" for word in ("def", "function", "func", "fn", "class"))
    return any(x in text for x in (*heads, f"{name} =", f"{name}=", f"{name}:")) or any(
        line.partition(f" {name}(")[0].strip().replace(" ", "").replace("*", "").isalnum()
        and not line.rstrip().endswith(";")
        for line in text.split("\n")
        if f" {name}(" in line
    )


def _modules(folder: str, name: str) -> Iterator[str]:
    """Where Python may find a module."""
    dots = len(name) - len(name.lstrip("."))
    module = name.lstrip(".").replace(".", "/")
    roots = [posixpath.join(folder, *[".."] * (dots - 1))] if dots else ["", "src", folder]
    for root in dict.fromkeys(roots) if module else ():
        stem = posixpath.normpath(posixpath.join(root, module))
        yield from (f"{stem}.py", f"{stem}/__init__.py")
