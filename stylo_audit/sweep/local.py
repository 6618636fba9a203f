"""Runs a sweep's jobs on this machine."""

from collections.abc import Sequence

from stylo_audit.errors import AuditError
from stylo_audit.profiles.workers import Progress, capacity, run_all
from stylo_audit.records import Failure
from stylo_audit.survey.repository import Survey
from stylo_audit.sweep.job import Job

LABEL = "Auditing repositories"
_MEMORY = 2 * 2**30


def run_locally(jobs: Sequence[Job], progress: Progress | None) -> list[Survey | Failure]:
    """A repository for each worker. With too few for that, each in turn gets all the workers."""
    workers = min(capacity(_MEMORY, most=len(jobs)), len(jobs))
    if workers <= 1 or len(jobs) < capacity():
        return [job.attempt(progress) for job in jobs]
    results: list[Survey | Failure] = []
    alone = False
    while rest := jobs[len(results) :]:
        batch = rest[:1] if alone else rest
        try:
            for result in run_all(Job.attempt, batch, LABEL, None, 1 if alone else workers):
                results.append(result)
                if progress:
                    progress(LABEL, len(results), len(jobs))
            alone = False
        except AuditError as error:  # a worker was killed; trying one job alone tells by which
            if alone:
                results.append(batch[0].failure(error))
            alone = not alone
    return results
