"""What the steps for a hostile finding undo, and what they say that they leave."""

from stylo_audit.records import Fate, Remainder, Severity, Undo
from stylo_audit.report import render, steps
from stylo_audit.report.queue import queue
from tests.report.samples import finding, report, sha

MAIN, TAG = "refs/heads/main", "refs/tags/v1"


def live(number, ref, *, is_high=False, **changes):
    undo = (Undo(ref, sha(9), sha(number - 1), 3, 2),) if is_high else ()
    fate = Fate((Remainder("a.py", 1, (ref,)),), undo=undo)
    severity = Severity.HIGH if is_high else Severity.MEDIUM
    return finding(number, live=True, fate=fate, refs=(ref,), severity=severity, **changes)


def steps_of(*commits):
    made = report(*commits)
    return steps.steps(made, queue(made)[0])


def test_a_live_commit_that_no_command_undoes_is_named_before_it_is_closed():
    group = [live(2, TAG, is_high=True, episode="E1"), live(3, MAIN, episode="E1")]
    group.append(finding(4, live=False, fate=Fate(), episode="E1"))
    *_, left, close = steps_of(*group)
    assert f"do not undo {sha(3)[:10]}, which is still live on main" in left.text
    assert "stylo-audit close" in close.command
    assert not any("do not undo" in text for text, _ in steps_of(live(2, MAIN, is_high=True)))
    listing = render(report(*group, live(6, MAIN, is_high=True)), "text")
    assert "4 commits to review, in the 2 entries below" in listing


def test_the_commit_before_is_said_to_be_flagged_if_it_is():
    for others, is_flagged in (([], False), ([live(1, MAIN)], True)):
        text = " ".join(text for text, _ in steps_of(live(2, MAIN, is_high=True), *others))
        assert "good" not in text and sha(1)[:10] in text
        assert (f"{sha(1)[:10]}, which is flagged too" in text) is is_flagged


def test_a_tag_that_may_have_been_moved_has_a_step_to_restore_and_one_to_delete():
    restore, delete = (x for x in steps_of(live(2, TAG, is_high=True)) if TAG in x.command)
    assert restore.text.startswith("Tag v1 has it.")
    assert restore.command == f"git push --force origin OLD-TAG:{TAG}"
    assert delete.text.startswith("Or, if it is the same there or missing, delete tag v1")
    assert delete.command == f"git push origin :{TAG}"


def test_the_refs_that_are_left_are_not_said_to_need_the_same_step():
    undo = Undo(MAIN, sha(2), sha(1), 1, 0), Undo(TAG, sha(2), sha(1), 1, 0)
    made = report(finding(2, severity=Severity.HIGH, refs=(MAIN, TAG), fate=Fate(undo=undo)))
    assert "That leaves 1 more ref to undo" in render(made, "text")
