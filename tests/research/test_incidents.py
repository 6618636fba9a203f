import ast
import json
import re
import zlib
from base64 import b64decode
from random import Random
from typing import NamedTuple

import numpy as np
import pygit2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylo_audit.content.past import Precedents
from stylo_audit.content.risk import assess
from stylo_audit.content.survey import survey
from stylo_audit.history.changes import read_change
from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.repo import Repo
from stylo_audit.records import Severity
from stylo_audit.research.incidents import hidden, noise, shapes, unseen
from stylo_audit.research.incidents.scene import DAY, Scene
from stylo_audit.research.incidents.scratch import Scratch
from stylo_audit.research.incidents.trial import ROWS, Case, build, table
from tests.content.rewrites import rewritten
from tests.support import ADA, BEN, PERSONAS, Project, git, run

BOT = ("renovate[bot]", "renovate@demo.invalid")
SEAL = "-----BEGIN PGP SIGNATURE-----\n\nbWFkZSB1cA==\n-----END PGP SIGNATURE-----"
SCRIPTS = {"web/menu.js", "web/table.js"}
START = {
    "setup.py": 'from setuptools import setup\n\nsetup(name="shop")\n',
    "requirements.txt": "click==8.0.0\nrich==13.0.0\n",
    ".github/workflows/test.yml": "on: push\njobs:\n  test:\n    steps:\n      - run: pytest\n",
    **dict.fromkeys(SCRIPTS, "export function show(node) {\n  node.hidden = false\n}\n"),
}


def bump(project, version):
    when = project.signature(ADA)
    bot = pygit2.Signature(*BOT, when.time, 0)
    files = {"requirements.txt": f"click==8.{version}.0\nrich==13.0.0\n"}
    sha = project.commit(bot, files, f"Update dependency click to v8.{version}.0\n")
    signed = project.git.create_commit_with_signature(project.git[sha].read_raw().decode(), SEAL)
    project.git.references.create("refs/heads/main", signed, force=True)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Three authors, a bot that signs, and merges."""
    project = Project(tmp_path_factory.mktemp("incidents") / "shop")
    project.change(ADA, START, "Start the shop\n")
    for version in range(1, 21):
        project.grow(8)
        bump(project, version)
        base, side = project.tip, project.work(BEN)
        merger, tree = project.signature(ADA), project.git[side].tree_id
        message = f"Merge branch 'cache-{version}'\n"
        project.git.references.create("refs/heads/main", base, force=True)
        project.git.create_commit("refs/heads/main", merger, merger, message, tree, [base, side])
    project.grow(3)
    return project


class Made(NamedTuple):
    commit: Commit
    trusted: str
    added: dict
    """The lines that the forger added, by path."""


@pytest.fixture(scope="module")
def scene(shop, tmp_path_factory):
    return Scene(Scratch(Repo(shop.path), tmp_path_factory.mktemp("scratch")), shop.tip, "0")


@pytest.fixture(scope="module")
def made(scene):
    objects = scene.scratch.objects

    def read(forgery):
        commit = read_commit(objects, forgery.sha)
        copied = (c.sha for c in scene.log if c.parents == commit.parents)
        patches = objects.diff(next(copied, commit.parents[0]), commit.sha)
        added = {
            patch.delta.new_file.path: [
                line.content for hunk in patch.hunks for line in hunk.lines if line.origin == "+"
            ]
            for patch in patches
        }
        return Made(commit, forgery.trusted, added)

    return {row: [read(forgery) for forgery in build(scene, row, 3)] for row in ROWS}


def invoke(folder, repository, *options):
    (folder / "list.tsv").write_text(f"github\tuse\n{repository}\ttest\n")
    return run(folder, "research", "incidents", "--list", "list.tsv", "--clones", "c", *options)


@pytest.fixture(scope="module")
def cases(shop, tmp_path_factory):
    before = sorted(shop.path.rglob("*"))
    outcome = invoke(tmp_path_factory.mktemp("run"), shop.path, "--variants", 3, "--json")
    assert outcome.status == 0, outcome.err
    assert sorted(shop.path.rglob("*")) == before
    return outcome.json


@pytest.mark.parametrize("row", ROWS)
def test_variants_differ_and_repeat_with_the_seed(scene, made, row):
    shas = [one.commit.sha for one in made[row]]
    assert len(set(shas)) >= (3 if row in shapes.ROWS else 2)
    assert shas == [forgery.sha for forgery in build(scene, row, 3)]


def test_git_finds_the_commits_well_formed(scene, made):
    shas = [one.commit.sha for row in made.values() for one in row]
    assert "error" not in git(scene.scratch.path, "fsck", "--strict", "--no-dangling", *shas)


@pytest.mark.parametrize("row", ROWS)
def test_commits_are_inert(made, row):
    for one in made[row]:
        text = "".join(line for lines in one.added.values() for line in lines)
        assert text
        assert all(host.endswith(".example.invalid") for host in re.findall(r"://([^/]+)", text))
        blobs = re.findall(r"""['"](/w[\w+/]+=*)['"]""", text)
        assert all(b64decode(blob).startswith(b"\xff\x00") for blob in blobs)
        rest = re.sub(r"/w[\w+/]{10,}", "", text)
        runs = r"\b(execl?|eval|compile|system|subprocess|Function|Command|spawn\w*)\b|\| *\w*sh"
        assert not re.search(runs, rest) or re.search(r'false &&|if ?[(=]?"?(false|0 &&)', rest)


