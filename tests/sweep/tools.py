"""Commits on refs other than `main`."""

import shutil
from contextlib import contextmanager
from random import Random

import pygit2

from tests.support import ADA, BEN

FOREIGN = BEN.work(Random(7))


@contextmanager
def on(project, ref, start=None):
    """What the project commits meanwhile goes to `ref`, which starts at `start` or at `main`."""
    shutil.rmtree(project.path / ".git/logs", ignore_errors=True)  # `main` is not being rewritten
    project.git.config["core.logAllRefUpdates"] = False
    main, references = project.tip, project.git.references
    references.create("refs/heads/main", start or main, force=True)
    yield
    references.create(ref, project.tip, force=True)
    references.create("refs/heads/main", main, force=True)


def plant(project, claimed=ADA, time=None):
    """Always the same change, in Ben's style and hours."""
    path, code, message = FOREIGN
    own = project.signature(BEN)
    author = pygit2.Signature(claimed.name, claimed.email, time or own.time, own.offset)
    return project.commit(author, {f"{path.removesuffix('.py')}_extra.py": code}, message)


def slip(project):
    """Only a little unlike Ada: her name, with Ben's hours and message and no code."""
    own = project.signature(BEN)
    author = pygit2.Signature(ADA.name, ADA.email, own.time, own.offset)
    return project.commit(author, {"notes.txt": "More notes on the coming release\n"}, FOREIGN[2])


def amend(project, sha, files, message=None):
    """Move `main` to a commit with the headers and parents of `sha`, and more in its tree."""
    old = project.git[sha]
    tree = project.git[project.commit(old.author, files, "Tree\n", parents=[sha])].tree_id
    made = project.git.create_commit(
        None, old.author, old.committer, message or old.message, tree, old.parent_ids
    )
    project.git.references.create("refs/heads/main", made, force=True)
    return str(made)


def findings(report):
    return {commit.sha: commit for commit in report.findings}
