"""What arrived in a period, what was taken away again, and who pushed it."""

import json
import os

import pygit2

from stylo_audit.forges.pushes import RefUpdate
from stylo_audit.records import Arrival, Severity
from stylo_audit.survey.deliveries import Deliveries
from stylo_audit.survey.refs import Graph
from stylo_audit.sweep import audit_all
from tests.robustness.tools import linux_only
from tests.support import ADA, BEN, CLEO, git, run
from tests.sweep.pushing import Activity, genuine, implant, next_day
from tests.sweep.tools import findings, on


def test_each_commit_says_how_it_arrived_and_old_honest_ones_are_left_out(project):
    old = genuine(project, implant())
    project.grow(30)
    since = next_day(project)
    dated = project.work(ADA)
    past = pygit2.Signature(BEN.name, BEN.email, 1_700_000_000, BEN.zone)
    on_top = project.commit(past, {"notes.txt": "Later\n"}, "notes: more\n")
    report = audit_all(project.path, since=since)
    arrivals = {old: Arrival.MAYBE, dated: Arrival.DATE, on_top: Arrival.ANCESTRY}
    assert {commit.sha: commit.arrival for commit in report.commits} == arrivals
    assert "may have come in the period" in project.run("audit", "--since", since).out


def test_empty_commits_hide_no_backdated_one_on_any_ref(project):
    planted = []
    for ref, start in (("refs/heads/old", git(project.path, "rev-parse", "main~90")), ("", None)):
        with on(project, ref or "refs/heads/later", start):
            planted.append(project.change(BEN, implant(salt=ref[-3:])))
            for _ in range(250):
                project.change(BEN, {})
    git(project.path, "update-ref", "refs/heads/main", "later")
    found = findings(audit_all(project.path, since="2 weeks ago"))
    assert all(found[sha].severity is Severity.HIGH for sha in planted)


def test_a_record_tells_a_backdated_commit_from_an_old_one(project):
    genuine(project, implant("old.js", "A"))
    project.grow(2)
    log = Activity(project)
    log.time += 500 * 86_400
    backdated = log.push("ben", project.work(BEN))
    report = audit_all(project.path, since=log.items[0]["timestamp"], pushes=log.file)
    assert [(c.sha, c.arrival) for c in report.commits] == [(backdated, Arrival.PUSH)]
    assert report.pushers == "known"


