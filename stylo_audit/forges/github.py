"""Lists the repositories of a GitHub organisation or user, and tells what the list lacks."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import quote

from msgspec import Struct

from stylo_audit.errors import AuditError
from stylo_audit.forges.client import Client, RefusedError, site_of
from stylo_audit.history.address import Address
from stylo_audit.records import Failure

_TOKEN_CURE = "Set GITHUB_TOKEN to a token that can read all its repositories."
_LIST_CURE = "To audit only some, give them with --list."


class _Repository(Struct, frozen=True):
    clone_url: str | None = None
    full_name: str = ""
    disabled: bool = False


class _Account(Struct):
    login: str = ""
    public_repos: int = 0
    total_private_repos: int | None = None
    """GitHub tells this only to some tokens, such as an owner's."""


@dataclass
class Repositories:
    repositories: list[str] = field(default_factory=list, repr=False)
    """The addresses to fetch from, which may hold the token."""
    names: list[str] = field(default_factory=list)
    """`OWNER/NAME` of each."""
    failures: list[Failure] = field(default_factory=list)
    """What is known to exist, and cannot be fetched."""
    notes: list[str] = field(default_factory=list)


def client_from_environment() -> Client:
    api = os.environ.get("GITHUB_API_URL") or "https://api.github.com"
    token = os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN") or ""
    return Client(api.strip().rstrip("/"), token.strip())


def list_repositories(client: Client, name: str) -> Repositories:
    """Forks and archived repositories too, since an intruder may have been there."""
    try:
        account, repositories = _read(client, name)
    except RefusedError as refusal:
        cause = f"GitHub answered {refusal.status} when asked for the repositories of {name}"
        raise AuditError(cause, _cure(refusal)) from None
    if not repositories:
        raise AuditError(f"GitHub shows no repository of {name}", _TOKEN_CURE)

    listing = Repositories()
    for repository in repositories:
        try:
            listing.repositories.append(_location(client, repository))
            listing.names.append(repository.full_name)
        except AuditError as error:
            listing.failures.append(Failure(repository.full_name or name, error.cause, error.cure))

    seen = len(set(repositories))  # pages overlap if the list changes meanwhile
    total = account.public_repos + (account.total_private_repos or 0)
    if seen < total:
        cause = f"GitHub listed only {seen:,} of its {total:,} repositories"
        listing.failures.append(Failure(name, cause, f"{_TOKEN_CURE} {_LIST_CURE}"))
    if not client.token:
        listing.notes.append(
            f"Without GITHUB_TOKEN, only the public repositories of {name} were listed."
        )
    elif account.total_private_repos is None:
        listing.notes.append(
            f"GitHub does not tell this token how many private repositories {name} has, so any "
            f"that it cannot see are missing. It sees {seen:,} in all."
        )
    return listing


def _read(client: Client, name: str) -> tuple[_Account, list[_Repository]]:
    def repositories(path: str, type: str) -> list[_Repository]:
        return list(client.each(f"{path}/repos", _Repository, type=type, sort="full_name"))

    organisation = f"/orgs/{quote(name, safe='')}"
    try:
        found = repositories(organisation, "all")
        return _account(client, organisation), found
    except RefusedError as refusal:
        if refusal.status != 404:
            raise
    # A user's private repositories are listed only to that user, and at another address.
    if client.token and (own := _account(client, "/user")).login.lower() == name.lower():
        return own, repositories("/user", "owner")
    user = f"/users/{quote(name, safe='')}"
    return _account(client, user), repositories(user, "owner")


def _account(client: Client, path: str) -> _Account:
    """Without counts, if the token may not ask."""
    try:
        return client.get(path, _Account)
    except RefusedError:
        return _Account()


def _cure(refusal: RefusedError) -> str:
    if sign_on := re.search(r"url=([!-~]+)", refusal.headers.get("X-GitHub-SSO", "")):
        return f"Authorise the token for the organisation's single sign-on at {sign_on[1]}"
    if refusal.status == 401:
        return f"The token is wrong or has expired. {_TOKEN_CURE}"
    return f"Check the name. {_TOKEN_CURE}"


def _location(client: Client, repository: _Repository) -> str:
    """Only the site that took the token for its API gets it for git."""
    if repository.disabled:
        raise AuditError("GitHub has disabled it", f"Ask GitHub to restore it. {_LIST_CURE}")
    url = repository.clone_url or ""
    try:
        address = Address.parse(url)
        site = site_of(address.url)
    except (AuditError, ValueError):
        raise AuditError("GitHub gave a malformed address for it", _LIST_CURE) from None
    scheme, host, port = site_of(client.api)
    if client.token and site == (scheme, host and host.removeprefix("api."), port):
        login = f"x-access-token:{quote(client.token, safe='')}@"
        return address.url.replace("://", f"://{login}", 1)
    return url
