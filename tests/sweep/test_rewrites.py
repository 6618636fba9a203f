"""Rewritten branches and moved tags."""

import shutil

import pytest

from stylo_audit.records import Kind, Severity
from stylo_audit.sweep import audit_all
from tests.support import ADA, BEN, CLEO, git
from tests.sweep.pushing import Activity
from tests.sweep.tools import amend, findings, on

PAYLOAD = {"setup.py": f"import base64\nexec(base64.b64decode('{'UXp4V3Z1' * 40}'))\n"}


def rewritten(report):
    return {c.sha: c.severity for c in report.findings if Kind.REWRITTEN_HISTORY in c.kinds}


def test_a_mirror_shows_an_amended_default_branch_on_every_later_run(project):
    url, old = project.path.as_uri(), project.work(ADA)
    assert not audit_all(url).findings
    new = amend(project, old, PAYLOAD)
    report = audit_all(url)
    assert rewritten(report) == {new: Severity.HIGH}
    assert any(f"from {old[:10]} to {new[:10]}" in r.text for r in report.findings[0].reasons)
    project.work(CLEO)
    assert rewritten(audit_all(url)) == {new: Severity.HIGH}


def test_the_first_entry_of_a_reflog_is_enough(project, tmp_path):
    old = project.work(ADA)
    git(tmp_path, "clone", "-q", project.path, "clone")
    new = amend(project, old, PAYLOAD)
    git(tmp_path / "clone", "fetch", "-q")
    shutil.copytree(project.path / ".git/stylo-audit", tmp_path / "clone/.git/stylo-audit")
    report = audit_all(tmp_path / "clone")
    assert [*rewritten(report)] == [new]
    assert findings(report)[new].refs == ("refs/remotes/origin/main",)


def test_a_new_clone_fetches_what_the_last_audit_saw(project, tmp_path):
    def audit(name, find):
        git(tmp_path, "clone", "-q", project.path.as_uri(), name)
        return audit_all(tmp_path / name, cache=tmp_path / "cache", find=find)

    old = project.work(ADA)
    audit("first", lambda sha: None)
    new = amend(project, old, PAYLOAD)
    assert "could not be compared" in audit("second", lambda sha: None).notes[-1]
    fetch = lambda sha: git(tmp_path / "third", "fetch", "-q", "origin", sha) or sha  # noqa: E731
    assert [*rewritten(audit("third", fetch))] == [new]


def test_which_moves_of_a_tag_are_findings(project):
    def tag(**targets):
        for name, target in targets.items():
            git(project.path, "tag", "-f", name.replace("_", "."), target)

    ids = {n: git(project.path, "rev-parse", f"main~{n}") for n in range(6)}
    tag(v1=ids[5], v2=ids[1], v3=ids[5], v1_0_0=ids[5])
    audit_all(project.path)
    with on(project, "refs/unlisted"):
        forged = project.work(BEN, claimed=ADA)
    tag(v1=ids[0], v2=ids[4], v3=forged, v1_0_0=ids[3])
    found = rewritten(audit_all(project.path))
    assert found.pop(forged).rank >= Severity.MEDIUM.rank
    assert found == {ids[4]: Severity.LOW, ids[3]: Severity.MEDIUM}

    tag(v1_0_0=ids[5])
    project.checkout()
    assert project.run("accept", ids[4], "--reason", "Rolled back on purpose").status == 0
    accepted = ".stylo-audit-accepted.toml"
    project.change(ADA, {accepted: (project.path / accepted).read_text()}, "Accept a finding\n")
    assert [*rewritten(audit_all(project.path))] == [forged]


def test_an_honest_rebase_or_rewording_is_no_finding(project, tmp_path):
    with on(project, "refs/heads/topic", git(project.path, "rev-parse", "main~2")):
        project.work(CLEO)
    old, url = project.work(ADA), project.path.as_uri()
    audit_all(url)
    amend(project, old, {}, project.git[old].message.replace("\n", " too\n", 1))
    with on(project, "refs/heads/topic"):
        project.work(CLEO)
    report = audit_all(url)
    assert not report.findings and sum("was rewritten" in note for note in report.notes) == 2


def test_a_tag_that_was_deleted_and_made_again_has_moved(empty):
    empty.grow(3)
    log, tag = Activity(empty, 2), "refs/tags/v1.0.0"
    git(empty.path, "update-ref", tag, log.push("ada", ref=tag))
    log.delete("ben", tag)
    older = git(empty.path, "rev-parse", "main~1")
    git(empty.path, "update-ref", tag, log.push("ben", older, tag))
    assert rewritten(audit_all(empty.path, pushes=log.file)) == {older: Severity.MEDIUM}


@pytest.mark.parametrize("kept", ["nothing", "subject", "file"])
def test_a_date_in_common_does_not_make_an_amended_commit(project, kept):
    old = project.git[project.change(ADA, {"notes.txt": "Notes\n"}, "Add notes\n")]
    files = PAYLOAD | ({"notes.txt": "Other notes\n"} if kept == "file" else {})
    with on(project, "refs/heads/topic", str(old.parent_ids[0])):
        new = project.commit(old.author, files, old.message if kept == "subject" else "Pack\n")
    found = findings(audit_all(project.path))[new]
    said = " ".join(reason.text for reason in found.reasons)
    assert found.severity is Severity.HIGH and "what it adds to that" in said
    assert ("amended" in said) == (Kind.REWRITTEN_HISTORY in found.kinds) == (kept != "nothing")


def test_a_move_that_removed_a_finding_is_said_to_be_a_possible_repair(project):
    with on(project, "refs/tags/v1.0.0"):
        hostile = project.change(ADA, PAYLOAD)
    audit_all(project.path)
    git(project.path, "tag", "-f", "v1.0.0", "main")
    reasons = findings(audit_all(project.path))[hostile].reasons
    assert any("which removed this commit; that is a repair" in one.text for one in reasons)