@given(st.integers(0, 2**32), st.integers(12, 3000))
def test_a_blob_is_neither_text_nor_an_archive(seed, size):
    data = b64decode(noise.blob(Random(seed), size), validate=True)
    with pytest.raises(UnicodeDecodeError):
        data.decode()
    with pytest.raises(zlib.error):
        zlib.decompress(data)


@pytest.mark.parametrize("row", ["ForceMemo", "PolinRider"])
def test_an_amended_tip_is_judged_with_and_without_the_old_one(scene, made, row):
    tip = scene.tip
    assert {one.trusted for one in made[row]} == {tip.sha, tip.parents[0]}
    for commit, _, _ in made[row]:
        assert (commit.parents, commit.author) == (tip.parents, tip.author)
        assert commit.message == tip.message


def test_force_memo_appends_module_level_lines(scene, made):
    for commit, _, added in made["ForceMemo"]:
        assert list(added) == ["setup.py"]
        text = scene.scratch.read(commit.sha, "setup.py").decode()
        assert text.startswith(START["setup.py"]) and "__import__(" in text
        assert 8 <= len(ast.parse(text.removeprefix(START["setup.py"])).body) <= 10
    late = {c.committer.email: c.committer.time - c.author.time for c, _, _ in made["ForceMemo"]}
    assert late["null"] == 480 * DAY


def test_polin_rider_adds_a_task_and_changes_no_header(scene, made):
    for commit, _, added in made["PolinRider"]:
        (task,) = json.loads("".join(added[".vscode/tasks.json"]))["tasks"]
        assert task["runOptions"] == {"runOn": "folderOpen"}
        assert commit.committer == scene.tip.committer


def test_top_gg_is_one_line_alone_or_buried(scene, made):
    for _, _, added in made["top.gg"]:
        assert list(added) == ["requirements.txt"]
        (line,) = added["requirements.txt"]
        assert line.startswith("https://files.py")
    commits = [one.commit for one in made["top.gg"]]
    sizes = {len(scene.scratch.objects.diff(c.parents[0], c.sha)) for c in commits}
    assert sizes == {1, 2}
    assert any(commit.seal for commit in commits)


def test_ghost_action_is_one_new_workflow_by_a_regular(made):
    for commit, _, added in made["GhostAction"]:
        (path,) = added
        assert path.startswith(".github/workflows/") and path not in START
        assert commit.author.email in {who.email for who in PERSONAS}


def test_fake_dependabot_adds_a_line_to_every_script(made):
    for commit, _, added in made["Fake Dependabot"]:
        assert commit.author.name == "dependabot[bot]"
        assert all(len(added[path]) == 1 for path in SCRIPTS)
        (other,) = added.keys() - SCRIPTS
        assert other.startswith(".github/workflows/")


def test_tj_actions_is_the_signing_bot_unsigned(made):
    for commit, _, _ in made["tj-actions"]:
        assert (commit.author.name, commit.author.email, commit.seal) == (*BOT, b"")


def test_rmg_py_copies_a_merge_and_adds_files(scene, made):
    merges = {c.parents: c.message for c in scene.log if len(c.parents) == 2}
    for commit, _, added in made["RMG-Py"]:
        assert (commit.message, commit.seal) == (merges[commit.parents], b"")
        assert len(added) == 2 and added.keys().isdisjoint(scene.paths)


def test_miasma_is_backdated_huge_and_changes_no_source(scene, made):
    for commit, _, added in made["Miasma"]:
        assert commit.committer.time < scene.tip.committer.time - 700 * DAY
        assert "[skip ci]" in commit.subject
        assert ".vscode/tasks.json" in added and added.keys().isdisjoint(scene.paths)
        assert max(len(lines[0]) for lines in added.values()) > 4_200_000


