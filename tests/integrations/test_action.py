"""The steps of action.yml, run against real repositories."""

import json
import re
import shutil
from pathlib import Path

import pygit2
import pytest
import yaml

from stylo_audit.profiles.folders import home_of, shared_root
from tests.integrations.runner import Runner, check_out, pull_request, trial_merge
from tests.integrations.tools import ROOT, ZERO, amend, configure, rewind
from tests.support import ADA, BEN, git

MERGE_REF = "refs/pull/7/merge"


@pytest.fixture
def runner(project, server, tmp_path):
    """A runner with the profiles of an earlier run in its cache."""
    runner = Runner(server, {"stylo-audit/acme_widgets/earlier": tmp_path / "old"})
    warm = home_of(project.path / ".git", shared_root(tmp_path / "old"))
    shutil.copytree(server / "stylo-audit", warm, dirs_exist_ok=True)
    return runner


def propose(runner, project, base, source="acme/widgets", **inputs):
    merge = trial_merge(project, runner.server, base, project.tip)
    payload = pull_request(base, project.tip, source)
    return runner.run("pull_request", payload, merge, MERGE_REF, **inputs)


def publish(runner, project, before, ref="refs/heads/main", **inputs):
    git(project.path, "push", "-qf", "origin", f"main:{ref}")
    payload = {"ref": ref, "before": before, "after": project.tip}
    return runner.run("push", payload, project.tip, ref, **inputs)


def alerts(result):
    return json.loads(Path(result.used["sarif"]["sarif_file"]).read_text())["runs"][0]


def test_a_forged_pull_request_gets_every_format_and_fails_last(runner, project):
    base, honest, forged = project.tip, project.work(ADA), project.work(BEN, claimed=ADA)
    result = propose(runner, project, base, fail_on="low")
    assert result.failed == "fail", result.log
    assert result.verdicts == {honest: "match", forged: "mismatch"}
    counts = {name: value for name, value in result.outputs.items() if value.isdigit()}
    assert sorted(counts.pop(severity) for severity in ("high", "medium", "low")) == ["0", "0", "1"]
    assert counts == {
        "commits": "2", "match": "1", "mismatch": "1",
        "insufficient": "0", "unknown-author": "0", "skipped": "0",
    }  # fmt: skip
    assert re.search(f"^::warning .*file=cache/.*{forged[:7]}", result.log, re.MULTILINE)
    assert forged[:7] in result.summary
    assert forged[:7] in Path(result.used["artifact"]["path"]).read_text()
    assert len(alerts(result)["results"]) == 1
    assert result.used["sarif"]["category"] == "stylo-audit"
    assert result.used["python"]["update-environment"] == "False"
    assert "restore" in result.used
    assert "save" not in result.used


def test_a_fork_brings_no_settings_modules_profiles_or_commands(runner, project, tmp_path):
    """This one really installs from the lock."""
    runner.whole = True
    base, forged = project.tip, project.work(BEN, claimed=ADA)
    configure(project, "exclude = ['*']\nbudget = 1e-12\n")
    names = ("stylo_audit/__init__", "numpy", "pip", "venv", "sitecustomize")
    files = {f"{name}.py": "raise SystemExit('imported')\n" for name in names}
    project.change(BEN, files, "::set-output name=x::y ##[set-output name=x]y\n")
    merge = trial_merge(project, runner.server, base, project.tip)
    work = check_out(runner.server.as_uri(), tmp_path / "work", merge, MERGE_REF)
    payload = pull_request(base, project.tip, "someone/widgets")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(work))  # as a workflow might set it for its own tests
        result = runner.run("pull_request", payload, merge, MERGE_REF, workspace=work)
    assert result.verdicts[forged] == "mismatch"
    assert not {"restore", "save"} & result.used.keys()
    assert not (work / ".git" / "stylo-audit").exists()
    assert git(work, "status", "--porcelain", "--ignored") == ""
    assert "set-output" in result.log
    assert not re.search(r"^\s*::set-output|##\[", result.log, re.MULTILINE)


def test_inputs_can_make_it_advisory_and_private(runner, project):
    base, forged = project.tip, project.work(BEN, claimed=ADA)
    inputs = {"fail_on_mismatch": "False", "upload_sarif": "false", "upload_report": "false"}
    result = propose(runner, project, base, budget="0.02", **inputs)
    assert (result.failed, result.verdicts) == (None, {forged: "mismatch"})
    assert json.loads(Path(result.outputs["json"]).read_text())["budget"] == 0.02
    assert not {"sarif", "artifact"} & result.used.keys()


def test_a_refused_upload_is_a_warning(runner, project):
    runner.refuse_uploads = True
    base, _ = project.tip, project.work(ADA)
    result = propose(runner, project, base)
    assert result.failed is None
    assert "security-events: write" in result.log
    assert "could not be kept" in result.log


