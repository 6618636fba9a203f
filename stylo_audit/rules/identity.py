"""The rule against an author line that is made to pass for somebody else's."""

import unicodedata
from collections.abc import Iterator

from stylo_audit.analyses.aliases import handles
from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.identities import Identity, name_key
from stylo_audit.history.look_alikes import Resemblance
from stylo_audit.profiles.names import Borrowed
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.records import Kind, Reason, Severity, Signal
from stylo_audit.rules.acceptance import is_reviewed
from stylo_audit.rules.rule import Ground
from stylo_audit.tuning import NEW_LINE

_HOW = {
    Resemblance.LETTERS: "with a look-alike or doubled letter",
    Resemblance.NUMBER: "with a number added",
    Resemblance.ORDER: "in another order",
    Resemblance.ADDITION: "with something added",
    Resemblance.TYPO: "with a letter or two added, dropped or changed",
}


def identity(ground: Ground, commit: Commit, position: int) -> Iterator[Signal]:
    """Accepting one commit under an author line settles it for those that follow."""
    timeline, accepted = ground.timeline, ground.standing.policy.accepted
    line = commit.author.identity
    is_landed = position < len(timeline)
    person = int(timeline.person[position]) if is_landed else timeline.person_of(line)
    borrowed = timeline.names.borrowed(line, person, position)
    if borrowed is None or not borrowed.is_suspect:
        return
    for sha in timeline.shas(borrowed.uses) if accepted else ():
        earlier = read_commit(ground.objects, sha)
        is_same = earlier.author.identity == line
        if is_same and is_reviewed(ground.objects, earlier, accepted, Kind.IDENTITY):
            return
    is_new = len(borrowed.uses) < NEW_LINE
    may_be_chance = _may_be_chance(borrowed, line, timeline, person, position)
    severity = Severity.HIGH if is_new and not may_be_chance else Severity.MEDIUM
    reason = Reason(
        "headers", _words(borrowed, line, timeline, person, may_be_chance=may_be_chance)
    )
    yield Signal(Kind.IDENTITY, severity, "identity", (reason,), raises=True)


def _may_be_chance(
    borrowed: Borrowed, identity: Identity, timeline: Timeline, person: int, limit: int
) -> bool:
    """Whether honest people often come by such a line. It is still judged as the owner's."""
    if borrowed.likeness is Resemblance.EMAIL:  # relatives, each under a full name of their own
        return (
            " " in identity[0] and name_key(identity[0])[:3] != name_key(borrowed.original[0])[:3]
        )
    if borrowed.likeness is Resemblance.SAME:  # one person, whom history has as two
        ours, theirs = (
            {key for known in timeline.names.identities_of(one, limit) for key in handles(*known)}
            for one in (person, borrowed.owner)
        )
        return not ours.isdisjoint(theirs)
    return borrowed.likeness is Resemblance.TYPO


def _words(
    borrowed: Borrowed, line: Identity, timeline: Timeline, person: int, *, may_be_chance: bool
) -> str:
    name, address = line
    original = "{} <{}>".format(*borrowed.original)
    if borrowed.likeness is Resemblance.SAME:
        other = timeline.names.identities_of(person, len(timeline))[0][0]
        return (
            f"the name is that of {original}, but this commit's address, {address}, belongs to "
            f"an author who first committed as {other}"
        ) + "; the two share a name or a login, so they may be one person" * may_be_chance
    if borrowed.likeness is Resemblance.EMAIL:
        return f"the address resembles that of {original}, but is not known to be theirs"
    how = _HOW[borrowed.likeness]
    odd = next((c for c in name if not c.isascii() and c not in borrowed.original[0]), "")
    if odd and borrowed.likeness is Resemblance.LETTERS:
        how = f"with the character {unicodedata.name(odd, ascii(odd))} in it"
    return f"the name resembles that of {original}, {how}; the address is not known as theirs"
