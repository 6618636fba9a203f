"""The Python API: everything that the commands do, without their output."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec
import numpy as np

from stylo_audit.episodes import with_episodes
from stylo_audit.errors import AuditError
from stylo_audit.history.commits import read_commit
from stylo_audit.history.dates import parse_date
from stylo_audit.history.repo import Repo
from stylo_audit.history.staged import staged_commit
from stylo_audit.profiles import epochs
from stylo_audit.profiles.store import Store
from stylo_audit.profiles.traces import Traces
from stylo_audit.profiles.workers import Progress
from stylo_audit.records import Author, Candidate, Evaluation, Judgement, Report, Scan, Verdict
from stylo_audit.rules.acceptance import is_accepted, unused_note
from stylo_audit.rules.signing import Voucher
from stylo_audit.rules.trust import Trust
from stylo_audit.settings.config import Policy, load_config
from stylo_audit.settings.written import Reader
from stylo_audit.tuning import MIN_PROFILE
from stylo_audit.verdict.judge import Judge
from stylo_audit.verdict.model import shipped_model
from stylo_audit.verdict.runs import runs
from stylo_audit.verdict.scorer import Scorer

if TYPE_CHECKING:
    from stylo_audit.rules.accepting import Receipt


class Auditor:
    """One repository. Methods raise `AuditError` where they cannot check.

    `budget` overrides the configuration; `model` is an encoder file in place of the shipped one;
    `cache` is a folder for the cache, in place of one in the git directory; `config` is a file
    of settings, in place of the repository's own.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] = ".",
        *,
        budget: float | None = None,
        model: Path | None = None,
        device: str = "auto",
        cache: Path | None = None,
        config: Path | None = None,
        progress: Progress | None = None,
    ) -> None:
        if budget is not None and not 0 < budget <= 0.5:
            raise AuditError(f"the budget {budget} is out of range", "Give one above 0, up to 0.5.")
        outside = None if config is None else load_config(Path(config))
        self.repo = Repo(path)
        self.progress = progress
        self._budget, self._model, self._device = budget, model, device
        self._store = Store.open(self.repo.common_dir, cache)
        self._trust = Trust(Reader(self.repo, outside), self._store, model, self.judge, progress)

    def policy(self, trusted: str | None) -> Policy:
        """The configuration, mailmap and accepted findings that count at a commit."""
        policy = self._trust.standing(trusted and self.repo.resolve(trusted)).policy
        if self._budget is None:
            return policy
        return replace(policy, config=msgspec.structs.replace(policy.config, budget=self._budget))

    def judge(self, trusted: str | None, policy: Policy | None = None) -> Judge:
        """The layer below this class, for the history up to the full id `trusted`."""
        policy = policy or self.policy(trusted)
        traces = Traces(
            self.repo.object_dirs,
            self._store,
            policy.config.exclude,
            self._model,
            self._device,
            partial(is_accepted, accepted=policy.accepted) if policy.accepted else None,
        )
        traces.objects = self.repo.objects  # so that judges share what was read
        timeline = self._trust.timeline(trusted, policy)
        return Judge(
            Scorer(timeline, traces, shipped_model()),
            policy,
            Voucher(self.repo.objects, timeline, policy.config.certificates),
        )

    def _tip(self, trusted: str) -> str | None:
        """None in a repository that has no commit yet."""
        if trusted != "HEAD":
            return self.repo.resolve(trusted)
        return self.repo.head()

    def scan(self, trusted: str = "HEAD") -> Scan:
        """Read every commit that the cache lacks, and calibrate for the next check."""
        scorer = self.judge(self._tip(trusted)).scorer
        timeline, traces = scorer.timeline, scorer.traces
        scorer.background(epochs.epoch_start(len(timeline)), self.progress)
        traces.prepare(timeline.shas(range(len(timeline))), self.progress, learned=True)
        commits = np.bincount(timeline.writer + 1)[1:]
        return Scan(
            commits=len(timeline),
            read=traces.made,
            missing_files=traces.missing,
            authors=len(timeline.people.names),
            profiles=int(np.count_nonzero(commits >= MIN_PROFILE)),
            cache=str(self._store.folder),
            cache_bytes=self._store.size,
        )

    def check(self, revisions: Sequence[str], trusted: str | None = None) -> Report:
        """Ranges `A..B` against `A`, and single commits against their first parent.

        `trusted` takes the place of both.
        """
        given = trusted and self.repo.resolve(trusted)
        revisions = [revisions] if isinstance(revisions, str) else revisions
        scope = " ".join(revisions) if len(revisions) < 4 else f"{len(revisions)} revisions"
        expanded = [self.repo.expand(revision) for revision in revisions]
        groups: dict[str | None, list[str]] = defaultdict(list)
        for base, shas in expanded:
            groups[given or base] += shas
        for base, shas in groups.items():
            self._trust.require_readable(base, mended_by=shas)
        bases = list(groups)
        batches = groups if given else self._trust.shared_histories(groups)
        judged = [one for base, shas in batches.items() for one in self._judged(shas, base)]
        # A commit that is given twice keeps its worse verdict.
        commits = {c.sha: c for c in sorted(judged, key=lambda c: c.verdict is Verdict.MISMATCH)}
        listed = dict.fromkeys(sha for shas in groups.values() for sha in shas)
        report = self._report("check", scope, next(iter(bases), None), [commits[s] for s in listed])
        together = (runs([commits[sha] for sha in shas], report.budget) for _, shas in expanded)
        return msgspec.structs.replace(
            report,
            runs=tuple(chain.from_iterable(together)),
            trusted=report.trusted if len(bases) == 1 else None,
        )

    def check_commits(
        self, shas: Sequence[str], trusted: str | None, scope: str, *, on_branch: bool = True
    ) -> Report:
        """Exactly these full ids, against one trusted commit or against no history.

        `on_branch` is False for commits that land as they are, with no squash to come.
        """
        trusted = trusted and self.repo.resolve(trusted)
        return self._report(
            "check", scope, trusted, self._judged(shas, trusted, on_branch=on_branch)
        )

    def _judged(
        self,
        shas: Sequence[str],
        trusted: str | None,
        *,
        explain: bool = False,
        on_branch: bool = True,
    ) -> list[Judgement]:
        commits = [read_commit(self.repo.objects, sha) for sha in dict.fromkeys(shas)]
        if not commits:
            return []
        scored = self.judge(trusted).commits(
            commits, self.progress, explain=explain, on_branch=on_branch
        )
        return self._trust.review(trusted).all(scored, explain=explain)

    def check_staged(self, message: str | None = None) -> Report:
        """What `git commit` would commit now, with `message` if there is one yet."""
        head = self.repo.head()
        commit = staged_commit(self.repo, head, message)
        judged = self._trust.review(head).of(commit, self.judge(head).staged(commit, self.progress))
        notes = []
        if judged.verdict is Verdict.SKIPPED and judged.why == "it changes no file":
            judged = msgspec.structs.replace(
                judged, why="nothing is staged, so nothing was checked"
            )
        elif (self.repo.git_dir / "SQUASH_MSG").exists():
            notes.append("This is a squash merge, which may hold other people's work.")
        return self._report("check", "staged changes", head, [judged], notes)

    def audit(self, since: str | None = None, trusted: str = "HEAD") -> Report:
        """Each commit of a history against only what came before it."""
        start = parse_date(since) if since else None
        tip = self._tip(trusted)
        self._trust.require_readable(tip)
        lineage = self._trust.lineage(tip)
        first = 0 if start is None else lineage.first_since(start)
        scored = self.judge(tip).history(range(first, len(lineage)), self.progress)
        judged = self._trust.review(tip).all(scored)
        notes = [] if first else unused_note(self.policy(tip).accepted, judged)
        scope = f"history of {trusted}" + (f" since {since}" if since else "")
        return self._report("audit", scope, tip, judged, notes)

    def explain(self, revision: str, trusted: str | None = None) -> Report:
        """All the evidence on a commit. In HEAD's history, it is judged as `audit` judges it."""
        commit = read_commit(self.repo.objects, self.repo.resolve(revision))
        base = trusted and self.repo.resolve(trusted)
        if base is None:
            base = self.repo.head()
            if not (base and self.repo.is_ancestor(commit.sha, base)):
                base = next(iter(commit.parents), None)
        self._trust.require_readable(base, mended_by=[commit.sha])
        judged = self._judged([commit.sha], base, explain=True)
        return self._report("explain", revision, base, judged)

    def accept(self, revision: str | Sequence[str], reason: str) -> Path:
        """Record in the work tree that commits were reviewed. It counts once that is committed."""
        return self.accept_all([revision] if isinstance(revision, str) else revision, reason).path

    def accept_all(
        self,
        revisions: Sequence[str],
        reason: str,
        *,
        findings: Sequence[str] = (),
        baseline: str = "",
    ) -> "Receipt":
        """Like `accept`, and says what was recorded and what to warn of."""
        from stylo_audit.rules.accepting import accept

        return accept(
            self.repo, self._judged, revisions, reason, findings=findings, baseline=baseline
        )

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

    def _report(
        self,
        command: Literal["check", "audit", "explain"],
        scope: str,
        trusted: str | None,
        judged: Sequence[Judgement],
        notes: Sequence[str] = (),
    ) -> Report:
        config = self.policy(trusted).config
        return Report(
            command=command,
            repository=self.repo.name,
            scope=os.fsencode(scope).decode(errors="replace"),
            budget=config.budget,
            commits=with_episodes(judged),
            trusted=trusted,
            web_url=self.repo.web_url,
            notes=(*notes, *self._trust.standing(trusted).notes()),
            settings=config.in_words(),
        )
