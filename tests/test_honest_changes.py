"""Things that honest people do cause a few alarms at most, and then the alarms stop."""

import ast
import inspect
import re
from dataclasses import replace
from datetime import UTC, datetime

import pygit2
import pytest

from stylo_audit.records import Verdict
from tests.signatures.signers import HardwareKey, signed
from tests.support import ADA, BEN, CLEO, PERSONAS, Project, git

FEW = 3
AFTER = 90


@pytest.fixture(scope="module")
def settled(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("settled") / "project")
    project.change(
        ADA,
        {
            "pyproject.toml": '[project]\nname = "shop"\nversion = "0.9.0"\n',
            "CHANGELOG.md": "# Changes\n",
            "billing/__init__.py": '__version__ = "0.9.0"\n',
        },
        "Start the shop\n",
    )
    project.grow(200)
    project.auditor().scan()
    return project


@pytest.fixture
def project(settled, tmp_path):
    return settled.copy(tmp_path / "project")


def assert_settles(project, before):
    """Of the commits after `before`, few are alarms. The later half is allowed the budget's one."""
    since = datetime.fromtimestamp(project.git[before].commit_time + 1, UTC)
    judged = project.auditor().audit(since.isoformat()).commits
    assert len(judged) == int(git(project.path, "rev-list", "--count", f"{before}..main"))
    alarms = {
        position: (c.name, c.subject, c.p_value, [reason.text for reason in c.reasons])
        for position, c in enumerate(judged)
        if c.verdict is Verdict.MISMATCH
    }
    assert len(alarms) <= FEW, alarms
    assert sum(position >= len(judged) / 2 for position in alarms) <= 1, alarms
    assert sum(c.verdict is Verdict.MATCH for c in judged[-20:]) >= 18, "quiet, but not checking"
    forged = project.work(BEN, claimed=ADA)
    assert project.check(forged).verdict is Verdict.MISMATCH, "quiet about a forgery too"


def sources(project):
    paths = git(project.path, "ls-tree", "-r", "--name-only", "main").split()
    return {path: project.read(path) for path in paths if path.endswith(".py")}


def formatted(code):
    """Four spaces, double quotes, no padding inside brackets and none around a returned value."""
    laid_out = code.replace("\t", "    ").replace("'", '"').replace("## ", "# ")
    laid_out = laid_out.replace("( ", "(").replace(" )", ")")
    laid_out = re.sub(r"\b(return|if) ?\((.*)\)(:?)$", r"\1 \2\3", laid_out, flags=re.MULTILINE)
    assert ast.dump(ast.parse(laid_out)) == ast.dump(ast.parse(code))
    return laid_out


def test_no_change_at_all(project):
    before = project.tip
    project.grow(AFTER)
    assert_settles(project, before)


def test_a_move_to_another_time_zone(project):
    before = project.tip
    project.grow(AFTER, (replace(ADA, zone=-300), BEN, CLEO))
    assert_settles(project, before)


def test_a_formatter_is_adopted(project):
    before = project.tip
    files = {path: formatted(code) for path, code in sources(project).items()}
    files["pyproject.toml"] = project.read("pyproject.toml") + "\n[tool.black]\nline-length = 120\n"
    project.change(ADA, files, "Format everything with black\n\nLayout kept coming up in review.\n")
    tidy = [replace(p, code=lambda *words, p=p: formatted(p.code(*words))) for p in PERSONAS]
    project.grow(AFTER, tidy)
    assert_settles(project, before)