def test_a_commit_that_was_forced_away_is_judged_and_the_tip_is_not_blamed(project, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", project.path, "server.git")
    git(tmp_path / "server.git", "config", "core.logAllRefUpdates", "always")
    good, payload = project.tip, genuine(project, implant())
    for sha in (payload, good):
        git(project.path, "push", "-qf", tmp_path / "server.git", f"{sha}:refs/heads/main")
    (finding,) = audit_all(tmp_path / "server.git").findings
    assert (finding.sha, finding.severity, finding.live) == (payload, Severity.HIGH, False)
    explained = run(tmp_path / "server.git", "explain", payload, "--format", "json").json
    assert explained["commits"][0]["kinds"] == list(finding.kinds)
    # In a work tree, a commit that was reset away never left the machine.
    git(project.path, "reset", "-q", "--hard", good)
    assert not audit_all(project.path).findings


def test_deleted_refs_are_named_and_what_they_held_is_judged(project):
    with on(project, "refs/heads/topic"):
        payload = genuine(project, implant())
    git(project.path, "tag", "v1.0.0")
    url = project.path.as_uri()
    audit_all(url)
    git(project.path, "branch", "-D", "topic")
    git(project.path, "tag", "-d", "v1.0.0")
    report = audit_all(url)
    assert [(one.sha, one.live) for one in report.findings] == [(payload, False)]
    assert {(c.ref, c.new) for c in report.ref_changes} == {
        ("refs/heads/topic", None),
        ("refs/tags/v1.0.0", None),
    }


def test_a_commit_on_record_that_cannot_be_had_is_named(project):
    log, good = Activity(project), project.tip
    log.items.insert(0, log.items[0] | {"before": good, "after": "1" * 40})
    log.tips["refs/heads/main"] = "1" * 40
    log.force("ben", good)
    report = audit_all(project.path, pushes=log.file)
    assert report.pushers == "partial" and "1" * 40 in report.highlights[0]


def test_any_ref_can_be_asked_for_and_is_not_remembered(project):
    with on(project, "refs/pull/7/head"):
        payload = genuine(project, implant())
    git(project.path, "branch", "a\u3000b")  # white space, though not to git
    for location in (project.path, project.path.as_uri()):
        (finding,) = audit_all(location, refs="refs/pull/*").findings
        assert (finding.sha, finding.refs) == (payload, ("refs/pull/7/head",))
        plain = audit_all(location)
        assert not plain.findings and not plain.ref_changes


def test_pusher_lists_all_that_an_account_pushed_under_any_name(project):
    log = Activity(project, 5)
    since = next_day(project)
    log.push("ada", project.work(ADA))
    first = project.work(CLEO)
    theirs = {first, log.push("Mallory", project.work(BEN))}
    options = ("audit", "--pushes", log.file, "--since", since, "--pusher")
    out = project.run(*options, "mallory").out
    assert all(sha[:10] in out for sha in theirs) and "2 commits (" in out
    assert project.run(*options, "malory").status == 2


def test_pusher_says_plainly_that_nothing_records_who_pushed(project):
    assert "and there is none" in project.run("audit", "--pusher", "ada").err
    log = Activity(project, 0)
    for _ in range(2):
        refused = project.run("audit", "--pushes", log.file, "--pusher", "ada")
        said = " ".join(refused.err.split())
        assert refused.status == 2 and ("there is none" in said or "no record of who" in said)
        log.push(None, project.work(ADA))


def test_a_file_has_a_list_for_each_of_several_repositories(project, established, tmp_path):
    other, log = established.copy(tmp_path / "other"), Activity(project)
    both = ("audit", project.path, other.path, "--format", "json", "--pushes")
    assert run(tmp_path, *both, log.file).status == 2
    (tmp_path / "all.json").write_text(json.dumps({"acme/Project": log.items}))
    outcome = run(tmp_path, *both, "all.json")
    assert outcome.status == 2 and "no record of pushes for other" in outcome.err
    assert {one["name"]: one["pushers"] for one in outcome.json["repositories"]} == {
        "other": "partial",
        "project": "known",
    }


def test_the_servers_hook_keeps_a_log_that_an_audit_reads(project, tmp_path):
    server = tmp_path / "server.git"
    git(tmp_path, "clone", "-q", "--bare", project.path, server)
    assert run(server, "install", "--no-block").status == 0
    pushed = project.work(CLEO)
    git(project.path, "push", "-q", server, "main", env={"GL_USER": "cleo"})
    last = audit_all(server).commits[-1]
    assert (last.sha, [(p.pusher, p.ref) for p in last.pushes]) == (
        pushed,
        [("cleo", "refs/heads/main")],
    )


def test_another_ref_does_not_hide_what_came_to_the_default_branch(empty, tmp_path):
    empty.grow(2)
    git(tmp_path, "clone", "-q", empty.path, "clone")
    backdated = empty.work(ADA)
    git(empty.path, "tag", "cover")  # it has no reflog, so it may always have been there
    git(tmp_path / "clone", "fetch", "-q")
    report = audit_all(tmp_path / "clone", since="1 day", trusted="origin/main")
    assert [(c.sha, c.arrival) for c in report.commits] == [(backdated, Arrival.REF)]


@linux_only
def test_files_may_be_pipes(empty, tmp_path, monkeypatch):
    monkeypatch.setenv("STYLO_AUDIT_WORKERS", "1")
    empty.grow(3)
    items, other = Activity(empty, 2).items, empty.copy(tmp_path / "other")

    def piped(text):
        reading, writing = os.pipe()
        os.write(writing, text.encode())
        os.close(writing)
        return f"/dev/fd/{reading}"

    for budget in (0.02, 0.03):
        pushes = piped(json.dumps({"empty": items, "other": items}))
        config = piped(f"budget = {budget}\n")
        report = audit_all([empty.path, other.path], pushes=pushes, config=config)
        assert [(one.pushers, one.budget) for one in report.repositories] == [("known", budget)] * 2


def test_the_work_on_a_long_lived_branch_grows_with_its_pushes():
    class Parents(dict):
        reads = 0

        def __getitem__(self, sha):
            self.reads += 1
            return super().__getitem__(sha)

    graph, updates = Graph.__new__(Graph), []
    graph.parents = Parents({"0": []} | {str(n + 1): [str(n)] for n in range(300)})
    for n in range(300):
        updates.append(RefUpdate(n, f"refs/heads/topic-{n}", "", str(n + 1), "ben"))
        updates.append(RefUpdate(n, "refs/heads/develop", str(n), str(n + 1), "ada"))
    for old, new in (("300", "100"), ("100", "200")):
        updates.append(RefUpdate(300, "refs/heads/develop", old, new, "cleo"))
    pushes = Deliveries(graph, updates, "refs/heads/main", ["0"]).pushes
    pushers = [[update.pusher for update in pushes[sha]] for sha in ("100", "101", "201")]
    assert pushers == [["ben", "ada"], ["ben", "ada", "cleo"], ["ben", "ada"]]
    assert graph.parents.reads < 10 * len(updates)
