"""The formats on what the auditor really returns."""

import json
import re
import shlex
import shutil

from stylo_audit.complete import complete
from stylo_audit.report import FORMATS, render, saved
from tests.support import ADA, BEN, git


def test_a_saved_audit_renders_without_its_repository(project):
    forged = project.work(BEN, claimed=ADA)
    project.checkout()
    auditor = project.auditor()
    whole = complete(auditor, auditor.audit(), FORMATS)
    [finding] = [commit for commit in whole.findings if commit.sha == forged]
    lines = (project.path / finding.spot.path).read_text().split("\n")
    added = git(project.path, "show", forged).split("\n")
    data = saved.dumps(whole)
    shutil.rmtree(project.path)

    for format in FORMATS:
        text = render(saved.loads(data), format)
        assert forged[:10] in text and text == render(whole, format)

    [run] = json.loads(render(whole, "sarif"))["runs"]
    [result] = [result for result in run["results"] if result["properties"]["commit"] == forged]
    line = lines[result["locations"][0]["physicalLocation"]["region"]["startLine"] - 1]
    assert finding.spot.survived and line.strip()
    assert f"+{line}" in added

    [claimed] = [author for author in whole.authors if author.label == finding.author]
    assert claimed.zones and finding.zone not in claimed.zones


def test_the_printed_command_needs_a_reason_and_then_accepts_the_episode(project):
    base = project.tip
    forged = [project.work(BEN, claimed=ADA) for _ in range(2)]
    project.checkout()
    printed = re.findall(r"stylo-audit (accept .*)", project.run("check", f"{base}..main").out)
    for command in map(shlex.split, printed):
        assert project.run(*command).status == 2
        assert project.run(*command[:-1], "Ada confirmed it by phone").status == 0
    accepted = (project.path / ".stylo-audit-accepted.toml").read_text()
    assert all(sha in accepted for sha in forged)
