"""Which addresses may be fetched. They come from a change that may be hostile."""

import os
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import urlsplit

from stylo_audit.content.patterns import compiled
from stylo_audit.errors import AuditError
from stylo_audit.forges import github
from stylo_audit.history.address import Address, Limit

FORGES = ("github.com", "gitlab.com")
LIMIT = Limit(seconds=300, size=2**30)

# A login holds nothing at which git or curl would end the host, as in "https://other?@github.com".
_URL = r"(?i)(?:git\+)?(?:https?|ssh|git)://(?:[\w.~:+=${}-]*@)?([a-z0-9.-]+(?::\d+)?)[/:]([^?#]+)"
_SCP = r"(?i)(?:git\+)?(?:[\w.-]+@)?([a-z0-9.-]+):([^?#]+)"
_PART = r"[A-Za-z0-9_.][A-Za-z0-9_.-]*"


class Upstream(NamedTuple):
    """A repository, however a file spells its address."""

    host: str
    path: str
    suffix: str = ""
    """".git", if the file has it."""

    @classmethod
    def of(cls, written: str) -> "Upstream":
        found = compiled(_URL if "://" in written else _SCP).fullmatch(written.strip())
        parts = found[2].strip("/").split("/") if found else []
        if not found or not all(compiled(_PART).fullmatch(x) and x.strip(".") for x in parts):
            raise AuditError("it is no plain address of a repository", "Check it by hand.")
        path = "/".join(parts)
        suffix = ".git" if path.endswith(".git") else ""
        return cls(found[1].lower(), path.removesuffix(suffix), suffix)

    @property
    def key(self) -> str:
        """The same for every spelling."""
        return f"{self.host}/{self.path.lower()}"

    @property
    def name(self) -> str:
        return self.path if self.host == FORGES[0] else f"{self.host}/{self.path}"

    @property
    def web_url(self) -> str:
        return f"https://{self.host}/{self.path}"

    def addresses(self, hosts: Collection[str]) -> list[Address]:
        """Those to try in turn, always over https. `hosts` are allowed besides the forges."""
        if self.host not in (*FORGES, *(host.lower() for host in hosts)):
            raise AuditError(
                f"{self.host} is not among the hosts to fetch from",
                "To check it, list the host in the setting `git-hosts`.",
            )
        token = _token_for(self.host)
        # Only GitHub serves git without the suffix. Others redirect, which is not followed.
        suffixes = [self.suffix] if self.host == FORGES[0] else dict.fromkeys([self.suffix, ".git"])
        site, user = f"https://{self.host}", "x-access-token" if token else ""
        return [Address(self.web_url + end, site, user, token, limit=LIMIT) for end in suffixes]


def _token_for(host: str) -> str:
    """GitHub's token goes only to the host whose API it is for."""
    api = os.environ.get("GITHUB_API_URL") or "https://api.github.com"
    is_own = urlsplit(api).netloc.lower().removeprefix("api.") == host
    return github.client_from_environment().token if is_own else ""
