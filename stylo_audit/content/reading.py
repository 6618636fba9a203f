"""Chooses how to read what a commit adds to one file, and makes marks of what is found."""

from collections.abc import Iterator

from msgspec.structs import replace

from stylo_audit.content import guards
from stylo_audit.content.added import Added
from stylo_audit.content.behaviour import behaviour
from stylo_audit.content.bumps import is_bump, only_moves_pins
from stylo_audit.content.locks import locked
from stylo_audit.content.manifests import declared, repinned, rules_for
from stylo_audit.content.mark import Act, Deed, Mark, Role
from stylo_audit.content.patterns import holds
from stylo_audit.content.project import Project
from stylo_audit.content.prose import read_prose
from stylo_audit.content.roles import is_named
from stylo_audit.content.rules import files, signs
from stylo_audit.content.rules.manifests import HOOK_FILES
from stylo_audit.content.unreadable import unreadable
from stylo_audit.history import limits
from stylo_audit.history.changes import MISSING, ORDINARY_UNREAD, FileChange
from stylo_audit.languages import language_of, python
from stylo_audit.languages.language import NOT_PARSED

Found = tuple[Deed, bool]
"""A deed, and whether the file did it before."""


def read(added: Added, project: Project) -> list[Found]:
    file = added.file
    if file.status == "deleted" or (is_named(file.path, files.OWN_SETTINGS) and not file.language):
        return [(Deed(Act.EDITS), False)]
    if added.role > Role.PROSE and is_bump(file, added.role):
        return [(Deed(Act.BUMPS), False)]
    if added.role is Role.CI and not file.language and only_moves_pins(file):
        return [(deed, False) for deed in (Deed(Act.DEPENDENCY), *repinned(added))]
    found = [(deed, False) for deed in (*_as_a_whole(added, project), *_declarations(added))]
    found += _past_a_limit(file)
    if is_talk(added):
        found += [(deed, False) for deed in read_prose(added, project)]
    elif is_program(added):
        found += _as_program(added, project)
    return found + named_hosts(added)


def named_hosts(added: Added) -> list[Found]:
    return [(Deed(Act.NAMES_HOST, hosts=added.named_hosts), False)] if added.named_hosts else []


def is_talk(added: Added) -> bool:
    is_for_readers = added.role is Role.EDITOR and is_named(added.name, files.WRITTEN_FOR_READERS)
    is_code = added.file.language or _poses_as_media(added)
    return not is_code and (added.role is Role.PROSE or is_for_readers)


def _poses_as_media(added: Added) -> bool:
    is_text = added.file.kind == "text" and not added.file.after.lstrip().startswith(
        ("<", "%PDF", "%!PS")
    )
    return is_text and is_named(added.name, files.NEVER_TEXT)


def is_program(added: Added) -> bool:
    if added.file.language or _poses_as_media(added):
        return True
    if "/" not in added.name and added.name.endswith(".json") and added.role is Role.DATA:
        return holds(signs.COMMAND, added.text)  # where tools keep their settings
    return added.role not in (Role.PROSE, Role.DATA, Role.LOCK) and not is_talk(added)


def as_mark(added: Added, deed: Deed, *, is_edit: bool = False) -> Mark:
    line = next((number for number in reversed(deed.lines) if number in added.touched), 0)
    if deed.lines and not line and deed.act >= Act.RUNS_FETCHED:
        line = added.line_with(*(host.rpartition("/")[2] for host in deed.hosts[:2]), deed.detail)
    if deed.act is Act.INJECTABLE:  # it is noted for a whole script
        line = next((n for n, x in added.lines.items() if n >= line and deed.detail in x), line)
    is_use = deed.act is Act.CONNECTS or Act.RUNS_FETCHED <= deed.act <= Act.OPENS_SHELL
    # A file in no known language is read as a script, though it may be mere text.
    is_assumed = deed.act is Act.CONNECTS and added.role is Role.CODE and not added.file.language
    return Mark(
        deed.act,
        added.role,
        added.file.path,
        line,
        deed.hosts,
        deed.detail[:200],
        deed.is_unasked,
        is_edit,
        deed.has_twin,
        is_guess=deed.is_guess or (is_assumed and bool(deed.hosts)),
        old_line=deed.old_line,
        was_named=is_use and bool(deed.hosts) and added.old_hosts.issuperset(deed.hosts),
    )


