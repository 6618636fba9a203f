"""The name of a change, under which a reviewed finding is accepted."""

import hashlib

import pygit2

from stylo_audit.history.changes import read_change
from stylo_audit.history.commits import Commit


def change_key(objects: pygit2.Repository, commit: Commit) -> str:
    """Covers the author line and the lines changed; not the parents, dates or line numbers.

    Users store these keys, so what goes into one must never change.
    """
    digest = hashlib.sha256(f"{commit.author.name}\n{commit.author.email.lower()}\n".encode())
    for file in sorted(read_change(objects, commit).files, key=lambda file: file.path):
        # A diff can place a blank line on either side of a block, so those are left out.
        added = [line for hunk in file.hunks for line in hunk.added if line.strip()]
        removed = [line for hunk in file.hunks for line in hunk.removed if line.strip()]
        opaque = " ".join(file.blobs) if file.unread or file.kind != "text" else ""
        head = f"{len(file.path)} {file.path} {opaque} {len(added)} {len(removed)}"
        digest.update("\n".join([head, *added, *removed, ""]).encode())
    return digest.hexdigest()[:32]
