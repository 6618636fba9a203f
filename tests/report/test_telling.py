"""What a reader sees first of a finding, and what is folded."""

import json

import pytest
from msgspec.structs import replace

from stylo_audit.content.rules.weights import RULES
from stylo_audit.integrations.gate import STAGES, Choices, Gate
from stylo_audit.records import (
    STAGED,
    Excerpt,
    Failure,
    Fate,
    Kind,
    Pinned,
    Reason,
    Remainder,
    Severity,
    Signal,
    Spot,
    Unread,
    Verdict,
)
from stylo_audit.report import advice, render, telling
from stylo_audit.report.folding import fold
from stylo_audit.report.summary import what_ran
from stylo_audit.report.whereabouts import state
from tests.report.samples import finding, judgement, report, sha

READ = ("text", "markdown", "github", "sarif")
DEED = (
    Reason("content", "setup.py sends a secret to example.invalid"),
    Reason("content", "none of the 40 earlier commits compared did that"),
)
HABITS = (
    *(Reason("message", f"it has the quirk number {number}") for number in range(4)),
    Reason("clock", "it is dated in time zone 0800"),
)
CONTENT = Signal(Kind.RISKY_CONTENT, Severity.HIGH, "content", DEED)
STYLE = Signal(Kind.UNLIKE_AUTHOR, Severity.MEDIUM, "style", HABITS)


def flagged(number, *signals, **changes):
    return finding(
        number,
        signals=signals,
        severity=signals[0].severity,
        kinds=tuple(signal.kind for signal in signals),
        **{"reasons": tuple(reason for one in signals for reason in one.reasons)} | changes,
    )


def test_the_deed_leads_and_each_signal_and_view_gets_a_turn():
    told = telling.account(flagged(1, CONTENT, STYLE))
    assert told.lead == f"{DEED[0].text}; {DEED[1].text}."
    assert told.reasons == (HABITS[0].text, HABITS[4].text)
    assert len(told.more) == 3


def test_habits_that_gave_no_signal_are_folded():
    told = telling.account(flagged(1, CONTENT, reasons=DEED + HABITS))
    assert (told.reasons, len(told.more)) == ((), 5)


@pytest.mark.parametrize("format", READ)
def test_a_finding_has_three_reasons_few_refs_and_a_next_step(format):
    refs = tuple(f"refs/tags/v{number}" for number in range(60))
    output = render(report(flagged(1, CONTENT, STYLE, refs=refs)), format)
    assert "3 more reasons" in output and "v4 and 55 more" in output and "Next: Read" in output
    assert ("quirk number 3" in output) is (format == "markdown")


@pytest.mark.parametrize("format", [*READ, "html"])
def test_a_remark_is_not_counted_as_a_reason(format):
    remark = Reason("clock", "(Their latest commit is left out, since it could be forged too.)")
    made = flagged(1, CONTENT, STYLE, reasons=(*DEED, *HABITS, remark))
    assert "3 more reasons" in render(report(made), format)


def test_explain_has_every_reason():
    output = render(report(flagged(1, CONTENT, STYLE), command="explain"), "text")
    assert all(reason.text in output for reason in HABITS)


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_the_lines_of_a_deed_are_whole_and_a_far_snippet_is_left_out(format):
    lines = [*(f"step_{number}()" for number in range(30)), f"send({'x' * 400}, SECRET)"]
    hunk = Excerpt(sha(1), "setup.py", 1, "\n".join(lines))
    output = render(report(flagged(1, CONTENT, hunk=hunk, similarity=0.2)), format)
    assert all(line in output for line in lines)
    assert "nearest" not in output


def test_no_lines_are_shown_for_reasons_about_other_lines_or_none():
    elsewhere = (Reason("foreign", "the code at other.py:3 is out of place"),)
    foreign = Signal(Kind.FOREIGN_CODE, Severity.LOW, "foreign", elsewhere)
    assert telling.excerpt(flagged(1, foreign)) is telling.excerpt(flagged(1, STYLE)) is None


@pytest.mark.parametrize("format", ["text", "markdown", "github"])
def test_changed_habits_are_counted_until_they_are_asked_for(format):
    audit = report(flagged(1, CONTENT), flagged(2, STYLE), flagged(3, STYLE))
    output = " ".join(render(audit, format).split())
    assert "2 more commits only differ" in output and "quirk" not in output
    assert "--show-all" in output or "<summary>2 more commits" in output
    assert "quirk" in render(audit, format, unfold=Severity.LOW)
    assert len(json.loads(render(audit, "json"))["queue"]) == 3
    assert len(json.loads(render(audit, "sarif"))["runs"][0]["results"]) == 3


def test_what_fails_a_command_is_shown():
    minor = flagged(1, STYLE), flagged(2, STYLE)
    assert not fold(report(*minor, command="check")).folded
    assert not fold(report(*minor, settings={"fail-on": "medium"})).folded
    assert not fold(report(*minor), Severity.MEDIUM).folded
    assert len(fold(report(*minor)).shown) == 1
    assert not fold(report(*minor, settings={"fail-on": "high"})).shown


