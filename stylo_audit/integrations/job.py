"""The GitHub Action's work: one check or audit, written out in every format."""

import hashlib
import re
import tempfile
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from stylo_audit.complete import complete
from stylo_audit.integrations.checkout import Checkout
from stylo_audit.integrations.events import PERIODIC, Payload, batch_for, pushed
from stylo_audit.integrations.gate import threshold
from stylo_audit.integrations.unchecked import Record, check_push
from stylo_audit.pipeline.batch import Batch
from stylo_audit.profiles.build import build_id
from stylo_audit.records import Report, Severity
from stylo_audit.report import FORMATS, render

if TYPE_CHECKING:
    from stylo_audit.audit import Auditor


@dataclass(frozen=True)
class ActionJob:
    """`repository`, `ref` and `sha` are the workflow run's. The checkout may be of another."""

    event: str
    payload: Payload
    checkout: Checkout
    repository: str
    ref: str
    sha: str
    name: str
    """Tells this job from those of other workflows, and from the others of its own."""
    record: Path
    """The file of the pushes that this job has checked."""

    @property
    def is_home(self) -> bool:
        """Whether findings belong in this repository's annotations and code scanning."""
        return self.event not in PERIODIC or self.checkout.name.lower() == self.repository.lower()

    @property
    def slug(self) -> str:
        return re.sub(r"[^A-Za-z0-9._-]", "_", self.checkout.name)

    def cache_plan(self) -> dict[str, str | bool]:
        """Profiles are saved only from the default branch, whose cache no pull request can write.

        A pull request's runs have a cache of their own, which is searched first. A fork could
        fill it in one run and withdraw that commit before the next, so forks restore nothing.
        """
        request = self.payload.pull_request
        source = request and request.head.repo and request.head.repo.full_name
        on_default = self.ref == f"refs/heads/{self.payload.repository.default_branch}"
        # An entry cannot be changed. An audit also keeps the refs that it saw, so it always
        # makes a new one, and starts from the last audit's. Other runs start from any.
        prefix = f"stylo-audit/{self.slug}/"
        if self.event in PERIODIC:
            prefix += "audit/"
            key = uuid.uuid4().hex
        else:
            key = f"changes/{build_id()}/{self.checkout.repo.resolve('HEAD')}"
        digest = hashlib.sha256(f"{self.name} {self.ref}".encode(errors="replace")).hexdigest()
        record = f"stylo-audit-checked/{digest}/"
        return {
            "record-prefix": record,
            "record-key": record + uuid.uuid4().hex if self.event == "push" else "",
            "cache-prefix": prefix,
            "cache-key": prefix + key,
            "restore": request is None or source == self.repository,
            "save": self.event == "schedule" or (request is None and on_default),
        }

    def check(
        self, fail_on: Severity | None, *, deps: bool = False, **options: Any
    ) -> tuple[Report, str]:
        """The report, and why it fails the job, if it does. `options` are for `Auditor`."""
        from stylo_audit.audit import Auditor

        auditor, cause = Auditor(self.checkout.path, **options), ""
        if self.event in PERIODIC:
            report = self._audit(options)
            settings = [auditor.policy(report.trusted).config]
            pinned: tuple[str | None, str | None] = None, report.trusted
        else:
            batch, report = self._check_new(auditor)
            report = complete(auditor, report, FORMATS)
            settings = auditor.settings_of(batch)
            pinned = batch.trusted, next(reversed(batch.commits), None)
            cause = "The default branch lost history" if batch.rolls_back else ""
        if deps and pinned[1]:
            report = _with_pins(report, auditor, pinned[0], pinned[1])
            cause = "A pin could not be checked" if report.failures else cause
        if report.fails(least := threshold(fail_on, settings)):
            cause = f"A finding's severity is at least {least}"
        return report, cause

    def _check_new(self, auditor: "Auditor") -> tuple[Batch, Report]:
        if self.event != "push":
            batch = batch_for(self.event, self.payload, self.checkout, self.sha)
            return batch, auditor.check_batch(batch)
        update, record = pushed(self.payload), Record(self.record)
        checked = check_push(auditor, update, self.payload, self.checkout, record)
        record.add(update)
        return checked

    def _audit(self, options: dict[str, Any]) -> Report:
        """Everything each time: an alert that an upload leaves out closes as fixed."""
        from stylo_audit.sweep import audit_all

        default = self.payload.repository.default_branch
        tip = self.checkout.branch(default) if default and self.is_home else None
        report = audit_all(
            self.checkout.path, trusted=tip or "HEAD", formats=FORMATS, find=self.checkout.find,
            ask_forge=self.checkout.project, **options,
        )  # fmt: skip
        return replace(report, notes=(*self.checkout.notes, *report.notes))

    @property
    def may_upload_sarif(self) -> bool:
        """An upload closes every alert of its ref that it does not repeat.

        A push says nothing of the earlier ones, so it would close their alerts.
        """
        return self.is_home and self.event != "push"


def _with_pins(report: Report, auditor: "Auditor", base: str | None, tip: str) -> Report:
    from stylo_audit.upgrades.deps import check_deps

    pins = check_deps(auditor.pipeline, base, tip)
    commits = (*report.commits, *pins.commits)
    return replace(report, commits=commits, overview=pins.overview, failures=pins.failures)


def write_reports(report: Report, parent: Path, unfold: Severity | None = None) -> dict[str, Path]:
    """The files, by format, in a new folder: a job may run the action more than once."""
    folder = Path(tempfile.mkdtemp(prefix="stylo-audit-report-", dir=parent))
    files = {format: folder / f"stylo-audit.{format}" for format in ("sarif", "html", "json")}
    for format, file in files.items():
        file.write_text(render(report, format, unfold=unfold), encoding="utf-8")
    return files
