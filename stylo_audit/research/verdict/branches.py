"""Commits of pull requests as they were before a forge squashed them, honest and forged."""

import dataclasses
import random
import re
from collections.abc import Iterator

from stylo_audit.analyses.forgeries import Specimen, with_forgeries
from stylo_audit.history.commits import Commit
from stylo_audit.history.repo import Repo
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.profiles.traces import Traces
from stylo_audit.tuning import MIN_PROFILE

_NUMBER = re.compile(r"\(#(\d+)\)$")
_MERGED = re.compile(r"Merge pull request #(\d+) ")
_LONGEST = 10


def heads(repo: Repo) -> dict[str, str]:
    """The last commit of each pull request that the clone has a ref for, by its number."""
    listed = repo.git("for-each-ref", "--format=%(refname) %(objectname)", "refs/pull/*/head")
    return {line.split("/")[2]: line.split()[1] for line in listed.splitlines()}


def merged(repo: Repo, tip: str) -> list[tuple[str, str]]:
    """What each pull request by a person landed on, and its last commit. The newest is first."""
    requests, found = heads(repo), []
    log = repo.git("log", "--first-parent", "--min-parents=1", "--format=%P%x00%an%x00%s", tip)
    for parents, author, subject in (line.split("\0", 2) for line in log.split("\n") if line):
        number = _NUMBER.search(subject) or _MERGED.match(subject)
        if number and number[1] in requests and "bot" not in f"{author} {subject}".lower():
            found.append((parents.split()[0], requests[number[1]]))
    return found


def cases(
    timeline: Timeline,
    traces: Traces,
    span: range,
    requests: dict[str, str],
    most: int,
    rng: random.Random,
) -> Iterator[Specimen]:
    """One commit of each of some pull requests that landed in `span`, with its forgeries."""
    squashed = [
        (position, requests[number[1]])
        for position in span
        if (number := _NUMBER.search(traces.commit(timeline.lineage.sha(position)).subject))
        if number[1] in requests
    ]
    chosen = [
        (position, rng.choice(commits))
        for position, head in rng.sample(squashed, min(len(squashed), most))
        if (commits := list(_own_commits(timeline, traces, head)))
    ]
    found = zip(chosen, traces.get([commit.sha for _, commit in chosen]), strict=True)
    work = [(p, timeline.claim(commit, p), t) for (p, commit), t in found if t.content.added]
    for _, claim, honest in work:
        if others := [(p, trace) for p, other, trace in work if other.person != claim.person]:
            position, source = rng.choice(others)
            cut = min(claim.cut, position)
            commits_before = len(timeline.commits_of(claim.person, cut))
            if commits_before >= MIN_PROFILE:
                claim = dataclasses.replace(claim, cut=cut, commits=commits_before, on_branch=True)
                yield from with_forgeries(traces, honest, source, claim)


def _own_commits(timeline: Timeline, traces: Traces, sha: str) -> Iterator[Commit]:
    for _ in range(_LONGEST):
        if timeline.lineage.position(sha) is not None or not (commit := traces.commit(sha)).parents:
            return
        if len(commit.parents) == 1:
            yield commit
        sha = commit.parents[0]
