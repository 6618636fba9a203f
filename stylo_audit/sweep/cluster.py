"""Runs a sweep's jobs on a Dask cluster."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from queue import Empty, SimpleQueue
from typing import Any

from stylo_audit.errors import AuditError
from stylo_audit.profiles.build import PACKAGE, build_id, contents_id
from stylo_audit.profiles.workers import Progress, alone
from stylo_audit.records import Failure
from stylo_audit.survey.repository import Survey
from stylo_audit.sweep.job import Job
from stylo_audit.sweep.local import LABEL

_ONE_AT_A_TIME = threading.Lock()  # parsers are shared by a process's threads
_PATIENCE = 60
"""How many seconds a cluster may be without a worker, unless the user says otherwise."""


def run_on_cluster(
    jobs: Sequence[Job], scheduler: str, progress: Progress | None
) -> list[Survey | Failure]:
    """The scheduler gives the job of a worker that dies to another, a few times at most."""
    try:
        from distributed import Client
    except ImportError:
        raise AuditError(
            "--scheduler needs Dask", 'Install the dask extra: pip install ".[dask]" in a clone.'
        ) from None
    patience = _patience()
    try:
        client = Client(scheduler, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        cause = f"could not reach the scheduler at {scheduler}: {error}"
        raise AuditError(cause, "Give the address that `dask scheduler` prints.") from None
    results: dict[int, Survey | Failure] = {}
    with client:
        run, version = os.urandom(8).hex(), _version()
        futures = {
            client.submit(_attempt, job, version, key=f"audit-{run}-{number}"): number
            for number, job in enumerate(jobs)
        }
        for future in _as_completed(list(futures), lambda: _has_workers(client), patience):
            number = futures[future]
            try:
                results[number] = future.result()
            except Exception as error:
                cure = "See the workers' logs, and run the command again: it resumes."
                lost = AuditError(f"the cluster lost the job: {type(error).__name__}", cure)
                results[number] = jobs[number].failure(lost)
            future.release()
            if progress:
                progress(LABEL, len(results), len(jobs))
    unstaffed = AuditError(
        f"the cluster at {scheduler} had no worker for {patience} seconds",
        "Start one with `dask worker`, or raise STYLO_AUDIT_CLUSTER_WAIT. The next run resumes.",
    )
    if jobs and not results:
        raise unstaffed
    return [results.get(number) or job.failure(unstaffed) for number, job in enumerate(jobs)]


def _patience() -> int:
    seconds = os.environ.get("STYLO_AUDIT_CLUSTER_WAIT", "").strip() or str(_PATIENCE)
    if not seconds.isdecimal():
        raise AuditError(f"STYLO_AUDIT_CLUSTER_WAIT is {seconds!r}", "Give a number of seconds.")
    return int(seconds)


def _as_completed(
    futures: Sequence[Any], has_workers: Callable[[], bool], patience: int
) -> Iterator[Any]:
    """Like Dask's own, but it ends once there has been no worker for `patience` seconds."""
    finished: SimpleQueue[Any] = SimpleQueue()
    for future in futures:
        future.add_done_callback(finished.put)
    remaining, deadline = len(futures), None
    while remaining:
        try:
            yield finished.get(timeout=1)
            remaining, deadline = remaining - 1, None
        except Empty:
            if has_workers():
                deadline = None
                continue
            if deadline is None:
                deadline = time.monotonic() + patience
                logging.getLogger(__name__).warning(
                    "The cluster has no worker. Waiting up to %d seconds for one.", patience
                )
            if time.monotonic() >= deadline:
                return


def _has_workers(client: Any) -> bool:
    try:
        return bool(client.nthreads())
    except Exception:  # Dask has many ways to say that the scheduler is gone
        return False


def _version() -> str:
    return build_id() + contents_id([PACKAGE / "sweep"])


def _attempt(job: Job, version: str) -> Survey | Failure:
    if version != _version():
        cure = "Install the same stylo-audit, Python and libraries on every machine."
        return job.failure(AuditError("a worker runs another version", cure))
    with _ONE_AT_A_TIME, alone():
        return job.attempt()
