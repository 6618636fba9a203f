"""What stops alarming, and that a forger gains nothing by it."""

import dataclasses
from datetime import UTC, datetime

import pygit2
import pytest

from stylo_audit import Verdict
from stylo_audit.pipeline.batch import Batch
from stylo_audit.records import Kind, Severity
from stylo_audit.views.daylight import places
from tests.support import ADA, BEN, CLEO, git

FORGE = "GitHub", "noreply@github.com"


def at(*date):
    return int(datetime(*date, tzinfo=UTC).timestamp())


def view(project, sha, name):
    (explained,) = project.auditor().explain(sha).commits
    return next((one.p_value for one in explained.views if one.view == name), None)


def as_ada(project, files, message, who=BEN):
    """Under Ada's name, with another's clock."""
    when = project.signature(who)
    return project.commit(
        pygit2.Signature(ADA.name, ADA.email, when.time, when.offset), files, message
    )


@pytest.mark.parametrize(
    ("winter", "summer", "same"),
    [
        ((at(2025, 3, 29), 60), (at(2025, 3, 31), 120), True),
        ((at(2025, 3, 20), 60), (at(2025, 3, 22), 120), False),  # a week too early for Europe
        ((at(2025, 3, 28), 60), (at(2025, 3, 29), 120), False),  # the day before
        ((at(2025, 3, 8), -300), (at(2025, 3, 10), -240), True),
        ((at(2025, 10, 1), 600), (at(2025, 10, 8), 660), True),
        ((at(2025, 3, 1), 330), (at(2025, 7, 1), 390), False),
    ],
)
def test_offsets_are_one_place_only_across_a_real_change_of_the_clocks(winter, summer, same):
    assert bool(places(*winter) & places(*summer)) is same


def test_the_day_after_the_clocks_change_is_like_any_other(empty):
    empty.grow(88)  # a commit a day, to the end of March
    found = {}
    for zone in (60, 120, 180):
        found[zone] = view(empty, empty.work(dataclasses.replace(ADA, zone=zone)), "clock")
        git(empty.path, "update-ref", "refs/heads/main", "main~1")
    assert found[120] > 0.05 > found[180]


def test_prose_needs_far_stronger_evidence_than_code_and_is_never_high(project):
    base, found = project.tip, []
    for path, text in (
        ("NOTES.md", "Nodes are cheap.\nSlots are not.\n"),
        ("cache/more.py", BEN.work(project.rng)[1]),
    ):
        found.append(project.check(as_ada(project, {path: text}, "node: simpler check\n")))
        git(project.path, "update-ref", "refs/heads/main", base)
    prose, code = found
    assert prose.p_value > 10 * code.p_value
    assert prose.severity in (None, Severity.LOW)
    assert code.severity is Severity.HIGH


def assisted(project, who):
    path, code = ADA.work(project.rng)[0], CLEO.work(project.rng)[1].replace("\t", "    ")
    message = "feat(billing): add support\n\n- one\n- two\n\n"
    message += "Co-Authored-By: Claude <noreply@example.invalid>\n"
    return project.check(as_ada(project, {path: f"{project.read(path)}\n\n{code}"}, message, who))


def test_a_coding_assistant_is_named(project):
    assert any("coding assistant Claude" in x.text for x in assisted(project, ADA).reasons)


def test_a_branch_is_not_blamed_for_lacking_what_a_squash_adds(empty):
    for number in range(70):
        who = (ADA, BEN, CLEO)[number % 3]
        path, code, message = who.work(empty.rng)
        when = empty.signature(who)
        subject, _, body = message.partition("\n")
        forge = pygit2.Signature(*FORGE, when.time, when.offset)
        files = {path: f"{empty.read(path)}\n\n{code}"}
        empty.commit(when, files, f"{subject} (#{number})\n{body}", committer=forge)
    base, own = empty.tip, empty.work(ADA)
    branch, direct = (
        empty.auditor().check_batch(Batch((own,), base, on_branch=on_branch)).commits[0]
        for on_branch in (True, False)
    )
    assert branch.verdict is Verdict.MATCH
    assert direct.p_value < branch.p_value
    assert Kind.UNLIKE_AUTHOR in empty.check(empty.work(BEN, claimed=ADA), base).kinds


def test_an_early_parent_and_subject_do_not_shorten_the_history(project):
    early = git(
        project.path, "rev-list", "--reverse", "--min-parents=1", f"--author={ADA.email}", "main"
    ).split()[0]
    base, when = project.tip, project.signature(BEN)
    forged = project.commit(
        pygit2.Signature(ADA.name, ADA.email, when.time, when.offset),
        {"cache/more.py": BEN.work(project.rng)[1]},
        git(project.path, "log", "-1", "--format=%B", early),
        parents=[git(project.path, "rev-parse", f"{early}^")],
    )
    assert project.check(forged, base).verdict is Verdict.MISMATCH
