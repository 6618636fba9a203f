"""The one expected failure: something could not be checked."""

import re

_SCHEME = r"(?<=[a-z]):(?://?|\\\\)"  # as a path, an address has lost one of its slashes
# Each pattern takes the rest of its word whether or not that holds a secret, so none is read twice.
_USER = re.compile(rf"(?i)({_SCHEME})(?!/)(?:\S*@)?(\S*)")
_USER_WITHOUT_SCHEME = re.compile(r"(?<![^\s'\"(=])[\w.%-]++:[^\s/]++")
_UP_TO_HOST = re.compile(r"\A[^:]*+:.+@(?=\w)")
_QUERY = re.compile(rf"(?i)({_SCHEME}[^\s?#]*+)(?:[?#][^\s'\"]++)?")


def redact(text: str) -> str:
    """`text` without the user, password and query of any address in it."""
    text = _USER.sub(r"\1\2", text)
    text = _USER_WITHOUT_SCHEME.sub(lambda word: _UP_TO_HOST.sub("", word[0]), text)
    return _QUERY.sub(r"\1", text)


class AuditError(Exception):
    """A cause that the user can mend, and how. Neither holds an address's credentials."""

    def __init__(self, cause: str, cure: str) -> None:
        self.cause, self.cure = redact(cause), redact(cure)
        super().__init__(self.cause, self.cure)

    def __str__(self) -> str:
        return f"{self.cause}\n{self.cure}"
