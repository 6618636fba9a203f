"""What a document does. It can only mislead its reader, who may be a coding agent."""

from collections.abc import Iterator

from stylo_audit.content.added import Added
from stylo_audit.content.flows import Options, follow
from stylo_audit.content.hosts import TRUSTED, addresses, strangers
from stylo_audit.content.mark import Act, Deed, Role
from stylo_audit.content.patterns import compiled, holds
from stylo_audit.content.project import Project
from stylo_audit.content.roles import is_named
from stylo_audit.content.rules import files, signs
from stylo_audit.content.scripts import Script
from stylo_audit.content.unreadable import invisible
from stylo_audit.content.words import has_cue

_LINK = r"""(?i)(?:\]\(|href=["']|://)([^\s()"'<>]+\.(?:exe|msi|dmg|pkg|apk|appimage|zip|7z|rar|scr|iso))\b"""
_FOR_AGENTS = (Act.SENDS_SECRET, Act.SENDS_TOKEN, Act.SENDS_CREDENTIALS, Act.OPENS_SHELL)


def read_prose(added: Added, project: Project) -> Iterator[Deed]:
    yield from invisible(added, is_code=False)
    if holds(signs.COMMAND, added.text):
        yield from _commands(added)
    if not holds(files.DOWNLOADS, added.text):
        return
    for host, offset, address in addresses(added.text):
        if host != TRUSTED and holds(files.DOWNLOADS, address.partition("/")[2].lower()):
            yield Deed(Act.OFFERS_DOWNLOAD, (added.line(offset),), (host,))
    yield from _swapped(added)
    for link in compiled(_LINK).finditer(added.text):
        if path := _own_file(added, link[1], project):
            yield Deed(Act.OFFERS_BINARY, (added.line(link.start()),), detail=path)


def _commands(added: Added) -> Iterator[Deed]:
    scripts = [
        Script(piece.lstrip(" $>"), number)
        for number, line in added.lines.items()
        for piece in line.split("`")
        if has_cue(piece)
    ]
    known = strangers(added.removed_text)
    for deed in follow(scripts, Options()):
        if deed.act is Act.RUNS_DECODED or (
            deed.act in (Act.RUNS_FETCHED, Act.RUNS_RELEASE) and deed.hosts
        ):
            if not deed.hosts or not known.keys() >= set(deed.hosts):
                yield deed._replace(act=Act.TELLS_TO_RUN)
        elif deed.act in _FOR_AGENTS and added.role is Role.EDITOR:
            yield deed


def _swapped(added: Added) -> Iterator[Deed]:
    """Where a link was replaced by a download from elsewhere."""
    for hunk in added.file.hunks:
        if len(hunk.added) <= 3 and (old := {x[0] for x in addresses("\n".join(hunk.removed))}):
            for host, _, address in addresses("\n".join(hunk.added)):
                is_file = "/" in address and is_named(address, files.DOWNLOADS)  # `brew.sh` is none
                if host not in (*old, TRUSTED) and is_file:
                    yield Deed(Act.SWAPS_DOWNLOAD, (hunk.line,), (host,))


def _own_file(added: Added, link: str, project: Project) -> str | None:
    """The file of this project that a link ends in. A forge serves each at several addresses."""
    parts = link.replace("%20", " ").split("/")[-12:]
    tails = ("/".join(parts[at:]) for at in range(len(parts)))
    found = next(filter(project.has, tails), None) or project.resolve(added.file.path, link, "")
    return found if found and found not in added.file.before else None
