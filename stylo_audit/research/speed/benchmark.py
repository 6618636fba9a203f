"""The measurements, each beside its baseline."""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from msgspec import Struct

from stylo_audit.history.repo import Repo
from stylo_audit.profiles.workers import cores
from stylo_audit.research.speed import meter, timed_splitter
from stylo_audit.research.speed.scratch import Scratch, environment

RANGE, BEHIND = 20, 50
_IMPORTS = "import numpy, pygit2, tree_sitter_python"


class Ratio(Struct, frozen=True):
    what: str
    seconds: float
    baseline: str
    baseline_seconds: float
    ratio: float
    target: float | None
    peak_bytes: int


class Speed(Struct, frozen=True):
    commits: int
    """Those of the scan and the audit, which stop short of the commits kept for the check."""
    cores: int
    ratios: list[Ratio]
    cache_bytes: int
    splitter_share: float | None
    """Of the cold scan's CPU time. None where workers are not forked, and so cannot be timed."""


def measure(path: Path, rounds: int, audit: bool, say: Callable[[str], None]) -> Speed:
    source = Repo(path)
    with tempfile.TemporaryDirectory(prefix="stylo-audit-speed-") as folder:
        bench = _Bench(Scratch(source, Path(folder, "clone")), Path(folder), say)
        return bench.everything(rounds, audit)


@dataclass
class _Bench:
    scratch: Scratch
    folder: Path
    say: Callable[[str], None]

    def everything(self, rounds: int, audit: bool) -> Speed:
        trusted = self.scratch.behind("HEAD", RANGE)
        scanned = self.scratch.behind(trusted, BEHIND)
        shas = self.scratch.git("rev-list", "--topo-order", "--reverse", f"{trusted}..HEAD").split()
        log = self.folder / "splitter.log"
        self.tool("--version")

        self.say("git log -p")
        patches = self.run("git", "log", "-p", "--no-merges", scanned)
        self.say("cold scan")
        timed = (sys.executable, "-m", timed_splitter.__name__, str(log))
        scan = self.run(*timed, "scan", "--trusted", scanned)
        ratios = [_ratio("cold scan", scan, "git log -p --no-merges", patches, 5)]
        cache_bytes = sum(file.stat().st_size for file in (self.folder / "cache").iterdir())

        self.say("check")
        check = self.tool("check", "--trusted", trusted, *shas[:RANGE])
        what = f"{RANGE}-commit check, cache {self.scratch.count(trusted, f'^{scanned}')} behind"
        ratios.append(_ratio(what, check, "cold scan", scan, 0.1))
        if audit:
            self.say("cold audit")
            whole = self.tool("audit", "--trusted", scanned, cache="unused-cache")
            ratios.append(_ratio("cold audit", whole, "cold scan", scan, 3))
        self.say("hook")
        ratios += self.hook(rounds)

        share = None
        if sys.platform == "linux":
            share = sum(map(float, log.read_text().split())) / scan.cpu_seconds
        return Speed(self.scratch.count(scanned), cores(), ratios, cache_bytes, share)

    def hook(self, rounds: int) -> list[Ratio]:
        """Each round commits, checks the next change twice, and runs the baseline."""
        self.tool("scan")
        self.scratch.stage()
        self.tool("check", "--staged")
        first, again, imports = [], [], []
        for _ in range(rounds):
            self.scratch.commit()
            self.scratch.stage()
            first.append(self.tool("check", "--staged"))
            again.append(self.tool("check", "--staged"))
            imports.append(self.run(sys.executable, "-c", _IMPORTS))
        baseline = "imports", _typical(imports)
        return [
            _ratio("warm hook", _typical(again), *baseline, 2.5),
            _ratio("hook after a commit", _typical(first), *baseline, 2.5),
            _ratio(f"hook after a commit, slowest of {rounds}", max(first), *baseline, None),
        ]

    def run(self, *command: str, cache: str = "cache", fine: tuple[int, ...] = (0,)) -> meter.Cost:
        variables = environment(STYLO_AUDIT_CACHE=str(self.folder / cache))
        return meter.run(command, self.scratch.path, variables, fine)

    def tool(self, *arguments: str, cache: str = "cache") -> meter.Cost:
        return self.run(sys.executable, "-m", "stylo_audit", *arguments, cache=cache, fine=(0, 1))


def _typical(costs: list[meter.Cost]) -> meter.Cost:
    seconds, cpu_seconds, peaks = zip(*costs, strict=True)
    return meter.Cost(median(seconds), median(cpu_seconds), max(peaks))


def _ratio(
    what: str, cost: meter.Cost, baseline: str, base: meter.Cost, target: float | None
) -> Ratio:
    ratio = cost.seconds / base.seconds
    return Ratio(what, cost.seconds, baseline, base.seconds, ratio, target, cost.peak_bytes)
