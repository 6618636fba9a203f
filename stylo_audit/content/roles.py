"""When a file runs, by its path."""

import re
from functools import cache, lru_cache

from stylo_audit.content.mark import Role
from stylo_audit.content.rules import files

_LONGEST_PATH = 500

compiled = cache(re.compile)
"""Most rules are never needed in a run, and compiling them all would slow down the hook."""


@lru_cache(maxsize=8192)
def role_of(path: str) -> Role:
    return next((role for role, pattern in files.ROLES if is_named(path, pattern)), Role.CODE)


@lru_cache(maxsize=16384)
def is_named(path: str, pattern: str) -> bool:
    return bool(compiled(pattern).search(path[-_LONGEST_PATH:].lower()))
