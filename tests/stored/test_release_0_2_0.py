"""What release 0.2.0 wrote still counts. These tests use nothing but the command line."""

import hashlib
import json
import re
import shutil
import time

import pytest

from tests.stored import scene
from tests.stored.scene import ACCEPTED, CONFIG, STORED, stored
from tests.support import ADA, BEN, Project, git

OLD = json.loads(stored("report.json"))


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    start = Project(tmp_path_factory.mktemp("start") / "project")
    start.grow(120)
    start.checkout()
    project = start.copy(tmp_path_factory.mktemp("stored") / "project")
    shas = scene.play(project, lambda *_: stored(ACCEPTED))
    assert project.tip == OLD["trusted"], "the made-up history is no longer that of these files"
    project.checkout()
    return project, shas, audit(project)


@pytest.fixture
def project(played, tmp_path):
    return played[0].copy(tmp_path / "project")


def audit(project, *options):
    outcome = project.run("audit", "--format", "json", *options)
    assert outcome.status in (0, 1), outcome.err
    return outcome.json


def accepted(report):
    return {c["sha"]: c["accepted"] for c in report["commits"] if c.get("accepted")}


def findings(report, kind=None):
    flagged = (c for c in report["commits"] if c["verdict"] == "mismatch")
    return {c["sha"] for c in flagged if kind in (None, *c["kinds"])}


def test_the_same_settings_are_in_force(played):
    settings = played[2]["settings"]
    assert settings == OLD["settings"]
    assert "reviewed/" in settings["exclude"] and "unreviewed/" not in settings["exclude"]


def test_the_settings_also_serve_from_outside(project):
    settings = audit(project, "--config", STORED / CONFIG[1:])["settings"]
    assert settings == OLD["settings"] | {"exclude": "locale/, *.svg, !logo.svg"}


def test_accepted_findings_baselines_and_squashes_stay_quiet_and_the_others_do_not(played):
    _, shas, report = played
    assert len(accepted(OLD)) == 9
    assert accepted(report) == accepted(OLD)
    assert findings(report) >= {shas["open style"], shas["open identity"]}
    assert findings(report).isdisjoint(accepted(OLD))


def test_an_entry_is_added_after_the_old_ones(played, project):
    sha = played[1]["open style"]
    assert project.run("accept", sha, "--reason", "Looked at last").status == 0
    file = (project.path / ACCEPTED).read_bytes()
    assert file.startswith(stored(ACCEPTED))
    project.change(ADA, {ACCEPTED: file}, ADA.work(project.rng)[2])
    assert accepted(audit(project)) == accepted(OLD) | {sha: "Looked at last"}


def test_an_old_report_says_what_is_not_new(project):
    forged = project.work(BEN, claimed=ADA)
    new = findings(audit(project, "--new-since", STORED / "report.json"))
    assert len(findings(OLD)) == 2
    assert forged in new and new.isdisjoint(findings(OLD))


def folder_name(location):
    """As that release named the folders of a shared cache."""
    last = re.findall(r"[A-Za-z0-9_-]+", str(location).removesuffix(".git"))[-2:]
    return f"{'-'.join(last)[-40:]}-{hashlib.sha256(str(location).encode()).hexdigest()[:12]}"


@pytest.mark.parametrize("place", ["git directory", "shared cache", "mirror"])
def test_the_memory_of_refs_still_shows_moved_tags(project, tmp_path, monkeypatch, place):
    own, cache = project.path / ".git", tmp_path / "cache/stylo-audit-cache"
    file, arguments = own / "stylo-audit/refs.json", []
    if place != "git directory":
        monkeypatch.setenv("STYLO_AUDIT_CACHE", str(cache.parent))
        if place == "mirror":
            arguments = [project.path.as_uri()]
        home = cache / folder_name(arguments[0] if arguments else own)
        clone = home / "mirror/project.git" if arguments else own
        file = home / f"refs-{folder_name(clone)}.json"
        shutil.copytree(own / "stylo-audit", home)  # only to save time
        (home / "refs.json").unlink(missing_ok=True)
    # Moves are forgotten after 90 days, so these are dated today.
    file.write_bytes(re.sub(rb"\[\d{10},", b"[%d," % time.time(), stored("refs.json")))

    scene.tag(project, "v1.0.0", 55)  # that release saw this move,
    scene.tag(project, "v1.1.0", 45)  # and this one came after it
    moved = set(git(project.path, "rev-parse", "v1.0.0", "v1.1.0").split())
    assert findings(audit(project, *arguments), "rewritten-history") == moved
