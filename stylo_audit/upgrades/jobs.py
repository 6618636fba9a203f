"""Fetches the repositories that pins lead to, and has the sweep's workers judge each."""

import hashlib
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from stylo_audit.errors import AuditError
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.profiles.workers import Progress
from stylo_audit.records import Failure, Report
from stylo_audit.survey.moves import Find
from stylo_audit.survey.repository import Survey
from stylo_audit.survey.scope import Scope
from stylo_audit.sweep import mirrors
from stylo_audit.sweep.job import Job
from stylo_audit.sweep.local import run_locally
from stylo_audit.sweep.sources import Source
from stylo_audit.upgrades.addresses import Upstream
from stylo_audit.upgrades.remote import RemoteRefs
from stylo_audit.upgrades.upstream import PinChecker, Question

_AT_ONCE = 8  # requests


@dataclass(frozen=True, kw_only=True)
class PinJob(Job):
    upstream: Upstream
    listing: RemoteRefs
    questions: tuple[Question, ...]

    def run(self, progress: Progress | None, find: Find | None = None) -> Survey:
        path = mirrors.update(self.listing.address, self.options["cache"], prompts=False)
        pipeline = Pipeline(path, own_settings=False, progress=progress, **self.options)
        return Survey(PinChecker(pipeline, self.upstream, self.listing).answer(self.questions))

    def failure(self, error: AuditError) -> Failure:
        return Failure(self.upstream.name, error.cause, error.cure)

    @cached_property
    def key(self) -> str:
        """Names all that goes into its answer."""
        model = Path(self.options["model"]).read_bytes() if self.options.get("model") else b""
        inputs = (self.upstream, self.listing.text, self.questions, repr(self.options), model)
        return f"pins-{hashlib.sha256(msgspec.msgpack.encode(inputs)).hexdigest()}"


def list_refs(upstreams: Sequence[Upstream], hosts: Sequence[str]) -> list[RemoteRefs | AuditError]:
    def listed(upstream: Upstream) -> RemoteRefs | AuditError:
        try:
            return RemoteRefs.of(upstream.addresses(hosts))
        except AuditError as error:
            return error

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(listed, upstreams))


def answers(
    pipeline: Pipeline,
    asked: Mapping[Upstream, tuple[RemoteRefs, Sequence[Question]]],
    options: dict[str, Any],
) -> list[Report | Failure]:
    """A repository whose refs and pins are as they were is neither fetched nor judged again."""
    options = options | {"cache": mirrors.cache_folder(pipeline.cache)}
    jobs = [
        PinJob(
            Source(listing.address.url),
            Scope(),
            (),
            options,
            upstream=upstream,
            listing=listing,
            questions=tuple(questions),
        )
        for upstream, (listing, questions) in asked.items()
    ]
    kept = pipeline.store.get([job.key for job in jobs])
    found: dict[str, Report | Failure] = {
        key: msgspec.msgpack.decode(data, type=Report) for key, data in kept.items()
    }
    lacking = [job for job in jobs if job.key not in found]
    for job, result in zip(lacking, run_locally(lacking, pipeline.progress), strict=True):
        found[job.key] = result if isinstance(result, Failure) else result.report
        if isinstance(result, Survey) and not result.report.failures:
            report = replace(result.report, commits=tuple(result.report.commits))
            pipeline.store.put({job.key: msgspec.msgpack.encode(report, enc_hook=float)})
    return [found[job.key] for job in jobs]
