"""The secrets that a commit's CI jobs could read, as far as its files name them."""

import re

import pygit2

from stylo_audit.history.commits import read_commit
from stylo_audit.history.objects import UNREADABLE

_FOLDERS = (".github/workflows", ".gitea/workflows", ".forgejo/workflows")
_NAMED = re.compile(rb"""(?i)\bsecrets(?:\.|\[ *+['"])([a-z_][\w-]{0,99}+)""")
_ALL = re.compile(rb"""(?i)\( *+secrets *+\)|\bsecrets(?:: *+inherit|\.\*|\[ *+[^'" ])""")
_LARGEST_FILE = 1 << 20


def secrets_at(objects: pygit2.Repository, sha: str) -> tuple[str, ...]:
    """Names, and phrases where a file reaches secrets without naming them."""
    tree = objects[read_commit(objects, sha).tree].peel(pygit2.Tree)
    names, phrases = set(), []
    for text in (text for folder in _FOLDERS for text in _workflows(tree, folder)):
        names |= {"GITHUB_TOKEN", *(name.decode().upper() for name in _NAMED.findall(text or b""))}
        if text is None or _ALL.search(text):
            phrases = ["every secret of the repository and its organisation"]
    if ".gitlab-ci.yml" in tree:
        phrases.append("every CI/CD variable that the ref's pipelines get")
    return (*phrases, *sorted(names))


def _workflows(tree: pygit2.Tree, folder: str) -> list[bytes | None]:
    """None for one that cannot be read."""
    if folder not in tree or not isinstance(files := tree[folder], pygit2.Tree):
        return []
    return [_text(file) for file in files if (file.raw_name or b"").endswith((b".yml", b".yaml"))]


def _text(file: pygit2.Object) -> bytes | None:
    try:
        blob = file.peel(pygit2.Blob)
        return blob.data if blob.size <= _LARGEST_FILE else None
    except UNREADABLE:
        return None
