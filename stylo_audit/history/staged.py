"""The commit that `git commit` is about to make."""

import os

from stylo_audit.errors import AuditError
from stylo_audit.history.commits import Commit, parse_signature
from stylo_audit.history.repo import Repo, run_git
from stylo_audit.records import STAGED


def staged_commit(repo: Repo, head: str | None, message: str | None) -> Commit:
    """git is asked for the tree and the author: only it knows of `-a`, paths and `--author`."""
    if repo.work_tree is None:
        raise AuditError("a bare repository has no staged changes", "Check a commit or a range.")
    identity = run_git("var", "GIT_AUTHOR_IDENT", cwd=repo.path)
    if identity.returncode:
        raise AuditError("git does not know who the author is", "Set user.name and user.email.")
    tree = run_git("write-tree", cwd=repo.path)
    if tree.returncode:
        complaint = os.fsdecode(tree.stderr).strip().rpartition("\n")[2]
        raise AuditError(
            f"the index cannot be read as a tree: {complaint}",
            "Resolve any conflicts and stage the result. The git directory must be writable.",
        )
    merging = repo.git_dir / "MERGE_HEAD"
    parents = [head] if head else []
    parents += merging.read_text().split() if merging.exists() else []
    author = parse_signature(identity.stdout)
    return Commit(STAGED, tree.stdout.decode().strip(), tuple(parents), author, author, message)
