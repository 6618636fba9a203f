"""Narrows a report to what an earlier JSON report did not have."""

import json

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from stylo_audit.errors import AuditError
from stylo_audit.packed import collected
from stylo_audit.records import Judgement, LeftOut, Report, Severity, Verdict
from stylo_audit.report import words
from stylo_audit.report.json import Sha


class _Commit(Struct):
    sha: Sha
    verdict: Verdict
    repository: str = ""
    severity: Severity = Severity.MEDIUM
    kinds: frozenset[str] = frozenset({"unlike-author"})


class Earlier(Struct):
    """What is needed of a JSON report. The defaults are for one that has no severities."""

    repository: str
    commits: list[_Commit]
    repositories: list[object] = []
    failures: list[object] = []
    left_out: list[_Commit] = []


def read_earlier(data: bytes, name: str) -> Earlier:
    """`name` is the file's, for the message."""
    try:
        return msgspec.convert(json.loads(data), Earlier)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise AuditError(
            f"{name} is not a JSON report of stylo-audit: {error}",
            "Give the output of an earlier run with --format json.",
        ) from None


def only_new(report: Report, earlier: Earlier) -> Report:
    """Without the commits that `earlier` lists, unless they have become a worse finding since.

    Commits are compared by id: the same change pushed again, or to another repository, is new.
    The result lists what it leaves out, so that it can be the next run's earlier report.
    """
    by_name = report.merged or len(earlier.repositories) + len(earlier.failures) > 1
    known = {
        ((old.repository or earlier.repository) if by_name else "", old.sha): old
        for old in (*earlier.left_out, *earlier.commits)
    }

    def is_new(commit: Judgement) -> bool:
        old = known.get((report.source_of(commit).name if by_name else "", commit.sha))
        return old is None or _is_worse(commit, old)

    narrowed = replace(report, commits=collected(Judgement, filter(is_new, report.commits)))
    left_out = [
        LeftOut(report.source_of(c).name, c.sha, c.verdict, c.severity, tuple(map(str, c.kinds)))
        for c in report.commits
        if not is_new(c)
    ]
    note = f"This leaves out {words.count(len(left_out), 'commit')} that the earlier report had"
    if still_open := len(report.findings) - len(narrowed.findings):
        high = _high(report) - _high(narrowed)
        note += f", with {words.count(still_open, 'finding')} still open ({high:,} high)"
    if report.failures:  # What was known of a repository that failed today is not new tomorrow.
        left_out += [
            _carried(name, old) for (name, _), old in known.items() if name not in report.sources
        ]
    return replace(
        narrowed,
        scope=f"{report.scope}, new since an earlier report",
        notes=(*report.notes, f"{note}."),
        left_out=tuple(left_out),
    )


def _carried(repository: str, old: _Commit) -> LeftOut:
    if old.verdict is not Verdict.MISMATCH:
        return LeftOut(repository, old.sha, old.verdict)
    return LeftOut(repository, old.sha, old.verdict, old.severity, tuple(sorted(old.kinds)))


def _is_worse(commit: Judgement, old: _Commit) -> bool:
    return commit.verdict is Verdict.MISMATCH and (
        old.verdict is not Verdict.MISMATCH
        or words.severity(commit).rank > old.severity.rank
        or not old.kinds.issuperset(commit.kinds)
    )


def _high(report: Report) -> int:
    return sum(commit.severity is Severity.HIGH for commit in report.findings)
