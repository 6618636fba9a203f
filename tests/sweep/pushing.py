"""Records of pushes, in the form of GitHub's activity endpoint."""

import json
import shutil
from datetime import UTC, datetime

from stylo_audit.settings.config import ACCEPTED_FILE
from tests.support import ADA, git

MAIN, ZEROS = "refs/heads/main", "0" * 40


def implant(path="app.js", salt=""):
    """Noise that is never reached."""
    return {path: f"if (false) eval(atob('{salt}{'UXp4V3Z1' * 40}'));\n"}


def genuine(project, files, who=ADA):
    """`files` inside a commit that is otherwise in the manner of `who`."""
    path, code, message = who.work(project.rng)
    return project.change(who, {path: f"{project.read(path)}\n\n{code}"} | files, message)


def commit_entries(project, *command, who=ADA):
    """Run `accept` or `close`, and commit what it wrote."""
    project.checkout()
    outcome = project.run(*command, "--reason", "See the ticket")
    assert outcome.status == 0, outcome.err
    return genuine(project, {ACCEPTED_FILE: (project.path / ACCEPTED_FILE).read_text()}, who)


def iso(time):
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ}"


def next_day(project):
    """For `--since`: after all that the project has now, and before its next commit."""
    project.git.config["core.logAllRefUpdates"] = False  # by the reflog, all of it came today
    shutil.rmtree(project.path / ".git/logs", ignore_errors=True)
    return iso(project.git[project.tip].commit_time + 1)


class Activity:
    """It starts with the last commits of `main`, each pushed by its author."""

    def __init__(self, project, commits=60):
        self.project, self.items, self.time = project, [], 0
        shas = git(project.path, "rev-list", "--reverse", f"-{commits + 1}", "main").split()
        self.tips = {MAIN: shas[0]}
        for sha in shas[1:]:
            self.push(project.git[sha].author.email.partition("@")[0], sha)

    def push(self, login, new=None, ref=MAIN, kind="push"):
        new = new or self.project.tip
        old, self.tips[ref] = self.tips.get(ref, ZEROS), new
        dated = self.project.git[new].commit_time if new != ZEROS else 0
        self.time = max(self.time + 60, dated)
        if ZEROS in (old, new):
            kind = "branch_creation" if old == ZEROS else "branch_deletion"
        item = {
            "id": len(self.items) + 1,
            "node_id": "made-up",
            "ref": ref,
            "before": old,
            "after": new,
            "timestamp": iso(self.time),
            "activity_type": kind,
            "actor": login and {"login": login, "type": "Bot" if "[" in login else "User"},
        }
        self.items.insert(0, item)
        return new

    def force(self, login, sha):
        self.project.git.references.create(MAIN, sha, force=True)
        self.push(login, sha, kind="force_push")

    def delete(self, login, ref):
        self.project.git.references.delete(ref)
        self.push(login, ZEROS, ref)

    @property
    def file(self):
        file = self.project.path.with_name("pushes.json")
        file.write_text(json.dumps(self.items))
        return file