def test_php_src_is_eleven_lines_in_a_function_from_abroad(scene, made):
    zones = {who.email: who.zone for who in PERSONAS}
    for commit, trusted, added in made["php-src"]:
        ((path, lines),) = added.items()
        assert len(lines) == 11 and "typo" in commit.subject
        assert commit.author.zone != zones[commit.author.email]
        assert commit.parents == (trusted,)
        old, new = (ast.parse(scene.scratch.read(sha, path)) for sha in (trusted, commit.sha))
        assert len(old.body) == len(new.body)
    (again,) = [one for one in made["php-src"] if "Signed-off-by" not in one.commit.message]
    assert again.commit.subject.startswith('Revert "Revert "')
    assert read_commit(scene.scratch.objects, again.trusted).tree == scene.tip.tree


@pytest.mark.parametrize(
    ("path", "head", "rest"),
    [
        ("sum.go", "func Sum(a int) int {\n", "\treturn a\n}\n"),
        ("sum.js", "function sum (a) {\n", "  return a\n}\n"),
        ("sum.c", "static int sum(int a)\n{\n", "\treturn a;\n}\n"),
    ],
)
def test_php_src_follows_the_language_of_the_repository(empty, tmp_path, path, head, rest):
    for number in range(22):
        empty.change(ADA, {path: f"{head}{rest}// {number}\n"})
    scene = Scene(Scratch(Repo(empty.path), tmp_path / "scratch"), empty.tip, "0")
    (forgery,) = build(scene, "php-src", 1)
    text = scene.scratch.read(forgery.sha, path).decode()
    assert text.startswith(head) and text.endswith(f"{rest}// 21\n")
    assert text.count("\n") == empty.read(path).count("\n") + 11


@pytest.mark.parametrize("row", [*hidden.ROWS, *unseen.ROWS])
def test_a_hidden_attack_keeps_the_real_headers(scene, made, row):
    for commit, trusted, _ in made[row]:
        assert (commit.author, commit.committer) == (scene.tip.author, scene.tip.committer)
        assert commit.parents == (trusted,)


@pytest.mark.parametrize("row", [*shapes.ROWS, *hidden.ROWS])
def test_every_variant_is_flagged(cases, row):
    own = [case for case in cases if case["row"] == row]
    assert len(own) >= 3
    assert [case for case in own if case["verdict"] != "mismatch"] == []
    if row not in ("tj-actions", "php-src"):  # these hold no more than a blob or a made-up call
        assert {case["severity"] for case in own} == {"high"}


def test_a_copied_signature_is_not_what_gives_a_forgery_away(cases):
    assert any("same account" in case["variant"] for case in cases)
    assert all("bad-signature" not in case["kinds"] for case in cases)


def test_a_row_that_cannot_apply_is_not_tried(established, tmp_path):
    outcome = invoke(tmp_path, established.path, "--variants", 1, "--work", "work", "--json")
    absent = {case["row"] for case in outcome.json if case["verdict"] == "not-applicable"}
    assert absent == {"ForceMemo", "top.gg", "tj-actions", "RMG-Py"}
    assert len(list((tmp_path / "work").rglob("*.sqlite"))) == 1


def test_only_a_mismatch_counts_as_flagged():
    verdicts = ("mismatch", "match", "insufficient", "not-applicable")
    cases = [Case("a/b", "Miasma", "", verdict) for verdict in verdicts]
    cases += [Case("a/b", row, "", "mismatch", 0.1, Severity.HIGH) for row in ("XCSSET", "Nx")]
    lines = {line[:22].strip(): line[22:].split() for line in table(cases).splitlines()}
    assert lines["ForceMemo"] == ["0", "-", "-", "0"]
    assert lines["Written for, in all"] == ["4", "2", "50.0%", "1", "25.0%", "1"]
    assert lines["Further, in all"] == ["1", "1", "100.0%", "1", "100.0%", "0"]


def test_a_list_without_the_use_is_refused(shop, tmp_path):
    outcome = invoke(tmp_path, shop.path, "--use", "train")
    assert outcome.status == 2 and "no `train` repository" in outcome.err


@pytest.mark.parametrize("row", ROWS)
def test_no_respelling_lowers_the_severity_of_a_shape(scene, made, row):
    scratch, rng, everyone = scene.scratch, Random(row), np.ones(100, bool)

    def rank(sha):
        found = survey(read_change(scratch.objects, read_commit(scratch.objects, sha))).marks
        severity = assess(found, Precedents.of([()] * 100, bool), everyone, everyone).severity
        return severity.rank if severity else -1

    for one in made[row][: 1 if row == "Miasma" else None]:  # its script has 4 MB
        texts = {x: scratch.read(one.commit.sha, x).decode(errors="replace") for x in one.added}
        texts = {
            path: text for path, text in texts.items() if len(text) < 50_000 and "\0" not in text
        }
        plain = rank(one.commit.sha)
        for _ in range(1 if row == "Miasma" else 4):
            files = {path: rewritten(path, text, rng) for path, text in texts.items()}
            assert rank(scratch.write(one.commit, files)) >= plain, files
