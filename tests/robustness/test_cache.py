"""Whatever befalls the cache, the whole JSON report is that of a run with no cache."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from random import Random
from unittest.mock import Mock

import pytest

from stylo_audit.errors import AuditError
from stylo_audit.profiles import store, traces, workers
from stylo_audit.research.speed.synthetic import generate
from tests.robustness.tools import capped, linux_only, unavailable
from tests.support import ADA, BEN, CLEO, TOOL, git, run

AUDIT = ("audit", "--format", "json")
COMMANDS = (AUDIT, ("check", "HEAD~3..", "--format", "json"), ("check", "--staged", *AUDIT[1:]))


def reports(project):
    outcomes = [project.run(*command) for command in COMMANDS]
    assert all(outcome.status in (0, 1) for outcome in outcomes), outcomes
    return outcomes


def cold(project, tmp_path):
    outcomes = []
    for command in COMMANDS:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("STYLO_AUDIT_CACHE", str(tmp_path / "cold"))
            outcomes.append(project.run(*command))
        shutil.rmtree(tmp_path / "cold")
    return outcomes


@pytest.fixture
def staged(origin, tmp_path, monkeypatch):
    project = origin.copy(tmp_path / "project")
    monkeypatch.setenv("GIT_AUTHOR_DATE", project.stage(BEN)[1])
    return project


def cache_of(project):
    return store.Store.open(project.path / ".git").folder


def test_a_second_scan_reads_only_new_commits(project, tmp_path):
    project.grow(5)
    assert [project.auditor().scan().read for _ in range(2)] == [5, 0]


def scribbled(data, rng):
    data = bytearray(data)
    for _ in range(30):
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    return data


DAMAGE = {
    "emptied": lambda data, rng: b"",
    "cut short": lambda data, rng: data[: len(data) // 2],
    "overwritten": lambda data, rng: rng.randbytes(len(data)),
    "zeroed inside": lambda data, rng: data[:20_000] + bytes(30_000) + data[50_000:],
    "bits flipped": scribbled,
    "schema garbled": lambda data, rng: data.replace(b"CREATE TABLE", b"CREATE \xff\xfeBLE"),
    "columns renamed": lambda data, rng: data.replace(b"value BLOB", b"other BLOB"),
}


def test_a_damaged_cache_changes_nothing_and_mends_itself(staged, tmp_path):
    expected = cold(staged, tmp_path)
    assert reports(staged) == expected
    for name, damage in DAMAGE.items():
        for file in cache_of(staged).iterdir():
            file.write_bytes(damage(file.read_bytes(), Random(0)))
        assert reports(staged) == expected, name
    assert staged.auditor().scan().read == 0


def test_values_under_the_wrong_keys_and_a_cache_of_another_version(staged, tmp_path, monkeypatch):
    expected = reports(staged)
    (file,) = cache_of(staged).glob("*.sqlite")
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE cache SET (sum, value) = (SELECT sum, value FROM cache LIMIT 1)")
    assert reports(staged) == expected
    monkeypatch.setattr(store, "build_id", lambda: "another")
    assert staged.auditor().scan().read == 124 and file.exists()


def test_rewritten_history_and_changed_settings(project, tmp_path, monkeypatch):
    def check():
        project.checkout()
        monkeypatch.setenv("GIT_AUTHOR_DATE", project.stage(BEN)[1])
        assert reports(project) == cold(project, tmp_path)

    reports(project)
    git(project.path, "update-ref", "refs/heads/main", "main~70")
    project.grow(33)
    git(project.path, "reflog", "expire", "--expire=now", "--all")
    project.checkout()
    git(project.path, "gc", "-q", "--prune=now")
    (project.path / ".git/stylo-audit/refs.json").unlink()  # it would tell of the rewrite
    project = type(project)(project.path, seed=3)
    check()
    project.change(ADA, {".mailmap": f"{BEN.name} <{BEN.email}> <{CLEO.email}>\n"})
    project.change(ADA, {".stylo-audit.toml": f"exclude = ['{ADA.folder}/[ip]*']\n"})
    project.grow(3)
    check()


@linux_only
@pytest.mark.parametrize("room", [0, 200_000])
def test_a_full_disk(clone, room):
    path = clone()
    full = capped(path, *AUDIT, FSIZE=room)
    assert full.status == 1 and full == run(path, *AUDIT)


def test_a_read_only_git_directory(clone, tmp_path, monkeypatch):
    expected, path = run(clone(), *AUDIT), tmp_path / "clone"
    shutil.rmtree(path / ".git/stylo-audit")
    subprocess.run(["chmod", "-R", "a-w", path / ".git"], check=True)
    mortal = []
    if os.geteuid() == 0:  # root heeds permissions only without these powers
        mortal = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
        if not shutil.which("setpriv"):
            unavailable("as root this needs setpriv")
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    done = subprocess.run([*mortal, *TOOL, *AUDIT], cwd=path, capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", path / ".git"], check=True)
    assert (done.returncode, done.stdout, done.stderr) == expected
    assert not (path / ".git/stylo-audit").exists() and not any(temporary.iterdir())


@pytest.fixture(scope="module")
def long_history(tmp_path_factory):
    """Enough commits for a scan to use several processes, and its report."""
    path = tmp_path_factory.mktemp("long") / "repository"
    generate(path, 600, 12)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STYLO_AUDIT_CACHE", str(path.with_name("cache")))
        patch.setattr(workers, "cores", lambda: 1)
        return path, run(path, *AUDIT)


@pytest.fixture
def long(long_history, tmp_path, monkeypatch):
    monkeypatch.setenv("STYLO_AUDIT_CACHE", str(tmp_path / "cache"))
    return long_history


def test_two_runs_at_once(long):
    path, expected = long
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    for process in [subprocess.Popen([*TOOL, *AUDIT], cwd=path, **pipes) for _ in range(2)]:
        out, err = process.communicate()
        assert (process.returncode, out, err) == expected


# The command line on two workers. It stops for good once it has read a batch of commits.
HELD = """
import sys, time
from stylo_audit import Auditor, cli
from stylo_audit.cli import options
from stylo_audit.profiles import workers

