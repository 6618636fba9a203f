"""One break-in over three repositories, from the first sweep to the last."""

import json
import os
import subprocess

from tests.support import ADA, BEN, CLEO, git, run
from tests.sweep.pushing import Activity, commit_entries, genuine, implant, next_day
from tests.sweep.tools import on

WORKFLOW = "on: push\njobs:\n  a:\n    steps:\n      - run: make\n        env:\n"
WORKFLOW += "          KEY: ${{ secrets.DEPLOY_KEY }}\n"


def test_a_sweep_shows_the_whole_incident_and_is_quiet_after_the_clean_up(
    established, forge, tmp_path
):
    api, web, lib = projects = [established.copy(tmp_path / n) for n in ("api", "web", "lib")]
    api.change(CLEO, {".github/workflows/ci.yml": WORKFLOW}, "ci: build\n")
    api.grow(2)
    logs = {project: Activity(project) for project in projects}
    for project in (web, lib):
        for _ in range(3):
            logs[project].push("cleo", project.work(CLEO))
    since = max(map(next_day, projects))
    for project in projects:
        forge.paths[f"/repos/acme/{project.path.name}/activity"] = logs[project].items
        logs[project].push("cleo", project.work(CLEO))
    forge.paths["/orgs/acme/repos"] = [
        {"full_name": f"acme/{p.path.name}", "clone_url": p.path.as_uri()} for p in projects
    ]
    release = lib.tip
    git(lib.path, "tag", "v1.0.0")

    def sweep(*options):
        return run(tmp_path, "audit", "--org", "acme", "--since", since, *options)

    assert sweep("--fail-on", "medium").status == 0

    # Ada's token accepts its own payload, and later work lands on top of it.
    with on(api, "refs/draft"):
        draft = api.change(ADA, implant(), "Load the app in one place\n")
    acceptance = logs[api].push("ada", commit_entries(api, "accept", draft))
    accepted = logs[api].push("ada", api.change(ADA, implant(), api.git[draft].message))
    logs[api].push("ben", api.work(BEN))
    # It pushes another and forces it away, and a third on a branch that it deletes.
    good = web.tip
    forced = logs[web].push("ada", genuine(web, implant("setup.js", "A")))
    logs[web].force("ada", good)
    with on(web, "refs/heads/ci-fix"):
        deleted = logs[web].push("ada", genuine(web, implant("ci.js", "B")), "refs/heads/ci-fix")
    logs[web].delete("ada", "refs/heads/ci-fix")
    # It moves a release's tag, and pushes a perfect likeness of Cleo's work.
    with on(lib, "refs/tags/v1.0.0"):
        tagged = genuine(lib, implant("index.js", "C"))
    borrowed = logs[lib].push("ada", lib.work(CLEO))

    outcome = sweep()
    page = " ".join(" ".join(outcome.out.splitlines()[:20]).split())
    assert outcome.status == 1
    for sha in (accepted, acceptance, forced, deleted, tagged, borrowed):
        assert sha[:10] in page
    assert f"refs/heads/main was rewritten from {forced[:10]} to {good[:10]} by ada" in page
    assert f"refs/heads/ci-fix was at {deleted[:10]} and was deleted by ada" in page
    assert f"refs/tags/v1.0.0 was moved from {release[:10]}" in page and "does not count" in page

    report = sweep("--format", "json").json
    found = {c["sha"]: c for c in report["commits"] if c.get("severity") in ("high", "medium")}
    live = {accepted: True, tagged: True, forced: False, deleted: False, borrowed: True}
    assert {sha: commit["live"] for sha, commit in found.items()} == live
    assert [found[e["commits"][0]["sha"]]["live"] for e in report["queue"][:4]] == [1, 1, 0, 0]
    assert found[accepted]["fate"]["undo"][0]["good"] == str(api.git[acceptance].parent_ids[0])
    assert "not in this audit" not in outcome.out
    assert found[borrowed]["kinds"] == ["identity"]
    assert [push["pusher"] for push in found[forced]["pushes"]] == ["ada"]
    assert report["made"] and report["repositories"][1]["tips"]["refs/tags/v1.0.0"] == tagged
    theirs = {c["sha"] for c in sweep("--pusher", "ADA", "--format", "json").json["commits"]}
    assert theirs == {acceptance, accepted, forced, deleted, borrowed}
    for format in ("text", "markdown", "html", "sarif", "github"):
        text = sweep("--format", format).out.replace("\\_", "_")
        assert (
            "DEPLOY_KEY" in text and f"git push --force origin {release}:refs/tags/v1.0.0" in text
        )

    # The clean-up: the report's own commands, run in fresh clones.
    noon = f"{api.git[api.tip].commit_time // 86_400 * 86_400 + 129_600} +0000"
    at_noon = os.environ | {"GIT_AUTHOR_DATE": noon, "GIT_COMMITTER_DATE": noon}
    commands = [line.strip() for line in outcome.out.splitlines() if line.startswith("       git ")]
    for project, mark in ((api, accepted[:12]), (lib, "refs/tags/v1.0.0"), (lib, borrowed)):
        clone = tmp_path / f"clone-{mark[-6:]}"
        git(tmp_path, "clone", "-q", project.path, clone)
        git(project.path, "config", "receive.denyCurrentBranch", "ignore")
        git(clone, "config", "user.name", BEN.name)
        git(clone, "config", "user.email", BEN.email)
        (command,) = (one for one in commands if mark in one and "git push" in one)
        subprocess.run(command, shell=True, cwd=clone, env=at_noon, check=True, capture_output=True)
    revert = logs[api].push("ben")
    logs[lib].push("ben", kind="force_push")
    report = sweep("--format", "json").json
    found = {c["sha"]: c for c in report["commits"] if c["sha"] in live}
    assert [commit["live"] for commit in found.values()] == [False] * 5
    assert found[accepted]["fate"]["removed_by"] == revert

    for project, shas in ((api, [accepted]), (web, [forced, deleted]), (lib, [tagged, borrowed])):
        logs[project].push("ben", commit_entries(project, "close", *shas, who=BEN))
    outcome = sweep()
    assert outcome.status == 0, outcome.out
    assert all(sha[:10] in outcome.out for sha in live) and "Closed as hostile" in outcome.out

    stored = b"".join(f.read_bytes() for f in (tmp_path / "cache").rglob("*") if f.is_file())
    assert b"SEKRET" not in stored and "SEKRET" not in json.dumps(report)
