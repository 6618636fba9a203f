"""One repository as a unit of work, which can be sent to another process or machine."""

import hashlib
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from stylo_audit.audit import Auditor
from stylo_audit.complete import complete
from stylo_audit.errors import AuditError
from stylo_audit.forges.pushes import PushRecord
from stylo_audit.history.fetch import fetch
from stylo_audit.history.objects import forget
from stylo_audit.history.recovery import recover
from stylo_audit.profiles.build import PACKAGE, contents_id
from stylo_audit.profiles.store import Store
from stylo_audit.profiles.workers import Progress
from stylo_audit.records import Failure, Judgement
from stylo_audit.survey.fates import Fates
from stylo_audit.survey.moves import ONE_BY_ONE, Find
from stylo_audit.survey.record import ids_of, lately
from stylo_audit.survey.refs import Graph, peel
from stylo_audit.survey.repository import Survey, survey
from stylo_audit.survey.scope import Scope
from stylo_audit.survey.state import read_state
from stylo_audit.sweep import mirrors
from stylo_audit.sweep.asking import Asking
from stylo_audit.sweep.sources import Source

T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    source: Source
    scope: Scope
    formats: tuple[str, ...]
    options: dict[str, Any]
    """For `Auditor`."""
    alone: bool = False
    """It is the run's only job. Then git may ask for a password."""
    asking: Asking = field(default_factory=Asking)

    def attempt(self, progress: Progress | None = None) -> Survey | Failure:
        """Whatever goes wrong here must not cost the other repositories their results."""
        try:
            return self.run(progress).packed()
        except AuditError as error:
            return self.failure(error)
        except (OSError, MemoryError) as error:
            cure = "Check the permissions, the free disk space and the memory."
            return self.failure(AuditError(str(error) or "out of memory", cure))
        except Exception as error:
            cure = "This is a bug. Audit this repository alone for the details, and report it."
            return self.failure(AuditError(repr(error), cure))
        finally:
            forget()

    def failure(self, error: AuditError) -> Failure:
        return Failure(self.source.label, error.cause, error.cure)

    def run(self, progress: Progress | None, find: Find | None = None) -> Survey:
        auditor = self._open(progress)
        record = self._record(auditor, find)
        state = read_state(auditor.pipeline, self.scope, find, record)
        if self.alone and not (state.tip or self.source.is_remote) and auditor.repo.git("remote"):
            raise AuditError(
                f"{self.source.label} has no commit, so nothing was checked",
                "If its remote has some, run `git fetch` in it.",
            )
        if self.scope.pusher and state.tip and not (state.record and state.record.updates):
            cause = " ".join(state.record.gaps if state.record else ()).rstrip(".")
            raise AuditError(
                f"--pusher needs a record of pushes, and there is none{'. ' * bool(cause)}{cause}",
                "Git itself does not record who pushed. Give --ask-forge for GitHub or GitLab, or "
                "--pushes FILE if you have a record. Without one, read the server's access log.",
            )
        stamp = self._stamp(auditor, state.tip, state.tips, state.moves, state.record)
        kept = _Kept(auditor.pipeline.store, stamp)
        found = kept.get("survey", Survey, lambda: survey(auditor.pipeline, self.scope, state))
        report = found.report
        if "html" in self.formats:  # its profiles are slow to sum up
            report = kept.get(
                "page", type(report), lambda: complete(auditor, found.report, ["html"])
            )
        report = complete(auditor, report, set(self.formats) - {"html"})
        found = replace(found, report=replace(report, notes=(*report.notes, *state.notes)))
        is_required = state.tip and (self.asking.is_explicit or self.scope.pusher)
        if is_required and record and record.has_failed:
            return replace(found, unanswered=record.gaps[0].removesuffix("."))
        return found

    def follow(self, findings: Sequence[Judgement]) -> list[Judgement]:
        """With their fates, once the other repositories have shown how grave they are."""
        pipeline = self._open(None).pipeline
        tip, tips, *_ = read_state(pipeline, self.scope, remember=False)
        shas = [finding.sha for finding in findings]
        graph = Graph(pipeline.repo, [*filter(None, [tip]), *tips.values(), *shas])
        return Fates(pipeline, graph, tip or shas[0], tips).of(findings)

    def _open(self, progress: Progress | None) -> Auditor:
        path: str | Path = self.source.location
        cache = self.options.get("cache")
        if self.source.is_remote:
            cache, others = mirrors.cache_folder(cache), self.scope.named_refs
            path = mirrors.update(self.source.address, cache, prompts=self.alone, others=others)
        options: dict[str, Any] = {**self.options, "cache": cache}
        auditor = Auditor(path, progress=progress, **options)
        self.source.confirm(auditor.repo)
        return auditor

    def _record(self, auditor: Auditor, find: Find | None) -> PushRecord | None:
        """Where the run talks to the server, this also fetches what only the record names."""
        repo, since = auditor.repo, self.scope.since
        record = self.asking.record(self.source, repo, auditor.pipeline.store, since)
        ids = ids_of(record, lately(record, since)) if record else []
        present = peel(repo, ids)
        if lacking := [oid for oid in ids if oid not in present]:
            if self.source.is_remote:
                mirrors.fetch_by_id(repo.git_dir, self.source.address, lacking)
            elif self.asking.forge:
                recover(lacking, lambda batch: not fetch(repo.path, "--", "origin", *batch))
            if find:  # it may have a token that git lacks
                for oid in lacking[:ONE_BY_ONE]:
                    find(oid)
        return record

    def _stamp(self, auditor: Auditor, *state: object) -> bytes:
        """A digest of all that a result depends on. The store's name covers the other code."""
        options, repo = self.options, auditor.repo
        files = {
            name: options[name].read_bytes() for name in ("model", "config") if name in options
        }
        code = contents_id([PACKAGE / "sweep", PACKAGE / "report"])
        # A fetch may bring a file that was missing, and move no ref.
        counts = re.findall(r"(?m)^(?:count|in-pack): (\d+)", repo.git("count-objects", "-v"))
        names, objects = (repo.name, repo.web_url), sum(map(int, counts))
        chosen = options.get("budget"), options.get("own_settings", True)
        inputs = (code, self.scope, chosen, files, names, objects, state)
        return hashlib.sha256(msgspec.msgpack.encode(inputs)).digest()


@dataclass
class _Kept:
    """The last results, while nothing that went into them changes. That lets a sweep resume."""

    store: Store
    stamp: bytes

    def get(self, name: str, kind: type[T], work: Callable[[], T]) -> T:
        key = f"sweep-{name}"
        saved = self.store.get([key]).get(key, b"")
        if saved.startswith(self.stamp):
            return msgspec.msgpack.decode(zlib.decompress(saved[len(self.stamp) :]), type=kind)
        found = work()
        data = msgspec.msgpack.encode(found, enc_hook=lambda scalar: scalar.item())
        self.store.put({key: self.stamp + zlib.compress(data, 1)})
        return found
