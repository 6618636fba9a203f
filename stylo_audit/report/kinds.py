"""How each kind of finding is named and explained."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from stylo_audit.records import MOVED, PUSHER, Judgement, Kind, Signal


class Wording(NamedTuple):
    label: str
    predicate: str
    """Completes "Commit 1a2b3c ..."."""
    meaning: str
    advice: str
    """What to check first."""
    cwe: int


# The most specific first: a finding of several kinds is filed under the first of them.
KINDS = {
    Kind.RISKY_CONTENT: Wording(
        "risky content",
        "has risky content",
        "The change can do harm in a way that is rare in this repository: it starts processes, "
        "reaches the network, runs at install or build time, reads secrets, or holds text that "
        "people cannot read.",
        "Read the diff without running it, and ask the author why this is needed. If you know "
        "them, do not ask through their account, which may be stolen.",
        506,
    ),
    Kind.WEAKENED_SETTINGS: Wording(
        "weakened settings",
        "weakens stylo-audit's settings",
        "The commit would make this check see less, through its settings, the .mailmap or the "
        "accepted findings. Unless an established author makes such a change in a commit that is "
        "no finding, it does not apply.",
        "The change would make stylo-audit report less, and accepting the commit switches it on. "
        "Accept it only if you want that.",
        15,
    ),
    Kind.REWRITTEN_HISTORY: Wording(
        "rewritten history",
        "rewrites history",
        "The commit replaces or undoes work that had already landed, as when a branch is "
        "force-pushed, a tag is moved or a merge brings back removed code.",
        "Compare the old state with the new one, and ask who pushed it.",
        345,
    ),
    Kind.DOUBTFUL_PIN: Wording(
        "doubtful pin",
        "is not the release that its pin suggests",
        "The pinned commit is on no branch or tag of its repository, a tag names a commit outside "
        "its branches, or a version comment names another commit. A forge serves a fork's commits "
        "under the original's address too.",
        "Either your pin is wrong, or that project's tag was moved. Ask the project which commit "
        "its release is.",
        829,
    ),
    Kind.FOREIGN_CODE: Wording(
        "foreign code",
        "adds code that is out of place",
        "Some of the added code has little in common with the code around it. Pasted code looks "
        "like this, and so does code planted in a genuine commit.",
        "Read the code that is out of place. Honest new code often looks like this too. If you "
        "cannot tell what it is for, ask the author where it came from.",
        506,
    ),
    Kind.IDENTITY: Wording(
        "identity",
        "has a doubtful name or e-mail address",
        "The name or address resembles a known author's without being theirs, or joins one "
        "person's name to another's address. A new address or a typing error can cause this.",
        "Ask the known author whether the commit is theirs, at an address that you already have. "
        "Accepting it also lets later commits under this name and address pass the name check.",
        290,
    ),
    Kind.BAD_SIGNATURE: Wording(
        "bad signature",
        "has a signature that does not verify",
        "The commit's signature is damaged, or does not fit its content or the key that it names. "
        "It may have been copied from another commit, or the commit changed after it was signed.",
        "Ask the author whether they made it. An ordinary rebase does not cause this.",
        347,
    ),
    Kind.UNLIKE_AUTHOR: Wording(
        "unlike its author",
        "is unlike this author's other commits",
        "The code, message, clock, headers or files differ from the habits of the author that the "
        "commit names. A new machine or a journey can cause this, and so can a forged author "
        "line or a stolen account.",
        "Ask the author whether the commit is theirs, and read the diff. A new machine or tool can "
        "cause this, and so can a forged name or a stolen account.",
        290,
    ),
}

UNREAD = "could not be"
"""In the content view's reasons about a file that it could not read."""

DROPS_AUDIT = "its stylo-audit check"
"""In the content view's reason about a job or hook that checks less than it did."""

# The label, predicate and advice for rules that their kind's words would describe wrongly.
_BY_RULE = {
    "follow-up": (
        "builds on a finding",
        "builds on a flagged commit",
        "Review that commit first: `stylo-audit explain {follows}`. If it is hostile, this one may "
        "be too.",
    ),
    PUSHER: (
        "unexpected pusher",
        "was pushed by an unexpected account",
        "Ask the named author whether the commit is theirs, and the account's owner why they "
        "pushed it.",
    ),
    MOVED: (
        "moved branch or tag",
        "is involved in the move of a branch or tag",
        "Ask the maintainers who moved it, and why. "
        "`git diff` of the two commits above shows what changed.",
    ),
}


def is_about_habits(signal: Signal) -> bool:
    """Odd headers get the rule "rarity" where the author has no habits to be unlike."""
    if signal.rule == "rarity":
        return all(reason.view != "content" for reason in signal.reasons)
    return signal.rule in ("style", "foreign", "run")


def content_reason(commit: Judgement) -> str:
    """What the commit does, if a rule on content set its severity."""
    first = commit.signals[0] if commit.signals else None
    return first.reasons[0].text if first and first.rule == "content" and first.reasons else ""


def wording_of(commit: Judgement) -> Wording | None:
    """For the kind that set a finding's severity."""
    if not commit.kinds:
        return None
    wording, rule = KINDS[commit.kinds[0]], commit.signals[0].rule if commit.signals else ""
    if rule == "rarity" and is_about_habits(commit.signals[0]):
        return KINDS[Kind.UNLIKE_AUTHOR]._replace(predicate="was made in an unusual way")
    if UNREAD in (said := content_reason(commit)):
        predicate = "changes a file that could not be checked"
        return wording._replace(label="unchecked file", predicate=predicate)
    if said.endswith(DROPS_AUDIT):
        predicate = "weakens a job or hook that runs stylo-audit"
        return wording._replace(label="weakened check", predicate=predicate)
    if rule in _BY_RULE:
        label, predicate, advice = _BY_RULE[rule]
        advice = advice.format(follows=commit.signals[0].follows[:10])
        return wording._replace(label=label, predicate=predicate, advice=advice)
    return wording


def kinds_of(commits: Iterable[Judgement]) -> list[Kind]:
    """Those of any of the commits, in the table's order."""
    present = {kind for commit in commits for kind in commit.kinds}
    return [kind for kind in KINDS if kind in present]


def labels(commits: Iterable[Judgement]) -> str:
    named = sorted({pair for commit in commits for pair in _labels(commit)})
    return ", ".join(dict.fromkeys(label for _, label in named))


def _labels(commit: Judgement) -> Iterator[tuple[int, str]]:
    """Each with its kind's rank. A kind that only the first signal has takes that one's label."""
    others = {signal.kind for signal in commit.signals[1:]}
    for kind in commit.kinds:
        own = wording_of(commit) if kind is commit.kinds[0] and kind not in others else None
        yield [*KINDS].index(kind), (own or KINDS[kind]).label