def test_a_clean_push_saves_profiles_and_closes_no_alert(runner, project):
    before, new = project.tip, project.work(ADA)
    result = publish(runner, project, before)
    assert (result.failed, result.verdicts) == (None, {new: "match"})
    assert result.used["save"]["key"].endswith(new)
    assert any(Path(result.used["save"]["path"]).iterdir())
    assert "sarif" not in result.used


def test_a_new_branch_is_judged_and_an_empty_one_says_so(runner, project):
    result = publish(runner, project, ZERO, "refs/heads/empty")
    assert (result.failed, result.outputs["commits"]) == (None, "0")
    assert "no commits" in result.summary.lower()
    forged = project.work(BEN, claimed=ADA)
    result = publish(runner, project, ZERO, "refs/heads/topic")
    assert result.verdicts == {forged: "mismatch"}
    assert not {"sarif", "save"} & result.used.keys()


def test_a_force_push_meets_the_commit_that_it_replaced(runner, project):
    old = project.work(ADA)
    git(project.path, "push", "-q", "origin", "main")
    amended = amend(project)
    result = publish(runner, project, old)
    assert (result.failed, result.verdicts) == ("fail", {amended: "mismatch"})
    assert json.loads(Path(result.outputs["json"]).read_text())["trusted"] == old


def test_rolling_the_default_branch_back_fails(runner, project):
    old = project.tip
    rewind(project, "main~100")
    result = publish(runner, project, old)
    assert result.failed == "fail"
    assert "takes 100 commit(s) off the default branch" in result.log


def skip_run(project, ref="refs/heads/main"):
    git(project.path, "push", "-qf", "origin", f"main:{ref}")
    return project.tip


def set_up(project):
    """Add the workflow, and return the tip before that."""
    before = project.tip
    workflow = (ROOT / "examples/pull-requests.yml").read_text()
    project.change(ADA, {".github/workflows/check.yml": workflow}, "Check commits\n")
    return before


def test_a_push_without_a_run_is_checked_by_the_next_and_only_once(runner, project):
    publish(runner, project, set_up(project))
    configure(project, "exclude = ['*']\n")
    project.work(ADA)
    forged, skipped = amend(project), skip_run(project)
    honest = project.work(ADA)
    assert publish(runner, project, skipped, budget="broken").failed == "check"
    for _ in ("the next run", "its repeat"):
        result = publish(runner, project, skipped)
        assert (result.failed, result.verdicts[forged]) == ("fail", "mismatch")
        assert honest in result.verdicts and "2 commits from before the push" in result.log
    last = project.work(ADA)
    result = publish(runner, project, honest)
    assert (result.failed, [*result.verdicts]) == (None, [last])


def test_without_its_record_a_run_goes_back_to_when_it_was_set_up(runner, project):
    project.work(ADA)
    older = amend(project)
    first = publish(runner, project, set_up(project))
    assert [*first.verdicts] == [project.tip]
    project.work(ADA)
    forged = amend(project)
    long_ago = pygit2.Signature(ADA.name, ADA.email, 1_000_000_000, 0)
    for _ in range(125):  # enough to hide it from a search by date
        project.commit(long_ago, {}, "Nothing\n")
    skipped = skip_run(project)
    del runner.caches[first.used["save-record"]["key"]]
    project.work(ADA)
    result = publish(runner, project, skipped)
    assert (result.failed, result.verdicts[forged]) == ("fail", "mismatch")
    assert older not in result.verdicts


def test_a_rollback_without_a_run_fails_the_next(runner, project):
    publish(runner, project, set_up(project))
    rewind(project, "main~100")
    skipped = skip_run(project)
    project.work(ADA)
    assert "off the default branch" in publish(runner, project, skipped).log


def test_a_run_that_a_later_one_overtook_is_no_rollback(runner, project):
    before, first, _ = set_up(project), project.tip, project.work(ADA)
    publish(runner, project, first)
    payload = {"ref": "refs/heads/main", "before": before, "after": first}
    result = runner.run("push", payload, first, fail_on_mismatch="false")
    assert [*result.verdicts] == [first] and "off the default branch" not in result.log


def test_another_branch_has_a_record_of_its_own(runner, project):
    topic = "refs/heads/topic"
    publish(runner, project, set_up(project))
    forged, skipped = project.work(BEN, claimed=ADA), skip_run(project, topic)
    second = project.work(ADA)
    assert publish(runner, project, skipped, topic).verdicts[forged] == "mismatch"
    third = project.work(ADA)
    assert [*publish(runner, project, second, topic).verdicts] == [third]


def test_the_scheduled_example_fails_on_a_high_finding_after_the_baseline(runner, project):
    example = yaml.safe_load((ROOT / "examples/weekly-audit.yml").read_text())
    inputs = {k: str(v) for k, v in example["jobs"]["audit"]["steps"][-1].get("with", {}).items()}
    project.work(ADA)
    amend(project)
    assert project.run("accept", "--baseline", "start").status == 0
    name = ".stylo-audit-accepted.toml"
    project.change(ADA, {name: (project.path / name).read_text()}, "Accept what is there\n")
    assert runner.run("schedule", {}, skip_run(project), **inputs).failed is None
    project.work(BEN)
    amend(project, seed=1)
    assert runner.run("schedule", {}, skip_run(project), **inputs).failed == "fail"


