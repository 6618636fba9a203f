"""The rule against a foreign change that turns up on many refs or in many repositories."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from stylo_audit import tuning
from stylo_audit.records import Judgement, Kind, Reason, Severity, Signal, Verdict
from stylo_audit.verdict.episodes import Id
from stylo_audit.verdict.resolve import Cover, with_signals


class Copy(Struct, frozen=True, array_like=True):
    """A finding, or a commit that may turn out to be a copy of one."""

    parts: dict[str, str]
    """The path of each large hunk, by its digest. The first entry is for the whole change."""
    foreign: str
    """The digest of the hunk that a finding shows, or else of the whole change."""
    cover: Cover
    refs: tuple[str, ...]
    tips: int
    """How many branches and tags end at it, if it is outside the trusted history."""
    is_old: bool = False
    """It landed long ago, so copies within its own repository are taken for backports."""
    unaccepted: Judgement | None = None
    """The finding that it is without an acceptance which a stolen token may have made."""


def with_spread(
    commits: Mapping[Id, Judgement], copies: Mapping[Id, Copy]
) -> tuple[dict[Id, Judgement], dict[Id, str]]:
    """The commits that spread counts against, and the change that each copy of a finding has."""
    raised, changes = _spread(commits, copies)
    doubted = {
        id: replace(bare, repository=id[0], refs=copy.refs, pushes=commits[id].pushes)
        for id, copy in copies.items()
        if (bare := copy.unaccepted)
    }
    if doubted:  # such an acceptance quiets only what stays under `high`
        uncovered = {id: replace(copies[id], cover=Cover(copies[id].cover.key)) for id in doubted}
        again, shared = _spread({**commits, **doubted}, {**copies, **uncovered})
        for id, commit in again.items():
            if commit.severity is Severity.HIGH:
                raised[id], changes[id] = commit, shared[id]
    return raised, changes


def _spread(
    commits: Mapping[Id, Judgement], copies: Mapping[Id, Copy]
) -> tuple[dict[Id, Judgement], dict[Id, str]]:
    foreign = {copy.foreign for id, copy in copies.items() if commits[id].signals}
    groups = defaultdict(list)
    for id, copy in copies.items():
        if Kind.FOREIGN_CODE not in copy.cover.kinds:
            for digest in foreign.intersection(copy.parts):
                groups[digest].append(id)
    changes: dict[Id, str] = {}
    raised: dict[Id, Judgement] = {}
    for digest in sorted(groups, key=lambda digest: (-len(groups[digest]), digest)):
        group = groups[digest]
        if len({repository for repository, _ in group}) == 1:
            group = [id for id in group if not copies[id].is_old]
        changes |= {
            id: digest
            for id in groups[digest]
            if copies[id].foreign == digest and id not in changes
        }
        if not (evidence := _evidence({id: commits[id] for id in group}, copies, digest)):
            continue
        severity, reason = evidence
        for id in group:
            commit, copy = raised.get(id, commits[id]), copies[id]
            if not commit.signals:
                commit = replace(commit, paths=(copy.parts[digest],), refs=copy.refs)
            kind = commit.kinds[0] if commit.kinds else Kind.FOREIGN_CODE
            signal = Signal(kind, severity, "spread", (reason,), basis="surroundings")
            raised[id] = with_signals(commit, [signal], copy.cover)
            changes.setdefault(id, digest)
    return raised, changes


def _evidence(
    group: Mapping[Id, Judgement], copies: Mapping[Id, Copy], digest: str
) -> tuple[Severity, Reason] | None:
    """A fork holds the very same commit, which counts once."""
    distinct = {sha: (repository, sha) for repository, sha in sorted(group, reverse=True)}
    places = sum(max(copies[id].tips, 1) for id in distinct.values())
    repositories = len({repository for repository, _ in distinct.values()})

    def reaches(least: tuple[int, int]) -> bool:
        return places >= least[0] or repositories >= least[1]

    judged = [c for c in group.values() if c.verdict in (Verdict.MATCH, Verdict.MISMATCH)]
    flagged = [c for c in judged if c.signals]
    own = [c for id, c in group.items() if c.signals and copies[id].foreign == digest]
    if not own or len(flagged) < tuning.SPREAD_SHARE * len(judged):
        return None
    if not reaches(tuning.SPREAD_MEDIUM):
        return None
    is_mild = all(c.severity is Severity.LOW and c.kinds == (Kind.UNLIKE_AUTHOR,) for c in own)
    is_high = (
        places >= tuning.BEYOND_BACKPORTS
        or (reaches(tuning.SPREAD_HIGH) and not is_mild)
        or any(c.severity is Severity.HIGH for c in own)
    )
    where = f" in {repositories:,} repositories" if repositories > 1 else ""
    reason = Reason("content", f"the same change was put in {places:,} places{where}")
    return Severity.HIGH if is_high else Severity.MEDIUM, reason
