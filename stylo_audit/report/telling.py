"""What a report says first of a finding, and what it keeps for `explain` and a fold."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from stylo_audit.records import STAGED, Excerpt, Judgement, Reason, Verdict
from stylo_audit.report import words

MOST_REASONS = 3
"""The lead is the first of them."""
NEAR = 0.5
"""The least cosine at which a snippet is worth setting beside another."""

KEPT_UP = re.compile(r"; (after \w+, )?(\w+ of )?their next [\w ]+ like this one$")
"""Ends a reason about a habit that the author's latest commits have too."""

_LONGEST = 500
_REMARK = re.compile(r"\(The.*\.\)")
_ABOUT_LINES = {"code", "text", "foreign", "content"}
_OPENS_IN_WORDS = re.compile(r"(in|it|its|the|this|a|many|none) ")


class Account(NamedTuple):
    """Raw text. Every reason is in exactly one of the three parts."""

    lead: str
    """One sentence: what the commit does, and why that is unusual here. It may be empty."""
    reasons: tuple[str, ...]
    more: tuple[str, ...]

    @property
    def more_in_words(self) -> str:
        """Such as "3 more reasons". A remark on the counts, in brackets, is no reason."""
        number = sum(not _REMARK.fullmatch(text) for text in self.more)
        return (
            words.count(number, "more reason")
            if number
            else "a note on the counts" * bool(self.more)
        )


def account(commit: Judgement) -> Account:
    first, rest = _in_order(commit)
    texts = [words.clip(reason.text, _LONGEST) for reason in (*first, *rest)]
    shown, others = texts[: len(first)], tuple(texts[len(first) :])
    if commit.verdict is not Verdict.MISMATCH or not shown:
        return Account("", tuple(shown), others)
    said = kept_up[0] if (kept_up := KEPT_UP.search(shown[0])) else ""
    return Account(_sentence(shown[0]), tuple(x.removesuffix(said) for x in shown[1:]), others)


def excerpt(commit: Judgement) -> Excerpt | None:
    """The finding's lines, unless the reasons shown are about other lines, or about none."""
    first, _ = _in_order(commit)
    if not (commit.hunk and first):
        return commit.hunk
    if first[0].view == "foreign" and commit.hunk.path not in first[0].text:
        return None
    is_relevant = any(reason.view in _ABOUT_LINES for reason in first)
    return commit.hunk if is_relevant or commit.is_about_lines or commit.needs_response else None


def removed(commit: Judgement) -> Excerpt | None:
    """What the commit takes away, unless that belongs to lines which are not shown."""
    return commit.removed if excerpt(commit) or not commit.hunk else None


def more(commit: Judgement) -> str:
    """Says where the other reasons are, for a format that cannot fold them."""
    rest = account(commit).more_in_words
    command = (
        "check --staged --format json"
        if commit.sha == STAGED
        else "explain " + words.short(commit.sha)
    )
    is_away = commit.pin or commit.is_upstream
    where = "--format html has them" if is_away else f"stylo-audit {command}"
    return f"{rest.capitalize()}: {where}" if rest else ""


def nearest(commit: Judgement) -> Excerpt | None:
    """The author's own snippet, if it is near enough to the excerpt to compare the two."""
    return commit.nearest if (commit.similarity or 0) >= NEAR and excerpt(commit) else None


def _in_order(commit: Judgement) -> tuple[list[Reason], list[Reason]]:
    """The reasons to show, and the others. Habits that gave no signal are among the others."""
    every = _joined(commit.reasons)
    telling = _in_turns(_varied(_joined(signal.reasons)) for signal in commit.signals)
    # What a rule adds later, such as who accepted the finding, belongs to no signal.
    telling += [reason for reason in every if reason.view == "content"] if telling else every
    first = [*dict.fromkeys(telling)][:MOST_REASONS]
    return first, [reason for reason in dict.fromkeys([*telling, *every]) if reason not in first]


def _varied(reasons: Sequence[Reason]) -> list[Reason]:
    views = dict.fromkeys(reason.view for reason in reasons)
    return _in_turns([one for one in reasons if one.view == view] for view in views)


def _in_turns(groups: Iterable[Sequence[Reason]]) -> list[Reason]:
    """Each group speaks once before any speaks twice."""
    return [reason for turn in zip_longest(*groups) for reason in turn if reason]


def _joined(reasons: Sequence[Reason]) -> list[Reason]:
    """The content view says what a commit does and then gives a count, which make one reason."""
    joined: list[Reason] = []
    for reason in reasons:
        if joined and joined[-1].view == reason.view == "content" and _is_count(reason.text):
            joined[-1] = Reason(reason.view, f"{joined[-1].text}; {reason.text}")
        else:
            joined.append(reason)
    return joined


def _is_count(text: str) -> bool:
    return bool(re.match(r"(none|[\d,]+) of ", text))


def _sentence(text: str) -> str:
    """A path keeps its letter case."""
    opening = text[:1].upper() if _OPENS_IN_WORDS.match(text) else text[:1]
    return opening + text[1:] + ("" if text.endswith((".", "…", ".)")) else ".")
