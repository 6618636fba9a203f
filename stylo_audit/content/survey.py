"""The marks of a commit: what it makes its files do."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from msgspec import structs
from msgspec.structs import replace

from stylo_audit.content import guards
from stylo_audit.content.added import Added
from stylo_audit.content.ends import tied
from stylo_audit.content.gate import joins_files, may_teach
from stylo_audit.content.loading import loaded
from stylo_audit.content.mark import Act, Mark, Role, gist_of
from stylo_audit.content.past import teaches
from stylo_audit.content.project import SHARE_A_FOLDER, Project, word_for
from stylo_audit.content.reading import Found, as_mark, named_hosts, read
from stylo_audit.content.roles import own_role, role_of
from stylo_audit.content.rules import weights
from stylo_audit.content.weighing import at_worst
from stylo_audit.content.words import NO_ABILITY, Ability, words_of
from stylo_audit.history.changes import Change, FileChange
from stylo_audit.history.hunks import Hunk, diff
from stylo_audit.snippets.moved import essences

MAX_MARKS = 40
"""Of one act. Past these, one more stands for the rest, and its hosts count as new."""
OTHER_HOSTS = "other hosts"
_NEAR, _FAR = 10, 30  # lines


class Marked(NamedTuple):
    marks: tuple[Mark, ...]
    """One for each distinct thing that the commit does."""
    lessons: tuple[Mark, ...]
    """What later commits are weighed against."""


def survey(change: Change) -> Marked:
    project, changed = Project(change), _additions(change.files)
    _lend_abilities(changed)
    readings = {added: read(added, project) for added in changed}
    found = [mark for added, deeds in readings.items() for mark in _as_marks(added, deeds)]
    found = _less_moved(tied(found, changed), changed, project)
    found += loaded([*readings.items()], project)
    found += [as_mark(added, deed) for added, deed in guards.removed(changed)]

    def alone(added: Added) -> list[Found]:
        """As `lessons` reads it."""
        is_same = not joins_files(added)
        return readings[added] if is_same else read(replace(added, borrowed=NO_ABILITY), project)

    return Marked(_with_spans(_distinct(found), found, changed), _lessons(changed, alone))


def lessons(change: Change) -> tuple[Mark, ...]:
    """The same as those of its survey, at a fraction of the cost."""
    project = Project(change)
    return _lessons(_additions(change.files), lambda added: read(added, project))


def _lessons(changed: Sequence[Added], read: Callable[[Added], list[Found]]) -> tuple[Mark, ...]:
    """A lesson that is missed only makes a later commit look less usual."""
    found: list[Mark] = []
    for added in changed:
        deeds = read(added) if may_teach(added) else named_hosts(added)
        found += filter(teaches, _as_marks(added, deeds))
    return _distinct(found)


def _as_marks(added: Added, deeds: Iterable[Found]) -> list[Mark]:
    return [as_mark(added, deed, is_edit=is_edit) for deed, is_edit in deeds]


def missing_mark(path: str) -> Mark:
    return Mark(Act.MISSING, role_of(path), path)


def _additions(files: Sequence[FileChange]) -> list[Added]:
    """What moves to a file that runs more readily, or into another language, counts as new."""
    roles = [own_role(file) for file in files]
    removed: dict[tuple[Role, str], set[bytes]] = defaultdict(set)
    for file, role in zip(files, roles, strict=True):
        if lines := [line for hunk in file.hunks for line in hunk.removed]:
            removed[min(role, Role.CODE), _family(file)].update(essences(lines))
    changed = []
    for file, role in zip(files, roles, strict=True):
        moved: Container[bytes] = removed.get((min(role, Role.CODE), _family(file)), frozenset())
        was, now = (
            min(role_of(path), Role.BUILD) for path in (file.source or file.path, file.path)
        )
        if file.after and was < now:
            file, moved = replace(file, before="", hunks=diff("", file.after)), frozenset()
        elif file.unread and file.after and file.language:  # its hunks may have been cut
            file = replace(file, hunks=diff(file.before, file.after))
        changed.append(Added(file, role, moved))
    return changed


def _lend_abilities(changed: Sequence[Added]) -> None:
    """To the files that name a module which the commit also changes, or that share its package."""
    code = [added for added in changed if added.file.language and added.role >= Role.CODE]
    lent: dict[bytes, Ability] = defaultdict(lambda: NO_ABILITY)
    for added in code if len(code) > 1 else ():
        if added.abilities:
            lent[_module(added)] |= added.abilities
    for added in code if lent else ():
        own = _module(added)
        names = {own} if own.endswith(b"/") else words_of(added.text) - {own}
        for name in names & lent.keys():
            added.borrowed |= lent[name]


def _module(added: Added) -> bytes:
    path, language = added.file.path, added.file.language
    if language and language.name in SHARE_A_FOLDER:
        return f"{posixpath.dirname(path)}/".encode(errors="replace")
    return word_for(path)


def _family(file: FileChange) -> str:
    return file.language.family if file.language else ""


def _less_moved(found: list[Mark], changed: Sequence[Added], project: Project) -> list[Mark]:
    """What another live file of the commit stops doing has only moved."""
    named = (x for x in found if (x.hosts or x.detail) and x.act is not Act.UNREAD)
    weighty = {x.path for x in named if at_worst(x) >= weights.LOW}
    if not weighty:
        return found
    undone = set()
    for added in changed:
        if added.removed_text and added.role >= Role.CODE and weighty != {added.file.path}:
            deeds = read(Added(_undoing(added.file), added.role), project)
            undone |= {deed.gist for deed, is_edit in deeds if not is_edit and deed.hosts}
            undone |= {deed.gist for deed, is_edit in deeds if deed.act is Act.RUNS_DECODED}
    return [structs.replace(x, is_edit=True) if gist_of(x) in undone else x for x in found]


def _undoing(file: FileChange) -> FileChange:
    hunks = [Hunk(hunk.old_line or 1, hunk.removed, hunk.added) for hunk in file.hunks]
    return replace(file, status="modified", before=file.after, after=file.before, hunks=hunks)


def _with_spans(
    kept: Sequence[Mark], found: Sequence[Mark], changed: Sequence[Added]
) -> tuple[Mark, ...]:
    lines, files = defaultdict(set), {added.file.path: added for added in changed}
    for mark in found:
        if mark.act is not Act.LOADS:
            lines[mark.path].add(mark.line)

    def spanned(mark: Mark) -> Mark:
        around = range(max(mark.line - _NEAR, 1), mark.line + _NEAR)
        near = lines[mark.path].intersection(around) | {mark.line}
        if mark.is_guess and mark.path in files:
            near |= _naming_lines(files[mark.path], mark)
        return structs.replace(mark, span=(min(near), max(near) - min(near) + 1))

    return tuple(spanned(mark) if mark.line else mark for mark in kept)


def _naming_lines(added: Added, mark: Mark) -> set[int]:
    """The nearest added line with the mark's address, unless it is too far away to show."""
    around = range(mark.line - _FAR, mark.line + _FAR + 1)
    named = [n for n in around if any(x in added.lines.get(n, "") for x in mark.hosts[:2])]
    return {min(named, key=lambda n: abs(n - mark.line))} if named else set()


def _distinct(found: Iterable[Mark]) -> tuple[Mark, ...]:
    """The weightiest first. A mark that can be a finding is kept for each file that has it."""
    by_act: dict[Act, dict[object, Mark]] = defaultdict(dict)
    for mark in found:
        if mark.act not in (Act.LOADS, Act.READS_FILE):
            path = mark.path if mark.act >= Act.RUNS_FETCHED else ""
            kind = mark.role, mark.hosts, mark.is_unasked, mark.is_edit, path
            by_act[mark.act].setdefault(kind, mark)
    kept = []
    for kinds in by_act.values():
        ranked = sorted(kinds.values(), key=lambda mark: (mark.is_edit, -at_worst(mark)))
        kept += ranked[:MAX_MARKS]
        for mark in ranked[MAX_MARKS : MAX_MARKS + 1]:
            hosts = (OTHER_HOSTS,) if mark.hosts else ()
            kept.append(structs.replace(mark, hosts=hosts, was_named=False))
    return tuple(sorted(kept, key=lambda mark: (-at_worst(mark), mark.path, mark.line)))
