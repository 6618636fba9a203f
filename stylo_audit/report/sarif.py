"""SARIF 2.1.0, within what GitHub code scanning accepts and displays."""

import gzip
from collections import Counter
from typing import Any
from urllib.parse import quote

from stylo_audit import __version__
from stylo_audit.records import Report, Spot
from stylo_audit.report import summary, telling, words
from stylo_audit.report.alerts import describe, spot_of
from stylo_audit.report.escape import to_json, visible
from stylo_audit.report.kinds import kinds_of
from stylo_audit.report.merge import split
from stylo_audit.report.queue import Entry, queue
from stylo_audit.report.sarif_rules import RULES, rule_index

MAX_RESULTS = 5_000
MAX_GZIPPED = 9_500_000
MAX_NOTIFICATIONS = 100

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)

# In a message, braces are placeholders, brackets are links and viewers may render tags.
# Their full-width forms read the same and mean nothing.
_INERT = {ord(mark): ord(mark) + 0xFEE0 for mark in "{}[]<"}


def render(report: Report) -> str:
    """A run for each repository. GitHub takes one repository's: render each part of `split`."""
    runs = [_run(part) for part in split(report)]
    runs += (_outline(False, "error", [failure]) for failure in summary.failures(report))
    return to_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": runs}) + "\n"


def _run(report: Report) -> dict[str, Any]:
    entries = queue(report)
    identities = _identities(report)
    results = [
        _result(report, entry, min(identities[commit.sha] for commit in entry.commits)[1])
        for entry in entries[:MAX_RESULTS]
    ]
    while True:
        run = _outline(True, "note", _notes(report, len(entries) - len(results))) | {
            "columnKind": "utf16CodeUnits",
            "results": results,
            "properties": {
                "repository": report.repository,
                "counts": report.counts,
                "settings": report.settings,
            },
        }
        if not results or len(gzip.compress(to_json(run).encode(), 1)) <= MAX_GZIPPED:
            return run
        results = results[: len(results) * 3 // 4]


def _notes(report: Report, cut: int) -> list[str]:
    notes = [
        summary.tally(report),
        *filter(None, [summary.all_clear(report)]),
        *report.overview,
        *([f"GitHub's limits leave out the last {words.count(cut, 'finding')}."] if cut else []),
        *summary.settings(report),
        *summary.odd_runs(report),
        *report.notes,
        *(f"Not read: {part}" for part in summary.unread(report)),
    ]
    if notes[MAX_NOTIFICATIONS:]:
        notes[MAX_NOTIFICATIONS:] = [f"The JSON report has {len(notes) - MAX_NOTIFICATIONS} more."]
    return notes


def _outline(succeeded: bool, level: str, notes: list[str]) -> dict[str, Any]:
    """A run without results. It names no category, which would override the uploader's."""
    notifications = [
        {"level": level, "message": {"text": _inert(words.clip(note, 1000))}} for note in notes
    ]
    return {
        "tool": {"driver": {"name": "stylo-audit", "semanticVersion": __version__, "rules": RULES}},
        "invocations": [
            {"executionSuccessful": succeeded, "toolExecutionNotifications": notifications}
        ],
    }


def _identities(report: Report) -> dict[str, tuple[int, str]]:
    """Each commit's position and fingerprint. An episode goes by that of its oldest commit.

    The same change made twice, as by a cherry-pick, is numbered from the oldest.
    """
    seen: Counter[str] = Counter()
    identities = {}
    for position, commit in enumerate(report.commits):
        key = commit.key or commit.sha
        seen[key] += 1
        identities[commit.sha] = position, f"{key}:{seen[key]}"
    return identities


def _result(report: Report, entry: Entry, identity: str) -> dict[str, Any]:
    commit = entry.lead
    spot = spot_of(commit)
    sentences = [_inert(sentence) for sentence in describe(report, entry, spot)]
    related = {}
    if nearest := telling.nearest(commit):
        label = "Their nearest own snippet"
        if (own := commit.nearest_spot) and own.survived:
            related = {"relatedLocations": [_location(own) | {"id": 1, "message": {"text": label}}]}
            label = f"[{label}](1)"
        place = _inert(words.clip(words.place(nearest), 300))
        sentences.append(f"{label} is {place} in commit {words.short(nearest.commit)}.")
    index = rule_index(commit)
    return {
        "ruleId": RULES[index]["id"],
        "ruleIndex": index,
        "level": RULES[index]["defaultConfiguration"]["level"],
        "message": {"text": "\n".join(sentences)},
        "locations": [_location(spot)],
        **related,
        "partialFingerprints": {"primaryLocationLineHash": identity},
        "properties": {
            "commit": commit.sha,
            "pValue": commit.p_value,
            "severity": words.severity(commit),
            "kinds": kinds_of(entry.commits),
            "commits": [member.sha for member in entry.commits],
            "refs": sorted({ref for member in entry.commits for ref in member.refs}),
        },
    }


def _location(spot: Spot) -> dict[str, Any]:
    """GitHub refuses a result without a file. It gets a line only where that holds the code."""
    file = {"artifactLocation": {"uri": quote(spot.path)}}
    region = {
        "startLine": spot.line,
        "startColumn": 1,
        "endLine": spot.line,
        "endColumn": len(spot.text.encode("utf-16-le")) // 2 + 1,
    }
    return {"physicalLocation": file | ({"region": region} if spot.survived else {})}


def _inert(text: str) -> str:
    return visible(text).translate(_INERT)
