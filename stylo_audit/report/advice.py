"""What to do first about a finding. `steps` has what to do if it proves hostile."""

import re

from stylo_audit.records import RAISES, STAGED, Judgement, Kind, Pinned
from stylo_audit.report import words
from stylo_audit.report.kinds import DROPS_AUDIT, UNREAD, content_reason, wording_of
from stylo_audit.report.telling import KEPT_UP

_SOURCE = (
    "Before you install anything, check that this address is the package's or the action's own. "
    "If it is not, ask the author why it is there."
)
BY_PHRASE = {
    "missing from this clone": "Get a clone that has that file, and run this again there.",
    UNREAD: (
        "Read what the commit does to that file, since stylo-audit could not. Look for new "
        "commands, addresses and uses of secrets. `stylo-audit explain` lists any others."
    ),
    " readers to ": (
        "Check who controls that address or file, since readers will trust it. Remove the line if "
        "you cannot vouch for it."
    ),
    "invisible characters": (
        "The \\u codes above stand for those characters, which a diff viewer may hide. Ask the "
        "author why they are there, and have them removed unless the text needs them."
    ),
    "installs ": _SOURCE,
    "replaces a dependency": _SOURCE,
    "under the same version": (
        "Check that the new commit is the one which that version's tag has in the action's own "
        "repository. If it is not, restore the old pin."
    ),
    "which outsiders write": (
        "Whoever writes that text can run commands in the job. Have it passed through `env:`, and "
        "ask the author why it is there."
    ),
    "switches off the checking": (
        "Read the code around that line, which may only set a default that is overridden. If the "
        "check is really off, ask the author why."
    ),
    "removes or switches off": (
        "Read the diff. Restore the check, unless it still runs elsewhere, as in a shared "
        "workflow, or its removal was agreed."
    ),
    DROPS_AUDIT: "Read the diff, and restore the check unless this was agreed.",
}
"""For risky content that the usual advice does not fit, by a phrase of its first reason."""
_SENT = re.compile(r" sends? (?:the secret )?([A-Z][A-Z\d_]+)\b")
_PLACE = re.compile(r"\A(.+?:\d+) ")


def next_step(commit: Judgement) -> str:
    if not (wording := wording_of(commit)):
        return ""
    if commit.live is False and not commit.needs_response and Kind.IDENTITY not in commit.kinds:
        return "Next: What was flagged is gone or changed, so there is nothing to undo."
    advice = _for_content(commit) or wording.advice
    if not (commit.sha == STAGED or commit.pin or commit.is_upstream):
        advice = advice.replace("the diff", f"the diff (`git show {words.short(commit.sha)}`)", 1)
    parts = "Next:", _ability(commit), advice, _afterwards(commit)
    return " ".join(filter(None, parts))


def _ability(commit: Judgement) -> str:
    """Points at the line that made foreign code `high`, which the excerpt need not have."""
    first = commit.signals[0] if commit.signals else None
    for reason in first.reasons if first and first.rule == "foreign" else ():
        said, quotes_code, _ = reason.text.partition(f"{RAISES}: `")
        if reason.view == "content" and quotes_code and (place := _PLACE.match(said)):
            return f"First check what {words.clip(place[1], 200)} does."
    return ""


def _for_content(commit: Judgement) -> str:
    text = content_reason(commit)
    if secret := _SENT.search(text):
        named = commit.fate.secrets if commit.fate else ()
        others = words.listed((x for x in named if x not in (secret[1], "GITHUB_TOKEN")), 10)
        return (
            "Check whether that server is the service which issued the secret. If it is not and "
            f"this has run, replace {secret[1]} now, and any other secret that it could read"
            f"{': ' * bool(others)}{others}."
        )
    if " from npm:" in text:
        return (
            "That is another package, installed under the old one's name. Look up who publishes "
            "it, and ask the author why it is there."
        )
    return next((advice for phrase, advice in BY_PHRASE.items() if phrase in text), "")


def _afterwards(commit: Judgement) -> str:
    if commit.pin and commit.kinds[0] is Kind.DOUBTFUL_PIN:
        pins = words.listed((f"{spot.path}:{spot.line}" for spot in commit.pin.spots), 3)
        return (
            f"If the pin is wrong, correct it at {pins}. The subject and author above are from "
            f"{commit.pin.name}, and not from your repository."
        ) + f" Until you know, {_safe_version(commit.pin)}." * commit.needs_response
    if commit.is_upstream or commit.pin:
        return f"Until then, {_safe_version(commit.pin)}." if commit.needs_response else ""
    reasons = commit.signals[0].reasons if commit.signals else ()
    if any(KEPT_UP.search(reason.text) for reason in reasons[:1]):
        return (
            "Other recent commits under this name are like it. That may be a change of habit, or "
            "somebody else using the name. Read them too, in `git log --author`."
        )
    return ""


def _safe_version(pin: Pinned | None) -> str:
    """A pin that did not change already runs the commit."""
    if pin is None or pin.is_upgrade:
        return "keep the old version"
    if pin.moved_from:
        return f"pin the commit {pin.moved_from}, which {words.clip(pin.ref, 80)} named before"
    return "pin an earlier commit that you trust, by its full id"
