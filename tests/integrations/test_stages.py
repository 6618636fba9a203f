"""Real commits and pushes through the plain hooks."""

import os
import re
import shutil

import pytest

from stylo_audit.integrations import staged
from tests.integrations.tools import (
    amend,
    attempt,
    commit,
    configure,
    hook,
    on_terminal,
    push,
    rewind,
)
from tests.support import ADA, BEN, CLEO, TOOL, Project, git, run

ADAS_MATCH = "Ada Demo <ada@demo.invalid>: match"
ADAS_MISMATCH = "Ada Demo <ada@demo.invalid>: mismatch"


@pytest.fixture
def hooked(project):
    assert project.run("install").status == 0
    return project


@pytest.fixture
def guarded(server):
    assert run(server, "install", "--fail-on", "low").status == 0
    return server


def test_an_honest_commit_names_its_author_and_imports_nothing_heavy(hooked):
    done = commit(hooked, ADA, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.status == 0
    assert ADAS_MATCH in done.said
    imported = set(re.findall(r"\| +(\w+)$", done.said, re.MULTILINE))
    assert "numpy" in imported
    assert not imported & {"torch", "scipy", "sklearn", "lightgbm", "jinja2", "pygments", "rich"}


def test_a_forgery_warns_and_only_the_committed_setting_blocks(hooked):
    (hooked.path / ".stylo-audit.toml").write_text("block = true\n")
    done = commit(hooked, BEN)
    assert done.status == 0
    assert ADAS_MISMATCH in done.said
    assert "WARNING" in done.said

    rewind(hooked, "main^")
    tip = configure(hooked, "block = true\nbudget = 0.05\nfail-on = 'low'\n")
    (hooked.path / ".stylo-audit.toml").write_text("block = false\nexclude = ['*']\n")
    assert commit(hooked, CLEO, "-a").status == 1
    assert hooked.tip == tip


def test_commit_all_and_partial_commits_judge_what_is_committed(hooked):
    configure(hooked, "fail-on = 'low'\n")  # so that the evidence is not folded
    message, date = hooked.stage(BEN)
    git(hooked.path, "reset", "-q")
    done = attempt(hooked.path, "git", "commit", "-am", message, "--date", date)
    assert ADAS_MISMATCH in done.said
    assert "cache/" in done.said

    git(hooked.path, "reset", "-q", "--soft", "HEAD^")  # Ben's change stays in the real index
    assert ADAS_MATCH in commit(hooked, ADA, "--", "billing").said


def test_the_given_author_is_the_one_judged(hooked):
    done = commit(hooked, BEN, "--author", f"{BEN.name} <{BEN.email}>")
    assert "Ben Demo <ben@demo.invalid>: match" in done.said


def test_an_amend_is_judged_on_what_it_adds_under_the_original_author(hooked):
    hooked.work(CLEO)
    hooked.checkout()
    hooked.stage(BEN)
    done = attempt(hooked.path, "git", "commit", "--amend", "--no-edit")
    assert "only what it adds to HEAD" in done.said
    assert "Cleo Demo <cleo@demo.invalid>: " in done.said
    assert "Ada Demo" not in done.said


def test_a_merge_is_not_blamed_for_what_it_brings_in(project):
    base = project.tip
    theirs = project.grow(3, [BEN])[-1]
    rewind(project, base)
    project.work(ADA)
    project.checkout()
    project.run("install", "pre-commit", "commit-msg", "--block")
    clean = attempt(project.path, "git", "merge", "--no-edit", theirs)
    git(project.path, "reset", "-q", "--hard", "HEAD^")
    git(project.path, "merge", "--no-commit", theirs)
    by_hand = attempt(project.path, "git", "commit", "--no-edit")
    for done in (clean, by_hand):
        assert done.status == 0, done.said
        assert "Ada Demo <ada@demo.invalid>: skipped" in done.said


def test_a_squash_merge_says_what_it_is(hooked):
    base, theirs = hooked.tip, hooked.work(BEN)
    rewind(hooked, base)
    git(hooked.path, "merge", "--squash", theirs)
    assert "squash merge" in attempt(hooked.path, "git", "commit", "-m", "Take the branch").said


def test_a_first_commit_and_a_first_push_pass_without_a_match(empty, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "new.git")
    git(empty.path, "remote", "add", "origin", tmp_path / "new.git")
    run(tmp_path / "new.git", "install")
    empty.run("install", "--block")
    (empty.path / "billing").mkdir()
    for done in (commit(empty, ADA), push(empty, "main")):
        assert done.status == 0
        assert "Ada Demo <ada@demo.invalid>: unknown-author" in done.said
    assert "remote: Note: The remote has no history yet" in done.said


def test_a_worktree_shares_hooks_and_profiles_and_its_files_are_not_imported(hooked, tmp_path):
    git(hooked.path, "worktree", "add", "-q", tmp_path / "second")
    for name in ("stylo_audit", "numpy"):
        (tmp_path / "second" / f"{name}.py").write_text("raise SystemExit('imported')\n")
    assert ADAS_MATCH in commit(Project(tmp_path / "second"), ADA).said
    assert not (hooked.path / ".git" / "worktrees" / "second" / "stylo-audit").exists()


def test_the_first_run_builds_profiles_with_progress(hooked):
    shutil.rmtree(hooked.path / ".git" / "stylo-audit")
    message, date = hooked.stage(ADA)
    done = on_terminal(hooked.path, "git", "commit", "-m", message, "--date", date)
    assert "100%" in done.said.partition(ADAS_MATCH)[0]
    assert ADAS_MATCH in done.said


@pytest.mark.parametrize(("setting", "status"), [("", 0), ("block = true\n", 1)])
def test_a_shallow_clone_is_loudly_not_checked(project, tmp_path, setting, status):
    configure(project, setting)
    git(tmp_path, "clone", "-q", "--depth=1", project.path.as_uri(), "shallow")
    run(tmp_path / "shallow", "install")
    identity = ("-c", f"user.name={ADA.name}", "-c", f"user.email={ADA.email}")
    done = attempt(tmp_path / "shallow", "git", *identity, "commit", "--allow-empty", "-m", "Go")
    assert done.status == status
    assert "NOT CHECKED: this is a shallow clone" in done.said
    assert "--unshallow" in done.said


@pytest.mark.parametrize(("options", "status"), [((), 0), (("--block",), 3)])
def test_a_bug_stops_only_a_blocking_hook(project, monkeypatch, options, status):
    monkeypatch.setattr("stylo_audit.audit.Auditor.check_change", lambda *_: 1 / 0)
    project.stage(ADA)
    done = project.run("hook", "pre-commit", *options)
    assert done.status == status
    assert "NOT CHECKED: this is a bug" in done.out


@pytest.mark.parametrize("editor", [":", "true"])
def test_the_message_is_read_as_git_stores_it(empty, monkeypatch, editor):
    """With an editor the file holds comments and a diff; without one, `#` is text."""
    script = empty.path / ".git" / "hooks" / "commit-msg"
    script.write_text('#!/bin/sh\ncp "$1" .git/seen\nprintf %s "$GIT_EDITOR" > .git/editor\n')
    script.chmod(0o755)
    (empty.path / "a.py").write_text("a = 1\n")
    git(empty.path, "add", ".")
    options = () if editor == ":" else ("--edit", "--verbose")
    git(
        empty.path,
        "commit",
        "-m",
        "Fix it  \n\n#12 tells why",
        *options,
        env={"GIT_EDITOR": "true"},
    )
    monkeypatch.chdir(empty.path)
    monkeypatch.setenv("GIT_EDITOR", (empty.path / ".git" / "editor").read_text())
    assert staged.read_message(empty.path / ".git" / "seen") == empty.git[empty.tip].message


def test_pre_push_judges_every_ref_and_warns(hooked, server):
    base, honest = hooked.tip, hooked.work(ADA)
    rewind(hooked, base)
    forged = hooked.work(BEN, claimed=ADA)
    done = push(hooked, f"{honest}:refs/heads/main", f"{forged}:refs/heads/topic")
    assert done.status == 0
    assert re.search(f"{honest[:7]}.*{ADAS_MATCH}", done.said)
    assert re.search(f"{forged[:7]}.*{ADAS_MISMATCH}", done.said)
    assert "A ref is deleted" in push(hooked, ":topic").said


def test_pre_push_blocks_by_the_remotes_setting(hooked, server):
    configure(hooked, "block = true\nfail-on = 'low'\n")
    push(hooked, "--no-verify", "main")
    configure(hooked, "block = false\n")
    hooked.work(BEN, claimed=ADA)
    done = push(hooked, "main")
    assert done.status == 1
    assert ADAS_MISMATCH in done.said


def test_a_long_push_is_judged_whole_and_names_its_authors(project, guarded):
    project.grow(35, [ADA])
    done = push(project, "main")
    assert sum(map(int, re.findall(r"(\d+) commits? by Ada Demo", done.said))) == 35


def test_pre_receive_rejects_a_forgery_until_trusted_history_accepts_it(project, guarded):
    honest = project.work(ADA)
    assert push(project, "main").status == 0
    forged = project.work(BEN, claimed=ADA)

    def accept():
        project.checkout()
        assert project.run("accept", forged, "--reason", "Paired with Ben").status == 0
        text = (project.path / ".stylo-audit-accepted.toml").read_text()
        project.change(CLEO, {".stylo-audit-accepted.toml": text}, "Accept a commit\n")

    accept()
    configure(project, "exclude = ['*']\nbudget = 1e-12\n")
    done = push(project, "--no-verify", "main")
    assert done.status == 1
    assert re.search(f"{forged[:7]}.*{ADAS_MISMATCH}", done.said)
    assert "an administrator" in done.said
    assert git(guarded, "rev-parse", "main") == honest
    assert attempt(guarded, "git", "cat-file", "-e", forged).status  # it never left quarantine
    (record,) = guarded.glob("stylo-audit-rejected/*.json")
    assert forged in record.read_text()

    rewind(project, honest)
    accept()
    git(guarded, "fetch", "-q", project.path, "main:main")
    project.checkout()
    git(project.path, "cherry-pick", forged)
    done = push(project, "main")
    assert done.status == 0
    assert "Paired with Ben" in done.said


def test_pre_receive_rejects_code_slipped_into_an_amended_tip(project, guarded):
    old = project.work(ADA)
    push(project, "main")
    amend(project)
    done = push(project, "--force", "main")
    assert done.status == 1
    assert ADAS_MISMATCH in done.said
    assert f"looks like an amended {old[:7]}" in done.said
    assert git(guarded, "rev-parse", "main") == old


@pytest.mark.parametrize("arguments", [(), ("origin", "address")])
def test_a_blocking_pre_push_that_is_told_little_passes_nothing_unchecked(
    project, server, arguments
):
    command = ("pre-push", "--fail-on", "low", "--", *arguments)
    assert hook(project.path, *command).status == (0 if arguments else 2)
    old, forged = project.tip, project.work(BEN, claimed=ADA)
    line = f"refs/heads/main {forged} refs/heads/main {old}\n"
    assert hook(project.path, *command, stdin=line).status == (1 if arguments else 2)
    assert hook(project.path, *command).status == (1 if arguments else 2)


def test_a_push_of_nothing_passes_whatever_is_unpushed(project, server):
    project.run("install", "--fail-on", "low")
    pushed, _ = project.tip, project.work(BEN, claimed=ADA)
    assert push(project, f"{pushed}:refs/heads/main").status == 0


def test_commit_msg_finds_the_message_that_it_was_not_given(project, monkeypatch):
    assert hook(project.path, "commit-msg", "--block").status == 2
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    project.stage(ADA)
    for second, name in enumerate(["COMMIT_EDITMSG", "MERGE_MSG", "COMMIT_EDITMSG"]):
        (project.path / ".git" / name).write_text(f"Subject {second}\n")
        os.utime(project.path / ".git" / name, (second, second))
        assert f"Subject {second}" in hook(project.path, "commit-msg").out


def test_pre_receive_can_be_told_to_warn(project, server):
    run(server, "install", "--no-block")
    project.work(BEN, claimed=ADA)
    done = push(project, "main")
    assert done.status == 0
    assert ADAS_MISMATCH in done.said


def test_names_stay_text(project):
    project.stage(ADA)
    env = {"GIT_AUTHOR_NAME": "--global \x1b[2J##[error]x"}
    done = attempt(project.path, *TOOL, "hook", "pre-commit", env=env)
    assert "--global" in done.said
    assert "\x1b" not in done.said
    assert "##[" not in done.said
