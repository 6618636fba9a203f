"""Asks GitHub or GitLab for a repository's record of pushes."""

import dataclasses
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote, urlsplit

from msgspec import Struct

from stylo_audit.errors import AuditError
from stylo_audit.forges.client import Client, site_of
from stylo_audit.forges.github import client_from_environment
from stylo_audit.forges.pushes import GitHubActivity, GitLabEvent, PushRecord, RefUpdate, in_order
from stylo_audit.history.address import Address

MOST_UPDATES = 10_000
BEFORE_A_PERIOD = 1_000
"""Updates that are read from before a period, to learn who pushes whose work."""
_PATIENCE = 130  # seconds. A secondary rate limit passes; an hourly one would stall the sweep
_SCP = re.compile(r"\A[\w.%-]+@([\w.-]+):(.*)")


class Fetched(Struct, frozen=True):
    """The newest part of a forge's record, without a hole. The cache keeps it."""

    updates: tuple[RefUpdate, ...] = ()
    """Newest first."""
    is_whole: bool = False


@dataclass(frozen=True)
class Hosted:
    """A repository as its forge's API knows it."""

    forge: Literal["GitHub", "GitLab"]
    client: Client
    name: str

    def record(self, since: int | None, known: Fetched) -> tuple[PushRecord, Fetched]:
        """The record, and what to keep. Pages that `known` has are not asked for again."""
        new: list[RefUpdate] = []
        gaps, before = [], 0
        # Pushes of one second may be listed in any order.
        newest = known.updates[0].time if known.updates else None
        is_enough = known.is_whole or _is_enough(len(known.updates), _before(known, since))
        try:
            for update in self._updates():
                if is_enough and newest is not None and update.time < newest:
                    fetched = Fetched(_joined(new, known), known.is_whole)
                    break
                new.append(update)
                before += since is not None and update.time < since
                if _is_enough(len(new), before):
                    fetched = Fetched(tuple(new))
                    break
            else:  # a forge may have dropped what it told us before
                fetched = Fetched(_joined(new, known), is_whole=True)
        except AuditError as error:
            fetched, cause = known, error.cause
            cause = cause.replace(self.client.token, "") if self.client.token else cause
            rest = "the rest of " if new else ""
            gaps.append(f"{self.forge} did not give {rest}its record of pushes: {cause}.")
        has_failed = bool(gaps)
        updates = _joined(new, fetched)[:MOST_UPDATES]
        if len(updates) == MOST_UPDATES and (since is None or updates[-1].time >= since):
            gaps.append(f"Only the last {MOST_UPDATES:,} pushes were read from {self.forge}.")
        source = "GitHub's activity log" if self.forge == "GitHub" else "GitLab's events"
        return PushRecord(source, in_order([*reversed(updates)]), tuple(gaps), has_failed), fetched

    def _updates(self) -> Iterator[RefUpdate]:
        client = dataclasses.replace(self.client, patience=_PATIENCE)
        if self.forge == "GitHub":
            path = f"/repos/{quote(self.name)}/activity"
            return (one.update() for one in client.each(path, GitHubActivity, direction="desc"))
        path = f"/projects/{quote(self.name, safe='')}/events"
        return (
            one.update() for one in client.each(path, GitLabEvent, action="pushed", sort="desc")
        )


def project_at(address: Address) -> Hosted | None:
    """If the address is on the forge that the environment names, or else on the public one.

    So a token goes only to the site that it was given for.
    """
    if scp := _SCP.fullmatch(address.url):
        scheme, host, port, path = "ssh", scp[1].lower(), None, scp[2]
    else:
        try:
            scheme, host, port = site_of(address.url)
        except ValueError:
            return None
        path = urlsplit(address.url).path
    name = path.strip("/").removesuffix(".git")
    if scheme == "file" or "/" not in name:
        return None
    for project in (
        Hosted("GitHub", client_from_environment(), name),
        Hosted("GitLab", _gitlab_client(), name),
    ):
        api_scheme, api_host, api_port = site_of(project.client.api)
        if host != (api_host or "").removeprefix("api."):
            continue
        if scheme in ("ssh", "git"):
            return project
        if (scheme, port) == (api_scheme, api_port):
            client = Client(project.client.api, project.client.token or address.password)
            return dataclasses.replace(project, client=client)
    return None


def _gitlab_client() -> Client:
    api = os.environ.get("GITLAB_API_URL") or os.environ.get("CI_API_V4_URL")
    token = os.environ.get("GITLAB_TOKEN", "")
    return Client((api or "https://gitlab.com/api/v4").strip().rstrip("/"), token.strip())


def _is_enough(updates: int, before_the_period: int) -> bool:
    return updates >= MOST_UPDATES or before_the_period >= BEFORE_A_PERIOD


def _before(fetched: Fetched, since: int | None) -> int:
    return 0 if since is None else sum(update.time < since for update in fetched.updates)


def _joined(new: list[RefUpdate], known: Fetched) -> tuple[RefUpdate, ...]:
    return tuple(dict.fromkeys([*new, *known.updates]))
