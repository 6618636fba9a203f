"""Which names and e-mails are one person.

An identity joins a person when it first appears, and people never merge afterwards. So a
commit that pairs one person's name with another's e-mail cannot fuse their profiles.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from stylo_audit.history.mailmap import Identity as Identity
from stylo_audit.history.mailmap import Mailmap

_ANYONE = frozenset((
    "root", "admin", "administrator", "user", "username", "unknown", "yourname", "you", "name",
    "ubuntu", "debian", "vagrant", "pi", "ec2user", "runner", "none", "nobody", "anonymous",
    "noauthor", "noname", "devnull", "dev", "developer", "git", "test", "me", "owner", "null",
    "defaultuser", "youremail", "email", "noreply", "firstlast", "firstnamelastname",
))  # fmt: skip
_ROLE = re.compile(
    r"(?s)(.*[-._+])?(no|do-?not)-?reply([-._+].*)?"
    r"|root|devnull|none|nobody|unknown|you|your(\W?_?(e?mail|name))?|e?mail|user|git"
)
_SHARED_HOSTS = (
    "", "example.com", "example.org", "github.com", "gmail.com", "domain.com", "email.com",
    "test.com", "none", "(none)",
)  # fmt: skip
_GITHUB = re.compile(r"\A\d++\+(?=.*@users\.noreply\.github\.com$)")
_ALIAS, _LISTED = "<alias>", "<listed>"  # no name or e-mail holds a ">"


@lru_cache(maxsize=2**14)
def name_key(name: str) -> str:
    """A name without case, accents, spacing and punctuation. Empty if it could be anyone's."""
    key = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
    return "" if key in _ANYONE or len(key) < 2 else key


def is_given_name(name: str) -> bool:
    return len(name) <= 9 and name.isalpha() and name.istitle()


@lru_cache(maxsize=2**14)
def email_key(email: str) -> str:
    """Empty if the address is a placeholder, or a role that strangers share."""
    email = email.casefold()
    local, _, host = email.partition("@")
    anywhere = host in _SHARED_HOSTS or "." not in host
    anywhere |= host.endswith((".local", ".localdomain", ".internal", "(none)"))
    if not local or not host or (anywhere and local in _ANYONE):
        return ""
    # A role address on somebody's own domain, such as git@ or mail@, is still theirs.
    if _ROLE.fullmatch(local) and (anywhere or local not in ("git", "mail", "email")):
        return ""
    return _GITHUB.sub("", email) if "+" in local else email


@lru_cache(maxsize=2**14)
def spellings(*parts: str) -> frozenset[str]:
    """Every key by which these names and e-mails could join someone, and a few more."""
    forms = {form for part in parts for form in (part, part.lower())}
    keys = {key for form in forms for key in (name_key(form), email_key(form)) if key}
    return frozenset(keys | {form.casefold() for form in forms})


class People:
    """Numbers people in the order that their identities are added."""

    def __init__(self, mailmap: str = "", aliases: Mapping[str, Sequence[str]] = {}) -> None:
        self._mailmap = Mailmap(mailmap)
        self._aliases = {
            other.casefold(): _ALIAS + person
            for person, others in aliases.items()
            for other in (person, *others)
        }
        self.known: dict[str, int] = {}
        self.names: list[Identity] = []
        """Each person's first identity with a real name, after the mailmap."""

    def canonical(self, name: str, email: str) -> Identity:
        return self._mailmap.resolve(name, email)

    def keys(self, name: str, email: str) -> list[str]:
        """What can join an identity to a person, the strongest first."""
        spellings = [email, name]
        name, email = self.canonical(name, email)
        aliases = [self._aliases.get(x.casefold(), "") for x in (*spellings, email, name)]
        # Strangers share "Alex". One who takes it from a regular is still a look-alike of theirs.
        named = "" if is_given_name(name) else name_key(name)
        keys = [key for key in (*aliases, email_key(email), named) if key]
        return keys or [f"{name} <{email}>".casefold()]

    def _match(self, keys: list[str]) -> int | None:
        """Two entries of the aliases stay two people, whatever name they share."""
        found = (self.known[key] for key in keys if key in self.known)
        if keys[0].startswith(_ALIAS) and keys[0] not in self.known:
            found = (person for person in found if f"{_LISTED}{person}" not in self.known)
        return next(found, None)

    def find(self, name: str, email: str) -> int | None:
        return self._match(self.keys(name, email))

    def add(self, name: str, email: str) -> int:
        keys, identity = self.keys(name, email), self.canonical(name, email)
        if (person := self._match(keys)) is None:
            person = len(self.names)
            self.names.append(identity)
        elif not name_key(self.names[person][0]) and name_key(identity[0]):
            self.names[person] = identity
        if keys[0].startswith(_ALIAS):
            keys.append(f"{_LISTED}{person}")
        for key in keys:
            self.known.setdefault(key, person)
        return person
