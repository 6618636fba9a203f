from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylo_audit import Verdict
from stylo_audit.records import Kind, Severity, Signal
from stylo_audit.report import render
from stylo_audit.rules.neighbours import Judged, Neighbourhood
from stylo_audit.rules.runs import odd_runs
from stylo_audit.verdict.resolve import Cover, with_signals
from stylo_audit.verdict.runs import combined, runs
from tests.report.samples import judgement, report
from tests.support import ADA, BEN, CLEO

CORRELATION = 0.4  # of honest runs in the training repositories, whatever the code assumes


@pytest.mark.parametrize("size", [2, 5, 20])
def test_correlated_honest_runs_keep_the_budget(size):
    rng = np.random.default_rng(size)
    shared, own = rng.normal(size=(8_000, 1)), rng.normal(size=(8_000, size))
    p_values = np.vectorize(NormalDist().cdf)(
        CORRELATION**0.5 * shared + (1 - CORRELATION) ** 0.5 * own
    )
    assert 0.006 < np.mean([combined(row) < 0.01 for row in p_values.tolist()]) < 0.014


@given(st.lists(st.floats(0, 1), min_size=2, max_size=30))
def test_a_more_foreign_commit_never_helps_its_run(p_values):
    assert 0 < combined([p_values[0] / 2, *p_values[1:]]) <= combined(p_values) <= 1


@pytest.mark.parametrize("format", ["text", "markdown", "html", "github"])
def test_a_report_sums_up_an_odd_run(format):
    commits = [judgement(number, p_value=0.02) for number in range(5)]
    commits[-1] = with_signals(
        commits[-1], [Signal(Kind.UNLIKE_AUTHOR, Severity.LOW, "run")], Cover()
    )
    commits += [judgement(5, author="Bo Demo"), judgement(6, p_value=None)]
    (run,) = runs(commits, 0.01)
    assert (run.verdict, len(run.commits)) == (Verdict.MISMATCH, 5)
    shown = render(report(*commits, command="check", runs=(run,)), format)
    assert "Taken together, 5 commits by Ada Demo" in shown


def flagged_in_runs(*commits, landed=0):
    """Each commit is an author and a p-value, and follows the one before. The first few landed."""
    known, parents = {}, ()
    for number, (author, p_value) in enumerate(commits):
        one = judgement(number, author=author, p_value=p_value)
        known[one.sha] = Judged(one, number if number < landed else len(commits), parents, ())
        parents = (one.sha,)
    return [list(known).index(sha) for sha, _ in odd_runs(Neighbourhood(known, len(commits)), 0.01)]


def test_mildly_foreign_commits_add_up_to_a_finding():
    mild, usual, other = ("Ada", 0.02), ("Ada", 0.6), ("Ben", 0.5)
    assert flagged_in_runs(mild, mild, mild, mild)[-1] == 3
    assert flagged_in_runs(usual, usual, usual, mild, mild, mild, mild, landed=3)[-1] == 6
    assert flagged_in_runs(mild, other, mild, other, mild, other, mild)[-1] == 6
    assert not flagged_in_runs(mild, other, mild, other, mild, landed=5)
    assert not flagged_in_runs(mild, usual, mild, usual)


def test_runs_take_a_small_part_of_the_budget():
    rng = np.random.default_rng(0)
    shared, own = rng.normal(size=(1_500, 1)), rng.normal(size=(1_500, 4))
    scores = CORRELATION**0.5 * shared + (1 - CORRELATION) ** 0.5 * own
    p_values = np.vectorize(NormalDist().cdf)(scores)
    added = [
        run[at] >= 0.01
        for run in p_values[p_values.min(axis=1) < 0.1].tolist()
        for at in flagged_in_runs(*(("Ada", p_value) for p_value in run))
    ]
    assert 0 < sum(added) < 0.0015 * p_values.size


def test_one_finding_does_not_drag_an_ordinary_commit_along():
    assert not flagged_in_runs(("Ada", 1e-9), ("Ada", 0.09))


def test_a_range_has_runs_and_single_commits_have_none(project):
    base = project.tip
    honest = [project.work(CLEO) for _ in range(3)]
    forged = [project.work(BEN, claimed=ADA) for _ in range(3)]
    found = project.run("check", f"{base}..main", "--format", "json").json["runs"]
    assert [(run["author"], run["commits"], run["verdict"]) for run in found] == [
        (CLEO.name, honest, "match"),
        (ADA.name, forged, "mismatch"),
    ]
    assert not project.auditor().check(forged, base).runs
