"""Weighs a commit's marks against the repository's past."""

from collections.abc import Sequence
from math import log1p

import numpy as np
from msgspec import Struct

from stylo_audit.content.calibration import shipped
from stylo_audit.content.mark import Act, Mark, Role
from stylo_audit.content.past import Precedents, discount, flagged, precedent, teaches
from stylo_audit.content.rules import weights
from stylo_audit.content.rules.weights import RULES, Host, Rule
from stylo_audit.numeric.arrays import Mask
from stylo_audit.records import Severity

_MOST_HOSTS = 3
_GUESSED = "(a guess: the code names that address, but its use is unclear)"
_THRESHOLDS = (
    (weights.HIGH, Severity.HIGH),
    (weights.MEDIUM, Severity.MEDIUM),
    (weights.LOW, Severity.LOW),
)
_OF_SOURCES = (Act.SOURCE, Act.DEVELOPER_SOURCE, Act.SWAPS_DOWNLOAD)
"""The commit may well replace a line that did the like with another host."""


class Risk(Struct, frozen=True):
    """The riskiest thing that a commit does. The counts are of commits in the sample."""

    score: float = 0.0
    mark: Mark | None = None
    rule: Rule | None = None
    new_hosts: tuple[str, ...] = ()
    like: int = 0
    own_like: int = 0
    commits: int = 0
    flagged_like: int = 0
    """Those that did the like and are no precedent, since nobody accepted them."""

    @property
    def surprise(self) -> float:
        """About -ln of the share of honest commits that look at least this risky."""
        if self.mark is None:
            return 0.0
        # Equal points are told apart by how much history has not seen the like.
        return shipped().surprise(self.score) + log1p(self.commits - self.like) / 1000

    @property
    def severity(self) -> Severity | None:
        """Set when the content is a finding by itself, whoever wrote it."""
        return next((level for least, level in _THRESHOLDS if self.score >= least), None)

    @property
    def place(self) -> tuple[str, int, int] | None:
        """The path, the first line and how many to show. Both are 0 for the file as a whole."""
        return (self.mark.path, *self.mark.span) if self.mark else None

    @property
    def reasons(self) -> tuple[str, ...]:
        """What the commit does, and then why that is unusual here."""
        if self.mark is None or self.rule is None:
            return ()
        mark = self.mark
        hosts = _listed(self.new_hosts or mark.hosts)
        does = self.rule.sentence.format(hosts=hosts, detail=mark.detail)
        if mark.role is Role.TEST and Act.RUNS_FETCHED <= mark.act <= Act.PERSISTS:
            subject = f"{mark.path} has code that"  # which the test may expect to fail
        else:
            subject = mark.path
        if mark.is_guess:
            verb, _, rest = does.partition(" ")
            does = f"may {verb.removesuffix('s')} {rest} {_GUESSED}"
        elif mark.was_named and "{hosts}" in self.rule.sentence:
            does += f" (the file already named {hosts})"
        said = [f"{subject} {does}" + (f", and {mark.loader} makes it run" * bool(mark.loader))]
        compared = f"a sample of {self.commits:,} earlier commits"
        if not self.commits or not teaches(mark):
            return tuple(said)
        if self.like:
            said.append(
                f"{self.like:,} of {compared} did much the same, {self.own_like:,} by this author"
            )
        elif self.flagged_like:
            were = "was" if self.flagged_like == 1 else "were"
            said.append(
                f"{self.flagged_like:,} of {compared} did much the same, and {were} flagged too"
            )
        elif self.new_hosts and (mark.has_twin or mark.act in _OF_SOURCES):
            said.append(f"none of {compared} did so with {hosts}")
        elif not mark.has_twin:
            said.append(f"none of {compared} did this")
        return tuple(said)


def assess(marks: Sequence[Mark], past: Precedents, visible: Mask, own: Mask) -> Risk:
    """`visible` says which rows of the past came before, and `own` which are the author's."""
    worst, commits, memory = Risk(), int(np.count_nonzero(visible)), past.memory(visible)
    for mark in marks:
        if mark.is_edit:
            rule = weights.EDITS_A_FINDING
            if rule.points > worst.score and memory.is_doubted(mark):
                worst = Risk(rule.points, mark, rule)
            continue
        number = memory.rule(mark)
        if number is None or (rule := RULES[number]).points <= worst.score:
            continue
        rows = list(memory.rows(precedent(number)))
        like, own_like = len(rows), int(np.count_nonzero(own[rows]))
        # Precedents lessen a mark's points but never erase them, so that the order is kept.
        score = max(rule.points - discount(like, own_like, commits), rule.points / 4)
        if score > worst.score:
            new = tuple(x for x in mark.hosts if memory.strangeness(mark, x) > Host.KNOWN)
            flagged_like = len(memory.rows(flagged(mark)))
            worst = Risk(score, mark, rule, new, like, own_like, commits, flagged_like)
    return worst


def _listed(hosts: Sequence[str]) -> str:
    items = [*hosts[:_MOST_HOSTS], *["others"] * (len(hosts) > _MOST_HOSTS)] or ["the network"]
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
