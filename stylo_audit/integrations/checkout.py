"""A CI job's clone, which may be shallow or partial and may lack the commits of its event."""

import base64
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from stylo_audit.errors import AuditError
from stylo_audit.history.fetch import fetch
from stylo_audit.history.repo import Repo, run_git

if TYPE_CHECKING:
    from stylo_audit.forges.activity import Hosted

_EVERY_REF = ("+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*")
_CURE = "Set `fetch-depth: 0` on actions/checkout, without `filter` or `sparse-checkout`."


class Checkout:
    """Opening one completes its history, and with `every_ref` its branches and tags."""

    def __init__(self, path: Path, server: str, token: str, *, every_ref: bool = False) -> None:
        self.path, self._server, self._token = path, server, token
        if not (path / ".git").exists():
            raise AuditError(
                f"{path} is not a git checkout",
                "Run actions/checkout first, on a runner that has git, and give its `path`.",
            )
        options = []
        if self._ask("rev-parse", "--is-shallow-repository") == "true":
            options.append("--unshallow")
        if self._ask("config", "remote.origin.partialclonefilter"):
            options.append("--refetch")
        wanted = [self._ask("rev-parse", "HEAD"), *(_EVERY_REF if every_ref else ())]
        complaint = (options or every_ref) and self._fetch(*wanted, options=options)
        if complaint and options:
            raise AuditError(
                f"the checkout lacks history, and fetching it failed: {complaint}", _CURE
            )
        # With `fetch-depth: 0` it has them all, though it may have kept no credentials.
        self.notes = (
            ("Fetching failed, so only the checkout's refs are audited.",) if complaint else ()
        )
        self.repo = Repo(path)

    @property
    def name(self) -> str:
        """`owner/repository`, as the address of `origin` has it."""
        address = self._ask("config", "remote.origin.url").rstrip("/").removesuffix(".git")
        return "/".join(re.split("[/:]", address)[-2:])

    @property
    def project(self) -> "Hosted | None":
        """As the API of the workflow's own GitHub knows it, if `origin` is there."""
        from stylo_audit.forges.activity import Hosted
        from stylo_audit.forges.client import Client

        api = os.environ.get("GITHUB_API_URL", "").rstrip("/")
        origin = self._ask("config", "remote.origin.url")
        is_there = origin.startswith(
            (f"{self._server}/", f"git@{urlsplit(self._server).hostname}:")
        )
        return Hosted("GitHub", Client(api, self._token), self.name) if api and is_there else None

    def find(self, sha: str) -> str | None:
        """The commit that a full id names, fetched if need be."""
        if found := self.repo.find(sha):
            return found
        self._fetch(sha)
        return self.repo.find(sha)

    def require(self, sha: str) -> None:
        """Make sure that the clone has an object."""
        if not self._ask("cat-file", "-t", sha) and (complaint := self._fetch(sha)):
            raise AuditError(
                f"the checkout lacks {sha}, and fetching it failed: {complaint}", _CURE
            )

    def branch(self, name: str) -> str | None:
        """The tip of a branch of `origin`, or None if it has no such branch."""
        tracking = f"refs/remotes/origin/{name}"
        if tip := self._ask("show-ref", "--verify", "--hash", tracking):
            return tip
        # As a pattern, a branch that does not exist is no error, but a failure still is.
        if complaint := self._fetch(f"+refs/heads/{name}*:{tracking}*"):
            raise AuditError(f"the branch {name} could not be fetched: {complaint}", _CURE)
        return self._ask("show-ref", "--verify", "--hash", tracking) or None

    def outside_file(self, file: Path) -> Path:
        """`file`, unless the commits under test can write it or a link on the way to it."""
        for step in (file, *file.parents):
            entry = step.parent.resolve() / step.name
            matters = step == file or step.is_symlink()
            if matters and any(map(self._tracks, (entry, step.resolve()))):
                raise AuditError(
                    f"{file} is part of the checkout, so the commits under test can change it",
                    "Leave `config` out to use the trusted commit's settings, or give a file "
                    "from elsewhere, such as a checkout of another repository.",
                )
        return file

    def _tracks(self, path: Path) -> bool:
        return bool(self._ask("--literal-pathspecs", "ls-files", "--", str(path)))

    def _ask(self, *arguments: str) -> str:
        done = run_git(*arguments, cwd=self.path)
        return "" if done.returncode else os.fsdecode(done.stdout).strip()

    def _fetch(self, *wanted: str, options: Sequence[str] = ()) -> str | None:
        """Fetch with the checkout's own credentials, and failing that with the job's token."""
        arguments = (*options, "--", "origin", *wanted)
        complaint = fetch(self.path, *arguments)
        if complaint and self._token:
            secret = base64.b64encode(f"x-access-token:{self._token}".encode()).decode()
            header = [(f"http.{self._server}/.extraheader", f"Authorization: Basic {secret}")]
            return fetch(self.path, *arguments, config=header) and complaint
        return complaint
