"""Checks what a finding says about its commit's headers, and about the commits just before it."""

import re
from datetime import UTC, datetime

from stylo_audit.history.repo import Repo
from stylo_audit.research.verdict.diffs import Diff
from stylo_audit.research.verdict.log import Logged, git, log, logged

_DAY = 86_400


def holds(repo: Repo, commit: Logged, own: list[Logged], text: str) -> bool | None:
    """`own` has the author's earlier commits. None if the sentence is about something else."""
    if said := re.match(r"it was committed by (.*); none of the [\d,]+ \w+ commits", text):
        return said[1] == commit.committer
    if text.startswith("it was committed over half a year after writing, which"):
        return int(commit.committed) - int(commit.authored) >= 180 * _DAY
    if said := re.match(r"it was committed (\d+) days before its parent", text):
        parents = log(repo, "--no-walk", *commit.parents.split()).values()
        gaps = {(int(parent.committed) - int(commit.committed)) // _DAY for parent in parents}
        return int(said[1]) in gaps
    if said := re.search(r"a long absence, which began on ([\d-]+)", text):
        return _is_absence(said[1], [*own, commit])
    if said := re.match(r"the (?:name|address) (?:is|resembles) that of (.*? <.*?>)", text):
        is_known = bool(git(repo, "log", "-1", "--all", "-F", f"--author={said[1]}"))
        return is_known and said[1] != commit.author
    if said := re.match(r"it ends a run of (\d+) commits under this name, from (\w+)", text):
        between = git(repo, "rev-list", "--ancestry-path", f"{said[2]}..{commit.sha}").split()
        return len(between) + 1 >= int(said[1])
    if said := re.search(r"commit (\w+), a high finding", text):
        first = logged(repo, said[1])
        if text.endswith("time zone"):
            return first.local.utcoffset() == commit.local.utcoffset()
        return not set(Diff(repo, first.sha).paths).isdisjoint(Diff(repo, commit.sha).paths)
    return None


def _is_absence(day: str, commits: list[Logged]) -> bool:
    """Whether one of the commits is of that day, and the next is half a year later or more."""
    times = [int(commit.authored) for commit in commits]
    last = [time for time in times if f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d}" == day]
    return bool(last) and not any(0 < time - max(last) < 180 * _DAY for time in times[:-1])
