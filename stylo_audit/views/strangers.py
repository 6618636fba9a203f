"""Says which names make a piece of code foreign."""

import numpy as np

from stylo_audit.numeric.arrays import Mask
from stylo_audit.snippets.features import FeatureFamily, Seen
from stylo_audit.snippets.landing import Landings
from stylo_audit.snippets.names import Words

_MOST_NAMED = 4


def reasons(code: Landings, in_project: Mask, *, whole_tree: bool) -> str:
    """For one piece. Without `whole_tree`, some of the project's files were not read."""
    if whole_tree and (uses := _uses(code, ~in_project)):
        return f"it {uses}, which this project never uses"
    not_around = code.seen & Seen.FILE.value == 0
    if uses := _uses(code, not_around):
        return f"it {uses}, which the code around it does not use"
    chosen = code.families == FeatureFamily.CHOSEN
    if (count := np.count_nonzero(chosen & not_around)) > 1:
        return f"it defines {count} names that the code around it does not use"
    return "its names are in the code around it, but it puts them together in other ways"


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
    *names, last = list(found)[:_MOST_NAMED]
    verb = "calls" if all(found[name] for name in (*names, last)) else "refers to"
    return f"{verb} {', '.join(names)} and {last}" if names else f"{verb} {last}"
