"""What a report says first of a finding, and what it keeps for `explain` and a fold."""

import re
from itertools import zip_longest
from typing import NamedTuple

from stylo_audit.records import Excerpt, Judgement, Reason, Verdict
from stylo_audit.report import words

MOST_REASONS = 3
"""The lead is the first of them."""
NEAR = 0.5
"""The least cosine at which a snippet is worth setting beside another."""

_LONGEST = 500
_OPENS_IN_WORDS = re.compile(r"(it|its|the|this|a|many|none) ")


class Account(NamedTuple):
    """Raw text. Every reason is in exactly one of the three parts."""

    lead: str
    """One sentence: what the commit does, and why that is unusual here. It may be empty."""
    reasons: tuple[str, ...]
    more: tuple[str, ...]


def account(commit: Judgement) -> Account:
    texts = [words.clip(text, _LONGEST) for text in _in_order(commit)]
    if commit.verdict is not Verdict.MISMATCH or not texts:
        return Account("", tuple(texts[:MOST_REASONS]), tuple(texts[MOST_REASONS:]))
    return Account(_sentence(texts[0]), tuple(texts[1:MOST_REASONS]), tuple(texts[MOST_REASONS:]))


def nearest(commit: Judgement) -> Excerpt | None:
    """The author's own snippet, if it is near enough to the excerpt to compare the two."""
    return commit.nearest if (commit.similarity or 0) >= NEAR else None


def _in_order(commit: Judgement) -> list[str]:
    """Each signal speaks once before any speaks twice, so that none is lost in the fold."""
    turns = zip_longest(*(_joined(signal.reasons) for signal in commit.signals))
    first = [text for turn in turns for text in turn if text]
    told = {reason for signal in commit.signals for reason in signal.reasons}
    rest = _joined(tuple(reason for reason in commit.reasons if reason not in told))
    return list(dict.fromkeys([*first, *rest]))


def _joined(reasons: tuple[Reason, ...]) -> list[str]:
    """The content view gives a deed and then its count, which make one reason."""
    texts: list[str] = []
    for before, reason in zip((None, *reasons), reasons, strict=False):
        if before and before.view == reason.view == "content" and _is_count(reason.text):
            texts[-1] += f"; {reason.text}"
        else:
            texts.append(reason.text)
    return texts


def _is_count(text: str) -> bool:
    return bool(re.match(r"(none|[\d,]+) of ", text))


def _sentence(text: str) -> str:
    """A path keeps its letter case."""
    opening = text[0].upper() if _OPENS_IN_WORDS.match(text) else text[0]
    return opening + text[1:] + ("" if text.endswith((".", "…")) else ".")
