"""Sentences on how a commit came, and on whether its code is still there."""

from collections.abc import Sequence

from stylo_audit.records import Arrival, Judgement, Remainder
from stylo_audit.report import words

_ARRIVALS = {
    Arrival.REF: "It was first seen in the period, as a reflog or an earlier audit shows.",
    Arrival.DATE: "Its own dates put it in the period.",
    Arrival.ANCESTRY: "It is dated earlier, but builds on a commit of the period or came with one.",
    Arrival.MAYBE: "It is dated earlier, but dates can be forged: it may have come in the period.",
    Arrival.EARLIER: "It was pushed before the period.",
}
_REFS = 3


def facts(commit: Judgement) -> list[str]:
    arrival = _ARRIVALS.get(commit.arrival, "") if commit.arrival else ""
    return [text for text in (state(commit), pushed(commit), arrival) if text]


def state(commit: Judgement) -> str:
    fate = commit.fate
    if fate is None:
        return ""
    removal = words.short(fate.removed_by) if fate.removed_by else ""
    lines = "the flagged lines" if commit.is_about_lines else "its lines"
    if commit.live:
        return f"Live: {_live(commit, fate.places, lines, removal)}."
    if removal and commit.removed and not commit.hunk:
        return f"Undone by {removal}: what it removed is back on every branch and tag."
    if removal:
        return f"Removed or changed by {removal}: no branch or tag has {lines} in this form."
    if commit.refs:
        return "It left nothing in any file."
    return "Removed, or it never landed: no ref holds it now."


def _live(commit: Judgement, places: Sequence[Remainder], lines: str, removal: str) -> str:
    held = [(ref, place) for place in places for ref in place.refs]
    if not held:
        return "the ref is still moved"
    held.sort(key=lambda pair: (not words.is_main(pair[0]), pair[1].remains == "other lines"))
    where, (first, place) = _places(held), held[0]
    if not (commit.needs_response or words.is_main(first)) and _has_other_tags(commit, held):
        where += ", and may be on tags that were not searched"  # as for any lesser finding
    main, by = words.lost_by(commit), f" by {removal}" if removal else ""
    if place.remains == "other lines":
        shown = [pair for pair in held if pair[1].remains != "other lines"]
        return (
            f"{lines} were removed or changed on {_name(main or first)}, but other lines of this "
            f"commit, which may matter as much, are on {_places(held[:1]) if shown else where}"
        ) + (f". The flagged ones are still on {_places(shown)}" if shown else "")
    if place.remains == "gap":
        back = f"was put back on {_name(main)}{by}, but " if main else ""
        return f"what it removed {back}is still missing from {where}"
    gone = f"were removed or changed on {_name(main)}{by}, but " if main else ""
    return f"{lines} {gone}are still on {where}"


def pushed(commit: Judgement) -> str:
    said = (
        f"by {words.clip(push.pusher, 80) or 'an unnamed account'} to "
        f"{words.clip(words.ref(push.ref), 100)} at {words.moment(push.at)}"
        for push in commit.pushes
    )
    return f"Pushed {words.listed(said, 3)}." if commit.pushes else ""


def _has_other_tags(commit: Judgement, held: Sequence[tuple[str, Remainder]]) -> bool:
    return any(ref.startswith("refs/tags/") for ref in {*commit.refs} - {ref for ref, _ in held})


def _places(held: Sequence[tuple[str, Remainder]]) -> str:
    """Such as "main (at a.py:3), stable and 5 more"."""
    names = [*map(_name, dict.fromkeys(ref for ref, _ in held))]
    if (first := held[0][1]).path:
        names[0] += f" (at {words.clip(first.path, 200)}{f':{first.line}' if first.line else ''})"
    return words.listed(names, _REFS)


def _name(ref: str) -> str:
    return words.clip(words.ref(ref), 100)
