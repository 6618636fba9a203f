"""A throw-away clone that borrows a repository's objects, so that the original stays as it is."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path
from random import Random

from stylo_audit.demo.personas import ADA
from stylo_audit.errors import AuditError
from stylo_audit.history.repo import Repo
from stylo_audit.languages import language_of

STAGED_LINES = 40


def environment(**extra: str) -> dict[str, str]:
    """Without the user's git settings and cache."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "STYLO_AUDIT"))}
    return kept | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | extra


def git(folder: Path, *arguments: str, stdin: str = "") -> str:
    done = subprocess.run(
        ["git", *arguments],
        cwd=folder,
        env=environment(),
        input=os.fsencode(stdin),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip()
        raise AuditError(f"git {arguments[0]} failed: {complaint}", "Mend that and try again.")
    return os.fsdecode(done.stdout).strip()


class Scratch:
    """It has all branches and tags, an index and no files. Its user is a busy author."""

    def __init__(self, source: Repo, path: Path) -> None:
        self.path, self._rng = path, Random(0)
        path.mkdir()
        self.git("init", "--quiet", "--initial-branch=main")
        (path / ".git/objects/info/alternates").write_bytes(os.fsencode(source.object_dirs[-1]))
        self.git("config", "core.logAllRefUpdates", "false")  # or every ref would count as new
        self.git("update-ref", "HEAD", source.resolve("HEAD"))
        self._copy_refs(source)
        self.git("read-tree", "HEAD")
        recent = self.git("log", "-500", "--no-merges", "--format=%an<%ae").split("\n")
        name, _, email = Counter(recent).most_common(1)[0][0].partition("<")
        self.git("config", "--", "user.name", name or "Nameless")
        self.git("config", "--", "user.email", email)
        self._stand_in_for_missing_files()
        self.file = self._busiest_source_file()

    def git(self, *arguments: str, stdin: str = "") -> str:
        return git(self.path, *arguments, stdin=stdin)

    def _copy_refs(self, source: Repo) -> None:
        """The source's current branch is `main` here, so its own `main` needs another name."""
        layout = "--format=%(refname) %(objectname) %(HEAD) %(symref)"
        spaces = "refs/heads", "refs/tags", "refs/remotes"
        lines = []
        for line in git(source.git_dir, "for-each-ref", layout, *spaces).splitlines():
            ref, target, *is_current_or_symbolic = filter(None, line.split(" "))
            if not is_current_or_symbolic:
                ref = re.sub(r"\Arefs/heads/main(?=/|$)", "refs/heads/main-of-source", ref)
                lines.append(f"create {ref} {target}\n")
        self.git("update-ref", "--stdin", stdin="".join(lines))

    def _stand_in_for_missing_files(self) -> None:
        """`git log -p` stops at a missing file. It follows replacements, and a scan does not."""
        missing = self.git("rev-list", "--objects", "--missing=print", "--quiet", "HEAD").split()
        if missing:
            stand_in = self.git("hash-object", "-w", "--stdin", stdin="Stands for a missing file\n")
            lines = (
                f"create refs/replace/{line.removeprefix('?')} {stand_in}\n" for line in missing
            )
            self.git("update-ref", "--stdin", stdin="".join(lines))

    def _busiest_source_file(self) -> str | None:
        present = set(filter(language_of, self.git("ls-files", "-z").split("\0")))
        changed = self.git("log", "-500", "-z", "--no-renames", "--name-only", "--format=")
        counts = Counter(path for path in changed.split("\0") if path in present)
        return max(counts, key=counts.__getitem__, default=None)

    def count(self, *revisions: str) -> int:
        return int(self.git("rev-list", "--count", *revisions))

    def behind(self, tip: str, commits: int) -> str:
        """The nearest first-parent ancestor that lacks at least so many of `tip`'s commits."""
        for sha in self.git("rev-list", "--first-parent", f"-{commits + 1}", tip).split():
            if self.count(tip, f"^{sha}") >= commits:
                return sha
        raise AuditError("the history is too short to time", "Give one of 100 commits or more.")

    def stage(self) -> None:
        """Add lines to the source file that changes most often: a stretch of its own, again."""
        old = self.git("cat-file", "blob", f":0:{self.file}") if self.file else ""
        lines = old.split("\n")
        lines = lines[self._rng.randrange(max(len(lines) - STAGED_LINES, 1)) :]
        while len(lines) < STAGED_LINES:
            lines += ["", *ADA.work(self._rng)[1].splitlines()]
        text = "\n".join([old, *lines[:STAGED_LINES], ""])
        blob = self.git("hash-object", "-w", "--stdin", stdin=text)
        self.file = self.file or "staged.py"
        self.git("update-index", "--add", "--cacheinfo", "100644", blob, self.file)

    def commit(self) -> None:
        made = self.git("commit-tree", "-p", "HEAD", "-m", "Add helpers", self.git("write-tree"))
        self.git("update-ref", "HEAD", made)
