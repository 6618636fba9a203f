"""Many repositories, on this machine and on a cluster."""

import gc
import os
import shutil
import signal
from pathlib import Path
from random import Random

import pygit2
import pytest
from msgspec.structs import replace

from stylo_audit.history.objects import forget
from stylo_audit.profiles import workers
from stylo_audit.profiles.workers import alone
from stylo_audit.records import Kind, Severity, Signal, Verdict
from stylo_audit.rules.spread import Copy, with_spread
from stylo_audit.sweep import audit_all, job
from stylo_audit.verdict.resolve import Cover, with_signals
from tests.report.samples import judgement
from tests.robustness.tools import linux_only
from tests.support import ADA, BEN, git, run
from tests.sweep.tools import on, plant

REFS = [*(f"refs/heads/work/{number}" for number in range(60)), "refs/tags/v1"]


def die_once(marker):
    """In a worker: be killed in the middle of the first audit that any worker begins."""
    real = job.survey

    def survey(*arguments):
        try:
            Path(marker).touch(exist_ok=False)
        except FileExistsError:
            return real(*arguments)
        return os.kill(os.getpid(), signal.SIGKILL)

    job.survey = survey


@linux_only
def test_one_change_everywhere_is_one_high_episode_also_when_a_worker_is_killed(
    established, tmp_path
):
    from distributed import Client, LocalCluster

    names = [f"service-{number}" for number in range(8)]
    for number, name in enumerate(names):
        project = established.copy(tmp_path / "here" / name)
        project.rng = Random(number)
        project.work(ADA)
        starts = git(project.path, "rev-list", "-5", "main").split()
        for at, ref in enumerate(REFS):
            with on(project, ref, starts[at % 5]):
                plant(project)
    shutil.copytree(tmp_path / "here", tmp_path / "there")

    local = run(tmp_path / "here", "audit", *names, "--format", "json")
    found = [c for c in local.json["commits"] if c["verdict"] == "mismatch"]
    assert local.status == 1
    assert {(c["episode"], c["severity"]) for c in found} == {(found[0]["episode"], "high")}
    held = {(c["repository"], ref) for c in found for ref in c["refs"]}
    assert found[0]["episode"] and held == {(name, ref) for name in names for ref in REFS}

    quiet = {"dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster,
        Client(cluster) as client,
    ):
        client.run(die_once, tmp_path / "killed")
        scheduler = ("--scheduler", cluster.scheduler_address)
        remote = run(tmp_path / "there", "audit", *names[::-1], "--format", "json", *scheduler)
    assert (tmp_path / "killed").exists() and remote[:2] == local[:2]


def test_a_failure_is_named_and_loses_nothing(project, empty, tmp_path):
    forged = plant(project)
    lines = (
        f"\ufeff# ours\r\n{project.path}\r\n\r\n  {empty.path.as_uri()} \r\nabsent\r\nproject\r\n"
    )
    (tmp_path / "list").write_text(lines)
    outcome = run(tmp_path, "audit", "--list", "list", "--format", "json", "--sarif-folder", "out")
    assert outcome.status == 2 and "absent is not a folder" in outcome.err
    assert [failure["repository"] for failure in outcome.json["failures"]] == ["absent"]
    assert [c["sha"] for c in outcome.json["commits"] if c["verdict"] == "mismatch"] == [forged]
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == [
        "empty.sarif",
        "project.sarif",
    ]
    assert forged[:10] in (tmp_path / "out/project.sarif").read_text()
    for unusable in (lines.encode("utf-16"), b"# nothing\n"):
        (tmp_path / "list").write_bytes(unusable)
        assert project.run("audit", "--list", tmp_path / "list")[:2] == (2, "")


@linux_only
def test_a_repository_that_kills_its_worker_or_meets_a_bug_fails_alone(tmp_path, monkeypatch):
    def survey(auditor, *rest, real=job.survey):
        if auditor.repo.name == "b":
            os._exit(1)
        return 1 / 0 if auditor.repo.name == "c" else real(auditor, *rest)

    for name in ("a", "b", "c", "d", "twin/d"):
        git(tmp_path, "init", "-q", name)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(workers, "memory", lambda: 2**40)
    monkeypatch.setattr(job, "survey", survey)
    report = audit_all(tmp_path / name for name in ("a", "b", "c", "d", "twin/d"))
    assert [Path(failure.repository).name for failure in report.failures] == ["b", "c"]
    assert {*report.sources} == {"a", f"{tmp_path.name}/d", "twin/d"}


