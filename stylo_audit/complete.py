"""Adds to a report what some formats need from the repository, so that rendering reads nothing."""

import time
from collections.abc import Collection
from typing import TYPE_CHECKING

from msgspec.structs import replace

from stylo_audit.records import STAGED, Judgement, Report, Verdict

if TYPE_CHECKING:
    from stylo_audit.audit import Auditor
    from stylo_audit.history.repo import Repo


def complete(auditor: "Auditor", report: Report, formats: Collection[str]) -> Report:
    """`report` of one repository, ready for `formats`. Text, JSON and Markdown cost nothing."""
    if "html" in formats:
        report = replace(report, made=report.made or int(time.time()))
        if report.trusted and report.commits:
            suspect = {commit.sha for commit in report.findings}
            report = replace(report, authors=auditor.authors(report.trusted, without=suspect))
    if report.findings and {"sarif", "github"} & set(formats):
        report = locate(report, auditor.repo)
    return report


def locate(report: Report, repo: "Repo") -> Report:
    """Follow each finding's lines to the commits against which GitHub will read them."""
    from stylo_audit.history.locate import Locator

    newest = report.commits[-1].sha
    if newest == STAGED:  # Its lines are numbered as they will be committed.
        return report
    # In a bare repository, HEAD may name a branch that does not exist.
    head = repo.find("HEAD") or newest
    at_head = Locator(repo, head)
    # Annotations belong to a pull request's head, though the checkout is a merge of it.
    at_newest = Locator(repo, newest) if report.command != "audit" and newest != head else None

    def located(commit: Judgement) -> Judgement:
        if commit.verdict is not Verdict.MISMATCH:
            return commit
        return replace(
            commit,
            spot=at_head.finding(commit),
            nearest_spot=commit.nearest and at_head.excerpt(commit.nearest),
            annotated_spot=at_newest and at_newest.finding(commit),
        )

    return replace(report, commits=tuple(map(located, report.commits)))
