"""The clock and headers views: when and how a commit was made."""

import base64
import binascii
import re
from collections.abc import Iterator
from itertools import combinations
from zlib import crc32

from stylo_audit.history.commits import Commit, Signature
from stylo_audit.views.bag import Answers, Habit, pack_words

HOUR, DAY = 3_600, 86_400
UNSIGNED = "no signature"
OWN_COMMIT = "the author"

HABITS = (
    Habit("zone", "clock", "time zone {}"),
    Habit("hours", "clock", "a local time {}"),
    Habit("day", "clock", "a date {}"),
    Habit("address", "headers", "the author line {}"),
    Habit("committer", "headers", "committed by {}"),
    Habit("committer-zone", "headers", "committed in time zone {}"),
    Habit("delay", "headers", "committed {}"),
    Habit("seal", "headers"),
    Habit("key", "headers", "a signing key (digest {})"),
    Habit("route", "headers", "this mix of address, committer and signature"),
    Habit("setting", "headers", "this mix of time zone and committer"),
)

_DELAYS = (
    (-60, "before it was written"),
    (1, "as it was written"),
    (HOUR, "within an hour of writing"),
    (DAY, "hours after writing"),
    (30 * DAY, "days after writing"),
    (180 * DAY, "months after writing"),
)
LATE = "over half a year after writing"
_ISSUER = re.compile(rb"\x16\x21\x04.{12}(.{8})|\x09\x10(.{8})", re.DOTALL)


def zone_name(minutes: int) -> str:
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}{abs(minutes) % 60:02}"


def _local(when: Signature) -> tuple[int, bool]:
    """The hour, and whether it is a Saturday or Sunday."""
    days, seconds = divmod(when.time + 60 * when.zone, DAY)
    return seconds // HOUR, (days + 3) % 7 >= 5


def answers(commit: Commit) -> Answers:
    author, committer = commit.author, commit.committer
    hour, weekend = _local(author)
    is_own = committer.email.lower() == author.email.lower()
    by = OWN_COMMIT if is_own else f"{committer.name[:80]} <{committer.email[:80]}>"
    role = "self" if is_own else "forge" if "noreply" in committer.email.split("@")[0] else "other"
    delay = committer.time - author.time
    found = {
        "zone": zone_name(author.zone),
        "hours": f"between {hour // 4 * 4}:00 and {hour // 4 * 4 + 4}:00",
        "day": "at a weekend" if weekend else "on a weekday",
        "address": f"{author.name[:80]} <{author.email[:80]}>",
        "committer": by,
        "committer-zone": zone_name(committer.zone),
        "delay": next((words for limit, words in _DELAYS if delay < limit), LATE),
        "seal": "a signature" if commit.seal else UNSIGNED,
        "setting": f"{author.zone} {committer.zone} {role}",
    }
    found["route"] = f"{crc32(found['address'].encode()):x} {role} {bool(commit.seal)}"
    if commit.seal:
        found["key"] = _key(commit.seal)
    return found


def _key(seal: bytes) -> str:
    """Tells signing keys apart: an SSH signature starts with its key, a PGP one names it."""
    armour = [line.strip() for line in seal[:4000].split(b"\n")]
    body = b"".join(x for x in armour if b":" not in x and not x.startswith((b"-", b"=")))
    if b"SSH" in armour[0]:
        return f"{crc32(body[:80]):08x}"
    try:
        issuer = _ISSUER.search(base64.b64decode(body))
    except binascii.Error:
        issuer = None
    return f"{crc32(issuer[1] or issuer[2]):08x}" if issuer else "unknown"


def bag(commit: Commit, found: Answers) -> bytes:
    return pack_words(_features(commit, found))


def _features(commit: Commit, found: Answers) -> Iterator[str]:
    """The habits alone and in pairs. The author line is what is in question, so it is left out."""
    names = ("zone", "day", "committer", "committer-zone", "delay", "key")
    facts = [f"{name} {found.get(name)}" for name in names]
    yield from facts
    yield from map(" ".join, combinations(facts, 2))
    hour = _local(commit.author)[0]
    for near in range(-2, 3):
        yield f"hour {(hour + near) % 24} {found['zone']}"
        yield f"utc {(commit.author.time // HOUR + near) % 24}"
