"""Runs programs in a scratch clone, and sets each time beside its baseline."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from stylo_audit.research.speed import meter
from stylo_audit.research.speed.scratch import Scratch, environment


class Ratio(Struct, frozen=True):
    what: str
    seconds: float
    baseline: str
    baseline_seconds: float
    ratio: float
    target: float | None
    peak_bytes: int
    cpu_seconds: float
    baseline_cpu_seconds: float

    @classmethod
    def of(
        cls,
        what: str,
        cost: meter.Cost,
        baseline: str,
        base: meter.Cost,
        target: float | None = None,
    ) -> "Ratio":
        return cls(
            what=what,
            seconds=cost.seconds,
            baseline=baseline,
            baseline_seconds=base.seconds,
            ratio=cost.seconds / base.seconds,
            target=target,
            peak_bytes=cost.peak_bytes,
            cpu_seconds=cost.cpu_seconds,
            baseline_cpu_seconds=base.cpu_seconds,
        )


@dataclass
class Runner:
    scratch: Scratch
    folder: Path
    """For caches and other files."""
    say: Callable[[str], None]
    program: tuple[str, ...] = (sys.executable, "-m", "stylo_audit")

    def run(
        self,
        *command: str,
        cache: str = "cache",
        stdin: str = "",
        fine: tuple[int, ...] = (0,),
        variables: Mapping[str, str] = {},
    ) -> meter.Cost:
        given = environment(STYLO_AUDIT_CACHE=str(self.folder / cache), **variables)
        return meter.run(command, self.scratch.path, given, fine, stdin)

    def tool(
        self,
        *arguments: str,
        cache: str = "cache",
        stdin: str = "",
        variables: Mapping[str, str] = {},
    ) -> meter.Cost:
        """It may exit 1, for a finding."""
        command = *self.program, *arguments
        return self.run(*command, cache=cache, stdin=stdin, fine=(0, 1), variables=variables)
