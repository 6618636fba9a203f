"""The signs in a file that may run."""

from stylo_audit.content import unreadable
from stylo_audit.content.abilities import abilities
from stylo_audit.content.added import Added
from stylo_audit.content.hosts import addresses, is_bare
from stylo_audit.content.mark import Role, Trait
from stylo_audit.content.masks import masked
from stylo_audit.content.place import Place
from stylo_audit.content.roles import is_named
from stylo_audit.content.rules import files
from stylo_audit.content.syntax import Lines, Setting
from stylo_audit.snippets.origin import is_borrowed

# A bundle calls everything, so the calls on its long lines say nothing.
_BUNDLE, _BUNDLED_LINE = 50_000, 500
_BLOB = 500  # characters: a new file may well hold a key or two
_MAX_STEPS, _STEP_LINES = 1_000, 30
_UNPACKS = (Trait.DECODE | Trait.EVALUATE | Trait.PROCESS).value
_UNREADABLE = (Trait.ENCODED | Trait.MINIFIED | Trait.OBFUSCATED).value


def read_code(place: Place) -> None:
    added = place.added
    for sign in unreadable.concealment(added, is_code=True):
        place.note(*sign)
    size, at = unreadable.minified(added.text)
    if size:
        is_data = unreadable.is_base85(added.text[at : at + size])
        place.note(Trait.ENCODED if is_data else Trait.MINIFIED, added.line(at))
        place.unreadable = size
        if not is_data and _is_new_and_unlabelled(added):
            place.traits |= Trait.UNLABELLED.value
    short = (pair for pair in added.lines.items() if len(pair[1]) < _BUNDLED_LINE)
    _read_calls(place, added if size < _BUNDLE else Added(added.file, short))
    size, at = unreadable.noise(added.text)
    if size and (place.traits & _UNPACKS or not unreadable.holds_media(added.text)):
        place.note(Trait.ENCODED, added.line(at))
        place.unreadable = max(place.unreadable, size)
        if size >= _BLOB and _is_new_and_unlabelled(added):
            place.traits |= Trait.UNLABELLED.value
    if place.traits & _UNREADABLE and _was_readable(added.file.before):
        place.traits |= Trait.AMID_READABLE.value


def _is_new_and_unlabelled(added: Added) -> bool:
    file = added.file
    return not (file.before or is_borrowed(file) or is_named(file.path, files.BUILT))


def _read_calls(place: Place, added: Added) -> None:
    linked = list(addresses(added.text))
    if place.role >= Role.BUILD and added.file.status != "added":
        secrets = [number for number, line in added.lines.items() if "secrets." in line]
        if numbers := [added.line(at) for _, at in linked] + secrets:
            added = _with_steps(added, numbers[:_MAX_STEPS])
            linked = list(addresses(added.text))
    signs, syntax = abilities(added, in_test=place.role is Role.TEST)
    for sign in signs:
        place.note(*sign)
    if place.role is Role.TEST and not place.traits:
        return
    if place.traits & Trait.NETWORK.value:
        linked = list(addresses(added.text, connects=True))
    for count, (host, at) in enumerate(linked):
        point = added.point(at)
        looks = syntax if count < 200 else Lines(added)
        if host not in place.hosts and looks.setting(point) is not Setting.COMMENT:
            place.hosts[host] = point[0]
    for sign, plain in masked(added):
        if syntax.setting((sign.line, len(added.lines[sign.line]) // 2)) is not Setting.COMMENT:
            place.note(*sign)
            place.hosts |= {host: sign.line for host, _ in addresses(plain)}
    for line in [line for host, line in place.hosts.items() if is_bare(host)][:1]:
        place.note(Trait.BARE_ADDRESS, line)


def _with_steps(added: Added, numbers: list[int]) -> Added:
    """A changed address or secret takes over what the rest of its command or CI step does."""
    whole, more = added.whole, set[int]()
    is_yaml = added.file.path.endswith((".yml", ".yaml"))
    for number in numbers:
        first = last = min(number, len(whole))
        while first > max(number - _STEP_LINES, 1) and _goes_on(whole, first - 1, is_yaml):
            first -= 1
        while last < min(number + _STEP_LINES, len(whole)) and _goes_on(whole, last, is_yaml):
            last += 1
        more.update(range(first, last + 1))
    return added.widened(more)


def _goes_on(lines: list[str], number: int, is_yaml: bool) -> bool:
    """Whether the line after this one belongs with it."""
    line, following = lines[number - 1], lines[number]
    is_same_step = (
        is_yaml and following.startswith("    ") and not following.lstrip().startswith("- ")
    )
    return line.endswith("\\") or is_same_step


def _was_readable(text: str) -> bool:
    sample = text[:20_000] + text[20_000:][-20_000:]
    return bool(text) and not unreadable.minified(sample)[0] and not unreadable.noise(sample)[0]
