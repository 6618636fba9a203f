import subprocess
import sys

import click
import pytest

from stylo_audit.records import STAGED, Excerpt, Kind, Unread, Verdict, ViewEvidence
from stylo_audit.report import render, text, words
from tests.report.samples import every_verdict, finding, judgement, report, sha


def test_findings_are_ranked_and_carry_their_evidence():
    output = text.render(every_verdict(), width=100)
    assert output.index(f"1. Commit {sha(2)[:10]}") < output.index(f"2. Commit {sha(1)[:10]}")
    for expected in (
        "is unlike this author's other commits",
        "time zone +0100; none of this author's last 212 commits has it.\n",
        "- single quotes; 3% of their snippets use them",
        "10 > def fetchRemote(",
        "3 | def fetch_rates(",
        f'stylo-audit accept {sha(1)[:12]} --reason "..."\n',
    ):
        assert expected in output
    assert sha(5)[:10] not in output


def test_what_was_not_checked_is_always_said():
    output = text.render(every_verdict(), width=200)
    for expected in (
        "2 mismatch, 1 match, 1 insufficient, 1 unknown-author, 1 skipped",
        "big.csv: over the size limit",
        "Style not compared for 2 commits:\n",
        "  1: too little history\n",
        "Accepted earlier: 1 finding",
        "Taken together, 2 commits by Ada Demo",
        "Note: One old file is missing",
    ):
        assert expected in output


@pytest.mark.parametrize(("width", "beside"), [(80, False), (160, True)])
def test_excerpts_sit_side_by_side_only_when_there_is_room(width, beside):
    hunk = Excerpt(sha(1), "a.py", 1, f"wide = '{'山' * 200}'\n")
    lines = text.render(report(finding(hunk=hunk, similarity=0.61)), width=width).splitlines()
    [row] = [line for line in lines if "wide =" in line]
    assert ("fetch_rates" in row) == beside
    assert len(row) + row.count("山") <= width


def test_an_empty_range_says_so():
    assert render(report(command="check", scope="a..b"), "text") == "No commits to check in a..b.\n"


def test_a_short_check_has_a_line_for_each_commit():
    young = judgement(1, verdict=Verdict.INSUFFICIENT, p_value=None, why="too little history")
    first, second, *_ = render(report(judgement(), young, command="check"), "text").splitlines()
    assert "Ada Demo <ada@example.com>: match (p = 0.42)" in first
    assert "Ada Demo <ada@example.com>: insufficient (too little history)" in second


def test_explain_shows_the_evidence_for_a_match():
    output = render(report(finding(verdict=Verdict.MATCH, p_value=0.3), command="explain"), "text")
    assert "commit message        p = 0.6" in output
    assert "single quotes" in output and "fetchRemote" in output
    assert "unlike" not in output and "accept" not in output


def test_rare_content_alone_is_not_blamed_on_the_authors_habits():
    views = ViewEvidence("content", 0.001), ViewEvidence("code", 0.5)
    output = render(report(finding(views=views, kinds=(Kind.RISKY_CONTENT,))), "text")
    assert "has risky content" in output and "unlike" not in output


def test_a_staged_change_has_no_accept_command():
    output = render(report(finding(sha=STAGED), command="check"), "text")
    assert "The staged change is unlike" in output
    assert "stylo-audit accept" not in output


def test_a_long_list_is_short_but_names_every_finding():
    unread = tuple(Unread(f"{n}.bin", "binary") for n in range(25))
    output = render(report(*map(finding, range(30)), judgement(99, unread=unread)), "text")
    assert output.count("Least typical lines") == 10
    assert all(sha(number)[:10] in output for number in range(30))
    assert "Not read: 15 more" in output


def test_colour_changes_nothing_but_colour():
    coloured, bare = (render(every_verdict(), "text", color=color) for color in (True, False))
    assert coloured != bare
    assert click.unstyle(coloured) == bare


def test_dates_at_the_edges_of_the_range():
    assert words.when(judgement(time=0, zone=-570)) == "1969-12-31 14:30 -0930"
    assert words.when(judgement(time=253_370_764_799, zone=1439)) == "9999-01-01 23:58 +2359"


def test_the_hook_formats_import_nothing_heavy():
    program = "import sys, stylo_audit.report.text, stylo_audit.report.json; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "stylo_audit.report.text" in loaded
    assert not {"rich", "jinja2", "pygments", "numpy", "pygit2"} & set(loaded)


def test_copies_of_one_change_share_a_line_and_one_command_accepts_them_all():
    copies = [finding(number, key="same", episode="e") for number in range(30)]
    output = render(report(*copies, finding(30, episode="e")), "text")
    assert f"{sha(0)[:10]} and 29 copies  Tidy" in output and f"{sha(30)[:10]}  Tidy" in output
    assert f"accept {' '.join(sha(number)[:12] for number in range(31))} --reason" in output
