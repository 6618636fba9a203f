"""The Action's metadata, the hooks' manifest and the examples, as their linters read them."""

import re

import pytest
import yaml

from tests.integrations.runner import ACTION
from tests.integrations.tools import BIN, ROOT, attempt, rewind, tool
from tests.support import ADA, BEN, git

WORKFLOWS = [
    ROOT / "examples" / f"{name}.yml"
    for name in ("pull-requests", "weekly-audit", "many-repositories")
]
GITLAB = ROOT / "examples" / "gitlab-ci.yml"
US = "OWNER/stylo-audit@main"


def test_actionlint(tmp_path):
    """It reads an action only as a workflow's local one, and skips a composite action's steps."""
    git(tmp_path, "init", "-q")
    (tmp_path / "action.yml").write_text((ROOT / "action.yml").read_text())
    folder = tmp_path / ".github" / "workflows"
    folder.mkdir(parents=True)
    for workflow in WORKFLOWS:
        assert "OWNER/stylo-audit" in workflow.read_text()
        (folder / workflow.name).write_text(workflow.read_text().replace(US, "./"))
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: spec["value"] for name, spec in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    (folder / "steps.yml").write_text(yaml.safe_dump(steps))
    assert attempt(tmp_path, tool("actionlint")) == (0, "")


def test_zizmor():
    options = ("--offline", "--strict-collection", "--config", "examples/zizmor.yml")
    done = attempt(ROOT, tool("zizmor"), *options, "action.yml", *WORKFLOWS)
    assert done.status == 0, done.said


@pytest.mark.parametrize(
    ("schema", "file"), [("github-actions", "action.yml"), ("gitlab-ci", GITLAB)]
)
def test_schemas(schema, file):
    done = attempt(ROOT, tool("check-jsonschema"), "--builtin-schema", f"vendor.{schema}", file)
    assert done.status == 0, done.said


def test_no_expression_reaches_a_script():
    assert not [step["id"] for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


def test_the_manual_lists_every_input_and_output():
    tables = re.findall(r"^\| (`.*?`) \|", (ROOT / "docs" / "action.md").read_text(), re.MULTILINE)
    assert {*ACTION["inputs"], *ACTION["outputs"]} <= set(re.findall("`(.*?)`", " ".join(tables)))


@pytest.mark.parametrize("in_fork", [False, True])
def test_the_gitlab_script_fails_on_a_forgery_that_forks_from_the_root(
    project, server, monkeypatch, in_fork
):
    rewind(project, root := git(project.path, "rev-list", "--max-parents=0", "main"))
    git(server, "branch", "old", root)
    forged = project.work(BEN, claimed=ADA)
    if in_fork:  # where every branch already has the forgery
        git(project.path, "branch", "old")
        git(project.path, "remote", "set-url", "origin", project.path)
    monkeypatch.setenv("PATH", str(BIN), prepend=":")
    script = "\n".join(yaml.safe_load(GITLAB.read_text())["stylo-audit"]["script"])
    env = {
        "CI_COMMIT_SHA": forged,
        "CI_DEFAULT_BRANCH": "old" if in_fork else "main",
        "CI_MERGE_REQUEST_PROJECT_URL": server.as_uri(),
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "old",
        "CI_PROJECT_URL": (project.path if in_fork else server).as_uri(),
    }
    done = attempt(project.path, "sh", "-ec", script, env=env)
    assert done.status == 1, done.said
    assert forged[:7] in (project.path / "stylo-audit.html").read_text()


def test_the_sweep_stops_without_its_secret(tmp_path):
    steps = yaml.safe_load(WORKFLOWS[2].read_text())["jobs"]["audit"]["steps"]
    (script,) = (step["run"] for step in steps if step.get("name") == "Audit")
    done = attempt(tmp_path, "/bin/bash", "-ec", script, env={"GITHUB_TOKEN": "", "PATH": ""})
    assert done.status != 0 and "AUDIT_TOKEN" in done.said
