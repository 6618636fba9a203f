"""The marks of a commit: what each of its files is now able to do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from msgspec import structs

from stylo_audit.content.added import Added
from stylo_audit.content.launches import follow_commands, follow_loads
from stylo_audit.content.mark import Mark, Role, Trait
from stylo_audit.content.novelty import NO_MEMORY, novelty
from stylo_audit.content.place import Place
from stylo_audit.content.points import points
from stylo_audit.content.reading import read_place
from stylo_audit.content.roles import is_named, role_of
from stylo_audit.content.rules.files import OWN_SETTINGS
from stylo_audit.history.changes import Change, FileChange
from stylo_audit.history.hunks import diff
from stylo_audit.languages import Language, language_of
from stylo_audit.snippets.extract import Snippet, essences, extract

MAX_MARKS = 24
"""Past these, one more mark for each role stands for the worst of the rest."""


def marks(change: Change, snippets: Sequence[Snippet]) -> tuple[Mark, ...]:
    """One mark for each distinct kind of place, the weightiest first."""
    places = list(_places(change, snippets))
    follow_commands(places)
    follow_loads(places)
    found = [place.mark() for place in places]
    if change.is_merge:  # editing the files that conflict is a merge's job
        found = [_with(x, Trait.IN_MERGE) if x.traits & Trait.NEW_FILE.value else x for x in found]
    distinct = {_kind(x): x for x in reversed(found)}
    ranked = sorted(distinct.values(), key=lambda x: (-points(x.role, _at_worst(x).traits), x.path))
    rest = {x.role: _at_worst(x) for x in reversed(ranked[MAX_MARKS:])}
    bumps = Trait.BUMP.value
    others = {
        x.role: x for x in ranked[MAX_MARKS:] if rest[x.role].traits & bumps > x.traits & bumps
    }
    return (*ranked[:MAX_MARKS], *rest.values(), *others.values())


def unread_mark(path: str) -> Mark:
    return Mark(role_of(path).value, Trait.UNREAD.value, path)


def _kind(mark: Mark) -> tuple[object, ...]:
    name = mark.path if mark.traits & Trait.BINARY.value else ""  # a later build may use it
    return mark.role, mark.traits, mark.hosts, mark.sources, mark.settled, mark.files, name


def _with(mark: Mark, trait: int) -> Mark:
    return structs.replace(mark, traits=mark.traits | int(trait))


def _at_worst(mark: Mark) -> Mark:
    """As if the repository knew none of its hosts."""
    if not (mark.hosts or mark.sources):
        return mark
    return _with(mark, novelty(mark, NO_MEMORY).traits)


def _role(file: FileChange) -> Role:
    role = role_of(file.path)
    runs = file.language is not None or file.kind in ("link", "submodule")
    if role in (Role.PROSE, Role.DATA, Role.LOCK) and runs:
        return Role.CODE
    return Role.DATA if role is Role.PROSE and file.kind == "binary" else role


def _places(change: Change, snippets: Sequence[Snippet]) -> Iterator[Place]:
    files, snippets = _arrivals(change, snippets)
    written: dict[tuple[str, Language | None], set[int]] = defaultdict(set)
    for snippet in snippets:
        numbers = range(snippet.line, snippet.line + snippet.text.count("\n") + 1)
        written[snippet.path, snippet.language].update(numbers)
    for file in files:
        role = _role(file)
        if file.status == "deleted" or (is_named(file.path, OWN_SETTINGS) and not file.language):
            yield Place(Added(file, ()), role)
            continue
        own = written[file.path, file.language]
        lines = (pair for hunk in file.hunks for pair in enumerate(hunk.added, hunk.line))
        new = [pair for pair in lines if pair[0] in own]
        for reading in _readings(file):
            place = read_place(Added(reading, new), role)
            if file.status == "added":
                place.traits |= Trait.NEW_FILE.value
            yield place


def _readings(file: FileChange) -> Iterator[FileChange]:
    """A `#!` line can name another language than the suffix does, and both may run it."""
    yield file
    declared = language_of("", file.after) if file.after.startswith("#!") else None
    if declared and not (file.language and file.language.family == declared.family):
        yield replace(file, language=declared)


def _arrivals(
    change: Change, written: Sequence[Snippet]
) -> tuple[list[FileChange], Sequence[Snippet]]:
    """What was written, and what was moved to a file of another role, where it may now run."""
    groups, moved = defaultdict(list), False
    for file in change.files:
        role = _role(file)
        if file.source and file.after and role_of(file.source) < role_of(file.path):
            file, moved = replace(file, status="added", before="", hunks=diff("", file.after)), True
        groups[role].append(file)
    files = [file for group in groups.values() for file in group]
    if not moved and (len(groups) == 1 or not _lines_cross(groups)):
        return files, written
    return files, [snippet for group in groups.values() for snippet in extract(Change(group))]


def _lines_cross(groups: dict[Role, list[FileChange]]) -> bool:
    """Whether a line is removed from one role and added to one that runs more readily."""
    hunks = {
        role: [hunk for file in files for hunk in file.hunks] for role, files in groups.items()
    }
    for low, high in permutations(groups, 2):
        if low < high and (removed := [line for hunk in hunks[low] for line in hunk.removed]):
            added = essences([line for hunk in hunks[high] for line in hunk.added])
            if any(len(line) > 8 for line in set(essences(removed)).intersection(added)):
                return True
    return False
