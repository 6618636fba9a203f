"""Spreads jobs over as many cores as memory allows, and reports progress."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from stylo_audit.errors import AuditError
from stylo_audit.languages import isolation
from stylo_audit.numeric.threads import one_thread

Progress = Callable[[str, int, int], None]
"""Told what is being done, how many steps are finished and how many there are."""

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_WORKERS = 8  # more only queue up to write to the cache
_WORKER_MEMORY = 600 * 2**20
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_alone = ContextVar("alone", default=False)
_work: Callable[[Any], Any] | None = None


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def memory() -> int:
    """The bytes that this machine or its container has, where the system tells."""
    limits = [sys.maxsize]
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for path in _MEMORY_LIMITS:
        with suppress(OSError, ValueError):  # "max" is no limit
            limits.append(int(Path(path).read_bytes()))
    return min(limits)


def capacity(each: int = _WORKER_MEMORY, most: int = _MOST_WORKERS) -> int:
    """How many workers of `each` bytes fit beside this process."""
    if _work is not None or _alone.get():
        return 1
    if chosen := os.environ.get("STYLO_AUDIT_WORKERS", "").strip():
        if not chosen.isdecimal() or not int(chosen):
            raise AuditError(f"STYLO_AUDIT_WORKERS is {chosen!r}", "Set it to 1 or more.")
        return int(chosen)
    return max(min(cores(), most, (memory() - _WORKER_MEMORY) // each), 1)


@contextmanager
def alone() -> Iterator[None]:
    """Start no workers, for a caller that is one itself."""
    token = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(token)


def run_all(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    label: str,
    progress: Progress | None,
    workers: int | None = None,
) -> Iterator[Result]:
    """The results in order. `work` goes to each process once, so it may carry state.

    With `workers`, exactly so many processes are started, even if that is one.
    """
    spread = workers is not None
    if workers is None:
        workers = min(capacity(), len(jobs) // 2)
        spread = workers > 1
    results = _spread(work, jobs, workers) if spread else map(one_thread()(work), jobs)
    for done, result in enumerate(results, 1):
        if progress and len(jobs) > 1:
            progress(label, done, len(jobs))
        yield result


@contextmanager
def alongside(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Iterator[Result]]:
    """The results in order, for work inside NumPy. With cores to spare, threads start on it now."""
    if (threads := min(capacity(), len(jobs))) == 1:
        yield map(work, jobs)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        yield pool.map(work, jobs)


def _spread(work: Callable[[Job], Result], jobs: Sequence[Job], workers: int) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    try:
        with _safe_path():
            pool = ProcessPoolExecutor(workers, context, _start, (work,))
    except (OSError, NotImplementedError):  # there is nowhere to keep semaphores
        yield from map(work, jobs)
        return
    others = set(multiprocessing.active_children())
    try:
        with _safe_path(), _uninterrupted():
            results = pool.map(_run, jobs)
        yield from results
    except (KeyboardInterrupt, GeneratorExit):  # a job may be a whole repository: do not wait
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    except BrokenProcessPool:
        raise AuditError(
            "a worker process was killed, most likely for lack of memory",
            "Run the command again: it resumes where it stopped.",
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _safe_path() -> Iterator[None]:
    """A spawned Python would import from the current folder, which is the audited checkout."""
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if not before:
            os.environ.pop("PYTHONSAFEPATH", None)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back while workers start, since they do not ignore it yet."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start(work: Callable[[Any], Any]) -> None:
    import threading
    from multiprocessing.util import Finalize

    from threadpoolctl import threadpool_limits

    threadpool_limits(1)  # the workers fill the cores, and BLAS threads would fight over them
    isolation.allow_fork()
    Finalize(None, isolation.stop, exitpriority=0)  # a worker skips `atexit`
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent deals with Ctrl-C
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    import multiprocessing

    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _run(job: object) -> Any:
    assert _work is not None
    return _work(job)
