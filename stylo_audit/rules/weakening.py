"""Which edits of the settings lessen the scrutiny, and who may make them."""

from collections.abc import Sequence

from stylo_audit.history.commits import Commit
from stylo_audit.history.identities import Identity
from stylo_audit.history.lineage import Lineage
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.rules.remapping import remaps_a_regular
from stylo_audit.settings.items import ACCEPTED, CLOSED, MAILMAP, Edits, Items, weakens

STRANGER = "its author is not an established contributor"
A_FINDING = "the commit is a finding"


def weakening(edits: Edits, force: Items, trusted: Lineage, authors: Sequence[Identity]) -> Edits:
    """Those of the edits that weaken what is in force. `authors` arrive along with them."""
    weak = {item: new for item, new in edits.items() if weakens(item, force.get(item), new)}
    mailmap = {item: new for item, new in weak.items() if item.setting == MAILMAP}
    if mailmap and not remaps_a_regular(mailmap, force, trusted, authors):
        return {item: new for item, new in weak.items() if item not in mailmap}
    return weak


def may_weaken(timeline: Timeline, commit: Commit) -> bool:
    """An established author may. So may anyone in a repository that has no regular yet."""
    person, end = timeline.people.find(*commit.author.identity), len(timeline)
    if person is not None and timeline.is_established(person, end):
        return True
    return not len(timeline.regulars(end))


def is_routine(edits: Edits, timeline: Timeline, commit: Commit) -> bool:
    """Whether it only edits the mailmap, in a time zone that its author has used before.

    Such edits are common, and judging each would cost every cold check another sample.
    """
    own = timeline.person == timeline.people.find(*commit.author.identity)
    is_mailmap = all(item.setting == MAILMAP for item in edits)
    return is_mailmap and commit.author.zone in timeline.rows["zone"][own]


def in_words(edits: Edits) -> str:
    """Such as "sets budget = 1e-12 and accepts 2 findings"."""
    phrases = []
    entries = [item for item in edits if item.setting == ACCEPTED]
    if accepted := len({item.part or item.key for item in entries if item.kind != CLOSED}):
        phrases.append(f"accepts {accepted} finding{'s' * (accepted > 1)}")
    if any(item.kind == CLOSED for item in entries):
        phrases.append("changes which findings are closed")
    for (setting, key, *_), value in edits.items():
        if setting == MAILMAP:
            phrases.append("changes who a regular is in .mailmap")
        elif setting == "exclude" and key and value is not None:
            phrases.append(f"excludes {key[:80]}")
        elif setting in ("budget", "fail-on") and value:
            phrases.append(f"sets {setting} = {value}")
        elif setting != ACCEPTED:
            phrases.append(f"changes {setting}")
    *others, last = list(dict.fromkeys(phrases))[:6]
    return f"{', '.join(others)} and {last}" if others else last
