"""Gathers each commit's own evidence against one history: the views' signals, and the rules'."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.profiles.workers import Progress, run_all
from stylo_audit.rules.rule import Ground, Rule
from stylo_audit.rules.table import RULES
from stylo_audit.scoring.judge import Group, Judge, Read, Subject


class Evidence(NamedTuple):
    subject: Subject
    parents: tuple[str, ...]
    read: Read


class Examiner(Struct, frozen=True):
    judge: Judge
    ground: Ground
    rules: Sequence[Rule] = RULES
    explain: bool = False

    def all(self, subjects: Sequence[Subject], progress: Progress | None) -> Iterator[Evidence]:
        groups = self.judge.groups(subjects, progress)
        for found in run_all(self._group, groups, "Judging", progress):
            yield from found

    def staged(self, commit: Commit, progress: Progress | None) -> Read:
        read = self.judge.read_staged(commit, progress)
        return self._with_rules(read, commit, len(self.ground.timeline))

    def _group(self, group: Group) -> list[Evidence]:
        found = []
        reads = self.judge.read(group, explain=self.explain)
        for subject, read in zip(group.subjects, reads, strict=True):
            commit = read_commit(self.ground.objects, subject.sha)
            read = self._with_rules(read, commit, subject.limit)
            found.append(Evidence(subject, commit.parents, read))
        return found

    def _with_rules(self, read: Read, commit: Commit, limit: int) -> Read:
        by_rule = [signal for rule in self.rules for signal in rule(self.ground, commit, limit)]
        for i, reading in enumerate(read.readings):
            if signals := [*by_rule, *reading.signals]:
                history = compared_with(self.ground, limit)
                named = tuple(replace(signal, compared_with=history) for signal in signals)
                read.readings[i] = reading._replace(signals=named)
        return read


def compared_with(ground: Ground, limit: int) -> str:
    if not limit:
        return "no history"
    last = ground.timeline.lineage.sha(limit - 1)
    return f"the {limit:,} commits up to {last[:10]}" if limit > 1 else f"the commit {last[:10]}"
