"""The batches and the report of a check: of revisions as people type them, or of a push."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from msgspec.structs import replace

from stylo_audit.history.commits import read_commit
from stylo_audit.history.repo import Repo
from stylo_audit.pipeline.batch import Batch
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.records import Judgement, Report, Severity
from stylo_audit.rules.squashes import default_tip
from stylo_audit.verdict.resolve import worst
from stylo_audit.verdict.runs import runs

Groups = dict[str | None, list[str]]
"""For each trusted commit, the commits to judge by it."""


def check_batch(pipeline: Pipeline, batch: Batch) -> Report:
    judged = pipeline.run(batch)
    deciding = {one.signals[0].compared_with[-10:] for one in judged if one.signals}
    notes = [
        f"Some verdicts rest on the history and settings of {history[:10]}."
        for history in batch.second_looks
        if history[:10] in deciding
    ]
    report = pipeline.report("check", batch.scope, batch.trusted, judged, [*batch.notes, *notes])
    return replace(report, runs=runs(report.commits, report.budget))


def check_revisions(pipeline: Pipeline, revisions: Sequence[str], trusted: str | None) -> Report:
    """Ranges `A..B` against `A`, and single commits against their first parent, or `trusted`."""
    expanded = [pipeline.repo.expand(revision) for revision in revisions]
    groups: Groups = defaultdict(list)
    for base, shas in expanded:
        groups[trusted or base] += shas
    judged = judge_groups(pipeline, groups)
    scope = " ".join(revisions) if len(revisions) < 4 else f"{len(revisions)} revisions"
    strictest = min(groups, key=lambda base: _leniency(pipeline, base), default=None)
    report = pipeline.report("check", scope, strictest, list(judged.values()))
    together = (runs([judged[sha] for sha in shas], report.budget) for _, shas in expanded)
    return replace(
        report,
        runs=tuple(chain.from_iterable(together)),
        trusted=report.trusted if len(groups) == 1 else None,
    )


def judge_groups(
    pipeline: Pipeline, groups: Groups, *, explain: bool = False
) -> dict[str, Judgement]:
    """A commit that is in several groups gets the worst of its verdicts."""
    for base, shas in groups.items():
        pipeline.trust.require_readable(base, mended_by=shas)
    found: dict[str, list[Judgement]] = {sha: [] for shas in groups.values() for sha in shas}
    for batch in _batches(pipeline, groups):
        for judgement in pipeline.run(batch, explain=explain):
            found[judgement.sha].append(judgement)
    return {sha: worst(judged) for sha, judged in found.items()}


def _leniency(pipeline: Pipeline, base: str | None) -> tuple[int, float, int, str]:
    config, length = pipeline.policy(base).config, len(pipeline.trust.lineage(base))
    return (config.fail_on or Severity.LOW).rank, -config.budget, -length, base or ""


def _batches(pipeline: Pipeline, groups: Groups) -> list[Batch]:
    landed = _landed(pipeline.repo, groups)
    singles = {
        shas[0]: base
        for base, shas in groups.items()
        if len(groups) > 1 and len(set(shas)) == 1 and shas[0] in landed[base]
    }
    joined = _joined(pipeline, singles)
    taken = {singles[sha] for batch in joined for sha in batch.commits}
    return joined + [
        Batch(tuple(dict.fromkeys(shas)), base, landed=landed[base])
        for base, shas in groups.items()
        if base not in taken
    ]


def _landed(repo: Repo, groups: Groups) -> dict[str | None, frozenset[str]]:
    """The commits that the default branch has right after their base. No squash awaits those."""
    following = {
        base: {sha for sha in shas if read_commit(repo.objects, sha).parents[:1] == (base,)}
        for base, shas in groups.items()
    }
    asked, new = sorted(set().union(*following.values())), set()
    if asked:
        tip = default_tip(repo)
        lines = "".join(f"{line}\n" for line in [*asked, f"^{tip}"])
        new = set(repo.git("rev-list", "--stdin", input=lines).split() if tip else asked)
    return {base: frozenset(shas - new) for base, shas in following.items()}


def _joined(pipeline: Pipeline, singles: dict[str, str | None]) -> list[Batch]:
    """Commits along one line of history take one pass, with the verdicts that each gets alone.

    For that, they must leave the settings alone and have the same ones in force.
    """
    trust, objects = pipeline.trust, pipeline.repo.objects
    commits = [read_commit(objects, sha) for sha in sorted(singles)]
    waiting = [c for c in commits if len(c.parents) == 1 and not trust.reader.proposal(c, {})]
    waiting.sort(key=lambda commit: commit.committer.time)
    batches = []
    while waiting:
        tip = waiting[-1].sha
        lineage, force = trust.lineage(tip), trust.standing(tip).force
        on_line = [
            commit.sha
            for commit in waiting
            if (position := lineage.position(commit.sha)) is not None
            and lineage.rows["spine"][position]
            and trust.standing(commit.parents[0]).force == force
        ]
        if len(on_line) > 1:
            batches.append(Batch(tuple(on_line), tip, landed=frozenset(on_line)))
        done = {tip, *on_line}
        waiting = [commit for commit in waiting if commit.sha not in done]
    return batches
