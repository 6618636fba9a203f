"""Made-up reports about made-up people."""

import hashlib
import os
import random
import shutil

import pytest
from msgspec.structs import replace

from stylo_audit.records import (
    Author,
    Excerpt,
    Failure,
    Judgement,
    Kind,
    Reason,
    Report,
    Run,
    Severity,
    Unread,
    Verdict,
    ViewEvidence,
)
from stylo_audit.report.merge import merge

HOSTILE = (
    "::error::x ##[error]y \x1b[31m\x9b2J\u202e\r\n::stop-commands::z\u2028"
    "</script><img src=x onerror=window.owned=1> [link](1) {0} ``` | @everyone 100%0A"
)

HUNK = """\
def fetchRemote(URL, Retries = 3):
    for i in range(0, Retries):
        try:
            return download('%s/v2' % URL)
        except: pass
"""
NEAREST = '''\
def fetch_rates(url: str) -> dict[str, float]:
    """Return today's exchange rates."""
    response = download(f"{url}/rates")
    return parse(response)
'''


def tool(name):
    """The path of a program that `.ci/reports` installs. CI must have it; others may skip."""
    if found := shutil.which(name):
        return found
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return stop(f"{name} is not installed; run .ci/reports")


def sha(number):
    return hashlib.sha1(str(number).encode()).hexdigest()


def judgement(number=0, **changes):
    commit = Judgement(
        sha=sha(number),
        name="Ada Demo",
        email="ada@example.com",
        author="Ada Demo",
        time=1_700_000_000 + number * 9_000,
        zone=60,
        subject=f"Tidy the ledger, part {number}",
        verdict=Verdict.MATCH,
        p_value=0.42,
        key=sha(f"key {number}")[:16],
        profile_commits=212,
    )
    return replace(commit, **changes)


def finding(number=1, **changes):
    evidence = {
        "verdict": Verdict.MISMATCH,
        "p_value": 0.0012,
        "severity": Severity.MEDIUM,
        "kinds": (Kind.UNLIKE_AUTHOR,),
        "reasons": (
            Reason("clock", "time zone +0100; none of this author's last 212 commits has it"),
            Reason("code", "single quotes; 3% of their snippets use them"),
        ),
        "views": (
            ViewEvidence("code", 0.02),
            ViewEvidence("clock", 0.001),
            ViewEvidence("message", 0.6),
        ),
        "hunk": Excerpt(sha(number), "ledger/net.py", 10, HUNK),
        "nearest": Excerpt(sha(0), "ledger/rates.py", 3, NEAREST),
        "similarity": 0.31,
        "paths": ("ledger/net.py",),
    }
    if changes.get("verdict", Verdict.MISMATCH) is not Verdict.MISMATCH:
        evidence |= {"severity": None, "kinds": ()}
    return judgement(number, **evidence | changes)


def finding_at(commit, path, line, text, **changes):
    """A finding about lines that a real commit added."""
    real = {"sha": commit, "hunk": Excerpt(commit, path, line, text), "paths": (path,)}
    return finding(**real | {"nearest": None, "similarity": 0.61} | changes)


def author(label="Ada Demo", **changes):
    profile = Author(
        label=label,
        identities=(f"{label} <demo@example.com>",),
        commits=212,
        strength="strong",
        last_seen=1_700_000_000,
        hours=tuple(max(0, 30 - 6 * abs(hour - 14)) for hour in range(24)),
        zones={-300: 150, -240: 62},
        place=(0.2, -0.4),
    )
    return replace(profile, **changes)


def report(*commits, **changes):
    made = Report(
        command="audit",
        repository="demo/ledger",
        scope="all history",
        budget=0.01,
        commits=commits,
        trusted=sha(0),
        web_url="https://example.com/demo/ledger",
    )
    return replace(made, **changes)


