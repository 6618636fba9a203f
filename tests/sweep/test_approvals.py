"""Acceptances are never silent."""

import pygit2
import pytest

from stylo_audit.records import Approval, Severity
from stylo_audit.settings.config import ACCEPTED_FILE
from stylo_audit.sweep import audit_all
from tests.signatures.signers import Ssh, home, signed
from tests.support import ADA, BEN, git
from tests.sweep.pushing import Activity, commit_entries, genuine, implant, next_day
from tests.sweep.tools import findings, on, slip

BY_ADA = f"{ADA.name} <{ADA.email}>"


def test_an_acceptance_counts_only_outside_its_own_period_and_is_always_shown(project):
    since = next_day(project)
    mild = project.work(BEN)
    git(project.path, "tag", "v1.0.0", "main~1")
    audit_all(project.path)
    git(project.path, "tag", "-f", "v1.0.0", mild)
    assert findings(audit_all(project.path))[mild].severity is Severity.MEDIUM
    payload = genuine(project, implant())
    project.grow(2, [BEN])
    acceptance = commit_entries(project, "accept", payload, mild)
    (finding,) = audit_all(project.path, since=since).findings
    assert (finding.sha, finding.approval) == (payload, Approval(BY_ADA, acceptance, False))
    (project.path / ".git/stylo-audit/refs.json").unlink()  # by which it all came today
    for period in (None, next_day(project)):
        report = audit_all(project.path, since=period)
        assert not report.findings
        assert all(
            part in report.highlights[-1] for part in (BY_ADA, payload[:10], acceptance[:10])
        )


@pytest.mark.parametrize(("branches", "is_found"), [(6, False), (30, True)])
def test_an_acceptance_from_the_period_hides_no_high_spread(project, branches, is_found):
    since = next_day(project)
    with on(project, "refs/heads/work/0"):
        spread = slip(project)
    project.grow(1, [BEN])
    acceptance = commit_entries(project, "accept", spread)
    for number in range(1, branches):
        project.git.references.create(f"refs/heads/work/{number}", spread)
    found = findings(audit_all(project.path, since=since)).get(spread)
    assert bool(found) == is_found
    if found:
        assert (found.severity, found.approval.commit) == (Severity.HIGH, acceptance)
        assert found.live and len(found.refs) == len(found.fate.undo) == branches
    assert spread not in findings(audit_all(project.path))


def test_backdating_the_acceptance_does_not_help(project):
    since = next_day(project)
    payload = genuine(project, implant())
    when = project.git[git(project.path, "rev-parse", "main~2")].author.time
    project.grow(1, [BEN])
    made = project.git[commit_entries(project, "accept", payload)]
    past = pygit2.Signature(ADA.name, ADA.email, when, ADA.zone)
    sha = project.git.create_commit(None, past, past, made.message, made.tree_id, made.parent_ids)
    project.git.references.create("refs/heads/main", sha, force=True)
    assert findings(audit_all(project.path, since=since))[payload].severity is Severity.HIGH


def test_a_key_that_was_long_used_before_the_period_vouches_for_an_acceptance(project):
    with home() as folder:
        key, early = Ssh(folder, "ed25519"), next_day(project)
        for _ in range(11):
            signed(project, key, project.work(ADA))
            project.grow(3, [BEN])
        since, payload = next_day(project), genuine(project, implant(), BEN)
        signed(project, key, commit_entries(project, "accept", payload))
    assert payload not in findings(audit_all(project.path, since=since))
    assert payload in findings(audit_all(project.path, since=early))


@pytest.mark.parametrize("held", ["accepted = []\n", ""])
def test_a_config_that_holds_acceptances_replaces_the_repositorys(project, tmp_path, held):
    since, payload = next_day(project), genuine(project, implant())
    project.grow(1, [BEN])
    commit_entries(project, "accept", payload)
    config = tmp_path / "team.toml"
    config.write_text(f'{held}fail-on = "high"\n')
    assert project.run("audit", "--config", config).status == bool(held)
    if held:
        before = project.read(ACCEPTED_FILE)
        project.checkout()
        assert project.run("accept", payload, "--config", config, "--reason", "Read").status == 0
        assert (project.path / ACCEPTED_FILE).read_text() == before
        outcome = project.run("audit", "--config", config, "--since", since)
        assert outcome.status == 0 and "in the file of --config" in " ".join(outcome.out.split())


def test_accepting_each_part_of_a_high_finding_does_not_pass_for_accepting_lesser_ones(project):
    log, since = Activity(project), next_day(project)
    forged = log.push("ben", slip(project))
    log.push("ben", project.work(BEN))
    log.push("ada", commit_entries(project, "accept", forged, "--kind", "identity"))
    (finding,) = audit_all(project.path, since=since, pushes=log.file).findings
    assert (finding.sha, finding.severity, finding.approval.counts) == (
        forged,
        Severity.HIGH,
        False,
    )


def test_an_exclusion_hides_no_high_finding_in_its_own_period(project):
    since = next_day(project)
    exclusion = genuine(project, {".stylo-audit.toml": 'exclude = ["vendor/"]\n'})
    payload = genuine(project, implant("vendor/app.js"))
    report = audit_all(project.path, since=since)
    assert "exclude" in report.settings
    (finding,) = report.findings
    assert (finding.sha, finding.severity, finding.live) == (payload, Severity.HIGH, True)
    assert exclusion[:10] in finding.reasons[-1].text
    assert not audit_all(project.path, since=next_day(project)).findings
