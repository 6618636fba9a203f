"""Commits as `git log` gives them, read with none of the product's code."""

import re
from datetime import datetime
from typing import NamedTuple

from stylo_audit.history.repo import Repo, run_git

_FIELDS = "%H%x00%an <%ae>%x00%ae%x00%cn <%ce>%x00%ce%x00%aI%x00%at%x00%ct%x00%P%x00%B%x01"
_NUMBER = re.compile(r" ?\([#!]\d+\)$")


class Logged(NamedTuple):
    sha: str
    author: str
    email: str
    committer: str
    committer_email: str
    date: str
    authored: str
    committed: str
    parents: str
    message: str

    @property
    def subject(self) -> str:
        """Without a pull request's number."""
        return _NUMBER.sub("", self.message.strip().partition("\n")[0][:200].strip())

    @property
    def local(self) -> datetime:
        return datetime.fromisoformat(self.date)

    def has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.message.strip().replace("\r", "")))


def git(repo: Repo, *arguments: str) -> str:
    return run_git(*arguments, cwd=repo.path).stdout.decode(errors="replace")


def log(repo: Repo, *revisions: str) -> dict[str, Logged]:
    entries = git(repo, "log", f"--format={_FIELDS}", *revisions).split("\x01")[:-1]
    return {c.sha: c for c in (Logged(*x.lstrip("\n").split("\0", 9)) for x in entries)}


def logged(repo: Repo, revision: str) -> Logged:
    (commit,) = log(repo, "-1", revision).values()
    return commit
