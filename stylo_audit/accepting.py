"""Turns the commits that a reviewer names into entries of the accepted file."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from stylo_audit.errors import AuditError
from stylo_audit.history.commits import parse_signature, read_commit
from stylo_audit.history.git import run_git
from stylo_audit.history.keys import keys_of
from stylo_audit.pipeline.batch import Batch
from stylo_audit.pipeline.checks import Groups, judge_groups
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.profiles.store import Store
from stylo_audit.records import Judgement, Kind
from stylo_audit.report.whereabouts import state
from stylo_audit.rules.acceptance import PIN, STYLE
from stylo_audit.rules.squashes import Branch, branches_of, target_of
from stylo_audit.settings.accepted import AcceptedFindings
from stylo_audit.settings.config import Acceptance, Closure
from stylo_audit.survey.copies import shown_part
from stylo_audit.survey.repository import as_audited

_PINS = "pin-findings"


@dataclass
class Receipt:
    path: Path
    commits: list[str]
    warnings: list[str] = field(default_factory=list)


def accept(
    pipeline: Pipeline,
    revisions: Sequence[str],
    reason: str,
    *,
    findings: Sequence[Judgement] = (),
    kinds: Collection[Kind] = (),
    baseline: str = "",
) -> Receipt:
    """A range stands for its findings. `kinds` are covered besides those that show here."""
    _require(reason, "Say how you know that the commit is genuine.")
    repo, file = pipeline.repo, AcceptedFindings(pipeline.repo, pipeline.accepted_outside)
    seen, named, warnings = list(findings), [], []
    pins, revisions = _pins_among(pipeline, revisions, kinds)
    for revision in revisions:
        base, shas = repo.expand(revision)
        if not repo.find(revision.removesuffix("^!")):
            flagged = [one for one in judge_groups(pipeline, {base: shas}).values() if one.signals]
            seen += flagged
            warnings += [] if flagged else [f"{revision} holds no finding."]
        else:
            named += shas
    shas = list(dict.fromkeys([*(one.sha for one in seen), *named]))
    targets = {} if baseline else {sha: target_of(repo, sha) for sha in shas}
    if named:
        seen += _verdicts(pipeline, {sha: targets.get(sha) for sha in named})
    by_commit = defaultdict(list)
    for one in seen:
        by_commit[one.sha].append(one)
    warnings += filter(None, (_warning(by_commit[sha]) for sha in named if not kinds))
    reviewed = {*shas, *(entry.commit for entry in file.entries)}
    squashed = _squashed(pipeline, targets, reviewed, warnings)

    by, at = _signed(pipeline)
    entries = [
        Acceptance(
            key=keys_of(repo.objects, commit).key,
            reason=reason.strip(),
            commit=commit.sha,
            subject=commit.subject[:100],
            by=by,
            at=at,
            baseline=baseline.strip(),
            squashed=tuple(squashed[commit.sha]),
            kinds=_kinds(by_commit[commit.sha], kinds),
        )
        for commit in (read_commit(repo.objects, sha) for sha in shas)
    ]
    entries += (replace(pin, reason=reason.strip(), by=by, at=at) for pin in pins)
    file.append(entries)
    return Receipt(file.path, [entry.commit for entry in entries], warnings)


def remember_pins(store: Store, findings: Sequence[Judgement]) -> None:
    """Keeps what `deps` found, so that its commits can be accepted by their ids alone."""
    if findings:
        entries = [
            Acceptance(PIN + one.sha, "", one.sha, one.subject[:100], kinds=one.kinds)
            for one in findings
        ]
        store.put({_PINS: msgspec.json.encode(entries)})


def _pins_among(
    pipeline: Pipeline, names: Sequence[str], kinds: Collection[Kind]
) -> tuple[list[Acceptance], list[str]]:
    """The entries for the names of other repositories' commits, and the names that are left."""
    kept = pipeline.store.get([_PINS]).get(_PINS, b"[]")
    known = msgspec.json.decode(kept, type=list[Acceptance])
    entries, left = [], []
    for name in names:
        sha = name.removeprefix(PIN)
        found = [entry for entry in known if len(sha) >= 7 and entry.commit.startswith(sha)]
        if not found and kinds and re.fullmatch(f"{PIN}[0-9a-f]{{40}}", name):
            found = [Acceptance(name, "", sha)]
        if len(found) == 1 and (sha != name or not pipeline.repo.find(name)):
            covered = tuple(kind for kind in Kind if kind in {*kinds, *found[0].kinds})
            entries.append(replace(found[0], kinds=covered))
        else:
            left.append(name)
    return entries, left


