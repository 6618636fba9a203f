"""The GitHub Action's work: one check or audit, written out in every format."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from stylo_audit import __version__
from stylo_audit.integrations.checkout import Checkout
from stylo_audit.integrations.events import PERIODIC, Payload, batch_for
from stylo_audit.records import Report
from stylo_audit.report import render

if TYPE_CHECKING:
    from stylo_audit.audit import Auditor


@dataclass(frozen=True)
class Job:
    """`repository`, `ref` and `sha` are the workflow run's. The checkout may be of another."""

    event: str
    payload: Payload
    checkout: Checkout
    repository: str
    ref: str
    sha: str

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
        prefix = f"stylo-audit-{__version__}/{self.slug}/"
        return {
            "cache-prefix": prefix,
            "cache-key": prefix + self.checkout.repo.resolve("HEAD"),
            "restore": request is None or source == self.repository,
            "save": self.event == "schedule" or (request is None and on_default),
        }

    def check(self, auditor: "Auditor") -> Report:
        if self.event in PERIODIC:
            # The whole history each time: an alert that an upload leaves out closes as fixed.
            report = auditor.audit()
        else:
            report = batch_for(self.event, self.payload, self.checkout, self.sha).check(auditor)
        if report.trusted and report.commits:
            return replace(report, authors=auditor.authors(report.trusted))
        return report

    def sarif_plan(self, report: Report, wanted: bool) -> dict[str, str | bool]:
        """An upload closes every alert of its branch and category that it does not repeat."""
        category = "history" if self.event in PERIODIC else "changes"
        if self.event == "push":  # It says nothing of earlier pushes, so it stands alone.
            category, wanted = f"push-{self.sha[:12]}", wanted and bool(report.findings)
        return {"upload-sarif": wanted and self.is_home, "category": f"stylo-audit/{category}"}


def write_reports(report: Report, parent: Path) -> dict[str, Path]:
    """The files, by format, in a new folder: a job may run the action more than once."""
    folder = Path(tempfile.mkdtemp(prefix="stylo-audit-report-", dir=parent))
    files = {format: folder / f"stylo-audit.{format}" for format in ("sarif", "html", "json")}
    for format, file in files.items():
        file.write_text(render(report, format), encoding="utf-8")
    return files
