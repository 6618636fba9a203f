"""Opens a repository: git resolves names, pygit2 reads objects.

The objects are opened without their repository. That keeps the work tree's attributes, the
index and the ref format out of every result, and lets pygit2 read what it would refuse.
"""

import os
import re
import subprocess
from functools import cached_property
from pathlib import Path

import pygit2

from stylo_audit.errors import AuditError

_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://(?:[^/]*@)?|[^@/]+@)([\w.-]+)(?::\d+/|[:/])([\w./~-]+)"
)


def open_objects(directories: tuple[str, ...]) -> pygit2.Repository:
    odb = pygit2.Odb(directories[0])
    for alternate in directories[1:]:
        odb.add_disk_alternate(alternate)
    objects = pygit2.Repository()
    objects.set_odb(odb)
    return objects


def run_git(*arguments: str, cwd: Path | None = None) -> subprocess.CompletedProcess[bytes]:
    environment = os.environ | {
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_NO_LAZY_FETCH": "1",
        "LC_ALL": "C",
    }
    try:
        return subprocess.run(
            ["git", *arguments],
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except FileNotFoundError as error:
        raise AuditError("git was not found", "Install git and put it on the PATH.") from error


class Repo:
    """A repository with its whole history, found from any folder in it."""

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        self.path = Path(path).absolute()
        if not self.path.is_dir():
            raise AuditError(f"{path} is not a folder", "Give the path of a git repository.")
        found = run_git(
            "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir",
            "--git-path", "objects", "--is-shallow-repository", "--show-object-format",
            cwd=self.path,
        )  # fmt: skip
        if found.returncode:
            raise self._refusal(os.fsdecode(found.stderr))
        git_dir, common, objects, shallow, algorithm = os.fsdecode(found.stdout).splitlines()
        if algorithm != "sha1":
            raise AuditError(
                f"this repository names its objects with {algorithm}, which pygit2 cannot read",
                "Audit a SHA-1 copy: git fast-export --all | git -C NEW_REPOSITORY fast-import",
            )
        if shallow == "true":
            raise AuditError(
                "this is a shallow clone, and profiles need the whole history",
                "Run `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout.",
            )
        self.git_dir, self.common_dir = Path(git_dir), Path(common)
        # While a push is in quarantine, `objects` holds only the pushed objects.
        directories = (objects, str(self.common_dir / "objects"))
        self.object_dirs = tuple(dict.fromkeys(directories))
        self.objects = open_objects(self.object_dirs)

    def _refusal(self, complaint: str) -> AuditError:
        if fix := re.search(r"git config --global --add safe\.directory .*", complaint):
            return AuditError(
                f"{self.path} belongs to another user, so git refuses to read it",
                f"If you trust it, run: {fix[0]}",
            )
        if "not a git repository" in complaint:
            return AuditError(
                f"{self.path} is not in a git repository",
                "Run this in a clone, or give `audit` a path or URL.",
            )
        return AuditError(complaint.strip(), "Mend the repository so that `git log` works.")

    def git(self, *arguments: str) -> str:
        """Run git here and return what it printed, without the last newline."""
        done = run_git(*arguments, cwd=self.path)
        if done.returncode:
            complaint = done.stderr.decode(errors="replace").strip()
            raise AuditError(f"git {arguments[0]} failed: {complaint}", "Mend that and try again.")
        return os.fsdecode(done.stdout).removesuffix("\n")

    def find(self, revision: str) -> str | None:
        """The full id of the commit that `revision` names, if it names one."""
        done = run_git(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}",
            cwd=self.path,
        )  # fmt: skip
        sha = done.stdout.decode().strip()
        return sha if done.returncode == 0 and len(sha) == 40 else None

    def resolve(self, revision: str) -> str:
        if re.fullmatch("[0-9a-f]{40}", revision):
            found = self.objects.get(revision)
            if isinstance(found, pygit2.Commit):
                return revision
        if sha := self.find(revision):
            return sha
        raise AuditError(
            f"{revision!r} does not name a commit in this repository",
            "Check the spelling, or fetch the branch that has it.",
        )

    def head(self) -> str | None:
        """None on a branch that has no commit yet."""
        sha = self.find("HEAD")
        if sha is None and run_git("rev-parse", "--verify", "-q", "HEAD", cwd=self.path).stdout:
            raise incomplete("the commit at HEAD")
        return sha

    def expand(self, revision: str) -> tuple[str | None, list[str]]:
        """What a range or a commit is checked against, and its commits, oldest first."""
        if "..." in revision:
            raise AuditError(f"{revision!r} has three dots", "Write a range as TRUSTED..TIP.")
        if ".." not in revision:
            sha = self.resolve(revision)
            parents = self.objects[sha].peel(pygit2.Commit).parent_ids
            return str(parents[0]) if parents else None, [sha]
        base, tip = (self.resolve(end or "HEAD") for end in revision.split("..", 1))
        return base, self.git(
            "rev-list", "--topo-order", "--reverse", tip, f"^{base}", "--"
        ).split()

    def is_ancestor(self, commit: str, tip: str) -> bool:
        return run_git("merge-base", "--is-ancestor", commit, tip, cwd=self.path).returncode == 0

    def read(self, commit: str, path: str) -> bytes | None:
        """The content of a file at a commit, or None if there is no such file."""
        tree = self.objects[commit].peel(pygit2.Tree)
        if path not in tree or tree[path].type_str != "blob":
            return None
        try:
            return self.objects.odb.read(tree[path].id)[1]
        except KeyError:
            raise incomplete(f"{path} at {commit[:10]}") from None

    @cached_property
    def work_tree(self) -> Path | None:
        done = run_git("rev-parse", "--show-toplevel", cwd=self.path)
        return None if done.returncode else Path(os.fsdecode(done.stdout).removesuffix("\n"))

    @cached_property
    def web_url(self) -> str | None:
        """Where `origin` can be browsed. Credentials in the remote's address are dropped."""
        remote = run_git("config", "remote.origin.url", cwd=self.path).stdout
        match = _REMOTE.fullmatch(os.fsdecode(remote).strip())
        return f"https://{match[1]}/{match[2].strip('/').removesuffix('.git')}" if match else None

    @property
    def name(self) -> str:
        if self.web_url:
            return self.web_url.split("/", 3)[3]
        home = self.common_dir.parent if self.common_dir.name == ".git" else self.common_dir
        return os.fsencode(home.name).decode(errors="replace").removesuffix(".git")


def incomplete(what: str) -> AuditError:
    return AuditError(
        f"the object store lacks {what}: this clone is partial or damaged",
        "Run `git fetch --refetch --no-filter`, or clone again without --filter.",
    )
