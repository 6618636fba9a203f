"""Gets a repository's record of pushes: from a file, or from its forge."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from stylo_audit.errors import AuditError
from stylo_audit.forges.pushes import PushRecord, record_in
from stylo_audit.history.address import Address, is_url
from stylo_audit.history.git import run_git
from stylo_audit.history.repo import Repo
from stylo_audit.profiles.store import Store
from stylo_audit.sweep.sources import Source

if TYPE_CHECKING:
    from stylo_audit.forges.activity import Hosted

_NO_FORGE = (
    "No forge was asked who pushed, since the address is not GitHub's or GitLab's. "
    "For your own server, set GITHUB_API_URL or GITLAB_API_URL."
)


@dataclass(frozen=True)
class Asking:
    """Where the user wants records to come from."""

    file: Path | None = None
    forge: "bool | Hosted | None" = None
    """None asks the forge only where the run talks to it anyway."""

    @property
    def is_explicit(self) -> bool:
        """Whether the user gave an option for it."""
        return bool(self.file) or self.forge is True

    def record(
        self, source: Source, repo: Repo, store: Store, since: int | None
    ) -> PushRecord | None:
        if self.file:
            return record_in(self.file, source.listed.name if source.listed else repo.name)
        if self.forge is False or not (self.forge or source.is_remote or source.listed):
            return None
        given = None if isinstance(self.forge, bool) else self.forge
        if project := given or source.listed or _project(source, repo):
            return _cached(project, store, since)
        return PushRecord("a forge", gaps=(_NO_FORGE,), has_failed=True) if self.forge else None


def _origin(source: Source, repo: Repo) -> Address | None:
    """The address that git fetches from, which its configuration may have rewritten."""
    given = source.address if source.is_remote else None
    found = run_git("ls-remote", "--get-url", "--", given.url if given else "origin", cwd=repo.path)
    location = found.stdout.decode(errors="replace").strip()
    if given and location == given.url:
        return given
    with suppress(AuditError):
        return Address.parse(location) if is_url(location) else None
    return None


def _project(source: Source, repo: Repo) -> "Hosted | None":
    address = _origin(source, repo)
    if address is None or address.url.startswith("file:"):
        return None
    from stylo_audit.forges.activity import project_at

    return project_at(address)


def _cached(project: "Hosted", store: Store, since: int | None) -> PushRecord:
    from stylo_audit.forges.activity import Fetched

    place = hashlib.sha256(f"{project.client.api} {project.name}".encode()).hexdigest()[:16]
    key = f"pushes-{place}"
    saved = store.get([key]).get(key)
    known = msgspec.msgpack.decode(saved, type=Fetched) if saved else Fetched()
    record, fetched = project.record(since, known)
    if fetched != known:
        store.put({key: msgspec.msgpack.encode(fetched)})
    return record
