"""Which names and e-mails are one person.

An identity joins a person when it first appears, and people never merge afterwards. So a
commit that pairs one person's name with another's e-mail cannot fuse their profiles.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

import pygit2

Identity = tuple[str, str]

_ANYONE = frozenset((
    "root", "admin", "administrator", "user", "username", "unknown", "yourname", "you", "name",
    "ubuntu", "debian", "vagrant", "pi", "ec2user", "runner", "none", "nobody", "anonymous",
    "noauthor", "noname", "devnull", "dev", "developer", "git", "test", "me", "owner", "null",
    "defaultuser", "youremail", "email", "noreply", "firstlast", "firstnamelastname",
))  # fmt: skip
_ROLE = re.compile(
    r"no-?reply|root|devnull|none|nobody|unknown|you|your\W?_?e?mail|e?mail|user|git"
)
_GITHUB = re.compile(r"\d+\+(?=.*@users\.noreply\.github\.com$)")
_ADDRESS = re.compile(r"<[^<>\n]*>")
_CONFUSABLE = str.maketrans(
    "\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456\u0458\u0455\u04bb\u0501\u043a\u043c\u0442"
    "\u043d\u0432\u03bf\u03b1\u03bd\u03b9\u03c1\u03ba\u0131\u0261i10",
    "aeopcyxljshdkmthboavlpklgllo",
)


def name_key(name: str) -> str:
    """A name without case, accents, spacing and punctuation. Empty if it could be anyone's."""
    key = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
    return "" if key in _ANYONE or len(key) < 2 else key


def email_key(email: str) -> str:
    """Empty if the address is a placeholder, or a role that strangers share."""
    email = email.casefold()
    local, _, host = email.partition("@")
    if not local or not host or _ROLE.fullmatch(local):
        # A role address on somebody's own domain, such as git@ or mail@, is still theirs.
        shared = ("", "example.com", "github.com", "gmail.com", "domain.com", "none", "(none)")
        if local not in ("git", "mail", "email") or host in shared or "local" in host:
            return ""
    if local in _ANYONE and (
        "." not in host or host.endswith((".local", ".localdomain", "(none)"))
    ):
        return ""
    return _GITHUB.sub("", email) if "+" in local else email


class People:
    """Numbers people in the order that their identities are added."""

    def __init__(self, mailmap: str = "", aliases: Mapping[str, Sequence[str]] = {}) -> None:
        # git compares e-mails without case; libgit2 does not.
        lowered = _ADDRESS.sub(lambda address: address[0].lower(), mailmap.replace("\0", ""))
        self._mailmap = pygit2.Mailmap.from_buffer(lowered) if mailmap else None
        self._aliases = {
            other.casefold(): f"alias:{person}"
            for person, others in aliases.items()
            for other in (person, *others)
        }
        self.known: dict[str, int] = {}
        self.names: list[Identity] = []
        """Each person's first identity, after the mailmap."""

    def canonical(self, name: str, email: str) -> Identity:
        if self._mailmap is None:
            return name, email
        return self._mailmap.resolve(name.replace("\0", ""), email.lower().replace("\0", ""))

    def _keys(self, name: str, email: str) -> list[str]:
        spellings = [email, name]
        name, email = self.canonical(name, email)
        aliases = [self._aliases.get(x.casefold(), "") for x in (*spellings, email, name)]
        keys = [key for key in (*aliases, email_key(email), name_key(name)) if key]
        return keys or [f"{name} <{email}>".casefold()]

    def find(self, name: str, email: str) -> int | None:
        return next((self.known[k] for k in self._keys(name, email) if k in self.known), None)

    def add(self, name: str, email: str) -> int:
        keys = self._keys(name, email)
        person = next((self.known[key] for key in keys if key in self.known), len(self.names))
        if person == len(self.names):
            self.names.append(self.canonical(name, email))
        for key in keys:
            self.known.setdefault(key, person)
        return person


def disguises(name: str, email: str) -> Iterator[str]:
    """Keys that an identity shares with its look-alikes.

    These are the name and the e-mail with confusable letters folded, and long ones with a
    letter left out, which meets a letter added, dropped, changed or swapped.
    """
    for key, long in ((name_key(name), 10), (email_key(email), 18)):
        if not key or len(key) > 80:
            continue
        folded = key.translate(_CONFUSABLE).replace("rn", "m").replace("vv", "w")
        if re.search(r"\d(@|$)", key):  # a number tells people apart: dev1 and dev2
            continue
        yield folded
        if len(folded) >= long:
            at = folded.find("@")
            first = at if 0 <= at < 8 else 0  # short mailboxes differ by a letter all the time
            yield from (folded[:i] + folded[i + 1 :] for i in range(first, len(folded)))
