"""The languages that are parsed: a file for each, and a line in this table."""

import re

from stylo_audit.languages import (
    c,
    cpp,
    csharp,
    go,
    java,
    javascript,
    php,
    python,
    ruby,
    rust,
    shell,
    typescript,
)
from stylo_audit.languages.language import Language as Language

LANGUAGES = (
    python.LANGUAGE,
    javascript.LANGUAGE,
    typescript.LANGUAGE,
    go.LANGUAGE,
    rust.LANGUAGE,
    java.LANGUAGE,
    c.LANGUAGE,
    cpp.LANGUAGE,
    csharp.LANGUAGE,
    ruby.LANGUAGE,
    php.LANGUAGE,
    shell.LANGUAGE,
)
_DIALECTS = (*LANGUAGES, typescript.TSX)

_BY_ALIAS = {alias: x for x in _DIALECTS for alias in (x.name.lower(), *x.aliases)}
_BY_FILE_NAME = {name: x for x in _DIALECTS for name in x.file_names}
_BY_SUFFIX = {
    suffix: [x for x in _DIALECTS if suffix in x.suffixes]
    for language in _DIALECTS
    for suffix in language.suffixes
}
_SCRIPTED = [language for language in LANGUAGES if language.script_sign]
_ANY_SIGN = "|".join(f"({language.script_sign})" for language in _SCRIPTED)
_TEMPLATES = (".in", ".tmpl", ".dist")  # setup.py.in is Python
_SNIFFED_CHARS = 20_000


def language_of(path: str, text: str = "") -> Language | None:
    """The language of a file with this path and content, or None if it is in none of them."""
    name = path.rpartition("/")[2].lower().rstrip(". ")  # as Windows opens it
    if name.endswith(_TEMPLATES):
        name = name.rpartition(".")[0]
    if candidates := _BY_SUFFIX.get(name[name.rfind(".") :]):
        for rival in candidates[1:]:
            if rival.telltale and re.search(rival.telltale, text[:_SNIFFED_CHARS]):
                return rival
        return candidates[0]
    return _BY_FILE_NAME.get(name) or _declared(text)


def language_named(name: str) -> Language | None:
    """By its own name, or by that of an interpreter or a kernel, such as "python3.12"."""
    return _BY_ALIAS.get(name.lower().rstrip("0123456789.-"))


def with_grammar(grammar: str) -> Language:
    return next(language for language in _DIALECTS if language.grammar == grammar)


def guess_language(text: str) -> Language | None:
    """The language whose sign comes first, in text that has no name to go by."""
    sign = re.search(_ANY_SIGN, text)
    return _SCRIPTED[sign.lastindex - 1] if sign and sign.lastindex else None


def carries_over(old: Language | None, new: Language | None) -> bool:
    """Whether lines that move between files stay what they were. Prose that becomes code is new."""
    return new is None or (old is not None and old.family == new.family)


def _declared(text: str) -> Language | None:
    """The language that a file's first line names."""
    if text.startswith("<?php"):
        return php.LANGUAGE
    if not text.startswith("#!"):
        return None
    command = text[2:1000].partition("\n")[0].split()
    return next(filter(None, (language_named(word.rpartition("/")[2]) for word in command)), None)