def _past_a_limit(file: FileChange) -> list[Found]:
    if not file.unread or file.unread in (MISSING, NOT_PARSED, *ORDINARY_UNREAD):
        return []
    if not (file.after and file.language):
        return [(Deed(Act.UNREAD, detail=file.unread), False)]
    # This view reads all of it, so its size is news only once.
    was = limits.excess([line for hunk in file.hunks for line in hunk.removed])
    return [(Deed(Act.EXCESSIVE, detail=file.unread), was == file.unread)]


def _as_a_whole(added: Added, project: Project) -> Iterator[Deed]:
    file = added.file
    yield Deed(Act.EDITS)
    if file.kind == "binary":
        yield Deed(Act.BINARY)
        claims_a_kind = "." in file.path.rpartition("/")[2] and added.role in (
            Role.PROSE,
            Role.DATA,
        )
        if claims_a_kind and project.is_executable(file.path):
            yield Deed(Act.MISNAMED)
    if file.kind == "link":
        language = language_of(file.path)
        kind = language.name if language else file.path.rpartition("/")[2]
        yield Deed(Act.LOADS, detail=project.link_target(file.path), language=kind)
    if file.status == "added" and is_named(file.path, HOOK_FILES):
        yield Deed(Act.HOOK, detail=file.path.rpartition("/")[2])
    if file.status == "added" and added.role >= Role.BUILD:
        yield Deed(Act.STEP)
    if file.status == "added" and project.change.is_merge:  # editing what conflicts is its job
        yield Deed(Act.IN_MERGE)


def _declarations(added: Added) -> Iterator[Deed]:
    if added.role is Role.LOCK:
        yield from locked(added)
    elif added.file.kind == "text" and not added.file.embedded and added.role >= Role.TEST:
        yield from (*declared(added), *repinned(added)) if rules_for(added.name) else ()


def _as_program(added: Added, project: Project) -> Iterator[Found]:
    file = added.file
    found = [(deed, False) for deed in (*unreadable(added), *guards.skips_verifying(added))]
    if added.is_retouched and len(added.touched_text) - len(added.text) > 100:
        again = unreadable(Added(file, added.role))
        found += [(deed, True) for deed in again if deed.act >= Act.ENCODED]
    for reading in _readings(file):
        one = added if reading is file else replace(added, file=reading)
        found += behaviour(one, project)
    found += [(deed, True) for deed, _ in found if deed.has_twin and deed.act is Act.MINIFIED]
    is_hook = bool(found) and is_named(file.path, HOOK_FILES)
    waits = _waits_to_be_started(added)
    for deed, is_edit in found:
        if deed.act is Act.NOT_FOLLOWED:
            file.unread = file.unread or NOT_PARSED
        if is_hook or (waits and deed.act is Act.CONNECTS):
            deed = deed._replace(is_unasked=is_hook)
        yield deed, is_edit
    if found and _poses_as_media(added):
        yield Deed(Act.MISNAMED, (added.line_with(),)), False


def _waits_to_be_started(added: Added) -> bool:
    """A new script does. So does C, where only a misread macro leaves a call outside a function."""
    file = added.file
    is_script = file.status == "added" and not is_named(file.path, files.ENTRY_POINTS)
    is_c = file.language is not None and file.language.name == "C"
    return added.role is Role.CODE and (is_script or is_c)


def _readings(file: FileChange) -> Iterator[FileChange]:
    """A file's own word on its language is not the last: both may run it."""
    yield file
    other = language_of("", file.after) if file.after.startswith("#!") else None
    if file.embedded and file.path.lower().endswith(".ipynb"):
        other = python.LANGUAGE
    if other and not (file.language and file.language.family == other.family):
        yield replace(file, language=other)