def close(pipeline: Pipeline, revisions: Sequence[str], reason: str) -> Receipt:
    """Record that commits were hostile. That quiets them only while their code is gone."""
    _require(reason, "Say what happened, or name the incident's ticket.")
    repo, file = pipeline.repo, AcceptedFindings(pipeline.repo, pipeline.accepted_outside)
    shas = list(dict.fromkeys(map(repo.resolve, revisions)))
    keys = {sha: keys_of(repo.objects, read_commit(repo.objects, sha)).key for sha in shas}
    tip, verdicts = as_audited(pipeline.without(keys.values()), shas)  # whoever accepted them
    traces, (by, at) = pipeline.judge(tip).scorer.traces, _signed(pipeline)
    entries, warnings = [], []
    for one, trace in zip(verdicts, traces.get(shas), strict=True):
        parts = trace.content.parts
        shown = shown_part(traces, one.hunk, parts) if one.hunk else None
        digests = tuple(dict.fromkeys(part.digest for part in (*parts[:1], shown) if part))
        key, subject = keys[one.sha], one.subject[:100]
        entries.append(Closure(key, reason.strip(), one.sha, subject, by, at, digests))
        if one.live:
            warnings.append(f"{one.sha[:10]} stays a finding for now. {state(one)}")
    file.append(entries)
    return Receipt(file.path, shas, warnings)


def _require(reason: str, cure: str) -> None:
    if not any(map(str.isalnum, reason)):
        cause = "the reason is empty" if not reason.strip() else f"{reason!r} is no reason"
        raise AuditError(cause, cure)


def _signed(pipeline: Pipeline) -> tuple[str, datetime]:
    """Who writes an entry, and when."""
    who = parse_signature(run_git("var", "GIT_AUTHOR_IDENT", cwd=pipeline.repo.path).stdout)
    return f"{who.name} <{who.email}>" if who.name else "", datetime.now(UTC).replace(microsecond=0)


def _verdicts(pipeline: Pipeline, targets: dict[str, str | None]) -> list[Judgement]:
    """What the reviewer may have read: an audit, a check of each commit, or one of its branch."""
    tip, verdicts = as_audited(pipeline, list(targets))
    by_parent: Groups = defaultdict(list)
    by_target: Groups = defaultdict(list)
    for sha, target in targets.items():
        by_parent[next(iter(read_commit(pipeline.repo.objects, sha).parents), None)].append(sha)
        if target and target != tip:
            by_target[target].append(sha)
    for groups in (by_parent, by_target):
        verdicts += judge_groups(pipeline, groups).values()
    return verdicts


def _warning(verdicts: Sequence[Judgement]) -> str | None:
    first = verdicts[0]
    if any(signal.rule == "closed" for signal in first.signals) or first.closed is not None:
        return f"{first.sha[:10]} has a change that was closed as hostile."
    if first.accepted is not None:
        return f"{first.sha[:10]} was accepted already."
    if any(one.signals for one in verdicts):
        return None
    return f"{first.sha[:10]} is no finding: its verdict is {first.verdict}."


def _kinds(verdicts: Iterable[Judgement], more: Collection[Kind]) -> tuple[Kind, ...]:
    """Of a commit that is no finding, all that the reviewer can have said is that it is genuine."""
    found = {*more, *(kind for one in verdicts for kind in (*one.kinds, *one.accepted_kinds))}
    return tuple(kind for kind in Kind if kind in (found or STYLE))


def _squashed(
    pipeline: Pipeline, targets: dict[str, str | None], reviewed: set[str], warnings: list[str]
) -> dict[str, list[str]]:
    """For each commit, the keys of its branches in which no finding is left."""
    keys, left = defaultdict(list), dict[Branch, list[str]]()
    for sha, target in targets.items():
        for branch in branches_of(pipeline.repo, sha, target) if target else ():
            if branch not in left:
                judged = pipeline.run(Batch(branch.commits, target))
                left[branch] = [c.sha for c in judged if c.signals and c.sha not in reviewed]
            if not left[branch]:
                keys[sha].append(branch.key)
    if others := sorted({sha[:10] for shas in left.values() for sha in shas}):
        warnings.append(
            f"On the same branch, not accepted: {', '.join(others[:10])}. "
            "Until they are, a squash of it is judged anew."
        )
    return keys
