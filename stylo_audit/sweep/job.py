"""One repository as a unit of work, which can be sent to another process or machine."""

import hashlib
import re
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from stylo_audit.audit import Auditor
from stylo_audit.complete import complete
from stylo_audit.errors import AuditError
from stylo_audit.history.objects import forget
from stylo_audit.profiles.build import PACKAGE, contents_id
from stylo_audit.profiles.store import Store
from stylo_audit.profiles.workers import Progress
from stylo_audit.records import Failure
from stylo_audit.survey.moves import Find
from stylo_audit.survey.repository import Survey
from stylo_audit.survey.scope import Scope
from stylo_audit.survey.state import read_state, survey
from stylo_audit.sweep import mirrors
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
    """Then git may ask for a password."""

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
        path: str | Path = self.source.location
        cache = self.options.get("cache")
        if self.source.is_remote:
            cache = mirrors.cache_folder(cache)
            path = mirrors.update(self.source.address, cache, prompts=self.alone)
        options: dict[str, Any] = {**self.options, "cache": cache}
        auditor = Auditor(path, progress=progress, **options)
        self.source.confirm(auditor.repo)
        state = read_state(auditor.pipeline, self.scope.trusted, find)
        stamp = self._stamp(auditor, state.tip, state.tips, state.moves)
        kept = _Kept(auditor.pipeline.store, stamp)
        found = kept.get("survey", Survey, lambda: survey(auditor.pipeline, self.scope, state))
        report = found.report
        if "html" in self.formats:  # its profiles are slow to sum up
            page = kept.get("page", type(report), lambda: complete(auditor, found.report, ["html"]))
            report = replace(page, made=int(time.time()))
        report = complete(auditor, report, set(self.formats) - {"html"})
        return replace(found, report=replace(report, notes=(*report.notes, *state.notes)))

    def _stamp(self, auditor: Auditor, *state: object) -> bytes:
        """Names all that goes into a result, but for what the store's own name covers."""
        options, repo = self.options, auditor.repo
        files = {
            name: options[name].read_bytes() for name in ("model", "config") if name in options
        }
        code = contents_id([PACKAGE / "sweep", PACKAGE / "report"])
        # A fetch may bring a file that was missing, and move no ref.
        counts = re.findall(r"(?m)^(?:count|in-pack): (\d+)", repo.git("count-objects", "-v"))
        names, objects = (repo.name, repo.web_url), sum(map(int, counts))
        inputs = (code, self.scope, options.get("budget"), files, names, objects, state)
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
