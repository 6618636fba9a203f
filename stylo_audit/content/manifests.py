"""What a manifest, a workflow or a build file declares now and did not before."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from stylo_audit.content.added import Added
from stylo_audit.content.entries import MalformedError, ManifestEntry, TooBigError, entries
from stylo_audit.content.hosts import TRUSTED, addresses, is_server, party
from stylo_audit.content.mark import Act, Deed, Role
from stylo_audit.content.patterns import compiled, holds, matching
from stylo_audit.content.roles import is_named, names_met, role_of
from stylo_audit.content.rules.files import FOR_DEVELOPERS
from stylo_audit.content.rules.guards import SCANNERS
from stylo_audit.content.rules.manifests import MANIFESTS

_FILES = tuple(files for files, _, _ in MANIFESTS)
_MAX_LOCATED = 200
_NEEDS = (Act.DEPENDENCY, Act.REPOINTS, Act.ACTION, Act.SOURCE)
_HOOKS = (Act.HOOK, Act.INSTALL_SCRIPT)
_PINNED = r"uses: *[\"']?([\w./-]+)@([0-9a-f]{40})[\"']?\s+#\s*(v?\d+\.\d+\.\d+)"
_SHORTHANDS = {"gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}


class _Fact(NamedTuple):
    act: Act
    name: str | None
    source: str | None
    """The host that it comes from, if not the usual registry."""
    path: str | None


_Facts = list[tuple[ManifestEntry, _Fact]]


@lru_cache(maxsize=4096)
def rules_for(path: str) -> tuple[tuple[Act, str], ...]:
    return tuple(MANIFESTS[number][1:] for number in names_met(path, _FILES))


def declared(added: Added) -> Iterator[Deed]:
    file, name = added.file, added.name
    old: tuple[ManifestEntry, ...] | None = None
    with suppress(MalformedError, TooBigError):
        old = entries(name, file.before)
    try:
        now = entries(name, file.after)
    except TooBigError:
        yield Deed(Act.UNREAD, detail="too large or too deeply nested")
        return
    except MalformedError:
        yield Deed(Act.MALFORMED if old else Act.STEP)  # a new one may be a template
        return
    is_moved = file.source is not None and rules_for(file.source) != rules_for(name)
    old = () if old is None or is_moved else old
    new, gone = _facts(name, _less(now, old)), _facts(name, _less(old, now))
    needs = [(entry, fact) for entry, fact in new if fact.act in _NEEDS]
    if needs:
        has_action_gone = any(fact.act is Act.ACTION for _, fact in gone)
        swapped = _swapped_lines(added, old, now) if has_action_gone else {}
        yield from _dependencies(added, needs, _facts(name, old), gone, swapped)
    yield from _shared_secrets(name, now, {entry.table for entry, _ in new})
    replaced = {entry.key for entry, _ in gone}
    for count, (entry, fact) in enumerate(new):
        if fact.path:
            yield _load(name, fact, _lines(added, entry, count))
        if fact.act not in (*_NEEDS, Act.LOADS, Act.SHARES_SECRETS):
            lines, key = _lines(added, entry, count), entry.key.rpartition("/")[2]
            yield Deed(fact.act, lines, detail=key, has_twin=entry.key in replaced)


def _dependencies(
    added: Added, new: _Facts, old: _Facts, gone: _Facts, swapped: dict[int, bool]
) -> Iterator[Deed]:
    known, names = {fact[1:3] for _, fact in old}, {fact.name for _, fact in old} - {None}
    names |= {None for _, fact in gone if fact.source and not fact.name}  # such as an index
    for count, (entry, fact) in enumerate(new):
        if (fact.name, fact.source) not in known:
            lines = _lines(added, entry, count)
            is_swap = fact.act is Act.REPOINTS or fact.name in names or swapped.get(lines[0], False)
            if lines[0] in swapped and not is_swap:  # it does not pass for a trusted one
                fact = fact._replace(act=Act.SOURCE)
            yield _dependency(added.name, entry, fact, lines, is_swap=is_swap)


def _shared_secrets(path: str, found: Sequence[ManifestEntry], changed: set[int]) -> Iterator[Deed]:
    """The workflows of other owners that a changed job hands all secrets to."""
    jobs = changed & {x.table for x in found if x.value == "inherit" and x.key.endswith("/secrets")}
    for entry, fact in _facts(path, (x for x in found if x.table in jobs)):
        if fact.act is Act.ACTION and fact.source and fact.source != TRUSTED:
            yield Deed(Act.SHARES_SECRETS, (entry.line,), (fact.source,))


def _lines(added: Added, entry: ManifestEntry, count: int) -> tuple[int, ...]:
    """Where the parser keeps no positions, the first few entries are looked for."""
    needles = (
        (entry.value.strip()[:40], entry.key.rpartition("/")[2]) if count < _MAX_LOCATED else ()
    )
    return (entry.line or added.line_with(*needles),)


def hook_test(path: str, text: str) -> Callable[[ManifestEntry], bool]:
    """Tells the entries of this file that run unasked."""

    def is_hook(entry: ManifestEntry) -> bool:
        fact = _fact(path, entry.key, entry.value)
        return fact is not None and fact.act in _HOOKS

    # An editor's task has its trigger and its command in separate entries.
    if role_of(path) is Role.EDITOR and "folderopen" in text.lower():
        return lambda entry: True
    return is_hook


def _less(some: Iterable[ManifestEntry], others: Iterable[ManifestEntry]) -> list[ManifestEntry]:
    known = {entry[:2] for entry in others}
    return [entry for entry in some if entry[:2] not in known]


def _dependency(
    path: str, entry: ManifestEntry, fact: _Fact, lines: tuple[int, ...], *, is_swap: bool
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


def _swapped_lines(
    added: Added, before: Sequence[ManifestEntry], after: Sequence[ManifestEntry]
) -> dict[int, bool]:
    """Where one action takes another's place, and whether it ousts a guard or a well-known one.

    With other inputs it is another tool, and gains no more than one that is simply added.
    """
    swapped, had, has = {}, _inputs(before), _inputs(after)
    for hunk in (x for x in added.file.hunks if len(x.added) == len(x.removed) <= 2):
        for at, (new, old) in enumerate(zip(hunk.added, hunk.removed, strict=True)):
            if "uses" in new and "uses" in old and _owner(old) not in (_owner(new), "."):
                was, now = had.get(hunk.old_line + at, set()), has.get(hunk.line + at, set())
                is_alike = was <= now or now <= was
                is_known = party(f"github.com/{_owner(old)}") == TRUSTED
                swapped[hunk.line + at] = (is_known and is_alike) or holds(SCANNERS, old)
    return swapped


def _inputs(found: Sequence[ManifestEntry]) -> dict[int, set[str]]:
    """The names of each action's inputs, by the line that uses it."""
    steps = {x.table: x.line for x in found if x.key.endswith("/uses")}
    inputs: dict[int, set[str]] = {}
    for key, _, table, _ in found:
        line = steps.get(table - 1) or steps.get(table - 2)  # its `env` may come first
        if line and "/with/" in key:
            inputs.setdefault(line, set()).add(key.rpartition("/")[2])
    return inputs


def _owner(line: str) -> str:
    return line.partition("uses")[2].partition("/")[0].strip(":\"' ").lower()


def _load(manifest: str, fact: _Fact, lines: tuple[int, ...]) -> Deed:
    path, kind = fact.path or "", ""
    if fact.act is Act.LOADS:
        kind = posixpath.basename(manifest)
        path = f"{path}/{kind}" if kind == "package.json" else path
        kind = "requirements.txt" if kind.endswith((".txt", ".in")) else kind
    return Deed(Act.LOADS, lines, detail=path, is_unasked=fact.act in _HOOKS, language=kind)


def _facts(path: str, found: Iterable[ManifestEntry]) -> _Facts:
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
            source = None if source == name else source  # Go's way to pin a version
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
