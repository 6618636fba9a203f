"""What a sample of earlier commits makes usual."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from math import log2
from typing import NamedTuple

import numpy as np
from msgspec import structs

from stylo_audit.content.mark import Act, Mark
from stylo_audit.content.rules import weights
from stylo_audit.content.rules.hosts import SHARED
from stylo_audit.content.rules.weights import RULES, Host
from stylo_audit.content.weighing import if_new, rule_for
from stylo_audit.numeric.arrays import Ints, Mask

_BRINGS_CODE = (Act.SOURCE, Act.REPOINTS, Act.DEVELOPER_SOURCE, Act.ACTION)
_AMID = {Act.MINIFIED: Act.MINIFIED_AMID_CODE, Act.ENCODED: Act.ENCODED_AMID_CODE}


class Memory(NamedTuple):
    """The past as one commit sees it."""

    rows: Callable[[str], Sequence[int]]
    """The earlier commits that taught a fact, in order."""
    long_ago: int
    """Commits before this row are old."""

    def strangeness(self, mark: Mark, host: str) -> Host:
        """Only doing the same with a host makes it known. To name it counts once that is old."""
        if self.rows(_use(mark, host)):
            return Host.KNOWN
        old = [row for row in self.rows(f"names {host}")[: weights.OFTEN] if row < self.long_ago]
        if len(old) < weights.OFTEN or host in SHARED or self.rows(f"doubts {host}"):
            return if_new(host)
        return Host.LONG_NAMED

    def rule(self, mark: Mark) -> int | None:
        if mark.act in _AMID and not mark.has_twin and self.is_doubted(mark):
            # The file was readable until a finding.
            mark = structs.replace(mark, act=_AMID[mark.act])
        hosts = (self.strangeness(mark, host) for host in mark.hosts)
        return rule_for(mark, max(hosts, default=Host.KNOWN))

    def is_doubted(self, mark: Mark) -> bool:
        """Whether its like in the same file was `high`, and nobody accepted that."""
        return bool(self.rows(_doubt(mark)))


class Precedents(NamedTuple):
    facts: Ints
    """The code of each thing that a commit taught, in order."""
    rows: Ints
    """That commit's position in the sample."""

    @classmethod
    def of(
        cls, commits: Iterable[Sequence[Mark]], is_accepted: Callable[[int], bool]
    ) -> "Precedents":
        """A `high` mark is no precedent unless its commit was accepted."""
        taught: dict[str, list[int]] = defaultdict(list)
        for row, marks in enumerate(commits):
            memory = Memory(lambda fact: taught.get(fact, ()), row - weights.LONG_AGO)
            facts = {x for mark in marks for x in _lessons(mark, memory, row, is_accepted)}
            for fact in facts:
                taught[fact].append(row)
        pairs = sorted((_code(fact), row) for fact, rows in taught.items() for row in rows)
        table = np.array(pairs, np.int64).reshape(-1, 2)
        return cls(table[:, 0].copy(), table[:, 1].copy())

    def memory(self, visible: Mask) -> Memory:
        def rows(fact: str) -> Sequence[int]:
            code = _code(fact)
            found = self.rows[
                self.facts.searchsorted(code) : self.facts.searchsorted(code, "right")
            ]
            return found[visible[found]].tolist()

        seen = np.flatnonzero(visible)
        return Memory(rows, int(seen[-weights.LONG_AGO]) if len(seen) > weights.LONG_AGO else 0)


def teaches(mark: Mark) -> bool:
    """Whether a later commit's weight can depend on it."""
    return bool(mark.hosts or mark.act >= Act.RUNS_FETCHED) and not mark.is_edit


def precedent(rule: int) -> str:
    return f"meets {rule}"


def flagged(mark: Mark) -> str:
    """Its like was `high` in some file. Only a reason asks this, and no weight."""
    return f"flagged for {mark.act.name}"


def discount(like: int, own_like: int, commits: int) -> float:
    """The points off for precedents, and for a repository too young to have any."""
    familiar = min(weights.FAMILIAR * log2(1 + like + own_like), weights.MOST_FAMILIAR)
    return max(familiar, weights.YOUNG_POINTS * (1 - commits / weights.YOUNG))


def _lessons(
    mark: Mark, memory: Memory, row: int, is_accepted: Callable[[int], bool]
) -> Iterator[str]:
    if not teaches(mark):
        return
    if mark.act is Act.NAMES_HOST:
        yield from (f"names {host}" for host in mark.hosts)
        return
    rule = memory.rule(mark)
    points = 0.0 if rule is None else RULES[rule].points
    if rule is not None and points >= weights.HIGH:
        is_high = points - discount(len(memory.rows(precedent(rule))), 0, row) >= weights.HIGH
        if is_high and not is_accepted(row):
            yield _doubt(mark)
            yield flagged(mark)
            yield from (f"doubts {host}" for host in mark.hosts)
            return
    if rule is not None:
        yield precedent(rule)
    # What was too harmless where it stood to be a finding vouches for nothing where it matters.
    if points >= weights.LOW or (rule is not None and mark.act in (Act.ACTION, Act.CONNECTS)):
        yield from (_use(mark, host) for host in mark.hosts)
    if mark.act in _BRINGS_CODE:
        yield from (f"names {host}" for host in mark.hosts)


def _use(mark: Mark, host: str) -> str:
    """Doing this with a host, where and when it does."""
    return f"{mark.act.name} {host} {mark.role.name} {mark.is_unasked}"


def _doubt(mark: Mark) -> str:
    is_unreadable = Act.ENCODED <= mark.act <= Act.MISNAMED
    return f"doubts {'text' if is_unreadable else mark.act.name} in {mark.path}"


@lru_cache(maxsize=8192)
def _code(fact: str) -> int:
    """Long enough that nobody can find a host with the code of a known one."""
    digest = blake2b(fact.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
