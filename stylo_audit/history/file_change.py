"""What a commit does to one file."""

from typing import Literal

from msgspec import Struct

from stylo_audit.history.contents import BINARY, IN_LFS
from stylo_audit.history.hunks import Hunk
from stylo_audit.languages import Language, language_of

MISSING = "missing from the object store"
SUBMODULE = "a submodule, whose files are in another repository"
ORDINARY_UNREAD = frozenset({BINARY, IN_LFS, SUBMODULE})
"""Honest commits often leave these unread. They rule out a match, but are no sign of evasion."""


class FileChange(Struct):
    """A rename is a `deleted` file and a `renamed` one, which has the hunks between the two."""

    path: str
    status: Literal["added", "modified", "deleted", "renamed"]
    kind: Literal["text", "media", "binary", "link", "submodule"] = "text"
    """`media` is a picture, a font, a sound or a film. `binary` is opaque, and so `unread`."""
    hunks: list[Hunk] = []
    before: str = ""
    after: str = ""
    blobs: tuple[str, ...] = ()
    """The ids of the new and old contents."""
    unread: str | None = None
    source: str | None = None
    """The path that a renamed file had."""
    language: Language | None = None
    """None for prose, data and code that no grammar here reads. By default the file decides."""
    embedded: bool = False
    """This is the code of one language in a page, a notebook or a binary file.

    It follows the change to the rest of that file, and has the same path and line numbers.
    """

    def __post_init__(self) -> None:
        self.language = self.language or language_of(self.path, self.after or self.before)
