"""The phrases on one commit that every format shares. Each format escapes them in its own way."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from stylo_audit.records import (
    STAGED,
    Arrival,
    Excerpt,
    Judgement,
    Kind,
    Push,
    Severity,
    Signal,
    Verdict,
    View,
    zone_text,
)
from stylo_audit.report.kinds import KINDS, labels, wording_of

CAUTION = "A finding is a reason to look, not an accusation."

_VIEWS = {
    "code": "code style",
    "text": "other files' style",
    "foreign": "fit with nearby code",
    "paths": "files touched",
    "message": "commit message",
    "clock": "hour and time zone",
    "headers": "commit headers",
    "content": "rare content",
}
VERDICTS = {
    Verdict.MISMATCH: "to review",
    Verdict.MATCH: "no finding",
    Verdict.INSUFFICIENT: "not fully judged",
    Verdict.UNKNOWN_AUTHOR: "new author",
    Verdict.SKIPPED: "skipped",
}
"""For the HTML page, whose readers need not know the verdicts' names."""
_FILES = 4
_MAIN = ("main", "master", "trunk")
_STATISTICAL = {Kind.UNLIKE_AUTHOR, Kind.FOREIGN_CODE}


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def short(sha: str) -> str:
    return sha[:10]


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def listed(names: Iterable[str], most: int) -> str:
    """Such as "a, b and 3 more"."""
    every = list(names)
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if every[most:] else "")


def day(time: int) -> str:
    return moment(time)[:10]


def moment(time: int) -> str:
    return f"{datetime(1970, 1, 1) + timedelta(seconds=time):%Y-%m-%d %H:%M} UTC"


def pushers(pushes: Iterable[Push]) -> str:
    return listed(dict.fromkeys(clip(push.pusher, 80) for push in pushes if push.pusher), 3)


def ref(name: str) -> str:
    """A full ref name as people say it: "main", "origin/main", "tag v1"."""
    for prefix, word in (("refs/heads/", ""), ("refs/remotes/", ""), ("refs/tags/", "tag ")):
        if name.startswith(prefix):
            return word + name.removeprefix(prefix)
    return name


def is_main(name: str) -> bool:
    """Whether a ref has the usual name of a default branch. Lists start with those."""
    return not name.startswith("refs/tags/") and name.rpartition("/")[2] in _MAIN


def view(name: View) -> str:
    """A view that has no phrase here goes by its name."""
    return _VIEWS.get(name, name)


def title(commit: Judgement) -> str:
    return "The staged change" if commit.sha == STAGED else f"Commit {short(commit.sha)}"


def claimed(commit: Judgement) -> str:
    return f"{clip(commit.name, 80)} <{clip(commit.email, 80)}>"


def pinned(commit: Judgement) -> str:
    """For another repository's commit: "owner/name at v4, pinned in ci.yml:12"."""
    if not (pin := commit.pin):
        return ""
    places = [f"{spot.path}:{spot.line}" for spot in pin.spots[:3]]
    more = f" and {count(len(pin.spots) - 3, 'more place')}" if pin.spots[3:] else ""
    return f"{pin.name} at {clip(pin.ref, 40) or 'HEAD'}, pinned in {', '.join(places)}{more}"


def committer(commit: Judgement) -> str:
    """Empty where it is the claimed author."""
    same = commit.committer == f"{commit.name} <{commit.email}>"
    return "" if same else clip(commit.committer, 163)


def when(commit: Judgement) -> str:
    """The author date, as the author's own clock showed it."""
    local = datetime(1970, 1, 1) + timedelta(seconds=commit.time, minutes=commit.zone)
    return f"{local:%Y-%m-%d %H:%M} {zone_text(commit.zone)}"


def severity(commit: Judgement) -> Severity:
    return commit.severity or Severity.LOW


def why_severe(commit: Judgement) -> str:
    """A clause for a severity that a p-value set, as `verdict.severity` does it."""
    rule = commit.signals[0].rule if commit.signals else ""
    if rule not in ("style", "foreign") or commit.severity is not Severity.HIGH:
        return ""
    if rule == "style":
        return ", for the doubt about who made it. The code may be harmless"
    return ", since the commit is also able to do harm. It may well do none"


def oddity(commit: Judgement) -> str:
    """What is most wrong with a mismatch, to follow its title."""
    return wording.predicate if (wording := wording_of(commit)) else "is a mismatch"


def outcome(commit: Judgement) -> str:
    """What follows any commit's title."""
    return f" {oddity(commit)}" if commit.verdict is Verdict.MISMATCH else f": {commit.verdict}"


