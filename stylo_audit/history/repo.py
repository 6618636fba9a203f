"""Opens a repository: git resolves names, pygit2 reads objects."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import pygit2

from stylo_audit.errors import AuditError
from stylo_audit.history.commits import read_commit
from stylo_audit.history.git import run_git as run_git
from stylo_audit.history.objects import UNREADABLE, incomplete, open_objects

MAX_SETTINGS_BYTES = 4 * 2**20

_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://(?:[^/]*@)?|[^@/]+@)([\w.-]+)(?:(:\d+)/|[:/])([\w./~-]+)"
)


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
        answers = os.fsdecode(found.stdout).split("\n")[:-1]
        if len(answers) != 5:
            raise AuditError(
                "git is older than 2.31, or the repository's path has a line break",
                "Upgrade git, or move the repository.",
            )
        git_dir, common, objects, shallow, algorithm = answers
        if algorithm != "sha1":
            raise AuditError(
                f"this repository names its objects with {algorithm}, which pygit2 cannot read",
                "Audit a SHA-1 copy. From the repository's top folder, run `git init --bare "
                '--object-format=sha1 -b "$(git branch --show-current)" ../sha1-copy && '
                "git fast-export --reencode=no HEAD | git -C ../sha1-copy fast-import`.",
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
        self._refuse_damaged_clone()
        self.objects = open_objects(self.object_dirs)

    def __reduce__(self) -> tuple[type["Repo"], tuple[Path]]:
        """A spawned worker opens it again."""
        return Repo, (self.path,)

    def _refuse_damaged_clone(self) -> None:
        """git passes over a clone that it cannot read, and goes on to the one around it."""
        if "GIT_DIR" in os.environ:  # git did not search
            return
        start, git_dir = self.path.resolve(), self.git_dir.resolve()
        for folder in (start, *start.parents):
            entry = folder / ".git"
            if git_dir in (folder, entry.resolve()) or entry.is_file():
                return
            if os.path.lexists(entry):
                raise AuditError(
                    f"{folder} is a damaged clone: git finds {self.git_dir} in its place",
                    "Clone it again.",
                )

    def is_at_path(self) -> bool:
        """Whether `path` is this repository's top folder or git directory, and not just in it."""
        for place in (self.path / ".git", self.path):
            found = run_git("rev-parse", "--resolve-git-dir", str(place))
            if found.returncode == 0:
                return self.git_dir.samefile(os.fsdecode(found.stdout).removesuffix("\n"))
        return False

    def has_lost_its_refs(self) -> bool:
        """Whether it holds commits though no ref does. It would then pass for an empty one."""
        refs = run_git("for-each-ref", "--count=1", "--format=%(refname)", cwd=self.path)
        if refs.stdout or self.head():
            return False
        kinds = self.git("cat-file", "--batch-all-objects", "--batch-check=%(objecttype)")
        return "commit" in kinds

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
        if "unknown repository extension" in complaint:
            return AuditError(
                f"this git is too old for the repository: {' '.join(complaint.split()[1:])}",
                "Put a newer git on the PATH. The reftable format needs 2.45.",
            )
        return AuditError(complaint.strip(), "Mend the repository so that `git log` works.")

    def git(self, *arguments: str, input: str = "") -> str:
        """Run git here and return what it printed, without the last newline."""
        done = run_git(*arguments, cwd=self.path, input=os.fsencode(input))
        if done.returncode:
            complaint = done.stderr.decode(errors="replace").strip()
            raise AuditError(f"git {arguments[0]} failed: {complaint}", "Mend that and try again.")
        return os.fsdecode(done.stdout).removesuffix("\n")

    def find(self, revision: str) -> str | None:
        """The full id of the commit that `revision` names, if it names one."""
        searches = revision.startswith(":/")  # all that follows is the text to look for
        done = run_git(
            "rev-parse", "--verify", "--end-of-options",
            revision if searches else f"{revision}^{{commit}}",
            cwd=self.path, config=[("core.warnAmbiguousRefs", "true")],
        )  # fmt: skip
        sha = done.stdout.decode().strip()
        if done.returncode or len(sha) != 40:
            return None
        if done.stderr:
            self._refuse_ambiguous(re.split(r"[~^]|@\{", revision)[0])
        return sha

    def _refuse_ambiguous(self, name: str) -> None:
        """git prefers a tag to a branch, and whoever can push a tag can call it `origin/main`."""
        refs = (f"refs/{kind}{name}" for kind in ("", "tags/", "heads/", "remotes/"))
        tips = {
            ref: tip
            for ref in refs
            if (tip := run_git("rev-parse", "-q", "--verify", f"{ref}^0", cwd=self.path).stdout)
        }
        if name != "HEAD" and len(set(tips.values())) > 1:
            raise AuditError(
                f"{name!r} is ambiguous: {' and '.join(tips)} differ", "Give the ref's full name."
            )

    def resolve(self, revision: str) -> str:
        if re.fullmatch("[0-9a-f]{40}", revision):
            with suppress(*UNREADABLE):
                if self.objects.odb.read_header(revision)[0] == pygit2.enums.ObjectType.COMMIT:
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
        if sha is not None:
            return sha
        if run_git("rev-parse", "--verify", "-q", "HEAD", cwd=self.path).stdout:
            raise incomplete("the commit at HEAD")
        branch = run_git("symbolic-ref", "-q", "HEAD", cwd=self.path)
        if branch.returncode:
            raise AuditError(
                "the branch at HEAD is damaged",
                "Restore it from `git reflog --all`, or clone again.",
            )
        # In a work tree this is a new orphan branch. Elsewhere, passing it would check nothing.
        if self.work_tree is None and self.git("for-each-ref", "--count=1", "refs/heads"):
            raise AuditError(
                f"HEAD names {os.fsdecode(branch.stdout).strip()}, which does not exist",
                "Give --trusted BRANCH, or run `git symbolic-ref HEAD refs/heads/BRANCH`.",
            )
        return None

    def expand(self, revision: str) -> tuple[str | None, list[str]]:
        """What a range or a commit is checked against, and its commits, oldest first."""
        if merged := re.fullmatch(r"(.+)\^-(\d*)", revision):
            return self._range(f"{merged[1]}^{merged[2]}", merged[1])
        searches = revision.startswith(":/") or "^{/" in revision
        if ".." not in revision or (searches and self.find(revision)):
            sha = self.resolve(revision.removesuffix("^!"))
            return next(iter(read_commit(self.objects, sha).parents), None), [sha]
        if "..." in revision:
            raise AuditError(f"{revision!r} has three dots", "Write a range as TRUSTED..TIP.")
        start, end = revision.split("..", 1)
        base, shas = self._range(start or "HEAD", end or "HEAD")
        if not (shas or (start and end)):
            raise AuditError(
                f"{revision!r} lacks an end and holds no commit, as when a variable is unset",
                "Write a range as TRUSTED..TIP.",
            )
        return base, shas

    def _range(self, start: str, end: str) -> tuple[str, list[str]]:
        base, tip = self.resolve(start), self.resolve(end)
        listed = self.git("rev-list", "--topo-order", "--reverse", tip, f"^{base}", "--")
        return base, listed.split()

    def is_ancestor(self, commit: str, tip: str) -> bool:
        return run_git("merge-base", "--is-ancestor", commit, tip, cwd=self.path).returncode == 0

    @cached_property
    def work_tree(self) -> Path | None:
        done = run_git("rev-parse", "--show-toplevel", cwd=self.path)
        return None if done.returncode else Path(os.fsdecode(done.stdout).removesuffix("\n"))

    @cached_property
    def web_url(self) -> str | None:
        """Where `origin` can be browsed. Credentials in the remote's address are dropped."""
        remote = run_git("config", "remote.origin.url", cwd=self.path).stdout
        match = _REMOTE.fullmatch(os.fsdecode(remote).strip())
        if not match:
            return None
        port = match[2] if match[2] and match[0].startswith("https:") else ""
        return f"https://{match[1]}{port}/{match[3].strip('/').removesuffix('.git')}"

    @property
    def name(self) -> str:
        if self.web_url:
            return self.web_url.split("/", 3)[3]
        home = self.common_dir.parent if self.common_dir.name == ".git" else self.common_dir
        return os.fsencode(home.name).decode(errors="replace").removesuffix(".git")
