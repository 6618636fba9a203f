"""SARIF 2.1.0, within what GitHub code scanning accepts and displays."""

import gzip
import hashlib
from collections import Counter
from typing import Any
from urllib.parse import quote

from stylo_audit import __version__
from stylo_audit.history.follow import Spot
from stylo_audit.history.repo import Repo
from stylo_audit.records import Judgement, Report
from stylo_audit.report import words
from stylo_audit.report.escape import to_json, visible
from stylo_audit.report.locate import Locator, describe

MAX_RESULTS = 5_000
MAX_GZIPPED = 9_500_000
MAX_NOTIFICATIONS = 100

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)

# In a message, braces are placeholders, brackets are links and viewers may render tags.
# Their full-width forms read the same and mean nothing.
_INERT = {ord(mark): ord(mark) + 0xFEE0 for mark in "{}[]<"}

_HELP = f"""\
This commit is unlike the earlier commits of the author it names, or does something that is rare \
in this repository. {words.CAUTION} A new machine, a journey or pasted code can cause one, and so \
can a forged author line or a stolen account.

1. Read the change and the reasons. `stylo-audit explain COMMIT` prints all the evidence.
2. Ask the author, by a channel other than the account that pushed, whether it is theirs.
3. If so, run `stylo-audit accept COMMIT --reason "..."` and commit the file that it changes.
4. If not, revert it, revoke the credentials that pushed it, and review what else they pushed.
"""

# One rule, because a result that changed rule with its p-value would become a new alert.
# A level of error or a severity of 7 would fail pull requests whatever the exit status.
_RULE = {
    "id": "STYLO001",
    "name": "CommitUnlikeItsAuthor",
    "shortDescription": {"text": "Commit is unlike its author's earlier commits"},
    "fullDescription": {
        "text": "The code, message, clock or files of this commit differ from the habits of the "
        "author that it names, by more than the false-alarm budget allows."
    },
    "help": {"text": _HELP.replace("`", ""), "markdown": _HELP},
    "defaultConfiguration": {"level": "warning"},
    "properties": {
        "tags": ["security", "supply-chain", "external/cwe/cwe-290"],
        "precision": "low",
        "security-severity": "5.0",
    },
}


def render(report: Report) -> str:
    repo = Repo(report.git_dir)
    findings = report.findings
    results = []
    if findings:
        # In a bare repository, HEAD may name a branch that does not exist.
        locator = Locator(repo, repo.find("HEAD") or report.commits[-1].sha)
        identities = _identities(report)
        results = [_result(c, identities[c.sha], locator) for c in findings[:MAX_RESULTS]]
    category = _category(report, repo)
    while True:
        text = to_json(_log(report, results, len(findings) - len(results), category)) + "\n"
        if not results or len(gzip.compress(text.encode(), 1)) <= MAX_GZIPPED:
            return text
        results = results[: len(results) * 3 // 4]


def _log(report: Report, results: list[Any], cut: int, category: str | None) -> dict[str, Any]:
    notes = [
        words.tally(report),
        *([f"GitHub's limits leave out the last {words.count(cut, 'finding')}."] if cut else []),
        *words.odd_runs(report),
        *report.notes,
        *(f"Not read: {part}" for part in words.unread(report)),
    ]
    if notes[MAX_NOTIFICATIONS:]:
        notes[MAX_NOTIFICATIONS:] = [f"The JSON report has {len(notes) - MAX_NOTIFICATIONS} more."]
    notifications = [
        {"level": "note", "message": {"text": _inert(words.clip(note, 1000))}} for note in notes
    ]
    run = {
        "tool": {
            "driver": {"name": "stylo-audit", "semanticVersion": __version__, "rules": [_RULE]}
        },
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "utf16CodeUnits",
        "results": results,
        "properties": {"counts": report.counts},
    }
    if category:
        run["automationDetails"] = {"id": category}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _category(report: Report, repo: Repo) -> str | None:
    """A category for an audit of part of the history, which overrides the uploader's.

    An upload closes every alert of its category that it lacks. Named after the commits that
    it looked at, a part can close only alerts about those commits.
    """
    tip = repo.find(report.trusted or "HEAD") if report.command == "audit" else None
    if not tip or len(report.commits) >= int(repo.git("rev-list", "--count", tip, "--")):
        return None
    digest = hashlib.sha256("".join(sorted(c.sha for c in report.commits)).encode())
    return f"stylo-audit-part-{digest.hexdigest()[:12]}/"


def _identities(report: Report) -> dict[str, str]:
    """The same change made twice, as by a cherry-pick, is numbered from the oldest."""
    seen: Counter[str] = Counter()
    identities = {}
    for commit in report.commits:
        key = commit.key or commit.sha
        seen[key] += 1
        identities[commit.sha] = f"{key}:{seen[key]}"
    return identities


def _result(commit: Judgement, identity: str, locator: Locator) -> dict[str, Any]:
    spot = locator.finding(commit)
    sentences = [_inert(sentence) for sentence in describe(commit, spot)]
    related = {}
    if nearest := commit.nearest:
        label = "Their nearest own snippet"
        own = locator.excerpt(nearest)
        if own and own.survived:
            related = {"relatedLocations": [_location(own) | {"id": 1, "message": {"text": label}}]}
            label = f"[{label}](1)"
        place = _inert(words.clip(words.place(nearest), 300))
        sentences.append(f"{label} is {place} in commit {words.short(nearest.commit)}.")
    return {
        "ruleId": _RULE["id"],
        "ruleIndex": 0,
        "level": "warning",
        "message": {"text": "\n".join(sentences)},
        "locations": [_location(spot)],
        **related,
        "partialFingerprints": {"primaryLocationLineHash": identity},
        "properties": {"commit": commit.sha, "pValue": commit.p_value},
    }


def _location(spot: Spot) -> dict[str, Any]:
    region = {
        "startLine": spot.line,
        "startColumn": 1,
        "endLine": spot.line,
        "endColumn": len(spot.text.encode("utf-16-le")) // 2 + 1,
    }
    return {"physicalLocation": {"artifactLocation": {"uri": quote(spot.path)}, "region": region}}


def _inert(text: str) -> str:
    return visible(text).translate(_INERT)