def details(commit: Judgement) -> str:
    """A verdict's details in a few words: "high; foreign code; p = 0.002"."""
    flagged = commit.verdict is Verdict.MISMATCH
    parts: list[str | None] = [severity(commit), labels([commit])] if flagged else []
    parts += [presence(commit)] if flagged else []
    value = score(commit)
    return "; ".join(filter(None, [*parts, None if value is None else p(value), excuse(commit)]))


def presence(commit: Judgement) -> str:
    """Whether its code is still there, and whether it is of the period, in a word or two."""
    there = {True: "live", False: "removed", None: ""}[commit.live]
    there += f", but not on {clip(ref(main), 40)}" if (main := lost_by(commit)) else ""
    doubt = "may be older" if commit.arrival is Arrival.MAYBE else ""
    return ", ".join(filter(None, (there, doubt)))


def lost_by(commit: Judgement) -> str | None:
    """The main branch, if it has the commit and no longer its code, while other refs do."""
    places = commit.fate.places if commit.fate else ()
    if not places or any(is_main(name) for place in places for name in place.refs):
        return None
    return next(filter(is_main, commit.refs), None)


def signal(one: Signal) -> str:
    """Such as "high: risky content, by the rule content, against the 9 commits up to 1a2b3c"."""
    against = f", against {one.compared_with}" if one.compared_with else ""
    return f'{one.severity}: {KINDS[one.kind].label}, by the rule "{one.rule}"{against}'


def score(commit: Judgement) -> float | None:
    """The p-value, unless the commit is a finding by rule, in which it had no part."""
    kinds = [one.kind for one in commit.signals if one.rule != "follow-up"]
    scored = _STATISTICAL.intersection(kinds if commit.signals else commit.kinds)
    by_rule = commit.verdict is Verdict.MISMATCH and not scored
    return None if by_rule else commit.p_value


def p(value: float) -> str:
    return f"p = {value:.2g}"


def rarity(value: float) -> str:
    """A p-value at a glance."""
    if value > 0.1:
        return f"{value:.0%}"
    return "< 1 in 10,000" if value < 1e-4 else f"1 in {float(f'{1 / value:.2g}'):,.0f}"


def odds(value: float) -> str:
    """A p-value in words."""
    if value < 1e-4:  # No repository has the history to tell rarer events apart.
        return "fewer than 1 in 10,000 honest commits differ this much"
    if value > 0.1:
        return f"about {value:.0%} of honest commits differ at least this much"
    return f"about {rarity(value)} honest commits differs this much"


def excuse(commit: Judgement) -> str | None:
    """Why a commit is neither a match nor a mismatch."""
    if commit.closed is not None:
        return f"closed as hostile: {commit.closed}"
    return commit.why if commit.accepted is None else f"accepted: {commit.accepted}"


def hunk_label(commit: Judgement) -> str:
    """Only where the doubt is about the author is the hunk a mere sample."""
    is_sample = {Kind.UNLIKE_AUTHOR}.issuperset(commit.kinds)
    return "Least typical lines" if is_sample else "Lines to review"


def removal_label(commit: Judgement) -> str:
    return "The line that it replaces" if commit.hunk else "Lines that it removes"


def files(commit: Judgement) -> str:
    """Those that it adds or edits. A long list of them was cut."""
    first = [clip(path, 200) for path in commit.paths[:_FILES]]
    return ", ".join(first) + " and more" * bool(commit.paths[_FILES:])


def place(excerpt: Excerpt) -> str:
    return f"{excerpt.path}:{excerpt.focus or excerpt.line}"


class CodeLine(NamedTuple):
    number: int
    text: str
    marked: bool
    """One of the excerpt's own lines, and not of those around them."""
    is_focus: bool = False
    """The one among those that the finding is about."""


def code_lines(excerpt: Excerpt, limit: int | None = None) -> tuple[list[CodeLine], int]:
    """Up to `limit` of an excerpt's lines among those around them, and how many are left out."""
    ended = excerpt.before and f"{excerpt.before}\n"  # its last line may be blank
    before, own, after = map(_lines, (ended, excerpt.text or "\n", excerpt.after))
    kept = own[:limit]
    left_out = len(own) - len(kept)
    texts = [*before, *kept, *(() if left_out else after)]
    marked = range(excerpt.line, excerpt.line + len(kept))
    numbered = enumerate(texts, excerpt.line - len(before))
    return [CodeLine(n, text, n in marked, n == excerpt.focus) for n, text in numbered], left_out


def _lines(text: str) -> list[str]:
    """As git counts them: a form feed or a lone CR does not end one."""
    lines = text.removesuffix("\n").split("\n") if text else []
    return [line.removesuffix("\r").expandtabs(4) for line in lines]


def commit_url(address: str | None, sha: str) -> str | None:
    """A commit's page, given its repository's."""
    if not address or sha == STAGED:
        return None
    page = "commits" if address.startswith("https://bitbucket.org/") else "commit"
    return f"{address}/{page}/{sha}"
