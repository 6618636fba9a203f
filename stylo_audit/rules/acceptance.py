"""Looks a commit up among the accepted findings."""

from collections.abc import Sequence

import pygit2

from stylo_audit.history.commits import Commit
from stylo_audit.history.keys import keys_of
from stylo_audit.records import Judgement, Kind
from stylo_audit.rules.squashes import BY_ANYONE, BY_FORGE, squash_keys
from stylo_audit.settings.config import Accepted, Grant
from stylo_audit.verdict.resolve import Cover

PIN = "pin-"
STYLE = frozenset((Kind.UNLIKE_AUTHOR, Kind.FOREIGN_CODE))
"""These only ask whether a commit is genuine, which the review of any of its faults answers."""
_OF_A_BRANCH = STYLE | {Kind.RISKY_CONTENT, Kind.WEAKENED_SETTINGS}
"""A squash has a key only once no finding is left on its branch."""


def cover_of(objects: pygit2.Repository, commit: Commit, accepted: Accepted) -> Cover:
    """A commit's key, and what is accepted of it."""
    key, grants = _grants(objects, commit, accepted)
    return _cover(key, grants)


def cover_of_pin(sha: str, accepted: Accepted) -> Cover:
    """For a commit of another repository. A pin names it by its id, so that is its key."""
    return _cover(PIN + sha, accepted.get(PIN + sha, []))


def _cover(key: str, grants: list[Grant]) -> Cover:
    kinds = {grant.kind for grant in grants}
    if kinds - {Kind.REWRITTEN_HISTORY, Kind.DOUBTFUL_PIN}:
        kinds |= STYLE
    return Cover(key, frozenset(kinds), grants[-1].reason if grants else None)


def is_reviewed(objects: pygit2.Repository, commit: Commit, accepted: Accepted, kind: Kind) -> bool:
    """Only then does a finding count for later commits. Nobody has read those of a baseline."""
    _, grants = _grants(objects, commit, accepted)
    return any(grant.kind is kind and not grant.is_baseline for grant in grants)


def unused_note(accepted: Accepted, judged: Sequence[Judgement]) -> list[str]:
    """Names the entries that quiet nothing in a whole history."""
    used = {one.key for one in judged if one.accepted_kinds} & accepted.keys()
    served = {grant.commit for key in used for grant in accepted[key]} - {""}
    unused = sorted(
        key
        for key in accepted.keys() - used
        if not key.startswith((BY_ANYONE, BY_FORGE, PIN))
        and served.isdisjoint(grant.commit for grant in accepted[key])
    )
    if not unused:
        return []
    return [f"{len(unused)} accepted finding(s) quieted nothing here: {', '.join(unused[:10])}."]


def _grants(
    objects: pygit2.Repository, commit: Commit, accepted: Accepted
) -> tuple[str, list[Grant]]:
    """All that apply to a commit, and the key of the first."""
    keys = keys_of(objects, commit)
    found = [
        (key, grant)
        for key in dict.fromkeys((keys.key, keys.partial))
        for grant in accepted.get(key, ())
        if keys.matches(key, grant.commit) and (not grant.is_baseline or grant.commit == commit.sha)
    ]
    if any(map(_is_squash, accepted)):
        found += [
            (key, grant._replace(kind=kind))
            for key in squash_keys(objects, commit)
            for grant in accepted.get(key, ())
            for kind in _OF_A_BRANCH
        ]
    return found[0][0] if found else keys.key, [grant for _, grant in found]


def _is_squash(key: str) -> bool:
    return key.startswith((BY_ANYONE, BY_FORGE))
