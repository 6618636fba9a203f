"""Whether a finding is still there, and closing one that was hostile."""

import dataclasses
import shlex

from stylo_audit.history.remnants import Files
from stylo_audit.records import Remainder, Severity, Undo, Verdict
from stylo_audit.report import steps, whereabouts
from stylo_audit.report.queue import queue
from stylo_audit.sweep import audit_all
from tests.support import ADA, BEN, CLEO, git
from tests.sweep.pushing import commit_entries, genuine, implant
from tests.sweep.tools import findings, on, slip

(LINE,) = implant().values()
MAIN = ("refs/heads/main",)


def finding(project, sha):
    return findings(audit_all(project.path))[sha]


def test_a_payload_is_followed_through_edits_and_moves_until_it_is_removed(project):
    payload = genuine(project, implant())
    project.change(BEN, {"app.js": f"// app\r\n\r\n  {LINE}"})
    project.grow(3)
    project.change(BEN, {"app.js": "// app\n", "lib/b.js": f"let a = 1;\n{LINE}"})
    project.change(BEN, {"lib/b.js": None, "src/c.js": project.read("lib/b.js")})
    assert finding(project, payload).fate.places == (Remainder("src/c.js", 2, MAIN),)

    with on(project, "refs/heads/clean"):
        removal = project.change(CLEO, {"src/c.js": "let a = 1;\n"})
        side = project.work(CLEO)
    files = {"src/c.js": "let a = 1;\n"}
    project.commit(project.signature(ADA), files, "Merge\n", parents=[project.work(BEN), side])
    git(project.path, "branch", "-D", "clean")
    gone = finding(project, payload)
    assert (gone.live, gone.fate.removed_by) == (False, removal)


def test_what_is_left_of_a_payload_is_followed_through_a_rename(project):
    more = "".join(f"const setting{i} = 'a line that is later taken out';\n" for i in range(40))
    sha = project.change(ADA, {"a.js": more + "keep('this line, which is the last');\n"})
    project.change(BEN, {"a.js": "keep('this line, which is the last');\n"})
    moved = project.change(BEN, {"a.js": None, "b.js": project.read("a.js")})
    files = Files(project.git)
    assert [one.path for one in files.moved_by(*files.remnants(sha, {}), moved)] == ["b.js"]


def test_a_line_that_others_wrote_too_is_not_given_as_the_place(project):
    common, own = "assert(response.status === 200);\n", "check('the cookie');\n"
    sha = project.change(ADA, {"a.js": common + common + own})
    files = Files(project.git)
    (remnant,) = files.remnants(sha, {})

    def place(text):
        return files.line_at(remnant, project.change(BEN, {"a.js": text}))

    assert place("// a\n" + common * 2 + own) == 2
    assert place(common * 3 + own) == 4
    assert place(common * 3) == 0
    assert place("// a\n") is None


def test_a_branch_ranks_above_a_tag_and_a_tag_above_what_is_gone(project):
    gone = genuine(project, implant("a.js", "A"))
    project.change(BEN, {"a.js": None})
    tagged = genuine(project, implant("b.js", "B"), BEN)
    git(project.path, "tag", "v1.0.0")
    project.change(BEN, {"b.js": None})
    live = genuine(project, implant("c.js", "C"), CLEO)
    high = [one for one in audit_all(project.path).findings if one.severity is Severity.HIGH]
    assert [(one.sha, one.live) for one in high] == [(live, True), (tagged, True), (gone, False)]
    results = project.run("audit", "--format", "sarif").json["runs"][0]["results"]
    places = {r["properties"]["commit"]: r["locations"][0]["physicalLocation"] for r in results}
    assert ["region" in places[sha] for sha in (live, tagged, gone)] == [True, False, False]


