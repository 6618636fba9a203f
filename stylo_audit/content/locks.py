"""Where a lock file now takes its packages from."""

from collections.abc import Iterator
from contextlib import suppress

from stylo_audit.content.added import Added
from stylo_audit.content.entries import MalformedError, TooBigError, entries
from stylo_audit.content.hosts import TRUSTED, addresses, is_server, strangers
from stylo_audit.content.mark import Act, Deed
from stylo_audit.content.patterns import compiled, holds
from stylo_audit.content.rules.manifests import CREDITS

_MAX_HOSTS = 200
_ARCHIVE = r"/((?:@[\w.-]+/)?[\w.-]+)/-/"


def locked(added: Added) -> Iterator[Deed]:
    """A lock file is long, so it is parsed only when it names a host for the first time."""
    file = added.file
    if not file.before:
        return
    named = {host: at for host, at in strangers(added.text).items() if is_server(host)}
    if new := {host for host in list(named)[:_MAX_HOSTS] if f"//{host}/" not in file.before}:
        new = set(named) if len(named) > _MAX_HOSTS else new
        for host in sorted(new & _fetched_from(file.path, file.after)):
            yield Deed(Act.SOURCE, (added.line(named[host]),), (host,))
    for above, hunk in zip([None, *file.hunks], file.hunks, strict=False):
        # The package's name and version stay, and its archive does not.
        is_apart = not above or hunk.line - above.line - len(above.added) > 2
        if is_apart and 0 < len(hunk.added) == len(hunk.removed) <= 3 and "resol" in hunk.added[0]:
            was, now = (_origins(lines[0]) for lines in (hunk.removed, hunk.added))
            if was and (others := now - was - {TRUSTED}):
                yield Deed(Act.REPOINTS, (hunk.line,), tuple(sorted(others)))


def _fetched_from(path: str, text: str) -> set[str]:
    """The hosts of a lock file, less those that it only credits."""
    with suppress(MalformedError, TooBigError):
        values = (entry for entry in entries(path, text) if ":" in entry.value)
        text = "\n".join(x.value for x in values if not holds(CREDITS, x.key))
    return set(strangers(text))


def _origins(text: str) -> set[str]:
    hosts = {host for host, _, _ in addresses(text)}
    return hosts | {f"npm:{name}" for name in compiled(_ARCHIVE).findall(text)}
