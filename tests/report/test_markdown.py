import re

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from stylo_audit.records import Verdict
from stylo_audit.report import render
from tests.report.samples import (
    HOSTILE,
    every_verdict,
    finding,
    hostile,
    hostile_sweep,
    judgement,
    report,
    sha,
)

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = [*"`*_\\|\n#>-<[ x", "```", "~~~", "1. ", "<b>", "![a](b)", "&lt;", "---", "    "]


def tags(made):
    return re.findall(r"<[^>]*>", PARSER.render(render(made, "markdown")))


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(MARKUP), max_size=10).map("".join))
@example(HOSTILE)
def test_repository_text_adds_no_markup(text):
    assert tags(hostile(text + "x" + text)) == tags(hostile("x"))
    assert tags(hostile_sweep(text + "x" + text)) == tags(hostile_sweep("x"))


def test_the_summary_has_counts_evidence_and_what_was_not_checked():
    page = PARSER.render(render(every_verdict(), "markdown"))
    for expected in (
        "2 commits to review",
        "unknown-author</th>",
        f'href="https://example.com/demo/ledger/commit/{sha(1)}"',
        "single quotes; 3% of their snippets use them",
        "def fetchRemote(",
        "def fetch_rates(",
        f"stylo-audit accept {sha(1)[:12]}",
        "too little history",
        "big.csv: over the size limit",
        "a borrowed laptop",
        "Taken together, 2 commits",
        "One old file is missing",
    ):
        assert expected in page


def test_a_pass_says_where_style_had_no_part():
    young = judgement(verdict=Verdict.INSUFFICIENT, p_value=None, why="too little history")
    assert "the style of none" in render(report(young), "markdown")
    assert "No commits to check" in render(report(), "markdown")


def test_every_finding_is_listed_while_there_is_room():
    output = render(report(*map(finding, range(400))), "markdown")
    assert all(sha(number) in output for number in range(400))
    assert "did not fit" not in output


def test_an_oversized_summary_is_cut_and_says_by_how_much():
    many = (finding(number, subject="山" * 80) for number in range(4_000))
    output = render(report(*many, notes=("Still here",)), "markdown")
    assert 900_000 < len(output.encode()) < 1 << 20
    [cut] = re.findall(r"([\d,]+) more did not fit", output)
    assert int(cut.replace(",", "")) + output.count("山" * 80) == 4_000
    assert "Still here" in output