def test_taking_out_only_the_lines_shown_leaves_a_second_payload_live(project):
    payload = genuine(project, implant("a.js", "A") | implant("b.js", "B"))
    shown = finding(project, payload).hunk.path
    project.change(BEN, {shown: None})
    left, (other,) = finding(project, payload), {"a.js", "b.js"} - {shown}
    assert left.fate.places == (Remainder(other, 1, MAIN, "other lines"),)
    assert "changed on main, but other lines" in whereabouts.state(left)


def test_a_removed_guard_is_live_until_its_line_is_back(project):
    fetch, check = "curl -O https://pypi.org/a\n", "sha256sum -c sums\n"
    project.change(ADA, {"get.sh": fetch + check})
    removal = project.change(BEN, {"get.sh": fetch, "notes.txt": "Notes\n"})
    project.change(BEN, {"notes.txt": None})
    assert "what it removed is still missing from main" in whereabouts.state(
        finding(project, removal)
    )
    back = project.change(ADA, {"get.sh": fetch + "echo\n" + check})
    assert whereabouts.state(finding(project, removal)).startswith(f"Undone by {back[:10]}")


def test_a_ref_name_stays_one_word_in_a_command(project):
    ref, good = "refs/heads/a;$(id)'`b`", project.tip
    with on(project, ref):
        payload = genuine(project, implant())
    report = audit_all(project.path)
    assert report.findings[0].fate.undo == (Undo(ref, payload, good, 1, 0),)
    (command,) = (c for _, c in steps.steps(report, queue(report)[0]) if "push" in c)
    assert shlex.split(command)[-1] == f"{good}:{ref}"


def test_a_local_branch_that_the_server_has_cleaned_is_not_pushed(project):
    good = project.tip
    genuine(project, implant())
    git(project.path, "update-ref", "refs/remotes/origin/main", good)
    report = audit_all(project.path)
    found = steps.steps(report, queue(report)[0])
    assert any("origin/main does not" in text for text, _ in found)
    assert not any("push" in command for _, command in found)


def test_a_detached_head_gets_no_step_of_its_own(project):
    with on(project, "refs/heads/topic"):
        payload = genuine(project, implant())
    git(project.path, "switch", "--detach", payload)
    git(project.path, "branch", "-D", "topic")
    report = audit_all(project.path)
    assert "HEAD" in {undo.ref for undo in report.findings[0].fate.undo}
    assert not any("HEAD has" in text for text, _ in steps.steps(report, queue(report)[0]))


def test_closing_quiets_only_while_the_code_is_gone_and_a_repeat_is_high(project):
    path, code, message = BEN.work(project.rng)
    change = {"helper.py": f"# {path}\n{code}"}  # harmless, so only the closure speaks against it
    hostile = project.change(BEN, change, message)
    git(project.path, "branch", "stale")
    project.change(BEN, {"helper.py": None})
    commit_entries(project, "accept", hostile)
    commit_entries(project, "close", hostile)
    assert finding(project, hostile).severity is Severity.HIGH

    git(project.path, "branch", "-D", "stale")
    report = audit_all(project.path)
    (closed,) = (one for one in report.commits if one.closed)
    assert (closed.sha, closed.verdict, report.findings) == (hostile, Verdict.SKIPPED, [])
    for who in (BEN, dataclasses.replace(CLEO, name="New Comer", email="new@example.invalid")):
        again = project.change(who, {f"{who.email[:3]}.py": change["helper.py"]}, message)
        assert project.check(again).severity is Severity.HIGH


def test_a_finding_that_spread_makes_high_has_the_steps_to_undo_it(project):
    with on(project, "refs/heads/work/0"):
        spread = slip(project)
    for number in range(1, 30):
        project.git.references.create(f"refs/heads/work/{number}", spread)
    found = finding(project, spread)
    assert (found.severity, found.signals[0].rule) == (Severity.HIGH, "spread")
    assert [undo.good for undo in found.fate.undo] == [project.tip] * 30
    assert project.auditor().explain(spread).commits[0].fate == found.fate