def test_an_episode_with_more_than_habits_stays_whole():
    parts = fold(report(flagged(1, CONTENT, episode="e"), flagged(2, STYLE, episode="e")))
    assert ([len(entry.commits) for entry in parts.shown], parts.folded) == ([2], [])


def test_odd_headers_alone_are_not_called_risky_content():
    rarity = Signal(Kind.RISKY_CONTENT, Severity.LOW, "rarity", HABITS[4:])
    assert fold(report(flagged(1, CONTENT), flagged(2, rarity))).folded
    assert "has risky content" not in render(report(flagged(2, rarity)), "text")


@pytest.mark.parametrize("stage", STAGES)
def test_a_gate_folds_what_passes_and_gives_a_next_step_for_what_it_stops(stage):
    staged = {} if stage in ("pre-push", "pre-receive") else {"sha": STAGED}
    for least, stops in ((Severity.HIGH, False), (Severity.MEDIUM, True)):
        gate = Gate(stage, Choices(fail_on=least))
        gate.show(report(flagged(1, STYLE, **staged), command="check"))
        said = "\n".join(gate.said)
        assert ("quirk" in said) is ("have a reviewer" in said) is bool(gate.status) is stops


@pytest.mark.parametrize("format", READ)
def test_a_clean_result_says_so_and_what_ran(format):
    young = judgement(verdict=Verdict.INSUFFICIENT, p_value=None, why="too little history")
    output = " ".join(render(report(young), format).split())
    assert "No findings in 1 commit" in output
    assert "any signature of 1 commit; the style of none" in output
    partly = judgement(unread=(Unread("big.csv", "too large"),))
    assert "1 could not be read in full" in render(report(partly), format)


def test_what_was_skipped_is_not_said_to_be_checked():
    skipped = judgement(1, verdict=Verdict.SKIPPED, why="it changes only excluded paths")
    assert "signature of 1 commit;" in what_ran(report(judgement(), skipped))
    assert "Checked" not in what_ran(report(skipped))
    assert what_ran(report(skipped, command="deps")).startswith("Checked: that each pin")


def test_a_repository_without_its_record_of_pushes_is_not_called_unchecked():
    made = report(finding(), trusted=sha(1))
    made = replace(made, failures=(Failure(made.repository, "the forge refused"),))
    assert "was not checked in full: the forge refused" in render(made, "text")


def test_a_high_finding_of_a_check_says_what_to_do_if_it_is_hostile():
    before, _, after = render(report(finding(severity=Severity.HIGH)), "text").partition(
        "If it is hostile:"
    )
    assert "revoke" in after and "revoke" not in before
    assert "revoke" not in render(report(finding(severity=Severity.LOW)), "text")


def test_a_file_that_went_unchecked_is_not_called_risky():
    unread = Reason("content", "ci.yml could not be read")
    signal = Signal(Kind.RISKY_CONTENT, Severity.MEDIUM, "content", (unread,))
    made = finding(kinds=(signal.kind,), signals=(signal,))
    assert "(unchecked file)" in render(report(made), "text")
    risky = replace(made, signals=(signal, replace(signal, rule="rarity")))
    assert "(risky content)" in render(report(risky), "text")


def test_a_doubtful_pin_says_where_it_is_and_whose_commit_is_shown():
    pin = Pinned("made-up/action", "", "v1", (Spot("ci.yml", 5, "", True),))
    said = advice.next_step(finding(kinds=(Kind.DOUBTFUL_PIN,), pin=pin))
    assert "correct it at ci.yml:5" in said and "are from made-up/action" in said


def test_advice_goes_by_phrases_that_the_content_rules_have():
    assert all(any(x in rule.sentence for rule in RULES) for x in advice.BY_PHRASE)
    sends = Reason("content", "ci.yml sends the secret DEPLOY_KEY to example.invalid")
    signal = Signal(Kind.RISKY_CONTENT, Severity.HIGH, "content", (sends,))
    assert "replace DEPLOY_KEY now, and any other" in advice.next_step(finding(signals=(signal,)))
    fate = Fate(secrets=("DEPLOY_KEY", "GITHUB_TOKEN", "NPM_TOKEN"))
    assert "could read: NPM_TOKEN." in advice.next_step(finding(signals=(signal,), fate=fate))


def test_an_alias_is_not_taken_for_an_address():
    alias = Reason("content", "package.json replaces a dependency or an action by one from npm:a")
    signal = Signal(Kind.RISKY_CONTENT, Severity.HIGH, "content", (alias,))
    assert "who publishes it" in advice.next_step(finding(signals=(signal,)))


def test_a_live_finding_says_first_that_the_main_branch_has_lost_it():
    fate = Fate((Remainder("a.py", 3, ("refs/heads/old",)),), removed_by=sha(9))
    made = finding(live=True, fate=fate, refs=("refs/heads/main", "refs/heads/old"))
    assert f"changed on main by {sha(9)[:10]}, but are still on old (at a.py:3)." in state(made)
