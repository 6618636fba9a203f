"""The measurements, each beside its baseline."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from typing import NamedTuple

from msgspec import Struct

from stylo_audit.history.repo import Repo
from stylo_audit.profiles.workers import cores
from stylo_audit.research.speed import interfaces, meter, timed_splitter
from stylo_audit.research.speed.runner import Ratio, Runner
from stylo_audit.research.speed.scratch import Scratch

_IMPORTS = "import numpy, pygit2, tree_sitter_python"
_OTHER = "the other installation"


class Speed(Struct, frozen=True):
    commits: int
    cores: int
    ratios: list[Ratio]
    cache_bytes: int
    splitter_share: float | None
    """Of the cold scan's CPU time. None where workers are not forked, and so cannot be timed."""


def measure(
    path: Path,
    rounds: int,
    audit: bool,
    everything: bool,
    beside: Path | None,
    say: Callable[[str], None],
) -> Speed:
    """`beside` is the command of another installation, which does each job right after this one."""
    with tempfile.TemporaryDirectory(prefix="stylo-audit-speed-") as name:
        folder = Path(name)
        scratch = Scratch(Repo(path), folder / "clone")
        runner = Runner(scratch, folder, say)
        other = None
        if beside:
            other = Runner(scratch, folder / "other", say, (str(beside.absolute()),))
        commits, log = scratch.count("HEAD"), folder / "splitter.log"
        timed = replace(runner, program=(sys.executable, "-m", timed_splitter.__name__, str(log)))
        for each in filter(None, (runner, other)):
            each.run(*each.program, "--version")

        say("git log -p")
        patches = "git log -p --no-merges", runner.run("git", "log", "-p", "--no-merges")
        ratios, costs = [], {}
        for job in _jobs(scratch, audit):
            say(job.what)
            is_scan = job.arguments == ("scan",)
            costs[job.cache] = (timed if is_scan else runner).tool(*job.arguments, cache=job.cache)
            ratios.append(Ratio.of(job.what, costs[job.cache], *patches, job.target))
            if other:
                theirs = other.tool(*job.arguments, cache=job.cache)
                ratios.append(Ratio.of(job.what, costs[job.cache], _OTHER, theirs))
        cache_bytes = sum(x.stat().st_size for x in (folder / "cache").rglob("*") if x.is_file())
        share = None
        if sys.platform == "linux":
            share = sum(map(float, log.read_text().split())) / costs["cache"].cpu_seconds
        if everything:
            say("other interfaces")
            ratios += interfaces.measure(runner)
        say("hook")
        ratios += _hook(runner, other, rounds)
        return Speed(commits, cores(), ratios, cache_bytes, share)


class _Job(NamedTuple):
    what: str
    arguments: tuple[str, ...]
    cache: str
    """Each has its own, and so starts cold. The scan's stays in use for the warm commands."""
    target: float
    """As a ratio to `git log -p`."""


def _jobs(scratch: Scratch, audit: bool) -> Iterator[_Job]:
    tip = int(scratch.git("log", "-1", "--format=%ct"))
    since = (datetime.fromtimestamp(tip, UTC) - timedelta(weeks=1)).isoformat()
    yield _Job("cold audit of a week", ("audit", "--since", since), "cache-of-week", 1.5)
    base = scratch.behind("HEAD", 3)
    three = scratch.git("rev-list", "-3", "--no-merges", f"{base}..HEAD").split()
    arguments = "check", "--trusted", base, *three
    yield _Job("cold check of 3 commits", arguments, "cache-of-check", 0.5)
    if audit:
        yield _Job("cold audit", ("audit",), "cache-of-audit", 5)
    yield _Job("cold scan", ("scan",), "cache", 2.5)


def _hook(runner: Runner, other: Runner | None, rounds: int) -> list[Ratio]:
    """Each round commits, checks the next change, and runs the baselines."""
    runner.scratch.stage()
    for each in filter(None, (runner, other)):
        each.tool("check", "--staged")
    hooks, imports, theirs = [], [], []
    for _ in range(rounds):
        runner.scratch.commit()
        runner.scratch.stage()
        hooks.append(runner.tool("check", "--staged"))
        imports.append(runner.run(sys.executable, "-c", _IMPORTS))
        theirs += [other.tool("check", "--staged")] if other else []
    typical, slowest = "warm hook, median", f"warm hook, slowest of {rounds}"
    ratios = [
        Ratio.of(typical, _typical(hooks), "imports", _typical(imports), 1.9),
        Ratio.of(slowest, max(hooks), "imports", _typical(imports), 3.5),
    ]
    if other:
        ratios.append(Ratio.of(typical, _typical(hooks), _OTHER, _typical(theirs)))
        ratios.append(Ratio.of(slowest, max(hooks), _OTHER, max(theirs)))
    return ratios


def _typical(costs: list[meter.Cost]) -> meter.Cost:
    seconds, cpu_seconds, peaks = zip(*costs, strict=True)
    return meter.Cost(median(seconds), median(cpu_seconds), max(peaks))
