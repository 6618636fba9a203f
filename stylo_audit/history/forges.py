"""The addresses that forges put on commits made through their web pages, or by their bots."""

import re

_COMMITTERS = frozenset(("noreply@github.com", "noreply@gitlab.com", "noreply@codeberg.org"))
_ACTIONS_ADDRESS = re.compile(
    r"(\d+\+)?(github-)?actions?(\[bot\])?@(users\.noreply\.)?github\.com|noreply@github\.com"
)
_ACTIONS_NAME = re.compile(r"github[ -]?actions?( ?\[bot\]|[ -]bot)?")
_APP_ADDRESS = re.compile(r"\d+\+([a-z0-9-]+)\[bot\]@users\.noreply\.github\.com")


def is_forge(email: str) -> bool:
    """Whether a committer's address is a forge's own."""
    return email.lower() in _COMMITTERS


def login_of(email: str) -> str | None:
    """The account that one of GitHub's private addresses names."""
    mailbox, _, host = email.lower().rpartition("@")
    return mailbox.rpartition("+")[2] if host == "users.noreply.github.com" else None


def is_github_actions(name: str, email: str) -> bool:
    """Whether this is one of the author lines under which GitHub's workflows commit."""
    return bool(_ACTIONS_NAME.fullmatch(name.lower()) and _ACTIONS_ADDRESS.fullmatch(email.lower()))


def app_of(name: str, email: str) -> str | None:
    """The name of a GitHub App, if this is the author line that GitHub gives it."""
    address = _APP_ADDRESS.fullmatch(email.lower())
    return address[1] if address and name == f"{address[1]}[bot]" else None