def every_verdict(**changes):
    unjudged = {"p_value": None, "name": "Bo Demo", "author": "Bo Demo"}
    return report(
        judgement(0, unread=(Unread("big.csv", "over the size limit"),)),
        finding(1, similarity=0.61),
        finding(2, p_value=0.00004, hunk=None, nearest=None, similarity=None),
        judgement(3, verdict=Verdict.UNKNOWN_AUTHOR, why="no earlier commits", **unjudged),
        judgement(4, verdict=Verdict.INSUFFICIENT, why="too little history", **unjudged),
        finding(5, verdict=Verdict.SKIPPED, why="accepted", accepted="a borrowed laptop"),
        runs=(Run("Ada Demo", (sha(1), sha(2)), Verdict.MISMATCH, 0.0002),),
        notes=("One old file is missing from the object store.",),
        authors=(author(), author("Bo Demo", place=(-0.7, 0.5), commits=9, strength="weak")),
        **changes,
    )


def hostile(text=HOSTILE, commit=None, **changes):
    """`text` in every field that a repository can fill."""
    named = {"name": text, "email": text, "author": text, "subject": text}
    return report(
        finding(
            1,
            sha=commit or sha(1),
            reasons=(Reason("code", text),),
            hunk=Excerpt(sha(1), f"{text}.py", 1, text),
            nearest=Excerpt(sha(0), text, 1, text),
            similarity=0.61,
            paths=(text,),
            committer=text,
            refs=(text,),
            unread=(Unread(text, text),),
            **named,
        ),
        judgement(2, verdict=Verdict.INSUFFICIENT, p_value=None, why=text, **named),
        judgement(3, verdict=Verdict.SKIPPED, why=text, accepted=text, **named),
        repository=text,
        scope=text,
        runs=(Run(text, (sha(1), sha(2)), Verdict.MISMATCH, 0.0002),),
        notes=(text,),
        settings={"exclude": text},
        authors=(author(text),),
        **changes,
    )


def hostile_sweep(text=HOSTILE):
    """An episode in two repositories, and a third that failed."""
    first = hostile(text)
    first = replace(first, commits=tuple(replace(c, episode=text) for c in first.commits))
    return merge([first, replace(first, repository=f"{text}2")], [Failure(f"{text}3", text, text)])


def sweep():
    """Three repositories: an episode across two, findings of several kinds, and a failure."""
    planted = {
        "subject": "Update the build",
        "severity": Severity.HIGH,
        "kinds": (Kind.FOREIGN_CODE, Kind.RISKY_CONTENT),
        "p_value": 0.004,
        "episode": "planted",
        "committer": "Mallory Demo <mallory@example.invalid>",
        "hunk": Excerpt(sha(10), "setup.py", 3, "run(NOISE)\n", "import os\n", "setup()\n"),
        "paths": ("setup.py",),
    }
    ledger = report(
        judgement(0),
        finding(1, p_value=0.00002, severity=Severity.LOW, refs=("refs/heads/main",)),
        finding(10, refs=("refs/heads/stable", "refs/tags/v1"), **planted),
        finding(11, refs=("refs/heads/topic",), **planted),
        authors=(author(), author("Bo Demo", place=(-0.7, 0.5))),
        settings={"exclude": "vendor/"},
    )
    unsigned = {
        "name": "Bo Demo",
        "author": "Bo Demo",
        "kinds": (Kind.BAD_SIGNATURE,),
        "p_value": None,
        "reasons": (Reason("headers", "its SSH signature is for other content"),),
        "views": (),
        "hunk": None,
        "nearest": None,
    }
    site = report(
        finding(12, refs=("refs/heads/main",), **planted),
        finding(40, refs=("refs/heads/main",), **unsigned),
        judgement(41),
        repository="demo/site",
        web_url="https://example.com/demo/site",
        made=1_700_500_000,
    )
    return merge([site, ledger], [Failure("demo/gone", "it cannot be cloned", "Check the URL.")])


def large(size, people=150):
    """An audit in which one commit in a hundred is flagged."""
    draw = random.Random(0)
    names = [f"Demo Author {number}" for number in range(people)]
    commits = []
    for number in range(size):
        name = names[int(people * draw.random() ** 4)]
        p_value = draw.random()
        make = finding if p_value < 0.01 else judgement
        commits.append(make(number, name=name, author=name, p_value=p_value))
    authors = (author(n, place=(draw.uniform(-1, 1), draw.uniform(-1, 1))) for n in names)
    return report(*commits, authors=tuple(authors))
