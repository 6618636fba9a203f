"""Groups related findings, so that they take one line in the queue and one acceptance.

Accepting an episode accepts all of it. So a `high` finding shares one with lesser findings only
if they follow it up, and the name of an episode changes when its members do.
"""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from stylo_audit.records import Judgement, Kind, Severity, Verdict

SHORTEST_CHANGE = 40
"""Fewer characters are the same in two commits by chance."""
_LONGEST_PAUSE = 3 * 86_400
_STYLE = {Kind.UNLIKE_AUTHOR, Kind.FOREIGN_CODE}
_OWN_CAUSE = {Kind.RISKY_CONTENT, Kind.WEAKENED_SETTINGS}
"""These lie in what one commit does, so its neighbours explain nothing."""

Id = tuple[str, str]
"""A repository and a commit."""


def with_episodes(
    commits: Sequence[Judgement], changes: Mapping[Id, str] = {}
) -> tuple[Judgement, ...]:
    """`commits`, with `episode` set on each finding that has company, and on no other.

    `changes` names the change of those that are known to be copies of each other.
    """
    findings = {_id(commit): commit for commit in commits if commit.verdict is Verdict.MISMATCH}
    origins = {
        id: origin for id, commit in findings.items() if (origin := _origin(commit)) in findings
    }
    first_of: dict[Id, Id] = {}

    def join(groups: Iterable[list[Judgement]]) -> None:
        for ids in ([*map(_id, group)] for group in groups if len(group) > 1):
            first_of.update(dict.fromkeys(ids, ids[0]))

    def left() -> list[Judgement]:
        return [c for id, c in findings.items() if id not in first_of and id not in origins]

    join(_same((changes.get(_id(c)), c) for c in left()))
    join(_same((_foreign_text(c) or c.key, c) for c in left()))
    join(run for group in _same((_cause(c), c) for c in left()) for run in _runs(group))
    members = defaultdict(list)
    for id in findings:
        origin = id
        while origin in origins:
            origin = origins[origin]
        members[first_of.get(origin, origin)].append(id)
    names = {id: name for ids in members.values() if (name := _name(ids)) for id in ids}
    return tuple(
        replace(c, episode=names.get(_id(c), "")) if c.episode or _id(c) in names else c
        for c in commits
    )


def _id(commit: Judgement) -> Id:
    return commit.repository, commit.sha


def _origin(commit: Judgement) -> Id:
    """The earlier finding that this one follows up, if any."""
    return commit.repository, next((one.follows for one in commit.signals if one.follows), "")


def _name(ids: list[Id]) -> str:
    digest = hashlib.sha256(" ".join(sha for _, sha in sorted(ids)).encode()).hexdigest()
    return f"E{digest[:11]}" if len(ids) > 1 else ""


def _same(keyed: Iterable[tuple[Hashable, Judgement]]) -> Iterable[list[Judgement]]:
    groups = defaultdict(list)
    for key, commit in keyed:
        if key:
            groups[key, commit.severity is Severity.HIGH].append(commit)
    return groups.values()


def _foreign_text(commit: Judgement) -> str:
    text = "".join(commit.hunk.text.split()) if commit.hunk else ""
    return text if len(text) >= SHORTEST_CHANGE else ""


def _cause(commit: Judgement) -> Hashable:
    """What must be the same throughout one author's run."""
    if _OWN_CAUSE.intersection(commit.kinds):
        return None
    rules = frozenset(commit.kinds) - _STYLE
    return commit.repository, commit.name, commit.email, commit.committer, commit.zone, rules


def _runs(commits: list[Judgement]) -> Iterator[list[Judgement]]:
    """Splits where there is a pause, or no view disagrees with every commit so far."""
    run: list[Judgement] = []
    shared: set[str] = set()
    for commit in sorted(commits, key=lambda commit: (commit.time, commit.sha)):
        views = {view.view for view in commit.views if view.disagrees} or {""}
        if run and (commit.time - run[-1].time > _LONGEST_PAUSE or not shared & views):
            yield run
            run = []
        shared = shared & views if run else views
        run.append(commit)
    yield run
