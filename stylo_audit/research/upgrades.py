"""Measures how many real upgrades, from one release to the next, `deps` would stop."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from stylo_audit.history.address import Address
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.records import Judgement, Spot
from stylo_audit.research.corpus import Source
from stylo_audit.upgrades.addresses import Upstream
from stylo_audit.upgrades.pins import Pin
from stylo_audit.upgrades.remote import RemoteRefs
from stylo_audit.upgrades.upstream import PinChecker, Question

_RELEASE = re.compile(r"(?:v|release-)?(\d+)\.(\d+)\.(\d+)(?:-stable)?")


class Upgrade(NamedTuple):
    name: str
    commits: int
    findings: list[Judgement]
    is_checked: bool


def upgrades_of(source: Source, count: int, work: Path) -> list[Upgrade]:
    """The last few, in the order of their versions."""
    pipeline = Pipeline(source.path, cache=work, own_settings=False)
    repo = pipeline.repo
    found = filter(None, map(_RELEASE.fullmatch, repo.git("tag", "--list").split()))
    tags = sorted({tuple(map(int, tag.groups())): tag[0] for tag in found}.items())
    listing = RemoteRefs(Address(str(source.path)), repo.git("ls-remote", "--", str(repo.git_dir)))
    checker = PinChecker(pipeline, Upstream("github.com", source.name), listing)
    upgrades = []
    for (_, old), (_, new) in pairwise(tags[-count - 1 :]):
        pins = (Pin(source.name, tag, "", Spot("", 1, "", True)) for tag in (new, old))
        report = checker.answer([Question(next(pins), next(pins))])
        name = f"{source.name} {old}..{new}"
        upgrades.append(Upgrade(name, len(report.commits), report.findings, not report.failures))
    return upgrades
