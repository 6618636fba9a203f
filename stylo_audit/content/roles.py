"""When a file runs, as far as its path says."""

from functools import lru_cache

from stylo_audit.content.mark import Role
from stylo_audit.content.patterns import matching
from stylo_audit.content.rules import files
from stylo_audit.history.changes import FileChange

_LONGEST_PATH = 500
_PATTERNS = tuple(pattern for _, pattern in files.ROLES)


@lru_cache(maxsize=32768)
def role_of(path: str) -> Role:
    found = names_met(path, _PATTERNS)
    return files.ROLES[found[0]][0] if found else Role.CODE


def own_role(file: FileChange) -> Role:
    """No name makes code into data. What loads the file may still raise its role."""
    role = role_of(file.path)
    runs = file.language is not None or file.kind in ("link", "submodule")
    runs |= bool(file.unread) and not file.after and is_named(file.path, files.HOLDS_CODE)
    if role in (Role.PROSE, Role.DATA, Role.LOCK) and runs:
        return Role.CODE
    if role is Role.TEST and not runs and is_named(file.path, files.READ_BY_TESTS):
        return Role.DATA
    return Role.DATA if role is Role.PROSE and file.kind == "binary" else role


@lru_cache(maxsize=32768)
def is_named(path: str, pattern: str) -> bool:
    return bool(names_met(path, (pattern,)))


def names_met(path: str, patterns: tuple[str, ...]) -> list[int]:
    """The positions of the patterns that the path meets, in lower case."""
    return matching(patterns, path[-_LONGEST_PATH:].lower())
