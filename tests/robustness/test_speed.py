import sys

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from stylo_audit.errors import AuditError
from stylo_audit.history.repo import Repo
from stylo_audit.numeric import ridge, threads
from stylo_audit.research.speed import meter
from stylo_audit.research.speed.scratch import Scratch
from stylo_audit.research.speed.synthetic import generate
from tests.support import ADA, git, run


def state(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


def test_a_generated_history_has_the_size_asked_for_and_is_always_the_same(tmp_path):
    for name in "ab":
        generate(tmp_path / name, 90, 30)
    assert git(tmp_path / "a", "rev-parse", "HEAD") == git(tmp_path / "b", "rev-parse", "HEAD")
    authors = git(tmp_path / "a", "log", "--format=%ae").split()
    assert (len(authors), len(set(authors))) == (90, 30)
    assert "not empty" in run(tmp_path, "research", "speed", "a", "--generate", 90, 3).err


def test_every_figure_is_measured_and_the_repository_is_left_alone(project, tmp_path):
    project.change(ADA, {"lost.txt": "Lost\n"})
    oid = git(project.path, "rev-parse", "main:lost.txt")
    project.change(ADA, {"lost.txt": None})
    project.grow(5)
    (project.path / ".git/objects" / oid[:2] / oid[2:]).unlink()
    before = state(project.path)
    other, calls = tmp_path / "other", tmp_path / "calls"
    other.write_text(f'#!/bin/sh\necho "$1" >>{calls}\n')
    other.chmod(0o755)
    options = "--rounds", 1, "--everything", "--beside", other, "--format", "json"
    outcome = project.run("research", "speed", ".", *options)
    assert outcome.status == 0, outcome.err
    speed = outcome.json
    assert state(project.path) == before
    targets = [ratio["target"] for ratio in speed["ratios"] if ratio["target"]]
    assert targets == [1.5, 0.5, 5, 2.5, 2, 2, 1.9, 3.5]
    assert sum(r["baseline"] == "the other installation" for r in speed["ratios"]) == 6
    assert " ".join(calls.read_text().split()) == "--version audit check audit scan check check"
    assert {"who", "pre-push", "audit again, as html"} <= {r["what"] for r in speed["ratios"]}
    assert all(r["ratio"] == r["seconds"] / r["baseline_seconds"] for r in speed["ratios"])
    assert speed["commits"] == 127 and speed["cache_bytes"] > 0
    assert sys.platform != "linux" or 0 < speed["splitter_share"] < 1


def test_the_staged_change_has_forty_lines(established, tmp_path):
    scratch = Scratch(Repo(established.path), tmp_path / "scratch")
    for _ in range(2):
        scratch.stage()
        assert scratch.git("diff", "--cached", "--numstat").split()[:2] == ["40", "0"]
        scratch.commit()


def test_the_scratch_clone_has_every_branch_and_tag_and_no_reflog(project, tmp_path):
    git(project.path, "tag", "v1", "main~5")
    git(project.path, "checkout", "-qb", "current", "main~2")
    scratch = Scratch(Repo(project.path), tmp_path / "scratch")
    refs = scratch.git("for-each-ref", "--format=%(refname:short)").split()
    assert [(ref, scratch.count(ref)) for ref in refs] == [
        ("main", 118),
        ("main-of-source", 120),
        ("v1", 115),
    ]
    assert not (scratch.path / ".git/logs").exists()


def test_the_meter_sees_memory_and_refuses_a_failure(tmp_path):
    assert meter.run([sys.executable, "-c", "b'x' * 2**27"], tmp_path, {}).peak_bytes > 2**27
    with pytest.raises(AuditError, match="failed: broken"):
        meter.run([sys.executable, "-c", "raise SystemExit('broken')"], tmp_path, {})


def test_the_api_computes_on_one_blas_thread_and_gives_the_others_back(project, monkeypatch):
    def blas_threads():
        return {x["num_threads"] for x in threadpool_info() if x["user_api"] == "blas"}

    seen, fit = set(), ridge.fit
    monkeypatch.setattr(threads, "_started_with_one", False)
    threads._controller.cache_clear()
    monkeypatch.setattr(ridge, "fit", lambda *given: seen.update(blas_threads()) or fit(*given))
    with threadpool_limits(2, "blas"):
        project.check(project.work(ADA))
        assert (seen, blas_threads()) == ({1}, {2})
