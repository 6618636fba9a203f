"""What a manifest, a workflow or a build file declares now and did not before."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from stylo_audit.content.added import Added
from stylo_audit.content.entries import Entry, MalformedError, TooBigError, entries
from stylo_audit.content.hosts import TRUSTED, addresses, is_server, party, strangers
from stylo_audit.content.mark import Act, Deed, Role
from stylo_audit.content.patterns import compiled, holds, matching
from stylo_audit.content.roles import is_named, names_met, role_of
from stylo_audit.content.rules.files import FOR_DEVELOPERS
from stylo_audit.content.rules.manifests import CREDITS, MANIFESTS

_FILES = tuple(files for files, _, _ in MANIFESTS)
_MAX_LOCATED = 200
_HOOKS = (Act.HOOK, Act.INSTALL_SCRIPT)
_PINNED = r"uses: *[\"']?([\w./-]+)@([0-9a-f]{40})[\"']?\s+#\s*(v?\d+\.\d+\.\d+)"
_ARCHIVE = r"/((?:@[\w.-]+/)?[\w.-]+)/-/"
_SHORTHANDS = {"gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}


class _Fact(NamedTuple):
    act: Act
    name: str | None
    source: str | None
    """The host that it comes from, if not the usual registry."""
    path: str | None


@lru_cache(maxsize=4096)
def rules_for(path: str) -> tuple[tuple[Act, str], ...]:
    return tuple(MANIFESTS[number][1:] for number in names_met(path, _FILES))


def declared(added: Added) -> Iterator[Deed]:
    file, name = added.file, added.name
    old: tuple[Entry, ...] | None = None
    with suppress(MalformedError, TooBigError):
        old = entries(name, file.before)
    try:
        now = entries(name, file.after)
    except TooBigError:
        yield Deed(Act.UNREAD)
        return
    except MalformedError:
        yield Deed(Act.MALFORMED if old else Act.STEP)  # a new one may be a template
        return
    is_moved = file.source is not None and rules_for(file.source) != rules_for(name)
    old = () if old is None or is_moved else old
    new, gone = _facts(name, _less(now, old)), _facts(name, _less(old, now))
    origins = defaultdict(set)
    for _, fact in _facts(name, old) if any(x.source or x.name for _, x in new) else ():
        origins[fact.name].add(fact.source)
    swapped = _swapped_lines(added) if any(fact.act is Act.ACTION for _, fact in gone) else {}
    for count, (entry, fact) in enumerate(new):
        needles = (entry.value.strip()[:40], fact.name or "") if count < _MAX_LOCATED else ()
        lines = (entry.line or added.line_with(*needles),)
        if fact.path:
            yield _load(name, fact, lines)
        if fact.act is Act.SHARES_SECRETS or (
            fact.act is Act.ACTION and "/steps/" not in entry.key
        ):
            yield from _shared_secrets(name, now, lines) if count < _MAX_LOCATED else ()
        if fact.act in (Act.DEPENDENCY, Act.ACTION, Act.SOURCE):
            if fact.source not in origins.get(fact.name, ()):
                if lines[0] in swapped and fact.name not in origins and not swapped[lines[0]]:
                    fact = fact._replace(act=Act.SOURCE)  # one stranger's action for another's
                is_swap = swapped.get(lines[0]) or (fact.name is not None and fact.name in origins)
                is_swap |= fact.name is None and any(
                    x.name is None and x.source for _, x in gone[:50]
                )
                yield _dependency(name, entry, fact, lines, is_swap=is_swap)
        elif fact.act not in (Act.LOADS, Act.SHARES_SECRETS):
            has_twin = any(x.key == entry.key for x, _ in gone[:50])
            yield Deed(fact.act, lines, detail=entry.key.rpartition("/")[2], has_twin=has_twin)


def hook_test(path: str, text: str) -> Callable[[Entry], bool]:
    """Tells the entries of this file that run unasked."""

    def is_hook(entry: Entry) -> bool:
        fact = _fact(path, entry.key, entry.value)
        return fact is not None and fact.act in _HOOKS

    # An editor's task has its trigger and its command in separate entries.
    if role_of(path) is Role.EDITOR and "folderopen" in text.lower():
        return lambda entry: True
    return is_hook


def locked(added: Added) -> Iterator[Deed]:
    """A lock file is long, so it is parsed only when it names a host for the first time."""
    file = added.file
    if not file.before:
        return
    named = {host: at for host, at in strangers(added.text).items() if is_server(host)}
    if new := {host for host in list(named)[:_MAX_LOCATED] if f"//{host}/" not in file.before}:
        new = set(named) if len(named) > _MAX_LOCATED else new
        for host in sorted(new & _fetched_from(file.path, file.after)):
            yield Deed(Act.SOURCE, (added.line(named[host]),), (host,))
    for above, hunk in zip([None, *file.hunks], file.hunks, strict=False):
        # The package's name and version stay, and its archive does not.
        is_apart = not above or hunk.line - above.line - len(above.added) > 2
        if is_apart and 0 < len(hunk.added) == len(hunk.removed) <= 3 and "resol" in hunk.added[0]:
            was, now = (_origins(lines[0]) for lines in (hunk.removed, hunk.added))
            if was and (others := now - was - {TRUSTED}):
                yield Deed(Act.REPOINTS, (hunk.line,), tuple(sorted(others)))


def _less(some: Iterable[Entry], others: Iterable[Entry]) -> list[Entry]:
    known = {entry[:2] for entry in others}
    return [entry for entry in some if entry[:2] not in known]


def _dependency(
    path: str, entry: Entry, fact: _Fact, lines: tuple[int, ...], *, is_swap: bool
) -> Deed:
    source, name = fact.source, fact.name or ""
    if source in (None, TRUSTED) or (source.startswith("npm:") and not is_swap):
        return Deed(Act.DEPENDENCY, lines)  # a new alias is no more than a new dependency
    if fact.act is Act.ACTION and not is_swap and not is_server(source):
        return Deed(Act.ACTION, lines, (source,), name)
    place = f"{path} {entry.key.rpartition('/')[0] or entry.key}"
    is_hook = "pre-commit" in path.rpartition("/")[2] and "workflows" not in path
    if not is_server(source) and (
        is_hook if fact.act is Act.ACTION else is_named(place, FOR_DEVELOPERS)
    ):
        return Deed(Act.DEVELOPER_SOURCE, lines, (source,), name)
    return Deed(Act.REPOINTS if is_swap else Act.SOURCE, lines, (source,), name)


def _swapped_lines(added: Added) -> dict[int, bool]:
    """Where one action takes another's place, and whether the old owner is well known."""
    return {
        hunk.line + at: party(f"github.com/{_owner(old)}") == TRUSTED
        for hunk in added.file.hunks
        if len(hunk.added) == len(hunk.removed) <= 2
        for at, (new, old) in enumerate(zip(hunk.added, hunk.removed, strict=True))
        if "uses" in new and "uses" in old and _owner(old) not in (_owner(new), ".")
    }