def test_a_switch_to_squash_merges(project):
    """The forge commits and signs when Ada presses the button, and writes most of the message."""
    before, rng = project.tip, project.rng
    signer = HardwareKey()
    for number in range(100, 100 + AFTER):
        who, time = rng.choice(PERSONAS), project.signature(ADA).time
        parts, files = [who.work(rng) for _ in range(rng.choice((1, 1, 2, 3)))], {}
        for path, code, _ in parts:
            files[path] = f"{files.get(path, project.read(path))}\n\n{code}"
        subject, _, body = parts[0][2].partition("\n")
        if len(parts) > 1:
            body = "".join(f"\n* {message}" for _, _, message in parts)
        sha = project.commit(
            pygit2.Signature(who.name, who.email, time, who.zone),
            files,
            f"{subject} (#{number})\n{body}",
            committer=pygit2.Signature("GitHub", "noreply@github.com", time, ADA.zone),
        )
        signed(project, signer, sha)
    assert_settles(project, before)


def test_a_large_refactoring(project):
    """Ada moves everybody's code into one package, renames things in it, and splits its modules."""
    before = project.tip
    for who in PERSONAS:
        old = {path: code for path, code in sources(project).items() if path.startswith(who.folder)}
        moved = dict.fromkeys(old) | {f"shop/{path}": code for path, code in old.items()}
        project.change(ADA, moved, f"Move {who.folder} into the package\n\nIt ships as one now.\n")
    renamed = {path: re.sub("load|merge", r"re\g<0>", c) for path, c in sources(project).items()}
    project.change(ADA, renamed, "Rename the loaders\n\nCallers took them for first loads.\n")
    for who in PERSONAS:
        files = {}
        for path, code in sources(project).items():
            if path.startswith(f"shop/{who.folder}") and len(blocks := code.split("\n\n\n")) > 1:
                files[path] = "\n\n\n".join(blocks[::2])
                files[path.replace(".py", "_helpers.py")] = "\n\n\n".join(blocks[1::2])
        project.change(ADA, files, f"Split the {who.folder} modules\n\nThey had grown too long.\n")
    project.grow(AFTER, [replace(who, folder=f"shop/{who.folder}") for who in PERSONAS])
    assert_settles(project, before)


@pytest.mark.parametrize("folder", ["billing/_vendor/tinyparse", "tinyparse"])
def test_a_library_is_vendored_and_later_updated(project, folder):
    """The standard library stands in for a stranger's code."""
    before = project.tip
    for message, modules in (
        ("Vendor tinyparse 1.0\n\nCallers had to install it by hand.\n", ("shlex", "fnmatch")),
        ("Update tinyparse to 1.1\n\nIt wraps long lines now.\n", ("textwrap",)),
    ):
        files = {f"{folder}/{name}.py": inspect.getsource(__import__(name)) for name in modules}
        project.change(ADA, files | {f"{folder}/LICENSE": "Free for any use.\n"}, message)
        project.grow(AFTER // 3)
    project.grow(AFTER // 3)
    assert_settles(project, before)


def test_release_commits(project):
    before, old = project.tip, "0.9.0"
    for version in ("1.0.0", "1.0.1", "1.1.0", "1.2.0", "1.2.1", "2.0.0"):
        paths = ("pyproject.toml", "billing/__init__.py")
        files = {path: project.read(path).replace(old, version) for path in paths}
        notes = git(project.path, "log", "-8", "--format=- %s", "main")
        files["CHANGELOG.md"] = project.read("CHANGELOG.md").replace(
            "# Changes\n", f"# Changes\n\n## {version}\n\n{notes}\n"
        )
        project.change(ADA, files, f"Release {version}\n")
        project.grow(AFTER // 6)
        old = version
    assert_settles(project, before)


def test_a_return_after_a_year(project):
    for _ in range(53):  # the others commit once a week
        who = project.rng.choice((ADA, CLEO))
        path, code, message = who.work(project.rng)
        usual = project.signature(who)
        author = pygit2.Signature(who.name, who.email, usual.time + 6 * 86_400, who.zone)
        project.commit(author, {path: f"{project.read(path)}\n\n{code}"}, message)
    before = project.tip
    project.grow(5, [BEN])
    project.grow(AFTER)
    assert_settles(project, before)
