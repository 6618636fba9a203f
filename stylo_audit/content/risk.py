"""Weighs a commit's marks against the repository's past."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log1p

import numpy as np

from stylo_audit.content.calibration import shipped
from stylo_audit.content.mark import Mark, Role, Trait
from stylo_audit.content.novelty import novelty
from stylo_audit.content.past import Past, discount
from stylo_audit.content.points import essence, points, shares
from stylo_audit.content.rules import weights, wording
from stylo_audit.numeric.arrays import Mask
from stylo_audit.records import Severity

_FEWEST_TRAITS = 3
_MOST_HOSTS = 3
_LEAKS = (Trait.SENDS_SECRET | Trait.UPLOAD | Trait.HARVEST).value
_THRESHOLDS = (
    (weights.HIGH, Severity.HIGH),
    (weights.MEDIUM, Severity.MEDIUM),
    (weights.LOW, Severity.LOW),
)


@dataclass(frozen=True, slots=True)
class Risk:
    """A commit's riskiest place. The counts are of commits in the sample."""

    score: float = 0.0
    mark: Mark | None = None
    traits: int = 0
    new_hosts: tuple[str, ...] = ()
    like: int = 0
    commits: int = 0
    own_like: int = 0
    own_commits: int = 0

    @property
    def surprise(self) -> float:
        """About -ln of the share of honest commits that look at least this risky."""
        if self.mark is None:
            return 0.0
        # Equal points are told apart by size, and by how much history has not seen the like.
        extra = log1p(self.mark.unreadable + self.mark.lines) + log1p(self.commits - self.like)
        return shipped().surprise(self.score) + extra / 1000

    @property
    def severity(self) -> Severity | None:
        """Set when the content is a finding by itself, whoever wrote it."""
        found = next((level for least, level in _THRESHOLDS if self.score >= least), None)
        return Severity.MEDIUM if found is Severity.HIGH and self._is_repeat() else found

    def _is_repeat(self) -> bool:
        """It only edits a download that an earlier finding put in this file, and leaks nothing."""
        if self.mark is None or not self.new_hosts or self.traits & _LEAKS:
            return False
        is_old = set(self.new_hosts) <= set(self.mark.settled)
        return is_old and points(self.mark.role, self.mark.traits) < weights.HIGH

    @property
    def path(self) -> str | None:
        return self.mark.path if self.mark else None

    @property
    def line(self) -> int:
        """The first line to show, or 0 if the risk is in the file as a whole."""
        return self.mark.line if self.mark else 0

    @property
    def lines(self) -> int:
        """How many lines to show."""
        return self.mark.lines if self.mark else 0

    @property
    def reasons(self) -> tuple[str, ...]:
        if self.mark is None:
            return ()
        mark, core = self.mark, essence(self.mark.role, self.traits)
        earned = [trait for trait, _ in shares(mark.role, self.traits)]
        shown = max(_FEWEST_TRAITS, core.bit_count())
        does = _listed(list(dict.fromkeys(wording.TRAITS[trait] for trait in earned[:shown])))
        what = f"the change to {mark.path} ({wording.ROLES[Role(mark.role)]}) {does}"
        said = [f"{what}; {self._precedents()}" if self.commits else what]
        if self.new_hosts and (Trait.NEW_HOST in earned or Trait.NEW_SOURCE in earned):
            hosts, more = list(self.new_hosts[:_MOST_HOSTS]), self.new_hosts[_MOST_HOSTS:]
            named = _listed(hosts + ["others"] * bool(more))
            said.append(f"it names {named}; new here, or brought in only by findings")
        return tuple(said)

    def _precedents(self) -> str:
        compared = f"of the {self.commits:,} earlier commits compared"
        if not self.like:
            return f"no precedent in any {compared}, unaccepted high findings aside"
        return f"a precedent in {self.like:,} {compared}, {self.own_like:,} by this author"


def assess(marks: Sequence[Mark], past: Past, visible: Mask, own: Mask) -> Risk:
    """`visible` says which rows of the past came before, and `own` which are the author's."""
    worst, memory = Risk(), past.memory(visible)
    for mark in marks:
        traits, new = novelty(mark, memory)
        worth = points(mark.role, traits)
        if worth <= worst.score:
            continue
        rows, theirs = past.like(mark.role, traits), own & visible
        like, commits, own_like, own_commits = (
            int(np.count_nonzero(mask)) for mask in (visible[rows], visible, theirs[rows], theirs)
        )
        # Precedents lessen a mark's points but never erase them, so that the order is kept.
        score = max(worth - discount(like, own_like, commits), worth / 4)
        if score > worst.score:
            worst = Risk(score, mark, traits, new, like, commits, own_like, own_commits)
    return worst


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