def hold(label, done, total):
    if done > 1:
        print("under way", flush=True)
        time.sleep(600)

workers.cores = lambda: 2
options.open_auditor = lambda **settings: Auditor(progress=hold, **settings)
cli.main()
"""


@linux_only
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_scan_leaves_no_worker_and_the_next_one_resumes(long, sent):
    path, expected = long
    with subprocess.Popen(
        [sys.executable, "-c", HELD, "scan"],
        cwd=path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"under way\n"
        assert (
            len(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()) == 2
        )
        # A terminal sends Ctrl-C to the whole group. A kill may hit the parent alone.
        (os.killpg if sent == signal.SIGINT else os.kill)(process.pid, sent)
        _, said = process.communicate(timeout=120)  # this ends once every worker has
    if sent == signal.SIGINT:
        assert process.returncode == 130 and said.strip().startswith(b"Interrupted.")
        assert b"Traceback" not in said
    assert run(path, "scan", *AUDIT[1:]).json["read"] <= 600 - traces._BATCH
    assert run(path, *AUDIT) == expected


def test_a_kill_in_the_middle_of_a_write(staged):
    expected = reports(staged)
    (file,) = cache_of(staged).glob("*.sqlite")
    script = (
        "import os, sqlite3, sys; c = sqlite3.connect(sys.argv[1]);"
        "c.execute('PRAGMA cache_size = 1');"
        "c.execute('UPDATE cache SET value = zeroblob(9000)'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, file], check=True)
    assert file.with_name(f"{file.name}-journal").exists()
    assert staged.auditor().scan().read == 0
    assert reports(staged) == expected


@linux_only
def test_a_worker_that_dies_is_an_error_with_a_cure(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 2)
    with pytest.raises(AuditError, match="Run the command again"):
        list(workers.run_all(os._exit, [1] * 4, "Dying", None))


def test_without_semaphores_the_work_is_done_in_one_process(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr("multiprocessing.synchronize.SemLock.__init__", Mock(side_effect=OSError))
    assert list(workers.run_all(lambda _: os.getpid(), range(4), "Work", None)) == [os.getpid()] * 4


def test_spawned_workers_import_nothing_from_the_checkout(tmp_path):
    for name in ("signal", "struct", "pickle", "click"):
        (tmp_path / f"{name}.py").write_text("print('imported from the checkout')\n")
    (tmp_path / "outside").mkdir()
    (script := tmp_path / "outside/spawn.py").write_text(
        "import multiprocessing\n"
        "from stylo_audit.profiles import workers\n"
        "if __name__ == '__main__':\n"
        "    spawn = multiprocessing.get_context('spawn')\n"
        "    multiprocessing.get_context = lambda *_: spawn\n"
        "    print(*workers.run_all(abs, [-1, -2], 'Work', None, workers=2))\n"
    )
    for command, expected in (([sys.executable, script], "1 2"), ([*TOOL, "--version"], "stylo")):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.stdout.startswith(expected) and "checkout" not in done.stdout


@pytest.mark.parametrize(("gigabytes", "fitting"), [(0.5, 1), (2, 2), (4, 5), (64, 8)])
def test_the_workers_fit_a_containers_memory(tmp_path, monkeypatch, gigabytes, fitting):
    (tmp_path / "limit").write_text(f"{int(gigabytes * 2**30)}\n")
    (tmp_path / "none").write_text("max\n")
    monkeypatch.setattr(workers, "_MEMORY_LIMITS", (tmp_path / "none", tmp_path / "limit"))
    monkeypatch.setattr(workers, "cores", lambda: 32)
    monkeypatch.setattr(os, "sysconf", lambda _: 2**20)
    assert workers.capacity() == fitting
    monkeypatch.setenv("STYLO_AUDIT_WORKERS", "3")
    assert workers.capacity() == 3
