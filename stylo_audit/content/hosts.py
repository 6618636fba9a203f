"""Who is behind the addresses in a text."""

import ipaddress
from collections.abc import Iterator
from functools import lru_cache

from stylo_audit.content.patterns import compiled
from stylo_audit.content.rules.hosts import ENDINGS, FILE_SUFFIXES, FORGES, WELL_KNOWN

TRUSTED = "*"
"""Stands for every host that could never be a stranger's."""

_SLOT = r"(?:\$?\{[^}/]*\}|%s)[\w-]*\."  # a subdomain that is filled in later
_URL = rf"""(?::\\?/\\?/(?:[^/\s"'?#]*@)?(?:{_SLOT})?|\bgit@)([^\s"'`<>()|;,\\$@{{}}]+)"""
_WRAPPER = r"\b(?:phar|zip|compress\.zlib)://"  # in PHP, a path or an address follows
_PARTS = r"\.?(\[[\w:.]+\]|[\pL\pN_.-]+)(?::\d+)?(?:[/:]+([\w.-]+))?"
_BARE = r"(?:[^@/\s]*@)?((?:\.?[\w-]+\.)+([a-zA-Z]{2,}|\d+)\.?(?:[:/?]\S*)?)"
_QUOTED = r"""(?:["'`]/*|\}\.|%w[\[(])([a-z\d-]+(?:\.[a-z\d-]+)+)[/:"'` \])]"""
_EXAMPLES = ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24")  # stand for public addresses
_RESERVED = (".example.com", ".example.org", ".example.net")
_LONGEST = 500


def addresses(text: str) -> Iterator[tuple[str, int, str]]:
    """For each address with a scheme: its host, where it starts, and all that follows `://`."""
    if ":/" in text or ":\\/" in text or "git@" in text:
        if "phar://" in text or "zip://" in text or "zlib://" in text:
            text = compiled(_WRAPPER).sub(lambda found: " " * len(found[0]), text)
        for found in compiled(_URL).finditer(text):
            if host := party(found[1][:_LONGEST]):
                yield host, found.start(1), found[1]


def strangers(text: str) -> dict[str, int]:
    """The hosts that are not trusted, and where each is first named."""
    found: dict[str, int] = {}
    for host, offset, _ in addresses(text):
        if host != TRUSTED:
            found.setdefault(host, offset)
    return found


def bare_host(word: str) -> str | None:
    """The host of a word that a network call takes for an address, though it has no scheme."""
    found = compiled(_BARE).fullmatch(word[:_LONGEST]) if "." in word else None
    if not found or found[2].lower() in FILE_SUFFIXES:
        return None
    is_number = found[2].isdigit() and found[1].partition("/")[0].count(".") != 3
    return None if is_number else party(found[1])


def quoted_hosts(text: str, *, is_lost: bool = False) -> set[str]:
    """The strangers that strings name without a scheme.

    Most words with dots name modules or keys, so more count where an address `is_lost`: the code
    uses the network, and it is not known with whom.
    """
    words = compiled(_QUOTED).findall(text)
    likely = (x for x in words if is_domain(x) or (is_lost and x.count(".") > 1))
    hosts = filter(None, map(bare_host, likely))
    return {host for host in hosts if host != TRUSTED and not host.endswith(_RESERVED)}


def is_domain(word: str) -> bool:
    """`web.app` and `std.io` are more likely to be modules."""
    name, _, ending = word.rpartition(".")
    return ending in ENDINGS and (ending in ("com", "org") or not name.isalpha())


@lru_cache(maxsize=4096)
def party(address: str) -> str | None:
    """The host of an address without its scheme. On a forge, with the owner. None if unclear."""
    found = compiled(_PARTS).match(address)
    if not found:
        return None
    host, owner = found[1].lower().strip(".[]"), found[2]
    if host in FORGES:
        if not owner:
            return None
        owner = "..." if "//" in found[0] else owner  # the owner is filled in later
        climbs = "/../" in address or "%2e" in address.lower()  # out of the owner's folder
        host = f"{FORGES[host]}/{'..' if climbs else owner.lower()}"
    if host.replace("ghcr.io/", "github.com/", 1) in WELL_KNOWN or _is_local(host):
        return TRUSTED
    return host if "." in host or ":" in host or host[:1].isdigit() else None


def is_server(host: str) -> bool:
    """Whether its owner runs it, and so can collect what is sent and change what is served."""
    return host.partition("/")[0] not in FORGES and not host.startswith("npm:")


def _is_local(host: str) -> bool:
    if not (host[-1:].isdigit() or ":" in host):
        return False
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    is_example = any(address in ipaddress.ip_network(block) for block in _EXAMPLES)
    return address.is_multicast or not (address.is_global or is_example)
