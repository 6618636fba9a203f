"""The address of a remote repository, with its credentials kept apart."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from stylo_audit.errors import AuditError, redact

_SCHEMES = ("https", "http", "ssh", "git", "file")
_URL = re.compile(r"(?is)\A(?:git\+)?([a-z][a-z0-9+.-]*)://(?:([^/]*)@)?([^/]*)([^?#]*)(.*)")
_SCP = re.compile(r"(?s)\A([\w.%-]+)(:[^/]*)?@([\w.-]+):(.*)")
_HOST = re.compile(r"(?:[\w.-]*|\[[0-9A-Fa-f:.]+\])(?::\d*)?")
_HELPER = (
    "!f() { printf 'username=%s\\npassword=%s\\n' "
    '"$STYLO_AUDIT_GIT_USER" "$STYLO_AUDIT_GIT_PASSWORD"; }; f'
)


def is_url(location: str) -> bool:
    return any(form.fullmatch(location.strip()) for form in (_URL, _SCP))


class Limit(NamedTuple):
    """For each transfer from an address that an intruder may have chosen."""

    seconds: float
    size: int
    """Bytes that it may add to the disk."""


@dataclass(frozen=True)
class Address:
    url: str
    """Without a password, so it may be shown and stored."""
    site: str = ""
    """The scheme and host, which alone get the credentials."""
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    query: str = field(default="", repr=False)
    limit: Limit | None = None
    """With a limit, no redirect is followed either."""

    @classmethod
    def parse(cls, location: str) -> "Address":
        text = location.strip()
        if not (url := _URL.fullmatch(text)):
            scp = _SCP.fullmatch(text)
            if not scp:
                raise AuditError(f"{text!r} is not an address", "Write it as for `git clone`.")
            return cls(f"{scp[1]}@{scp[3]}:{scp[4]}")
        scheme, credentials, host, path, query = url[1].lower(), url[2] or "", *url.groups()[2:]
        if scheme not in _SCHEMES:
            raise AuditError(
                f"addresses that start with {scheme}:// are not supported",
                f"Use one of {', '.join(_SCHEMES)}, or clone it yourself and give the path.",
            )
        # The rest of a password, after a slash in it, would be taken for the path.
        unclear = scheme != "file" and re.search(r"[^/]@", path + query)
        if unclear or not _HOST.fullmatch(host):
            raise AuditError(
                f"an address that starts with {scheme}:// is malformed",
                "Write / and @ in a password, and @ in a path, as %2F and %40.",
            )
        user, _, password = credentials.partition(":")
        login = f"{user}@" if scheme == "ssh" and user else ""
        site = f"{scheme}://{login}{host}"
        return cls(site + path, site, unquote(user), unquote(password), query)

    @property
    def git_config(self) -> list[tuple[str, str]]:
        """Hands git the credentials from `environment`, and keeps helpers from storing them."""
        if not (self.user or self.password) or not self.site.startswith("http"):
            return []
        return [(f"credential.{self.site}.helper", helper) for helper in ("", _HELPER)]

    @property
    def environment(self) -> dict[str, str]:
        return {"STYLO_AUDIT_GIT_USER": self.user, "STYLO_AUDIT_GIT_PASSWORD": self.password}

    def scrub(self, complaint: str) -> str:
        """What git or a server said, without the secrets that it may repeat."""
        token = self.user if self.git_config and len(self.user) >= 16 else ""
        for secret in filter(None, (self.query, self.password, token)):
            complaint = complaint.replace(secret, "")
        return redact(complaint)
