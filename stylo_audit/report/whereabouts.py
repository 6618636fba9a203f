"""Sentences on how a commit came, and on whether its code is still there."""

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
    removal = fate.removed_by and words.short(fate.removed_by)
    if not commit.live:
        if removal:
            return f"Removed by {removal}."
        if commit.refs:
            return "It left nothing in any file."
        return "Removed, or it never landed: no ref holds it now."
    if not fate.places:
        return "Live: the ref is still moved."
    first = max(fate.places, key=_is_on_main)
    places = _place(first)
    if more := len(fate.places) - 1:
        places += f"; also in {words.count(more, 'other place')}, which --format json lists"
    if main := lost_by(commit):
        since = f" since {removal}" if removal else ""
        return f"Gone from the files of {words.ref(main)}{since}. Still live: {places}."
    return f"Live: {places}." + (f" Removed elsewhere by {removal}." if removal else "")


def lost_by(commit: Judgement) -> str | None:
    """The main branch, if it has the commit and no longer its code, while other refs do."""
    if not (commit.fate and commit.fate.places) or any(map(_is_on_main, commit.fate.places)):
        return None
    return next(filter(words.is_main, commit.refs), None)


def _is_on_main(place: Remainder) -> bool:
    return any(map(words.is_main, place.refs))


def pushed(commit: Judgement) -> str:
    said = (
        f"by {words.clip(push.pusher, 80) or 'an unnamed account'} to "
        f"{words.clip(words.ref(push.ref), 100)} at {words.moment(push.at)}"
        for push in commit.pushes
    )
    return f"Pushed {words.listed(said, 3)}." if commit.pushes else ""


def _place(place: Remainder) -> str:
    names = sorted(place.refs, key=words.is_main, reverse=True)
    refs = words.listed((words.clip(words.ref(ref), 100) for ref in names), _REFS)
    path = words.clip(place.path, 200) + (f":{place.line}" if place.line else "")
    return f"{path} on {refs}" if path else f"on {refs}"