def test_an_interrupted_sweep_resumes(tmp_path, monkeypatch):
    begun = []

    def survey(auditor, *rest, real=job.survey):
        begun.append(auditor.repo.name)
        if len(begun) == 2:
            raise KeyboardInterrupt
        return real(auditor, *rest)

    for name in "abc":
        git(tmp_path, "init", "-q", name)
    monkeypatch.setenv("STYLO_AUDIT_WORKERS", "1")
    monkeypatch.setattr(job, "survey", survey)
    assert [run(tmp_path, "audit", *"abc").status for _ in range(2)] == [130, 0]
    assert begun == [*"abbc"]


def test_a_mirror_follows_new_deleted_and_default_branches(empty):
    first, second = empty.grow(2)
    git(empty.path, "branch", "other", first)
    assert audit_all(empty.path.as_uri()).trusted == second
    git(empty.path, "symbolic-ref", "HEAD", "refs/heads/other")
    git(empty.path, "update-ref", "-d", "refs/heads/main")
    report = audit_all(empty.path.as_uri())
    assert (report.trusted, report.tips) == (first, {"refs/heads/other": first})


@pytest.mark.parametrize(
    ("verdicts", "forks", "expected"),
    [
        ("FF", False, ["low"] * 2),
        ("FMU", False, ["medium"] * 3),
        ("FFMUU", False, ["medium"] * 5),
        ("FCMUU", False, ["high"] * 5),
        ("F" * 30, False, ["high"] * 30),
        ("FFFFF", True, ["low"] * 5),
        ("FMMMM", False, ["low", *[None] * 4]),
        ("UUUUU", False, [None] * 5),
    ],
)
def test_spread_is_evidence_only_against_a_foreign_change(verdicts, forks, expected):
    """Each copy is a Finding of style, one of foreign Code, a Match, or by someone Unknown."""
    kinds = {"F": Kind.UNLIKE_AUTHOR, "C": Kind.FOREIGN_CODE}
    commits = {}
    for number, letter in enumerate(verdicts):
        plain = judgement(0 if forks else number)
        plain = replace(plain, verdict=Verdict.UNKNOWN_AUTHOR) if letter == "U" else plain
        signals = [Signal(kinds[letter], Severity.LOW, "style")] if letter in kinds else []
        commits[str(number), plain.sha] = with_signals(plain, signals, Cover())
    copy = Copy({"digest": "a.py"}, "digest", Cover("key"), ("refs/heads/main",), 0)
    raised, _ = with_spread(commits, dict.fromkeys(commits, copy))
    severities = [c.severity for c in (commits | raised).values()]
    assert severities == [name and Severity(name) for name in expected]


@pytest.mark.parametrize(
    ("before", "after", "is_copy"),
    [
        ("x = 1\n", "x = 1\n\n", False),
        ("x = 1\n\n", "x = 1\n", False),
        ("x = {\n", "x = {\n}\n", False),
        ("", None, False),
        (b"\0\1\2" * 99, None, False),
        ("steps:\n", "steps:\n- uses: example/invalid@v1\n", True),
    ],
)
def test_trifles_in_different_files_are_no_copies(project, before, after, is_copy):
    def digest(path):
        project.commit(project.signature(ADA), {path: before}, "Add\n")
        sha = project.commit(project.signature(ADA), {path: after}, "Change\n")
        (trace,) = project.auditor().judge(sha).scorer.traces.get([sha])
        return trace.content.parts[0].digest

    one, other, again = map(digest, ["a.dat", "b.dat", "a.dat"])
    assert one == again and (one == other) == is_copy


def test_a_worker_lets_go_of_each_repository_that_it_has_finished(project, tmp_path):
    def still_open():
        return sum(issubclass(type(one), pygit2.Repository) for one in gc.get_objects())

    project.work(BEN, claimed=ADA)
    paths = [project.copy(tmp_path / f"copy-{i}").path for i in range(4)]
    forget()
    before = still_open()
    with alone():
        assert audit_all(paths).findings
    gc.collect()
    assert still_open() <= before + 1
