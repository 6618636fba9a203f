"""Objects that git's own commands would not write, and a short way to a commit's change."""

from pygit2.enums import ObjectType

from stylo_audit.history.changes import read_change
from stylo_audit.history.commits import read_commit
from stylo_audit.snippets.extract import extract
from tests.support import ADA

FILE, FOLDER, LINK, SUBMODULE = b"100644", b"40000", b"120000", b"160000"
USUAL = f"{ADA.name} <{ADA.email}> 1750000000 +0100".encode()


def blob(project, data):
    return str(project.git.create_blob(data))


def tree(project, *entries):
    """Each entry is a mode, a name and an id. They are stored as given."""
    data = b"".join(b"%s %s\0%s" % (mode, name, bytes.fromhex(oid)) for mode, name, oid in entries)
    return str(project.git.odb.write(ObjectType.TREE, data))


def commit(project, root, parents, author=USUAL, committer=USUAL, headers=b"", message=b"Update\n"):
    """Move `main` to a commit with exactly this author line and these further headers."""
    lines = [f"tree {root}".encode(), *(f"parent {parent}".encode() for parent in parents)]
    lines += [b"author " + author, b"committer " + committer]
    data = b"\n".join(lines) + b"\n" + headers + b"\n" + message
    sha = str(project.git.odb.write(ObjectType.COMMIT, data))
    (project.path / ".git/refs/heads/main").write_text(f"{sha}\n")
    return sha


def add(project, *entries, **options):
    """Commit further entries at the top of the tip's tree."""
    tip, old = project.tip, []
    if tip:
        listing = project.git[read_commit(project.git, tip).tree]
        old = [(b"%o" % entry.filemode, entry.raw_name, str(entry.id)) for entry in listing]
    ordered = sorted([*old, *entries], key=lambda e: e[1] + b"/" * (e[0] == FOLDER))
    return commit(project, tree(project, *ordered), [tip] if tip else [], **options)


def change_of(project, sha, exclude=None):
    return read_change(project.git, read_commit(project.git, sha), exclude)


def written(project, sha):
    return [snippet.text for snippet in extract(change_of(project, sha))]
