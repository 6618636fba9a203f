"""Says which names make a piece of code foreign."""

import re

import numpy as np

from stylo_audit.content.words import live_code
from stylo_audit.languages import Language
from stylo_audit.numeric.arrays import Mask
from stylo_audit.snippets.features import FeatureFamily, Seen
from stylo_audit.snippets.landing import Landings
from stylo_audit.snippets.names import Words

_MOST_NAMED = 4
_NAME = re.compile(r"\b[^\W\d]\w{1,39}\b")
_DEFINED = re.compile(r"(?<!\S)def (\w{2,40})\b")
_OWN_NAMES = "it looks written for another project, and has names that are new to that file"


def reasons(code: Landings, in_project: Mask, *, whole_tree: bool) -> str:
    """For one piece. Without `whole_tree`, some of the project's files were not read."""
    if whole_tree and (uses := _uses(code, ~in_project)):
        return f"it {uses}, which this project never uses"
    not_around = code.seen & Seen.FILE.value == 0
    if uses := _uses(code, not_around):
        return f"it {uses}, which the code around it does not use"
    chosen = code.families == FeatureFamily.CHOSEN
    if np.count_nonzero(chosen & not_around) > 1:
        return _OWN_NAMES
    return "its names are in the code around it, but it puts them together in other ways"


def with_own_names(text: str, code: str, before: str, language: Language) -> str:
    """Adds the names that a trace lacks. `before` is the file as it was without `code`."""
    if not text.endswith(_OWN_NAMES):
        return text
    old = {*_NAME.findall(before), *language.keywords}
    new = dict.fromkeys(x for x in _NAME.findall(live_code(code, language)) if x not in old)
    # The name that `def` gives is no live code, yet it says the most.
    new = dict.fromkeys(x for x in _DEFINED.findall(code) if x not in old) | new
    return f"{text}, such as {_listed([f'`{name}`' for name in new])}" if new else text


def _listed(names: list[str]) -> str:
    *others, last = names[:_MOST_NAMED]
    return f"{', '.join(others)} and {last}" if others else last


def _uses(code: Landings, among: Mask) -> str:
    """Such as "calls `socket` and `getpass`". Free names come before members."""
    words = Words.of(code.names)
    found: dict[str, bool] = {}
    for family in (FeatureFamily.FREE, FeatureFamily.MEMBER):
        wanted = code.hashes[among & (code.families == family)]
        for i in np.flatnonzero(np.isin(words.hashes, wanted)).tolist():
            start, end = words.starts[i], words.ends[i]
            if end - start > 1:  # a single letter may be a string's prefix
                name = code.names[start:end].decode(errors="replace")
                found.setdefault(f"`{name}`", code.names[end : end + 1] in (b"(", b"."))
    if not found:
        return ""
    verb = "calls" if all([*found.values()][:_MOST_NAMED]) else "refers to"
    return f"{verb} {_listed([*found])}"
