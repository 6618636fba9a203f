"""Keeps a stolen token from accepting its own commit in silence, or from excluding its files."""

import dataclasses
import json
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from datetime import UTC, datetime
from functools import cache, lru_cache

import numpy as np
from msgspec.structs import replace

from stylo_audit.history.commits import read_commit
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.records import Approval, Judgement, Kind, Push, Reason, Severity
from stylo_audit.report.words import count, listed, pushers, short
from stylo_audit.rules.signing import Voucher
from stylo_audit.rules.standing import Standing
from stylo_audit.settings.items import ACCEPTED, CLOSED, Item
from stylo_audit.tuning import MAYBE_ON_TRUNK, RECENT_DAYS

Judged = dict[str, Judgement]
"""By commit."""


class Approvals:
    """`arrived` are the commits of the period, if there is one. It starts at `since`."""

    def __init__(
        self, pipeline: Pipeline, tip: str, arrived: Collection[str], since: int | None
    ) -> None:
        recent = since or int(time.time()) - RECENT_DAYS * 86_400
        self._objects, self._arrived, self._recent = pipeline.repo.objects, arrived, recent
        self._pipeline, self._standing = pipeline, pipeline.trust.standing(tip)
        policy = self._standing.policy
        self._timeline = pipeline.trust.timeline(tip, policy)
        self._voucher = Voucher(pipeline.repo, self._timeline, policy.config.certificates)
        self._entries: dict[str, list[Item]] = defaultdict(list)
        for item in self._standing.force:
            if item.setting == ACCEPTED and item.kind != CLOSED and item.key in policy.accepted:
                self._entries[item.key].append(item)
        is_doubtful = cache(self._is_doubtful)
        self._doubtful = {
            key: commit
            for key, items in self._entries.items()
            for item in items
            if (commit := self._standing.grantors.get(item)) and is_doubtful(commit)
        }
        """For each key that was accepted in the period with nothing to vouch for it, the commit."""
        self.withheld: set[str] = set()
        self._refused: dict[str, str] = {}
        """For a finding, the commit whose acceptance of it does not count."""
        self.unaccepted: Judged = {}
        """The lesser findings that doubtful acceptances quiet. Spread may yet make them `high`."""

    def verdicts(self, judge: Callable[[Pipeline], Judged]) -> Judged:
        """With only the acceptances and exclusions that count."""
        without = lru_cache(1)(lambda keys: judge(self._pipeline.without(keys)))
        judged: Judged = without(frozenset())
        bare: Judged = {}
        if any(one.accepted_kinds and one.key in self._doubtful for one in judged.values()):
            # Signals that were each quieted as lesser ones may be `high` together.
            bare = without(frozenset(self._doubtful))
        while self._withhold(judged.values(), _high(bare)):
            judged = without(frozenset(self.withheld))
        self.unaccepted = {
            sha: self._with_refusal(bare[sha], self._doubtful[one.key])
            for sha, one in judged.items()
            if one.accepted_kinds and one.key in self._doubtful and bare[sha].signals
        }
        return judged | self._marked(judged) | self._excluded(judge, _high(judged))

    def _excluded(self, judge: Callable[[Pipeline], Judged], known: Collection[str]) -> Judged:
        """The further `high` findings that show with `exclude` as it was before the period."""
        if (found := self._first_exclusion()) is None:
            return {}
        commit, before = found
        pipeline = self._pipeline.without(self._doubtful)
        judged = judge(pipeline.as_if(lambda standing: standing.with_exclusions_of(before)))
        text = f"the change to `exclude` in {short(commit)} came in this period and does not count"
        return {
            sha: replace(judged[sha], reasons=(*judged[sha].reasons, Reason("content", text)))
            for sha in _high(judged).difference(known)
        }

    def _first_exclusion(self) -> tuple[str, Standing] | None:
        """The first doubtful commit that changed `exclude`, and the settings before it."""
        lineage, standing = self._timeline.lineage, self._pipeline.trust.standing
        if not (self._arrived and self._standing.policy.config.exclude):
            return None
        for position in np.flatnonzero(lineage.rows["settings"]).tolist():
            if (sha := lineage.sha(position)) in self._arrived:
                start = lineage.landing_start(position)
                before = standing(lineage.sha(start - 1) if start else None)
                differs = before.policy.config.exclude != standing(sha).policy.config.exclude
                if differs and self._is_doubtful(sha):
                    return sha, before
        return None

    def _withhold(self, judged: Collection[Judgement], high: Collection[str]) -> bool:
        """Whether more acceptances turn out not to count, so that the verdicts must be made again.

        Accepted risky content makes its like usual. So its acceptance is withheld also where the
        accepted commit is not in this audit.
        """
        before, used = len(self.withheld), {one.key for one in judged if one.accepted_kinds}
        for one in judged:
            if one.sha in high and one.accepted_kinds and one.key in self._doubtful:
                self.withheld.add(one.key)
                self._refused.setdefault(one.sha, self._doubtful[one.key])
        served = {item.part for key in used for item in self._entries.get(key, ())} - {""}
        for key in self._doubtful.keys() - used:
            teaching = (i for i in self._entries[key] if i.kind == Kind.RISKY_CONTENT)
            if any(not item.is_baseline and item.part not in served for item in teaching):
                self.withheld.add(key)
        return len(self.withheld) > before

    def _marked(self, judged: Judged) -> Judged:
        """Those of `judged` that are `high` and were accepted lately, each with who accepted."""
        lineage = self._timeline.lineage
        first = min(lineage.first_since(self._recent), len(lineage) - MAYBE_ON_TRUNK)
        found = {}
        for sha, one in judged.items():
            if (commit := self._refused.get(sha)) and one.signals:
                found[sha] = self._with_refusal(one, commit)
            elif one.accepted_severity is Severity.HIGH:
                for item in self._entries.get(one.key, ()):
                    if approval := self._if_recent(item, first):
                        found[sha] = replace(one, approval=approval)
        return found

    def _with_refusal(self, finding: Judgement, commit: str) -> Judgement:
        text = f"its acceptance, in {short(commit)}, came in this period and does not count"
        reasons = (*finding.reasons, Reason("content", text))
        return replace(finding, approval=self._by(commit, False), reasons=reasons)

    def highlights(
        self, judged: Iterable[Judgement], pushes: Callable[[str], tuple[Push, ...]]
    ) -> list[str]:
        groups: dict[Approval, list[str]] = defaultdict(list)
        for one in judged:
            if one.approval:
                groups[one.approval].append(short(one.sha))
        said = []
        for approval, shas in sorted(groups.items(), key=lambda group: group[0].counts):
            text = f"{approval.by or 'Someone'} accepted {count(len(shas), 'high finding')} "
            text += f"({listed(shas, 5)}) in "
            text += short(approval.commit) if approval.commit else "the file of --config"
            if approval.commit and (accounts := pushers(pushes(approval.commit))):
                text += f", pushed by {accounts}"
            if not approval.counts:
                text += ". That came in this period, with no long-used key, so it does not count"
            said.append(f"{text}.")
        return said

    def notes(self, judged: Iterable[Judgement]) -> list[str]:
        seen = {mark for one in judged for mark in (one.key, one.sha)}
        # One entry has several keys, which share the commit that was reviewed.
        seen |= {item.part for key in seen & self._entries.keys() for item in self._entries[key]}
        seen.discard("")
        unseen = {
            commit
            for key, commit in self._doubtful.items()
            if seen.isdisjoint([key, *(item.part for item in self._entries[key])])
        }
        if not unseen:
            return []
        commits = listed(map(short, sorted(unseen)), 5)
        return [f"In this period, {commits} accepted commits that are not in this audit."]

    def _is_doubtful(self, sha: str) -> bool:
        """A key's long use must be from before the period, or a forger could backdate some."""
        lineage = self._timeline.lineage
        if sha not in self._arrived or (position := lineage.position(sha)) is None:
            return False
        start = min(at for at in map(lineage.position, self._arrived) if at is not None)
        claim = self._timeline.claim_at(position)
        claim = dataclasses.replace(claim, cut=min(claim.cut, start))
        return not self._voucher(read_commit(self._objects, sha), claim)

    def _if_recent(self, item: Item, first: int) -> Approval | None:
        if commit := self._standing.grantors.get(item):
            is_recent = (self._timeline.lineage.position(commit) or 0) >= first
            return self._by(commit, True) if is_recent or commit in self._arrived else None
        _, by, at = json.loads(self._standing.force[item])
        is_old = at != "None" and at < str(datetime.fromtimestamp(self._recent, UTC))
        return None if is_old else Approval(by, None, True)

    def _by(self, sha: str, counts: bool) -> Approval:
        author = read_commit(self._objects, sha).author
        return Approval(f"{author.name} <{author.email}>", sha, counts)


def _high(judged: Judged) -> set[str]:
    return {sha for sha, one in judged.items() if one.severity is Severity.HIGH}
