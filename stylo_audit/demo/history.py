"""Writes made-up history straight into a repository."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import pygit2

from stylo_audit.demo.personas import PERSONAS, Persona

BRANCH = "refs/heads/main"
_START = 1_735_689_600  # 2025-01-01
_DAY = 86_400


class History:
    """A bare repository, or the git directory of one, with commits on `main`."""

    def __init__(self, path: Path, seed: int = 0) -> None:
        self.git = pygit2.Repository(str(path))
        self.rng = Random(seed)

    @property
    def tip(self) -> str | None:
        reference = self.git.references.get(BRANCH)
        return str(reference.target) if reference else None

    def signature(self, who: Persona) -> pygit2.Signature:
        """On the day after the tip, at one of the persona's usual hours."""
        last = self.git[self.tip].peel(pygit2.Commit).commit_time if self.tip else _START
        local = self.rng.choice(who.hours) * 3600 + self.rng.randrange(3600)
        time = (last // _DAY + 1) * _DAY + (local - 60 * who.zone) % _DAY
        return pygit2.Signature(who.name, who.email, time, who.zone)

    def read(self, path: str) -> str:
        tree = self.git[self.tip].peel(pygit2.Tree) if self.tip else None
        return tree[path].peel(pygit2.Blob).data.decode() if tree and path in tree else ""

    def commit(
        self,
        author: pygit2.Signature,
        files: Mapping[str, str | bytes | None],
        message: str,
        *,
        committer: pygit2.Signature | None = None,
        parents: Sequence[str] | None = None,
    ) -> str:
        """Change files (None deletes one) in the first parent's tree, and move `main` there."""
        parents = [*filter(None, [self.tip])] if parents is None else parents
        index = pygit2.Index()
        if parents:
            index.read_tree(self.git[parents[0]].peel(pygit2.Tree))
        for path, content in files.items():
            if content is None:
                index.remove(path)
            else:
                blob = self.git.create_blob(
                    content.encode() if isinstance(content, str) else content
                )
                index.add(pygit2.IndexEntry(path, blob, pygit2.enums.FileMode.BLOB))
        tree = index.write_tree(self.git)
        made = self.git.create_commit(None, author, committer or author, message, tree, [*parents])
        self.git.references.create(BRANCH, made, force=True)
        return str(made)

    def work(self, who: Persona, claimed: Persona | None = None) -> str:
        """A commit of `who`'s, under another's name and e-mail if `claimed` is given."""
        path, code, message = who.work(self.rng)
        own, claimed = self.signature(who), claimed or who
        author = pygit2.Signature(claimed.name, claimed.email, own.time, own.offset)
        return self.commit(author, {path: f"{self.read(path)}\n\n{code}".lstrip()}, message)

    def grow(self, commits: int, personas: Sequence[Persona] = PERSONAS) -> list[str]:
        return [self.work(self.rng.choice(personas)) for _ in range(commits)]
