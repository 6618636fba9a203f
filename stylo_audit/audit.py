"""The Python API: everything that the commands do, without their output."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from stylo_audit.history.dates import parse_date
from stylo_audit.history.repo import Repo
from stylo_audit.pipeline import checks
from stylo_audit.pipeline.batch import Batch
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.pipeline.staged import StagedChange
from stylo_audit.profiles import epochs, references
from stylo_audit.profiles.workers import Progress
from stylo_audit.records import (
    Author,
    Candidate,
    Evaluation,
    Judgement,
    Kind,
    Report,
    Scan,
    Verdict,
)
from stylo_audit.rules.acceptance import unused_note
from stylo_audit.scoring.judge import Judge
from stylo_audit.settings.config import Config, Policy
from stylo_audit.tuning import MIN_PROFILE

if TYPE_CHECKING:
    from stylo_audit.accepting import Receipt


class Auditor:
    """One repository. Methods raise `AuditError` where they cannot check.

    `budget` overrides the configuration; `model` is an encoder file in place of the shipped one;
    `cache` is a folder for the cache, in place of one in the git directory; `config` is a file
    of settings, in place of the repository's own. Without `own_settings`, as for someone else's
    repository, none of its settings, mailmap and acceptances count.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | Repo = ".",
        *,
        budget: float | None = None,
        model: Path | None = None,
        device: str = "auto",
        cache: Path | None = None,
        config: Path | None = None,
        progress: Progress | None = None,
        own_settings: bool = True,
    ) -> None:
        self.pipeline = Pipeline(
            path,
            budget=budget,
            model=model,
            device=device,
            cache=cache,
            config=config,
            progress=progress,
            own_settings=own_settings,
        )
        self.repo, self.progress = self.pipeline.repo, progress

    def policy(self, trusted: str | None) -> Policy:
        """The configuration, mailmap and accepted findings that count at a commit."""
        return self.pipeline.policy(trusted and self.repo.resolve(trusted))

    def judge(self, trusted: str | None) -> Judge:
        """The scoring layer, for the history up to the full id `trusted`."""
        return self.pipeline.judge(trusted)

    def _tip(self, trusted: str) -> str | None:
        """None in a repository that has no commit yet."""
        if trusted != "HEAD":
            return self.repo.resolve(trusted)
        return self.repo.head()

    def scan(self, trusted: str = "HEAD") -> Scan:
        """Read what the next check will need, whoever its commits are by."""
        scorer = self.judge(self._tip(trusted)).scorer
        timeline, traces = scorer.timeline, scorer.traces
        span = epochs.epoch_at(len(timeline), len(timeline))
        references.prepare(timeline, traces, [(span, timeline.persons)], self.progress)
        references.fit(timeline, traces, span, [])  # it refuses a clone that lacks the files
        commits = np.bincount(timeline.writer + 1)[1:]
        return Scan(
            commits=len(timeline),
            read=traces.made,
            missing_files=traces.missing,
            authors=len(timeline.people.names),
            profiles=int(np.count_nonzero(commits >= MIN_PROFILE)),
            cache=str(self.pipeline.store.folder),
            cache_bytes=self.pipeline.store.size,
        )

    def check(self, revisions: Sequence[str], trusted: str | None = None) -> Report:
        """Ranges `A..B` against `A`, and single commits against their first parent.

        `trusted` takes the place of both.
        """
        revisions = [revisions] if isinstance(revisions, str) else revisions
        base = trusted and self.repo.resolve(trusted)
        return checks.check_revisions(self.pipeline, revisions, base)

    def check_batch(self, batch: Batch) -> Report:
        """What a hook or the Action has chosen."""
        return checks.check_batch(self.pipeline, batch)

    def settings_of(self, batch: Batch) -> list[Config]:
        """Those of each commit that a batch trusts."""
        return [self.policy(trusted).config for trusted in (batch.trusted, *batch.second_looks)]

    def check_staged(self, message: str | None = None) -> Report:
        """What `git commit` would commit now, with `message` if there is one yet."""
        return self.check_change(StagedChange(self.repo, message))

    def check_change(self, change: StagedChange) -> Report:
        """The same, for a hook that has begun to read the change."""
        judged = self.pipeline.run_staged(change.commit, change.head)
        notes = []
        if judged.verdict is Verdict.SKIPPED and judged.why == "it changes no file":
            judged = replace(judged, why="nothing is staged, so nothing was checked")
        elif (self.repo.git_dir / "SQUASH_MSG").exists():
            notes.append("This is a squash merge, which may hold other people's work.")
        return self.pipeline.report("check", "staged changes", change.head, [judged], notes)

    def audit(self, since: str | None = None, trusted: str = "HEAD") -> Report:
        """Each commit of a history against only what came before it."""
        start = parse_date(since) if since else None
        tip = self._tip(trusted)
        self.pipeline.trust.require_readable(tip)
        lineage = self.pipeline.trust.lineage(tip)
        first = 0 if start is None else lineage.first_since(start)
        judged = self.pipeline.run(Batch(tuple(map(lineage.sha, range(first, len(lineage)))), tip))
        notes = [] if first else unused_note(self.policy(tip).accepted, judged)
        scope = f"history of {trusted}" + (f" since {since}" if since else "")
        return self.pipeline.report("audit", scope, tip, judged, notes)

    def explain(
        self, revision: str, trusted: str | None = None, pushes: Path | None = None
    ) -> Report:
        """All the evidence on a commit, as `audit` judges it, or as `check` does with `trusted`.

        `pushes` is a file with a record of pushes, as for `audit`.
        """
        from stylo_audit.forges.pushes import record_in
        from stylo_audit.survey.repository import as_audited

        sha = self.repo.resolve(revision)
        if trusted:
            base: str | None = self.repo.resolve(trusted)
            judged = [*checks.judge_groups(self.pipeline, {base: [sha]}, explain=True).values()]
        else:
            record = record_in(Path(pushes), self.repo.name) if pushes else None
            base, judged = as_audited(self.pipeline, [sha], explain=True, record=record)
        return self.pipeline.report("explain", revision, base, judged)

    def accept(self, revision: str | Sequence[str], reason: str) -> Path:
        """Record in the work tree that commits were reviewed. It counts once that is committed."""
        return self.accept_all([revision] if isinstance(revision, str) else revision, reason).path

    def accept_all(
        self,
        revisions: Sequence[str],
        reason: str,
        *,
        findings: Sequence[Judgement] = (),
        kinds: Collection[Kind] = (),
        baseline: str = "",
    ) -> "Receipt":
        """Like `accept`, and says what was recorded and what to warn of."""
        from stylo_audit.accepting import accept

        return accept(
            self.pipeline, revisions, reason, findings=findings, kinds=kinds, baseline=baseline
        )

    def close(self, revision: str | Sequence[str], reason: str) -> "Receipt":
        """Record that commits were hostile. That quiets them only while their code is gone."""
        from stylo_audit.accepting import close

        return close(self.pipeline, [revision] if isinstance(revision, str) else revision, reason)

    def authors(
        self, trusted: str = "HEAD", *, everyone: bool = False, without: Collection[str] = ()
    ) -> tuple[Author, ...]:
        """Those with a profile, or everyone, with the most commits first.

        The commits in `without`, such as findings, do not count as anyone's habits.
        """
        from stylo_audit.analyses.authors import summarise

        return summarise(self.judge(self._tip(trusted)).scorer, everyone, without, self.progress)

    def who(self, target: str) -> list[Candidate]:
        """This repository's authors, ranked by how near their code is to a file or a commit."""
        from stylo_audit.analyses.who import rank, snippets_of

        head = self.repo.head()
        scorer = self.judge(head).scorer
        snippets, limit = snippets_of(self.repo, scorer, target)
        return rank(scorer, snippets, limit, self.progress)

    def evaluate(self, trusted: str = "HEAD", lender: Path | None = None) -> Evaluation:
        """Replay recent history with forgeries. `lender` is a repository with code to plant."""
        from stylo_audit.analyses.evaluate import evaluate

        return evaluate(
            self.judge(self._tip(trusted)), Repo(lender) if lender else None, self.progress
        )
