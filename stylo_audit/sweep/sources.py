"""The repositories of a sweep: paths and addresses, given directly, in a list or by a forge."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from stylo_audit.errors import AuditError, redact
from stylo_audit.history.address import Address, is_url
from stylo_audit.history.repo import Repo
from stylo_audit.records import Failure

if TYPE_CHECKING:
    from stylo_audit.forges.activity import Hosted

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Source:
    location: str = field(repr=False)
    """An absolute path, or an address that may hold credentials."""
    here: bool = False
    """The current folder, which stands for the repository around it, as it does for git."""
    listed: "Hosted | None" = None
    """Where a forge's listing named it."""

    @classmethod
    def of(cls, location: Location) -> "Source":
        text = os.fspath(location)
        if not text.strip():
            raise AuditError("a repository's location is empty", "Give a path or an address.")
        path = Path(text).expanduser()
        if is_url(text) or not path.is_dir():
            return cls(text)
        return cls(str(path.resolve()), here=path == Path())

    def confirm(self, repo: Repo) -> None:
        """Refuse if `repo`, which git found for this source, would pass in its place."""
        if not (self.here or repo.is_at_path()):
            raise AuditError(
                f"git does not take {self.label} for a clone, and finds {repo.git_dir} instead",
                "Give a clone's top folder, or clone it again. GIT_DIR must not be set.",
            )
        if repo.has_lost_its_refs():
            raise AuditError(
                f"{self.label} holds history, but no branch or tag",
                "Restore its refs, or clone it again.",
            )

    @property
    def is_remote(self) -> bool:
        return is_url(self.location)

    @property
    def address(self) -> Address:
        return Address.parse(self.location)

    @property
    def label(self) -> str:
        """Safe to show."""
        text = "".join(self.location.split()) if self.is_remote else self.location
        return os.fsencode(redact(text)).decode(errors="replace")


def gather(
    locations: Location | Iterable[Location], organisations: Sequence[str]
) -> tuple[list[Source], list[Failure], list[str]]:
    """The sources, what a forge has but does not give, and notes on what it may hold back."""
    given = [locations] if isinstance(locations, str | os.PathLike) else locations
    sources = [Source.of(location) for location in given]
    failures, notes = [], []
    for name in dict.fromkeys(organisations):
        from stylo_audit.forges import activity, github

        client = github.client_from_environment()
        listing = github.list_repositories(client, name)
        for location, full_name in zip(listing.repositories, listing.names, strict=True):
            listed = activity.Hosted("GitHub", client, full_name) if full_name else None
            sources.append(Source(location, listed=listed))
        failures += listing.failures
        notes += listing.notes
    if not (sources or failures):
        raise AuditError("no repository was given", "Give a path or an address.")
    return _distinct(sources), failures, notes


def _distinct(sources: Iterable[Source]) -> list[Source]:
    """Each repository once, in an order that does not depend on how they were given."""
    found = {source.label.rstrip("/"): source for source in sources}
    return [found[label] for label in sorted(found)]


def read_list(data: bytes, name: str) -> list[str]:
    """A location on each line. Blank lines and those that start with # are passed over."""
    try:
        lines = [line.strip() for line in data.decode("utf-8-sig").splitlines()]
        if b"\0" in data:
            raise ValueError
    except ValueError:
        raise AuditError(f"{name} is not UTF-8 text", "Save it as UTF-8.") from None
    if locations := [line for line in lines if line and not line.startswith("#")]:
        return locations
    raise AuditError(f"{name} lists no repository", "Write a path or an address on each line.")
