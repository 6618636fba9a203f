"""Who is behind the addresses in a text."""

import ipaddress
from collections.abc import Iterator

from stylo_audit.content.roles import compiled
from stylo_audit.content.rules.hosts import FORGES, NEVER_NEW

_HOST = r"(?P<host>[\w-]{1,63}(?:\.[\w-]{1,63}){1,10})"
_OWNER = r"(?::\d+)?(?:[/:](?P<owner>[\w.-]{1,100}))?"
_URL = rf":\\?/\\?/(?:[^/\s\"'?#]{{0,200}}@)?{_HOST}{_OWNER}"
_SSH = rf"git@{_HOST}{_OWNER}"
_NUMERIC = r"(?<![\w.=<>~-])(?P<host>\d{1,3}(?:\.\d{1,3}){3})(?![\w.-])(?P<owner>)"
_AFTER_COMMAND = (
    r"\b(?:curl|wget|nc|ncat|iwr|irm|nslookup|dig) (?:[^\n|;]{0,300} )?[\"']?(?:\$\S{1,60}?\.)?"
    r"(?P<host>(?:[a-z0-9-]{1,63}\.){1,6}(?!sh|py|js|txt|gz|xz|tgz|zip|log|out|bin|exe|xml|yml|tar)"
    r"[a-z]{2,8})(?=[/ ])(?P<owner>)"
)
_EXAMPLES = ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24")  # stand for public addresses


def addresses(text: str, connects: bool = False) -> Iterator[tuple[str, int]]:
    """Each host, and where it is named. Text that `connects` may leave out the scheme."""
    patterns = [_URL] * (":/" in text or ":\\/" in text) + [_SSH] * ("git@" in text)
    if connects:
        patterns += [_NUMERIC] + [_AFTER_COMMAND] * ("://" not in text)
    for pattern in patterns:
        for found in compiled(pattern).finditer(text):
            if host := party(found["host"], found["owner"]):
                yield host, found.start("host")


def party(host: str, owner: str | None) -> str | None:
    """The host, with the owner if it is a forge. None if it could never be a stranger's."""
    host = host.lower()
    if host in FORGES and owner:
        host = f"{FORGES[host]}/{owner.lower()}"
    return None if host in NEVER_NEW or _is_local(host) else host


def _is_local(host: str) -> bool:
    if not is_bare(host):
        return False
    address = ipaddress.ip_address(host)
    is_example = any(address in ipaddress.ip_network(block) for block in _EXAMPLES)
    return address.is_multicast or not (address.is_global or is_example)


def is_never_new(address: str) -> bool:
    found = compiled(rf"[\"']?https://{_HOST}(?:/[\w./?=-]*)?[\"']?").fullmatch(address)
    return found is not None and found["host"] in NEVER_NEW


def is_on_forge(host: str) -> bool:
    return host.partition("/")[0] in FORGES


def is_bare(host: str) -> bool:
    """Whether it is an IP address."""
    if not host[-1].isdigit():
        return False
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def names(text: str, host: str) -> bool:
    """Whether a text, in lower case, names this very host or owner outside comments."""
    forge, _, owner = host.partition("/")
    name = owner or forge
    at, tries = text.find(name), 0
    while at >= 0 and tries < 50:
        before, after = text[max(at - 1, 0) : at], text[at + len(name) : at + len(name) + 1]
        is_whole = not (before.isalnum() or before in (".", "-") or after.isalnum())
        ahead = text[max(at - 200, 0) : at].rpartition("\n")[2]
        is_whole = is_whole and not compiled(r"(?:^|\s)(?:#|//|/?\*)").search(ahead)
        if is_whole and (after == "/" if owner else after not in (".", "-")):
            return True
        at, tries = text.find(name, at + 1), tries + 1
    return False
