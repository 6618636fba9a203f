"""Score, apply the rules, resolve: every verdict is made here."""

import copy
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from stylo_audit.errors import AuditError
from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.repo import Repo
from stylo_audit.pipeline.batch import Batch
from stylo_audit.pipeline.examine import Examiner, compared_with
from stylo_audit.pipeline.subjects import neighbours_of, subjects_of
from stylo_audit.pipeline.trust import Trust
from stylo_audit.profiles.store import Store
from stylo_audit.profiles.traces import Traces
from stylo_audit.profiles.workers import Progress, run_all
from stylo_audit.records import Judgement, Kind, Report, Signal
from stylo_audit.rules.acceptance import STYLE, cover_of, is_reviewed
from stylo_audit.rules.closed import is_clean_up, repeats
from stylo_audit.rules.follow_ups import follow_ups
from stylo_audit.rules.neighbours import Judged, Neighbourhood
from stylo_audit.rules.rule import Ground
from stylo_audit.rules.runs import odd_runs
from stylo_audit.rules.signing import Voucher
from stylo_audit.rules.standing import Standing
from stylo_audit.rules.table import HEADER_RULES, RULES
from stylo_audit.scoring.excerpts import with_excerpts
from stylo_audit.scoring.judge import Judge, Subject
from stylo_audit.scoring.model import shipped_model
from stylo_audit.scoring.scorer import Scorer
from stylo_audit.settings.config import Policy, load_outside
from stylo_audit.settings.items import Items
from stylo_audit.settings.written import SettingsReader
from stylo_audit.trace import Trace
from stylo_audit.verdict.episodes import with_episodes
from stylo_audit.verdict.resolve import Cover, Lines, Reading, resolve, with_signals

_SHOWN_TOGETHER = 24  # findings that a worker reads the excerpts of at a time
_READ_TOGETHER = 1_000


