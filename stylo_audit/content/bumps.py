"""Changes that only alter version numbers."""

from typing import Any

from stylo_audit.content.mark import Role
from stylo_audit.content.patterns import compiled, holds
from stylo_audit.history.changes import FileChange

_MAX_LINE = 400
_TAG = r"(?:[.-]?(?i:alpha|beta|a|b|rc|dev|post|pre|final|snapshot|next)\.?\d*){0,2}"
_VERSION = rf"\d+(?:\.\d+)+{_TAG}|@v\d+\b"
_DIGEST = r"(?:sha256[:=]|\")[0-9a-f]{64}|sha512-[\w+/]{86}|h1:[\w+/]{43}"
_OWN_VERSION = (
    r"(?i)\s*(?:(?:#\s*define|export|const|let|var|pub|public|static|final|readonly|string) )*"
    r"[\"']?([\w.$]*(?:version|release)\w*)[\"']?(?:: *&?\w+)? *(?:=|:|:=|\s) *"
    r"(?:[\"']?v?\x00[\"']?|\w*version\([\"']\x00[\"']\)|"
    r"[(\[][\d, ]+(?:[\"'][a-z]*\d*[\"'][\d, ]*)?[)\]])[,;]?\s*"
)
_PIN = r"^[ -]*uses: [\w./-]+@[\w.-]+(?: +#[\w ./:@=+-]*)?$"
_LIMITS = ("min", "max", "tls", "ssl", "protocol")  # such a version is a rule, not a label


def is_bump(file: FileChange, role: Role) -> bool:
    """In a manifest any version may change. In code, only a constant that is named as one."""
    if file.status != "modified" or not file.hunks or file.unread:
        return False
    if any(len(hunk.added) != len(hunk.removed) for hunk in file.hunks):
        return False
    is_manifest = Role.BUILD <= role < Role.EDITOR and (
        file.language is None or file.path.endswith("setup.py")
    )
    moves = False  # a digest may change only along with a version
    for new, old in (x for h in file.hunks for x in zip(h.added, h.removed, strict=True)):
        is_named = "version" in new.lower() or "release" in new.lower()
        if max(len(new), len(old)) > _MAX_LINE or not (is_manifest or is_named):
            return False
        if len(new) > 43 and holds(_DIGEST, new):
            new, old = (compiled(_DIGEST).sub("", line) for line in (new, old))
        moves |= new != old
        new, old = (compiled(_VERSION).sub(_blank, line) for line in (new, old))
        if is_manifest and new == old:
            continue
        if not (name := _own_version(new)) or name != _own_version(old):
            return False
    return moves


def only_moves_pins(file: FileChange) -> bool:
    """Whether a workflow only takes the same actions at other commits, as it mostly does."""
    if file.status != "modified" or any(len(x.added) != len(x.removed) for x in file.hunks):
        return False
    pairs = [x for hunk in file.hunks for x in zip(hunk.added, hunk.removed, strict=True)]
    return bool(pairs) and all(
        new.partition("@")[0] == old.partition("@")[0] and holds(_PIN, new) for new, old in pairs
    )


def _blank(found: Any) -> str:
    """Four numbers are an address."""
    version = str(found[0])
    return version if version.count(".") > 2 and holds(r"^\d+(?:\.\d+){3}", version) else "\0"


def _own_version(line: str) -> str | None:
    """The name of the constant, if the line only sets the project's version."""
    found = compiled(_OWN_VERSION).fullmatch(line)
    return found[1] if found and not any(word in found[1].lower() for word in _LIMITS) else None
