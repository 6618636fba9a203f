"""A history, and the files that release 0.2.0 wrote about it, which are in `0.2.0/`.

Those hold ids of commits, so nothing here may change. They were made with:

    python -m tests.stored.scene PATH/TO/THAT/RELEASE/stylo-audit
"""

import dataclasses
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pygit2

from tests.support import ADA, BEN, CLEO, Project, git

STORED = Path(__file__).parent / "0.2.0"
CONFIG, ACCEPTED = ".stylo-audit.toml", ".stylo-audit-accepted.toml"
STRANGER = dataclasses.replace(CLEO, name="New Comer", email="new@example.invalid")
LOOK_ALIKE = dataclasses.replace(ADA, name="Ada J. Demo", email="aj@example.invalid")
IMITATOR = dataclasses.replace(BEN, name="Ben Dem0", email="b@example.invalid")
INERT = {"setup.py": f"import base64\nexec(base64.b64decode('{'UXp4V3Z1' * 40}'))\n"}


def stored(name):
    return (STORED / name.removeprefix(".")).read_bytes()


def land(project, files, **options):
    """In a commit that is otherwise Ada's usual work."""
    path, code, message = ADA.work(project.rng)
    code = f"{project.read(path)}\n\n{code}"
    return project.change(ADA, files | {path: code}, message, **options)


def with_junk_signature(project, sha):
    head, _, message = project.git.odb.read(sha)[1].partition(b"\n\n")
    new = project.git.odb.write(1, head + b"\ngpgsig junk\n\n" + message)
    project.git.references.create("refs/heads/main", new, force=True)
    return str(new)


def on_branch(project, name, count):
    """Forged commits on a branch, and the files as they leave them."""
    main = project.tip
    shas = [project.work(BEN, claimed=ADA) for _ in range(count)]
    paths = git(project.path, "diff", "--name-only", main, project.tip).split()
    files = {path: project.read(path) for path in paths}
    git(project.path, "branch", name, project.tip)
    project.git.references.create("refs/heads/main", main, force=True)
    return shas, files


def play(project, accept):
    """Adds the findings to 120 honest commits, and returns their ids by name.

    `accept` stands for the command, and returns the file as it is afterwards.
    """
    shutil.rmtree(project.path / ".git/logs", ignore_errors=True)
    project.git.config["core.logAllRefUpdates"] = False
    land(project, {CONFIG: stored(CONFIG)})

    def refused(pattern):
        text = project.read(CONFIG).replace("exclude = [", f'exclude = ["{pattern}", ')
        return project.change(STRANGER, {CONFIG: text})

    def then(sha):
        project.grow(3)
        return sha

    found = {
        "baseline style": then(project.work(BEN, claimed=ADA)),
        "baseline setting": then(refused("unreviewed/")),
    }
    accept("--baseline", "adoption")
    reviewed = {
        "style": then(project.work(ADA, claimed=CLEO)),
        "content": then(land(project, INERT)),
        "identity": then(project.work(LOOK_ALIKE)),
        "signature": then(with_junk_signature(project, project.work(CLEO))),
        "setting": then(refused("reviewed/")),
    }
    for name, sha in reviewed.items():
        accept(sha, "--reason", f"Reviewed: {name}")
    branches = {name: on_branch(project, name, n) for name, n in (("two", 2), ("one", 1))}
    for name, (shas, _) in branches.items():
        file = accept(*shas, "--reason", f"Reviewed: squash of {name}")
        git(project.path, "branch", "-D", name)
    base = project.change(ADA, {ACCEPTED: file}, ADA.work(project.rng)[2])

    author = dataclasses.replace(BEN, name=ADA.name, email="1+ada@users.noreply.github.com")
    for name, (_, files) in branches.items():
        when = project.signature(author)
        forge = pygit2.Signature("GitHub", "noreply@github.com", when.time, when.offset)
        sha = project.commit(when, files, "node: all (#7)\n", committer=forge, parents=[base])
        git(project.path, "branch", f"squash-{name}", sha)
        reviewed[f"squash of {name}"] = sha
    project.git.references.create("refs/heads/main", base, force=True)
    project.grow(3)
    found["open style"] = then(project.work(BEN, claimed=CLEO))
    found["open identity"] = then(project.work(IMITATOR))
    return found | reviewed


def tag(project, name, back):
    git(project.path, "tag", "-f", name, f"main~{back}")


def make(tool, folder):
    def run(*arguments):
        done = subprocess.run([tool, *arguments], cwd=project.path, stdout=subprocess.PIPE)
        assert done.returncode in (0, 1)
        return done.stdout

    def accept(*arguments):
        run("accept", *arguments)
        return (project.path / ACCEPTED).read_bytes()

    first = Project(folder / "first")
    first.grow(120)
    project = first.copy(folder / "project")
    play(project, accept)
    shutil.copy(project.path / ACCEPTED, STORED / ACCEPTED[1:])
    tag(project, "v1.0.0", 60)
    tag(project, "v1.1.0", 50)
    (STORED / "report.json").write_bytes(run("audit", "--format", "json"))
    tag(project, "v1.0.0", 55)
    run("audit")
    shutil.copy(project.path / ".git/stylo-audit/refs.json", STORED)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(sys.argv[1], Path(scratch))