class Pipeline:
    """For one repository. `Auditor` describes the options. Commits are named by their full ids."""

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
        if budget is not None and not 0 < budget <= 0.5:
            raise AuditError(f"the budget {budget} is out of range", "Give one above 0, up to 0.5.")
        outside = None if config is None else load_outside(Path(config))
        self.repo, self.progress = path if isinstance(path, Repo) else Repo(path), progress
        self._budget, self._model, self._device = budget, model, device
        self.cache, self.store = cache, Store.open(self.repo.common_dir, cache)
        reader = SettingsReader(self.repo, outside, reads_files=own_settings)
        self.trust = Trust(reader, self.store, self._is_finding)
        self.standing = self.trust.standing
        self.accepted_outside = Path(config) if config and outside and outside.accepted else None
        """The file of `config`, if that holds the accepted findings."""

    def without(self, keys: Collection[str]) -> "Pipeline":
        """The same, as if the findings with these keys had not been accepted."""
        dropped = frozenset(keys)
        return self.as_if(lambda standing: standing.without(dropped))

    def as_if(self, change: Callable[[Standing], Standing]) -> "Pipeline":
        """The same, with a change to the settings that count."""
        other = copy.copy(self)
        other.standing = lru_cache(lambda trusted: change(self.standing(trusted)))
        return other

    def policy(self, trusted: str | None) -> Policy:
        """The configuration, mailmap and accepted findings that count at a commit."""
        policy = self.standing(trusted).policy
        if self._budget is None:
            return policy
        return replace(policy, config=replace(policy.config, budget=self._budget))

    def judge(self, trusted: str | None, policy: Policy | None = None) -> Judge:
        """The scoring layer, for the history up to `trusted`."""
        policy = policy or self.policy(trusted)
        is_precedent = partial(is_reviewed, accepted=policy.accepted, kind=Kind.RISKY_CONTENT)
        traces = Traces(
            self.repo.object_dirs,
            self.store,
            policy.config.exclude,
            self._model,
            self._device,
            is_precedent if policy.accepted else None,
        )
        traces.objects = self.repo.objects  # so that judges share what was read
        timeline = self.trust.timeline(trusted, policy)
        voucher = Voucher(self.repo, timeline, policy.config.certificates)
        return Judge(Scorer(timeline, traces, shipped_model()), policy, voucher)

    def run(self, batch: Batch, *, explain: bool = False) -> list[Judgement]:
        """The verdict on each of a batch's commits. With `explain`, each has all its evidence."""
        if not batch.commits:
            return []
        more = self._second_looks(batch, explain)
        examiner = self._examiner(batch.trusted, batch.trusted, explain)
        lineage, policy = examiner.ground.timeline.lineage, examiner.judge.policy
        subjects = subjects_of(batch.commits, lineage, batch)
        asked = set(batch.commits)
        subjects += neighbours_of(subjects, self.repo.objects, lineage, batch)

        judged = self._own_evidence(examiner, subjects, more)
        verdicts = {sha: judged[sha].judgement for sha in batch.commits}
        signals = _from_neighbours(judged, examiner)
        for sha, found in repeats(
            _each(examiner.judge.scorer.traces, batch.commits), policy.closed
        ):
            signals[sha].append(found)
        for sha in signals.keys() & asked:
            paths = verdicts[sha].paths or judged[sha].paths
            verdicts[sha] = replace(verdicts[sha], paths=paths)
        return list(self.with_signals(verdicts, signals, policy).values())

    def run_staged(self, commit: Commit, trusted: str | None) -> Judgement:
        """The verdict on a commit in the making, which has no neighbours to answer for yet."""
        examiner = self._examiner(trusted, trusted)
        readings = examiner.staged(commit, self.progress).readings
        is_suspect = any(reading.signals for reading in readings)
        accepted = examiner.judge.policy.accepted
        cover = cover_of(self.repo.objects, commit, accepted) if is_suspect else Cover()
        judgement, lines = resolve(readings, cover)
        traces = examiner.judge.scorer.traces
        if closed := examiner.judge.policy.closed:
            again = (signal for _, signal in repeats(traces.of([commit]), closed))
            judgement = with_signals(judgement, again, cover)
        return with_excerpts(judgement, commit, lines, traces) if lines else judgement

    def with_signals(
        self, judged: dict[str, Judgement], signals: Mapping[str, list[Signal]], policy: Policy
    ) -> dict[str, Judgement]:
        """`judged`, with what the rules that look beyond a commit have found."""
        return judged | {
            sha: with_signals(judged[sha], found, self.cover(sha, policy))
            for sha, found in signals.items()
            if sha in judged
        }

    def cover(self, sha: str, policy: Policy) -> Cover:
        objects, commit = self.repo.objects, read_commit(self.repo.objects, sha)
        cover = cover_of(objects, commit, policy.accepted)
        if not cover.kinds and is_clean_up(objects, commit, policy.closed):
            return Cover(cover.key, STYLE, "it only undoes what was closed as hostile")
        return cover

    def report(
        self,
        command: Literal["check", "audit", "explain", "deps"],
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
            notes=(*notes, *self.trust.standing(trusted).notes()),
            settings=config.in_words(),
        )

    def _examiner(
        self, history: str | None, settings: str | None, explain: bool = False
    ) -> Examiner:
        """`settings` is the commit whose settings count."""
        judge = self.judge(history, self.policy(settings))
        ground = Ground(self.trust.reader, judge.scorer.timeline, self.standing(settings))
        return Examiner(judge, ground, RULES if history == settings else HEADER_RULES, explain)

    def _own_evidence(
        self, examiner: Examiner, subjects: list[Subject], more: Mapping[str, list[Reading]]
    ) -> dict[str, Judged]:
        """The verdict on each commit by itself."""
        judged, shown = {}, []
        for subject, parents, read in examiner.all(subjects, self.progress):
            sha, readings = subject.sha, [*read.readings, *more.get(subject.sha, ())]
            # A key costs a diff, so a commit gets one only if it may need it.
            is_asked = examiner.explain and not subject.is_neighbour
            needs_key = is_asked or any(reading.signals for reading in readings)
            cover = self.cover(sha, examiner.judge.policy) if needs_key else Cover()
            judgement, lines = resolve(readings, cover)
            judged[sha] = Judged(judgement, subject.limit, parents, read.paths)
            shown += [(judgement, lines)] if lines else []
        for judgement in self._with_excerpts(shown, examiner.judge.scorer.traces):
            judged[judgement.sha] = judged[judgement.sha]._replace(judgement=judgement)
        return judged

    def _second_looks(self, batch: Batch, explain: bool) -> dict[str, list[Reading]]:
        readings: dict[str, list[Reading]] = defaultdict(list)
        for history, shas in batch.second_looks.items():
            settings = batch.trusted if batch.looks_share_settings else history
            examiner = self._examiner(history, settings, explain)
            subjects = subjects_of(shas, examiner.ground.timeline.lineage, batch)
            for subject, _, read in examiner.all(subjects, self.progress):
                readings[subject.sha] += read.readings
        return readings

    def _with_excerpts(
        self, shown: list[tuple[Judgement, Lines]], traces: Traces
    ) -> Iterable[Judgement]:
        if self._model or self._device != "auto":  # a forked process cannot use a GPU
            return _excerpts(traces, shown)
        parts = [shown[i : i + _SHOWN_TOGETHER] for i in range(0, len(shown), _SHOWN_TOGETHER)]
        found = run_all(partial(_excerpts, traces), parts, "Reading findings", self.progress)
        return chain.from_iterable(found)

    def _is_finding(self, sha: str, trusted: str, force: Items) -> bool:
        """For a commit that weakened the settings, while those are being worked out."""
        standing = Standing(force, force)
        judge = self.judge(trusted, standing.policy)
        ground = Ground(self.trust.reader, judge.scorer.timeline, standing)
        subject = Subject(sha, len(ground.timeline), under_test=True)
        (evidence,) = Examiner(judge, ground, HEADER_RULES).all([subject], self.progress)
        return bool(resolve(evidence.read.readings, Cover())[0].signals)


def _each(traces: Traces, shas: Sequence[str]) -> Iterator[Trace]:
    for start in range(0, len(shas), _READ_TOGETHER):
        yield from traces.get(shas[start : start + _READ_TOGETHER], keep=False)


def _excerpts(traces: Traces, shown: list[tuple[Judgement, Lines]]) -> list[Judgement]:
    return [with_excerpts(one, traces.commit(one.sha), lines, traces) for one, lines in shown]


def _from_neighbours(judged: Mapping[str, Judged], examiner: Examiner) -> dict[str, list[Signal]]:
    traces, budget = examiner.judge.scorer.traces, examiner.judge.policy.config.budget
    around = Neighbourhood(judged, len(examiner.ground.timeline))
    found = chain(
        odd_runs(around, budget), follow_ups(around, lambda sha: traces.change(traces.commit(sha)))
    )
    signals = defaultdict(list)
    for sha, signal in sorted(found, key=lambda pair: (pair[0], pair[1].follows)):
        history = compared_with(examiner.ground, judged[sha].limit)
        signals[sha].append(replace(signal, compared_with=history))
    return signals
