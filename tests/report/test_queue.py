"""What every format says of kinds, severity, episodes, settings and several repositories."""

import ast
import html
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import stylo_audit.report
from stylo_audit.errors import AuditError
from stylo_audit.records import Failure, Kind, Severity
from stylo_audit.report import FORMATS, render, saved
from stylo_audit.report.earlier import only_new, read_earlier
from stylo_audit.report.merge import merge, split
from tests.report.samples import every_verdict, finding, judgement, report, sha, sweep

PROSE = [format for format in FORMATS if format != "json"]


def read(made, format):
    """What a reader sees, without the help that a format holds whatever was found."""
    text = render(made, format)
    if format == "sarif":
        return json.dumps([run | {"tool": None} for run in json.loads(text)["runs"]])
    if format == "html":
        body = text.partition("<body>")[2].partition('<section id="reading">')[0]
        return html.unescape(re.sub(r"<[^>]*>", "", body))
    return text.replace("\\", "")


@pytest.mark.parametrize("format", PROSE)
def test_a_sweep_is_ranked_by_severity_and_hides_nothing(format):
    text = read(sweep(), format)
    ranked = (10, 1, 40) if format == "sarif" else (10, 40, 1)
    places = [text.index(sha(number)[:10]) for number in ranked]
    assert places == sorted(places)
    for expected in (
        "high",
        "risky content",
        "Mallory Demo",
        "stable",
        "topic",
        "tag v1",
        "exclude = vendor/",
        "demo/gone was not checked: it cannot be cloned",
        f"stylo-audit accept {sha(10)[:12]} {sha(11)[:12]} --reason",
        f"stylo-audit accept {sha(12)[:12]} --reason",
    ):
        assert expected in text
    assert text.count(f"accept {sha(10)[:12]}") == 1 and f"accept {sha(11)[:12]}" not in text


def test_json_has_the_queue_and_each_commits_repository():
    document = json.loads(render(sweep(), "json"))
    assert [(e["severity"], len(e["commits"])) for e in document["queue"]] == [
        ("high", 3), ("medium", 1), ("low", 1),
    ]  # fmt: skip
    commits = {commit["sha"]: commit for commit in document["commits"]}
    assert commits[sha(10)]["refs"] == ["refs/heads/stable", "refs/tags/v1"]
    assert commits[sha(41)]["repository"] == "demo/site" and "severity" not in commits[sha(41)]
    assert document["repositories"][0]["settings"] == {"exclude": "vendor/"}
    assert [failure["repository"] for failure in document["failures"]] == ["demo/gone"]


@pytest.mark.parametrize("format", PROSE)
@pytest.mark.parametrize("p_value", [None, 0.42])
def test_a_finding_by_rule_is_not_called_foreign(format, p_value):
    made = finding(kinds=(Kind.BAD_SIGNATURE,), p_value=p_value, reasons=(), nearest=None)
    text = read(report(made), format)
    assert "has a signature that does not verify" in text
    assert not re.search("unlike|p = |Least typical|disagree|42%", text)


@pytest.mark.parametrize("format", PROSE)
def test_a_sweep_in_which_all_failed_does_not_read_as_a_pass(format):
    text = read(merge([], [Failure("demo/gone", "it cannot be cloned")]), format)
    assert "demo/gone was not checked" in text and "No commits to check" not in text


def test_the_foreign_lines_are_marked_among_their_neighbours():
    assert "2 |\n   3 > run(NOISE)\n   4 | setup()\n" in render(sweep(), "text")
    assert "```diff\n import os\n \n+run(NOISE)\n setup()\n```" in render(sweep(), "markdown")


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(st.permutations("abcd"), st.integers(0, 4))
def test_merging_in_any_order_or_in_stages_gives_one_report(names, cut):
    parts = {name: every_verdict(repository=name) for name in "abcd"}
    failed = [Failure("e", "it cannot be cloned")]
    whole = merge(parts.values(), failed)
    first, second = ([parts[name] for name in half] for half in (names[:cut], names[cut:]))
    assert merge([saved.loads(saved.dumps(merge(first, failed))), *second]) == whole
    assert [render(part, "json") for part in split(whole)] == [
        render(part, "json") for part in parts.values()
    ]


def test_two_repositories_of_one_name_are_refused():
    with pytest.raises(AuditError, match="demo/ledger"):
        merge([report(), report()])


@pytest.mark.parametrize("data", [b"", b"{}", saved.dumps(sweep())[:-9], b"\x92\xa10\x80"])
def test_a_damaged_or_older_saved_report_is_refused(data):
    with pytest.raises(AuditError, match="saved report"):
        saved.loads(data)


def test_formats_import_nothing_that_reads_a_repository():
    imported = {
        name.split(".")[1]
        for file in Path(stylo_audit.report.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom)
        for name in (f"{node.module}.{alias.name}" for alias in node.names)
        if name.startswith("stylo_audit.")
    }
    assert imported == {
        "__version__",
        "errors",
        "languages",
        "packed",
        "records",
        "report",
        "resources",
    }


def new_in(now, before, encoding="utf-8"):
    return only_new(now, read_earlier(render(before, "json").encode(encoding), "last.json"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_new_or_worse_findings_are_left(encoding):
    before = report(finding(1), finding(2), finding(3), judgement(4), repository="other folder")
    now = report(
        finding(1),
        finding(2, severity=Severity.HIGH),
        finding(3, kinds=(Kind.UNLIKE_AUTHOR, Kind.REWRITTEN_HISTORY)),
        finding(4),
        finding(5, key=finding(1).key),
    )
    new = new_in(now, before, encoding)
    assert [commit.sha for commit in new.commits] == [sha(n) for n in (2, 3, 4, 5)]
    assert "1 finding still open" in render(new, "text")


def test_a_known_commit_in_another_repository_is_new():
    ledger = report(finding(1))
    new = new_in(merge([ledger, replace(ledger, repository="demo/fork")]), ledger)
    assert [commit.repository for commit in new.findings] == ["demo/fork"]
    assert not new_in(sweep(), sweep()).commits


STATES = st.sampled_from([None, "match", Severity.LOW, Severity.HIGH])
NIGHTS = st.lists(STATES, min_size=3, max_size=3).map(
    lambda states: report(
        *(
            judgement(n) if state == "match" else finding(n, severity=state)
            for n, state in enumerate(states, 1)
            if state
        )
    )
)


@given(NIGHTS, NIGHTS, NIGHTS)
def test_a_narrowed_report_serves_the_next_night_as_a_whole_one_does(first, second, third):
    assert new_in(third, new_in(second, first)) == new_in(third, second)


def test_findings_do_not_come_back_after_a_night_on_which_their_repository_failed():
    ledger, fork = report(finding(1)), report(finding(2), judgement(3), repository="demo/fork")
    whole, failed = merge([ledger, fork]), merge([ledger], [Failure("demo/fork", "no answer")])
    assert not new_in(whole, new_in(failed, new_in(failed, whole))).commits


def test_an_earlier_report_needs_no_severities():
    old = {"repository": "ledger", "commits": [{"sha": sha(1), "verdict": "mismatch"}]}
    earlier = read_earlier(json.dumps(old).encode(), "last.json")
    assert not only_new(report(finding(1)), earlier).findings
    assert only_new(report(finding(1, severity=Severity.HIGH)), earlier).findings


@pytest.mark.parametrize("data", [b"", b"<!doctype html>", b"[]", b"\xff"])
def test_another_kind_of_file_is_no_earlier_report(data):
    with pytest.raises(AuditError, match="is not a JSON report"):
        read_earlier(data, "last.json")
