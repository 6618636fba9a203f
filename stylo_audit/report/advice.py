"""What to do first about a finding. `steps` has what to do if it proves hostile."""

import re

from stylo_audit.records import STAGED, Judgement
from stylo_audit.report import whereabouts, words
from stylo_audit.report.kinds import UNREAD, wording_of

BY_PHRASE = {
    UNREAD: "Open the file and read it yourself, since stylo-audit could not.",
    " readers to ": "Check who controls what it points to, since readers will run or open that.",
    "invisible characters": (
        "The \\u codes above stand for those characters, which a diff viewer may hide. Ask the "
        "author why they are there, and have them removed unless the text needs them."
    ),
    "that runs stylo-audit": (
        "Read the diff for a removed step or trigger, or a new condition or option. Restore the "
        "check unless this was agreed."
    ),
}
"""For risky content that the usual advice does not fit, by a phrase of its first reason."""
_SENT = re.compile(r" sends (?:the secret )?([A-Z][A-Z\d_]+)\b")
_IF_HOSTILE = (
    "If it is hostile, do not merge it. If it was pushed, revoke the pusher's tokens, replace any "
    "secret that CI could read, and run `stylo-audit audit` for commands that undo it."
)


def next_step(commit: Judgement) -> str:
    if not (wording := wording_of(commit)):
        return ""
    if commit.live is False and not commit.needs_response:
        return "Next: These changes are gone, so there is nothing to undo."
    parts = "Next:", _for_content(commit) or wording.advice, _afterwards(commit)
    return " ".join(filter(None, parts))


def _for_content(commit: Judgement) -> str:
    signal = commit.signals[0] if commit.signals else None
    if not (signal and signal.rule == "content" and signal.reasons):
        return ""
    text = signal.reasons[0].text
    if secret := _SENT.search(text):
        return f"Find out whose server that is. If this has run, replace {secret[1]} now."
    return next((advice for phrase, advice in BY_PHRASE.items() if phrase in text), "")


def _afterwards(commit: Judgement) -> str:
    if main := whereabouts.lost_by(commit):
        return f"Its lines are gone from {words.ref(main)}, so only other refs could need undoing."
    if not commit.needs_response or commit.sha == STAGED:
        return ""
    if commit.is_upstream or commit.pin:
        return "Until then, keep the old version."
    has_steps = commit.fate and commit.refs
    return "" if has_steps else _IF_HOSTILE
