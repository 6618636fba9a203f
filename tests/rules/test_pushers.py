"""Which pushes are findings. The rule reads only headers, so nothing here is scored."""

import dataclasses

import pygit2
import pytest

from stylo_audit.forges.pushes import record_in
from stylo_audit.survey.past import RefHistory
from stylo_audit.survey.scope import Scope
from stylo_audit.survey.state import read_state
from tests.support import ADA, BEN, CLEO
from tests.sweep.pushing import Activity, commit_entries
from tests.sweep.tools import on

NEW = dataclasses.replace(CLEO, name="New Comer", email="new@example.invalid")
TOPIC = "refs/heads/topic"


@pytest.fixture
def log(project):
    return Activity(project)


def flagged(log):
    pipeline = log.project.auditor().pipeline
    state = read_state(pipeline, Scope(), record=record_in(log.file, ""), remember=False)
    past = RefHistory(pipeline.repo, Scope(), state, state.tip)
    return set(past.record.signals(pipeline, state.tip))


def committed(project, author, committer):
    by = committer if isinstance(committer, pygit2.Signature) else project.signature(committer)
    return project.commit(project.signature(author), {}, "Work\n", committer=by)


def merge(project, who, side):
    return project.commit(project.signature(who), {}, "Merge\n", parents=[project.tip, side])


@pytest.mark.parametrize("account", ["ben", "stranger", "ada-demo"])
def test_a_regulars_name_from_another_account_is_a_finding_every_time(project, log, account):
    forged = {log.push(account, project.work(ADA)) for _ in range(4)}
    assert flagged(log) == forged


def test_what_a_forger_adds_to_the_push_hides_nothing(project, log):
    for number in range(3):  # made-up people, to pass for someone who pushes others' work
        made_up = dataclasses.replace(NEW, name=f"Made {number}", email=f"{number}@a.invalid")
        log.push("ben", project.work(made_up))
    under_own = project.work(ADA)
    log.push("ben", project.work(BEN))
    forged = {under_own}
    for committer in (pygit2.Signature("GitHub", "noreply@github.com"), CLEO, NEW):
        forged.add(log.push("ben", committed(project, ADA, committer)))
    with on(project, "refs/draft"):
        side = project.work(ADA)
    forged |= {side, log.push("ben", merge(project, ADA, side))}
    with on(project, TOPIC):
        forged.add(log.push("ben", project.work(CLEO), TOPIC))
    assert flagged(log) == forged


def test_maintainers_and_bots_stay_quiet(project, log):
    log.push("ben", committed(project, ADA, BEN))  # a cherry-pick or a rebase
    log.push("ben", project.work(ADA), kind="pr_merge")
    log.push("ben", project.work(ADA), kind="merge_queue_merge")
    with on(project, "refs/fork"):
        side = project.work(CLEO)
    log.push("ben", merge(project, BEN, side))
    with on(project, TOPIC):
        own = log.push("ada", project.work(ADA), TOPIC)
    project.git.references.create("refs/heads/main", own, force=True)
    log.push("ben", own)  # a fast-forward of what its author pushed
    for account in ("queue[bot]", "sync-bot", None):
        log.push(account, project.work(ADA))
    log.push("ben", project.work(NEW))
    assert not flagged(log)


def test_a_mirror_stays_quiet_and_another_account_does_not(project, log):
    for item in log.items:
        item["actor"]["login"] = "mirror"
    assert not flagged(log)
    first = log.push("someone", project.work(ADA))
    log.push("someone", project.work(ADA))  # it may be Ada, newly allowed to push
    assert flagged(log) == {first}


@pytest.mark.parametrize("account", ["ben", "ada-demo"])
def test_where_all_work_is_squashed_a_private_address_tells_the_login(project, log, account):
    private = dataclasses.replace(ADA, email="7+ada-demo@users.noreply.github.com")
    log.push(None, project.work(private))
    for number, item in enumerate(log.items):
        item |= {"activity_type": "pr_merge", "actor": {"login": ("ben", "ada-demo")[number % 2]}}
    direct = log.push(account, project.work(ADA))
    assert flagged(log) == ({direct} if account == "ben" else set())


def test_having_merged_someones_pull_requests_is_no_licence(project, log):
    for _ in range(5):
        log.push("ben", project.work(ADA), kind="pr_merge")
    forged = log.push("ben", project.work(ADA))
    assert flagged(log) == {forged}


def test_accepting_one_push_settles_the_account(project, log):
    first, _ = (log.push("ada-at-work", project.work(ADA)) for _ in range(2))
    log.push("ada", commit_entries(project, "accept", first, "--kind", "identity"))
    assert flagged(log) == {first}