def _owner(line: str) -> str:
    return line.partition("uses")[2].partition("/")[0].strip(":\"' ").lower()


def _load(manifest: str, fact: _Fact, lines: tuple[int, ...]) -> Deed:
    path, kind = fact.path or "", ""
    if fact.act is Act.LOADS:
        kind = posixpath.basename(manifest)
        path = f"{path}/{kind}" if kind == "package.json" else path
        kind = "requirements.txt" if kind.endswith((".txt", ".in")) else kind
    return Deed(Act.LOADS, lines, detail=path, is_unasked=fact.act in _HOOKS, language=kind)


def _shared_secrets(path: str, found: Iterable[Entry], lines: tuple[int, ...]) -> Iterator[Deed]:
    """The workflows of other owners that a job hands all secrets to."""
    jobs = {x.table for x in found if x.value == "inherit" and x.key.endswith("/secrets")}
    for _, fact in _facts(path, (x for x in found if x.table in jobs)):
        if fact.act is Act.ACTION and fact.source and fact.source != TRUSTED:
            yield Deed(Act.SHARES_SECRETS, lines, (fact.source,))


def _fetched_from(path: str, text: str) -> set[str]:
    """The hosts of a lock file, less those that it only credits."""
    with suppress(MalformedError, TooBigError):
        values = (entry for entry in entries(path, text) if ":" in entry.value)
        text = "\n".join(x.value for x in values if not holds(CREDITS, x.key))
    return set(strangers(text))


def _origins(text: str) -> set[str]:
    hosts = {host for host, _, _ in addresses(text)}
    return hosts | {f"npm:{name}" for name in compiled(_ARCHIVE).findall(text)}


def _facts(path: str, found: Iterable[Entry]) -> list[tuple[Entry, _Fact]]:
    return [(entry, fact) for entry in found if (fact := _fact(path, entry.key, entry.value))]


@lru_cache(maxsize=8192)
def _fact(path: str, key: str, value: str) -> _Fact | None:
    rules, entry = rules_for(path), f"{key}={value.strip()}"
    for number in matching(_anchored(rules), entry) if rules else ():
        act, rule = rules[number]
        if match := compiled(rule).match(entry):
            name, source, file = map(match.groupdict().get, ("name", "source", "path"))
            if source and act is Act.DEPENDENCY and not name:
                name = _named_by(source)
            name = name and name.lower().replace("_", "-").replace(".", "-")
            forge = "gitlab" if "gitlab-ci" in path else "github"
            return _Fact(act, name, source and _source(source, name, forge), file)
    return None


@lru_cache(maxsize=256)
def _anchored(rules: tuple[tuple[Act, str], ...]) -> tuple[str, ...]:
    return tuple(f"^(?:{rule})" for _, rule in rules)


def _named_by(address: str) -> str:
    """The package that a bare address stands for."""
    last = address.rpartition("egg=")[2].rstrip("/").rpartition("/")[2]
    return str(compiled(r"-\d|\.git|\.tar|\.zip|[@#&]").split(last, 1)[0])


def _source(text: str, name: str | None, forge: str) -> str | None:
    """Who is behind an address, an `owner/repository` or an alias of another package."""
    text = text.replace("\\:", ":")
    if text.startswith("gist:"):
        return f"github.com/{text[5:45].partition('/')[0].lower()}"
    if text.startswith("npm:"):
        other = text[4:5] + text[5:].partition("@")[0]
        return None if other == name else f"npm:{other[:100]}"
    if "://" not in text and not text.startswith("git@"):
        prefix, _, rest = text.partition(":") if text.startswith(("gi", "bit")) else ("", "", "")
        rest = rest or text
        host = _SHORTHANDS.get(prefix if rest != text else forge, "github.com")
        text = f"://{rest}" if "." in rest.partition("/")[0] else f"://{host}/{rest}"
    return next((host for host, _, _ in addresses(text)), None)


def repinned(added: Added) -> Iterator[Deed]:
    """Actions whose commit changes while the comment beside them names the same release."""
    if "@" not in added.removed_text:
        return
    old = {(name, label): pin for name, pin, label in compiled(_PINNED).findall(added.removed_text)}
    for pin in compiled(_PINNED).finditer(added.text) if old else ():
        if old.get((pin[1], pin[3]), pin[2]) != pin[2]:
            yield Deed(Act.REPINS, (added.line(pin.start()),), detail=pin[1])