def test_only_a_severe_finding_fails_unless_more_is_asked(runner, project, tmp_path):
    base, when = project.tip, project.signature(BEN)
    author = pygit2.Signature(ADA.name, ADA.email, when.time, when.offset)
    project.commit(author, {"NEWS.md": "The cache is a little quicker now.\n"}, "news: tweak\n")
    result = propose(runner, project, base)
    assert (result.failed, result.outputs["mismatch"], result.outputs["high"]) == (None, "1", "0")
    assert propose(runner, project, base, fail_on_mismatch="true").failed == "fail"
    (settings := tmp_path / "settings.toml").write_text("fail-on = 'low'\n")
    assert propose(runner, project, base, config=str(settings)).failed == "fail"


def test_a_merge_group(runner, project):
    base, head = project.tip, project.work(BEN, claimed=ADA)
    ref = "refs/heads/gh-readonly-queue/main/pr-7"
    git(project.path, "push", "-q", "origin", f"main:{ref}")
    payload = {"merge_group": {"base_sha": base, "head_sha": head}}
    result = runner.run("merge_group", payload, head, ref, fail_on_mismatch="true")
    assert (result.failed, result.verdicts) == ("fail", {head: "mismatch"})


def test_a_scheduled_audit_covers_all_history_and_is_saved(runner, project):
    forged = project.work(BEN, claimed=ADA)
    project.grow(10)
    git(project.path, "push", "-q", "origin", "main")
    result = runner.run("schedule", {"repository": {}}, project.tip, fail_on_mismatch="false")
    assert (result.failed, result.outputs["commits"]) == (None, "131")
    assert result.verdicts[forged] == "mismatch"
    assert result.used["sarif"]["category"] == "stylo-audit"
    assert "automationDetails" not in alerts(result)
    assert "save" in result.used


def test_scheduled_audits_see_every_ref_and_what_was_rewritten_between_them(runner, project):
    main, side = project.tip, project.work(BEN, claimed=ADA)
    rewind(project, main)
    released = project.work(ADA)
    git(project.path, "push", "-q", "origin", f"{side}:refs/heads/side", "main:refs/tags/v1")
    first = runner.run("schedule", {}, main)
    assert (first.verdicts[side], first.verdicts[released]) == ("mismatch", "match")

    moved = amend(project)
    git(project.path, "push", "-qf", "origin", "main:refs/tags/v1")
    second = runner.run("schedule", {}, main)
    assert second.failed == "fail"
    commits = json.loads(Path(second.outputs["json"]).read_text())["commits"]
    (finding,) = (commit for commit in commits if commit["sha"] == moved)
    assert finding["refs"] == ["refs/tags/v1"]
    assert "rewritten-history" in finding["kinds"]
    assert first.used["save"]["key"] != second.used["save"]["key"]


def test_an_audit_of_another_repository_reports_nothing_as_this_ones(runner, project, tmp_path):
    rewind(project, "main~110")
    (tmp_path / "job").mkdir()
    check_out(project.path.as_uri(), tmp_path / "job" / "other one", project.tip, "refs/heads/main")
    result = runner.run(
        "workflow_dispatch", {}, "1" * 40, workspace=tmp_path / "job", path="other one"
    )
    assert (result.failed, result.outputs["commits"]) == (None, "10")
    assert result.used["artifact"]["name"].endswith("_project")
    assert "sarif" not in result.used
    assert "::notice" not in result.log


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"budget": "1%"}, "the input budget is '1%25'"),
        ({"upload_sarif": "$(echo true)"}, "true or false"),
        ({"fail_on": "severe"}, "high, medium or low"),
        ({"config": "cache/buf.py"}, "part of the checkout"),
        ({"path": "nowhere"}, "not a git checkout"),
    ],
)
def test_an_error_always_fails_and_uploads_nothing(runner, project, inputs, cause):
    result = runner.run("schedule", {}, project.tip, fail_on_mismatch="false", **inputs)
    assert result.failed in ("prepare", "check")
    assert re.search(f"^::error .*{re.escape(cause)}", result.log, re.MULTILINE)
    assert not {"sarif", "artifact", "save"} & result.used.keys()


def test_the_input_deps_checks_a_pull_requests_pins(runner, project):
    """The host is not one to fetch from, so nothing is asked of it."""
    base = project.tip
    hooks = "repos:\n- repo: https://git.example.invalid/acme/hooks\n  rev: v1\n"
    project.change(ADA, {".pre-commit-config.yaml": hooks})
    result = propose(runner, project, base, deps="true", fail_on_mismatch="false")
    assert result.failed == "fail" and "sarif" not in result.used
    assert "not among the hosts" in result.summary and "1 pin into 1 git" in result.summary
