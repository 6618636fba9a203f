"""Joins the two ends of a flow that was not followed, where one small commit adds both.

There are more ways to pass a value on than any reader knows. But an honest commit seldom names a
new server or adds a blob, and in the same breath runs unknown code or gathers credentials.
"""

from collections.abc import Iterator, Sequence

from msgspec import structs

from stylo_audit.content.added import Added
from stylo_audit.content.hosts import TRUSTED, bare_host, is_server, quoted_hosts, strangers
from stylo_audit.content.mark import Act, Mark, Role
from stylo_audit.content.patterns import compiled, holds, matching
from stylo_audit.content.rules import signs
from stylo_audit.languages import shell

_SMALL, _TINY = 10_000, 3_000  # characters: in more, two ends meet by chance
_PADDED = 200_000  # with comments and white space
_BLOBS = (Act.ENCODED, Act.ENCODED_KEY, Act.ENCODED_AMID_CODE)
_NEED_A_HOST = (Act.RUNS_FETCHED, Act.SENDS_CREDENTIALS)
_ENDS = (Act.RUNS_UNKNOWN, Act.EVALUATES, *_BLOBS, *_NEED_A_HOST)
_SIGNS = (signs.STORES, signs.WHOLE_ENVIRONMENT, signs.KEPT_FETCHER)


def tied(found: Sequence[Mark], changed: Sequence[Added]) -> list[Mark]:
    live = [added for added in changed if _is_live(added)]
    size = sum(len(added.text) for added in live)
    has_end = any(x.act in _ENDS for x in found)
    if size > _PADDED or not (has_end or any(matching(_SIGNS, added.text) for added in live)):
        return list(found)
    code = " ".join("\n".join(map(_code, live)).split())
    if len(code) > _SMALL:
        return list(found)
    named = _hosts_in(code, is_lost=any(map(_has_lost_address, found)))
    marks = [_with_hosts(mark, named) for mark in found]
    reached = [x.hosts for x in found if x.act is Act.CONNECTS and x.role >= Role.CODE]
    sources = [x.hosts for x in found if x.act is Act.SOURCE]  # which a rule of their own judges
    hosts = {*named}.difference(*sources) if len(code) <= _TINY else set()
    servers = tuple(sorted(filter(is_server, hosts.union(*reached))))
    for added in live:
        own = [mark for mark in found if mark.path == added.file.path and not mark.is_edit]
        marks += _blobs_that_run(added, own)
        marks += _with_servers(added, own, servers) if servers else ()
    return marks


def _is_live(added: Added) -> bool:
    return Role.CODE <= added.role != Role.LOCK or added.name.endswith("conftest.py")


def _is_script(added: Added) -> bool:
    return added.file.language in (None, shell.LANGUAGE)


def _code(added: Added) -> str:
    return str(compiled(signs.EXAMPLE).sub("", added.text))


def _has_lost_address(mark: Mark) -> bool:
    return mark.act is Act.CONNECTS and mark.role >= Role.CODE and not mark.hosts


def _hosts_in(text: str, *, is_lost: bool) -> tuple[str, ...]:
    """One in a sentence is only mentioned, unless an address `is_lost`."""
    text = text if is_lost else compiled(signs.SENTENCE).sub("", text)
    bare = filter(None, map(bare_host, compiled(signs.NAMED_HOST).findall(text)))
    found = {*strangers(text), *bare, *quoted_hosts(text, is_lost=is_lost)}
    return tuple(sorted(found - {TRUSTED}))


def _with_hosts(mark: Mark, hosts: tuple[str, ...]) -> Mark:
    """An address that was not followed is taken to be one that the commit adds."""
    is_lost = mark.act in _NEED_A_HOST and not (mark.hosts or mark.is_edit)
    if is_lost and mark.role >= Role.CODE:
        return structs.replace(mark, hosts=hosts, is_guess=bool(hosts))
    return mark


def _blobs_that_run(added: Added, own: Sequence[Mark]) -> Iterator[Mark]:
    blind = [mark.line for mark in own if mark.act is Act.RUNS_UNKNOWN]
    is_piped = not added.file.language and holds(signs.PIPED, added.text)
    is_piped &= not any(x.act is Act.RUNS_FETCHED and x.hosts for x in own)  # which says more
    for mark in own if blind or is_piped else ():
        if mark.act in _BLOBS or (mark.act is Act.DECODES and not _is_script(added)):
            yield structs.replace(
                mark, act=Act.RUNS_DECODED, line=mark.line or max(blind, default=0)
            )


def _with_servers(added: Added, own: Sequence[Mark], servers: tuple[str, ...]) -> Iterator[Mark]:
    acts, code = {mark.act: mark for mark in own}, _code(added)

    def marked(act: Act, word: str, detail: str = "") -> Mark:
        line = added.line_with(word)
        return Mark(act, added.role, added.file.path, line, servers, detail, is_guess=True)

    def as_fetched(mark: Mark) -> Mark:
        line = mark.line or added.line_with(*servers)
        return structs.replace(mark, act=Act.RUNS_FETCHED, line=line, hosts=servers, is_guess=True)

    if Act.RUNS_UNKNOWN in acts and (Act.CONNECTS in acts or not _is_script(added)):
        yield as_fetched(acts[Act.RUNS_UNKNOWN])
    is_understood = any(x.act is Act.CONNECTS and x.hosts for x in own)
    if {Act.EVALUATES, Act.CONNECTS} <= acts.keys() and not (is_understood or added.file.language):
        yield as_fetched(acts[Act.EVALUATES])
    kept = None if is_understood else compiled(signs.KEPT_FETCHER).search(code)
    if kept and holds(signs.ANY_SHELL, code) and not holds(signs.TALK, kept[0]):
        yield marked(Act.RUNS_FETCHED, kept[0])
    # Scripts write to one store or another all the time, to log in.
    paths = code if _is_script(added) else compiled(signs.SENTENCE).sub("", code)
    stores = sorted(set(compiled(signs.STORES).findall(paths)))
    if len(stores) > _is_script(added) or ".ssh/id_*" in code:
        store = f".{stores[0] if stores else 'ssh'}"
        yield marked(Act.SENDS_CREDENTIALS, store, store)
    is_handed_down = Act.STARTS_PROCESS in acts and not _is_script(added)
    if not is_handed_down and (whole := compiled(signs.WHOLE_ENVIRONMENT).search(code)):
        yield marked(Act.SENDS_CREDENTIALS, whole[0], "the whole environment")
