"""Changes that only alter version numbers."""

from stylo_audit.content.mark import Role
from stylo_audit.content.roles import compiled
from stylo_audit.history.changes import FileChange

_MAX_LINE = 400
_TAG = r"(?:[.-]?(?i:alpha|beta|a|b|rc|dev|post|pre|final|snapshot|next)\.?\d{0,8}){0,2}"
_VERSION = rf"(?<![\d.])\d{{1,4}}(?:\.\d{{1,8}}){{1,2}}{_TAG}(?![\d]|\.\d)"
_MAJOR = r"(?<=@v)\d+\b"
_DIGEST = (
    r"(?<=sha256[:=])[0-9a-f]{64}|(?<=sha512-)[\w+/]{86}|(?<=h1:)[\w+/]{43}|(?<=\")[0-9a-f]{64}"
)
_OWN_VERSION = (
    r"(?i)\s*(?:(?:#\s*define|export|const|let|var|pub|public|static|final|readonly|string) )*"
    r"[\"']?(?!\w*(?:min|max|tls|ssl|protocol))"
    r"[\w.$]*(?:version|release)\w*[\"']?(?:: *&?\w+)? *(?:=|:|:=|\s) *"
    r"(?:[\"']?v?\0[\"']?|\w*version\([\"']\0[\"']\)|"
    r"[(\[][\d, ]+(?:[\"'][a-z]*\d*[\"'][\d, ]*)?[)\]])[,;]?\s*"
)


def is_bump(file: FileChange, role: Role) -> bool:
    """In a manifest any version may change. In code, only a constant that is named as one."""
    if file.status != "modified" or not file.hunks or file.unread:
        return False
    is_manifest = Role.BUILD <= role < Role.EDITOR and (
        file.language is None or file.path.endswith("setup.py")
    )
    moves = False  # a digest may change only along with a version
    for hunk in file.hunks:
        if len(hunk.added) != len(hunk.removed):
            return False
        for new, old in zip(hunk.added, hunk.removed, strict=True):
            if max(len(new), len(old)) > _MAX_LINE:
                return False
            moves |= compiled(_DIGEST).sub("", new) != compiled(_DIGEST).sub("", old)
            new, old = _shape(new), _shape(old)
            is_own = all(compiled(_OWN_VERSION).fullmatch(line) for line in (new, old))
            same_name = new.partition("=")[0] == old.partition("=")[0]
            if not ((is_manifest and new == old) or (is_own and same_name)):
                return False
    return moves


def _shape(line: str) -> str:
    return compiled(f"{_DIGEST}|{_VERSION}|{_MAJOR}").sub("\0", line)
