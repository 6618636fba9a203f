"""All the files of a tree, for a caller that asks about one tree after another."""

from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

import pygit2

from stylo_audit.history.trees import MAX_FOLDERS, TreeEntry, UnwalkableError, differences

Note = TypeVar("Note")


class Listing(Generic[Note]):
    """Walks only where a tree differs from the last, so the cost does not grow with its size."""

    def __init__(self, objects: pygit2.Repository, note: Callable[[str, TreeEntry], Note]) -> None:
        """`note` says what to keep of a file, given its path."""
        self._objects, self._note = objects, note
        self._tree: str | None = None
        self._files: dict[str, Note] = {}

    def of(self, tree: str) -> list[Note]:
        """In no particular order. Past the limits of a walk, the further files are left out."""
        if self._tree is not None:
            with suppress(UnwalkableError):
                self._move_to(tree)
                if self._tree is not None:
                    return list(self._files.values())
        self._files = {}
        with suppress(UnwalkableError):
            self._move_to(tree)
        return list(self._files.values())

    def _move_to(self, tree: str) -> None:
        last, self._tree = self._tree, None
        is_exact = True
        for path, entry, _ in differences(self._objects, tree, [last]):
            is_exact &= "\ufffd" not in path  # several names may read so
            if entry is None:
                self._files.pop(path, None)
            else:
                self._files[path] = self._note(path, entry)
        # A whole walk might stop short in a larger tree, and the two must agree.
        if is_exact and len(self._files) < MAX_FOLDERS:
            self._tree = tree
