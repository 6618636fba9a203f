"""Chooses how to read what a commit adds to one file."""

from stylo_audit.content.added import Added
from stylo_audit.content.bumps import is_bump
from stylo_audit.content.manifests import declared, locked, rules_for
from stylo_audit.content.mark import Role, Trait
from stylo_audit.content.place import Place
from stylo_audit.content.program import read_code
from stylo_audit.content.prose import read_prose
from stylo_audit.content.roles import is_named
from stylo_audit.content.rules import files
from stylo_audit.content.rules.manifests import BUILD_SCRIPTS
from stylo_audit.history.changes import MISSING, ORDINARY_UNREAD


def read_place(added: Added, role: Role, is_launched: bool = False) -> Place:
    """A file that `is_launched` by a hook or by code is code, whatever its name."""
    file, place = added.file, Place(added, role)
    # A gap in an old clone is not the author's doing.
    if file.unread and file.unread not in (MISSING, *ORDINARY_UNREAD):
        place.note(Trait.UNREAD)
    if file.kind == "binary":
        place.note(Trait.BINARY)
    if file.status == "added" and is_named(file.path, BUILD_SCRIPTS):
        place.note(Trait.HOOK)
    if role > Role.PROSE and is_bump(file, role):
        place.traits |= Trait.BUMP.value
        return place
    if role is Role.LOCK:
        place.declared = locked(added)
    elif role >= Role.BUILD and file.kind == "text" and not file.embedded and rules_for(file.path):
        place.declared = declared(added)
    for sign in place.declared.signs:
        place.note(*sign)
    if not added.text or role is Role.LOCK:
        return place
    is_talk = role is Role.PROSE or (
        role is not Role.BUILD and is_named(file.path, files.WRITTEN_FOR_READERS)
    )
    if is_named(file.path, files.NEVER_TEXT) and not added.text.lstrip().startswith(
        ("<svg", "<?xml", "%PDF")
    ):
        read_code(place)
        if place.traits:
            place.note(Trait.MISNAMED, next(iter(added.lines)))
            place.role = max(role, Role.CODE)
    elif is_talk and not is_launched and file.language is None:
        read_prose(place)
    elif role is not Role.TEST or file.language or not is_named(file.path, files.DATA):
        read_code(place)
    return place
