"""The signs in a document."""

from stylo_audit.content import unreadable
from stylo_audit.content.abilities import abilities
from stylo_audit.content.hosts import addresses
from stylo_audit.content.mark import Role, Trait
from stylo_audit.content.place import Place
from stylo_audit.content.roles import compiled
from stylo_audit.content.rules import files

_FOR_READERS = (Trait.PIPES_FETCHED | Trait.RUNS_DECODED | Trait.SENDS_SECRET).value


def read_prose(place: Place) -> None:
    """Prose can only mislead its reader, who may be a coding agent."""
    added = place.added
    for sign in unreadable.concealment(added, is_code=False):
        place.note(*sign)
    if "://" not in added.text and "|" not in added.text:
        return
    commands = set()
    if any(word in added.text for word in ("curl ", "wget ", "iex", "base64 ")):
        for sign in abilities(added)[0]:
            if sign.trait & _FOR_READERS and (
                place.role is Role.EDITOR or "|" in added.lines[sign.line]
            ):
                place.note(*sign)
                commands.add(sign.line)
    for host, offset in addresses(added.text):
        address = compiled(r"[^\s)>\"'`]{0,400}").match(added.text, offset)
        path = address[0].partition("/")[2].lower() if address else ""
        if compiled(files.DOWNLOADS).search(path) or added.line(offset) in commands:
            place.hosts.setdefault(host, added.line(offset))
            place.note(Trait.DOWNLOAD, added.line(offset))
    if place.hosts and (line := _replaced_download(place)):
        place.note(Trait.REPOINTED, line)


def _replaced_download(place: Place) -> int | None:
    """A line where a link was swapped for a download from elsewhere."""
    for hunk in place.added.file.hunks:
        old = {host for host, _ in addresses("\n".join(hunk.removed))}
        for host, line in place.hosts.items():
            if old and host not in old and 0 <= line - hunk.line < len(hunk.added) <= 3:
                return line
    return None
