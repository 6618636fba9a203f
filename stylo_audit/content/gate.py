"""Tells by words alone whether a change to code is worth parsing. Few are."""

import unicodedata
from collections.abc import Iterable
from itertools import islice

from stylo_audit.content.added import Added
from stylo_audit.content.hosts import quoted_hosts, strangers
from stylo_audit.content.mark import Role
from stylo_audit.content.patterns import holds, matching
from stylo_audit.content.rules import signs
from stylo_audit.content.words import Ability, abilities
from stylo_audit.history.hunks import lines_of
from stylo_audit.languages import python

_NETWORK = (Ability.NETWORK | Ability.SOCKET).value
_UNPACKS = (Ability.DECODE | Ability.REQUEST).value
_BRINGS = _NETWORK | Ability.DECODE.value
_PRIVATE = (Ability.ENVIRONMENT | Ability.SECRET | Ability.IDENTIFY).value
_PROCESS, _EVALUATE, _DELETE = Ability.PROCESS.value, Ability.EVALUATE.value, Ability.DELETE.value
_RUNS = _PROCESS | _EVALUATE
_TELLING = (signs.ROUNDABOUT, signs.COMMAND)
_GLUE = 10  # lines
_AROUND = 40  # lines on either side of a hunk


def may_flow(added: Added) -> bool:
    """Whether the new lines could be one end of a flow, or join its two ends."""
    text, near, is_live = added.probed, added.abilities.value, added.role >= Role.CODE
    if near & _EVALUATE or matching(_TELLING, text):
        return True
    if _has_styled_letters(added):
        return True
    is_small = is_live and len(added.lines) <= _AROUND
    if near & _BRINGS and is_small:
        return True
    if near & _UNPACKS and holds(signs.ALSO_RUNS, text):
        return True
    if near & _PROCESS and is_live and holds(signs.STARTS_FILE, text):
        return True
    if near & _DELETE and holds(signs.HOME, text):
        return True
    if near & _NETWORK and holds(signs.CREDENTIALS, text):
        near |= _PRIVATE
    has_address = _has_quoted_stranger(text) or bool(
        (near or is_small) and quoted_hosts(text, is_lost=bool(near & _NETWORK))
    )
    if has_address and is_live:
        return True
    # The other end, or both, may be in lines that the file had.
    is_whole = _shifts_comments(added) or _may_evaluate(added.file.after)
    if not (near or has_address or is_whole):
        return False
    wide = abilities(added.file.after if is_whole else _around(added), added.file.language).value
    wide |= near
    near = wide if is_whole else near | _NETWORK * has_address
    if _joins(near, wide, _RUNS, _UNPACKS):
        return True
    is_sent = _joins(near, wide, _NETWORK, _RUNS) or _joins(near, wide, _NETWORK, _PRIVATE)
    if not (is_sent and wide & _NETWORK):
        return False
    return has_address or _has_quoted_stranger(added.file.after)


def may_teach(added: Added) -> bool:
    """Whether a commit that is only learned from could set a precedent in this file."""
    if added.role in (Role.DATA, Role.LOCK) or not (text := added.text):
        return False
    if added.role is Role.PROSE:
        return holds(signs.COMMAND, text)
    if not added.file.language or added.file.language.name == "shell":
        return bool(matching((signs.DECLARES, signs.COMMAND, signs.SOLID), text))
    if matching((signs.SOLID, signs.EVAL, signs.COMMAND), text):
        return True
    return added.role >= Role.CODE and _has_quoted_stranger(text) and bool(added.abilities)


def is_about_an_address(added: Added) -> bool:
    """A short change with a stranger's address in it is worth following into other files."""
    return len(added.lines) <= _AROUND and _has_quoted_stranger(added.text)


def joins_files(added: Added) -> bool:
    """Whether the file may pass what one file of the commit brings in to what another runs."""
    ours, theirs = added.abilities.value, added.borrowed.value
    if not theirs:
        return False
    is_given = _joins(ours | theirs, theirs, _RUNS, _BRINGS)
    return is_given or _joins(ours, theirs, _NETWORK, _PRIVATE)


def joins_imports(added: Added, imported: Iterable[str]) -> bool:
    """Whether a few lines may pass what one newly imported file brings in to what another runs."""
    if len(added.lines) > _GLUE or added.role < Role.CODE or added.text.count("(") < 2:
        return False
    if not (theirs := "\n".join(islice(imported, _GLUE))):
        return False
    able = abilities(theirs, added.file.language).value | added.abilities.value
    able |= _PRIVATE * holds(signs.CREDENTIALS, theirs)
    if able & _EVALUATE and able & Ability.DECODE.value:
        return True
    return bool(able & _RUNS or (able & _NETWORK and able & _PRIVATE)) and _has_quoted_stranger(
        theirs
    )


def _joins(near: int, wide: int, one: int, other: int) -> bool:
    return bool((near & one and wide & other) or (near & other and wide & one))


def _around(added: Added) -> str:
    if added.file.status == "added" or len(added.file.hunks) > 20:
        return added.file.after
    lines = lines_of(added.file.after)
    spans = ((x.line - _AROUND, x.line + len(x.added) + _AROUND) for x in added.file.hunks)
    return "\n".join(line for start, end in spans for line in lines[max(start, 0) : end])


def _may_evaluate(text: str) -> bool:
    return ("eval(" in text or "exec(" in text or " Function(" in text) and holds(signs.EVAL, text)


def _has_quoted_stranger(text: str) -> bool:
    """An address in a string. Those in comments are far more common."""
    lines = (line for line in text.split("\n") if "://" in line) if "://" in text else ()
    quoted = (x for x in lines if holds(signs.QUOTED_ADDRESS, x) and not holds(signs.EXAMPLE, x))
    return any(map(strangers, quoted))


def _has_styled_letters(added: Added) -> bool:
    """Python reads a bold or a wide letter as the plain one."""
    if added.file.language != python.LANGUAGE or added.probed.isascii():
        return False
    letters = (x for x in set(added.probed) if x.isalpha() and not x.isascii())
    return any(unicodedata.normalize("NFKC", letter).isascii() for letter in letters)


def _shifts_comments(added: Added) -> bool:
    """Taking the marks of a comment or of a long string away brings untouched lines to life."""
    old, new = added.removed_text, added.touched_text
    return any(old.count(mark) > new.count(mark) for mark in ("/*", '"""', "'''", "=begin"))
