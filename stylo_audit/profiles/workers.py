"""Spreads jobs over all cores and reports progress."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from stylo_audit.errors import AuditError

Progress = Callable[[str, int, int], None]
"""Told what is being done, how many steps are finished and how many there are."""

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_WORKERS = 8  # each holds a few hundred megabytes
_work: Callable[[Any], Any] | None = None


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_all(
    work: Callable[[Job], Result], jobs: Sequence[Job], label: str, progress: Progress | None
) -> Iterator[Result]:
    """The results in order. `work` goes to each process once, so it may carry state."""
    workers = min(cores(), _MOST_WORKERS, len(jobs) // 2)
    spread = workers > 1 and _work is None
    for done, result in enumerate(_spread(work, jobs, workers) if spread else map(work, jobs), 1):
        if progress and len(jobs) > 1:
            progress(label, done, len(jobs))
        yield result


def _spread(work: Callable[[Job], Result], jobs: Sequence[Job], workers: int) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    try:
        pool = ProcessPoolExecutor(workers, context, _start, (work,))
    except (OSError, NotImplementedError):  # there is nowhere to keep semaphores
        yield from map(work, jobs)
        return
    try:
        with _uninterrupted():
            results = pool.map(_run, jobs)
        yield from results
    except BrokenProcessPool:
        raise AuditError(
            "a worker process was killed, most likely for lack of memory",
            "Run the command again: it resumes where it stopped.",
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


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
