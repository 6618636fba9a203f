import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir

import pytest

from stylo_audit.integrations.gate import Choices
from stylo_audit.integrations.installation import Hooks
from tests.integrations.tools import BIN, ROOT, amend, attempt, push
from tests.support import ADA, BEN, git, run


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_existing_hook_keeps_its_input_its_veto_and_its_place(project, server):
    hooks, log = project.path / ".git" / "hooks", project.path / "log"
    script(hooks / "pre-push", f'echo "$1" > "{log}"; cat >> "{log}"; test ! -e veto')
    before = contents(hooks)
    assert project.run("install").status == project.run("install").status == 0

    new = project.work(ADA)
    (project.path / "veto").touch()
    assert push(project, "main").status == 1
    (project.path / "veto").unlink()
    done = push(project, "main")
    assert done.status == 0
    assert new[:7] in done.said.partition("Ada Demo")[0]
    assert log.read_text().startswith(f"origin\nrefs/heads/main {new} ")

    assert project.run("uninstall").status == 0
    assert contents(hooks) == before
    assert "No such" in project.run("uninstall").out
    assert contents(hooks) == before


def test_installs_at_once_keep_the_existing_hook(empty):
    own = script(empty.path / ".git" / "hooks" / "pre-commit", "exit 0").read_bytes()
    with chdir(empty.path):
        hooks = Hooks.locate()

    def install(_):
        hooks.install(["pre-commit"], Choices(None, None, None), force=False, everywhere=False)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(install, range(8)))
    assert contents(hooks.folder)["pre-commit.before-stylo-audit"] == own


def test_a_linked_hook_is_kept_as_a_link_and_its_target_is_untouched(empty):
    target = script(empty.path / "scripts" / "lint", "exit 0")
    hook = empty.path / ".git" / "hooks" / "pre-commit"
    hook.symlink_to("../../scripts/lint")
    empty.run("install")
    assert target.read_text() == "#!/bin/sh\nexit 0\n"
    empty.run("uninstall")
    assert hook.resolve() == target


def test_hooks_path_is_honoured_from_a_subfolder(empty):
    git(empty.path, "config", "core.hooksPath", "my hooks")
    (empty.path / "deep").mkdir()
    assert run(empty.path / "deep", "install").status == 0
    assert contents(empty.path / "my hooks").keys() == {"pre-commit", "pre-push"}
    assert "Ada Demo" in attempt(empty.path, "git", "commit", "--allow-empty", "-m", "Start").said


@pytest.mark.parametrize("body", ['. "$(dirname "$0")/h"', 'exec manager "$(basename "$0")"'])
def test_a_hook_that_renaming_would_disable_stops_the_whole_installation(empty, body):
    hooks = script(empty.path / ".git" / "hooks" / "pre-push", body).parent
    before = contents(hooks)
    done = empty.run("install")
    assert done.status == 2
    assert "stylo-audit hook pre-push" in done.err
    assert contents(hooks) == before


def test_a_kept_hook_is_never_overwritten(empty):
    hook = script(empty.path / ".git" / "hooks" / "pre-commit", "echo first")
    empty.run("install")
    before = contents(script(hook, "echo second").parent)
    assert empty.run("install").status == 2
    assert contents(hook.parent) == before


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("exit\n", "exit\necho mine\n"), ("\nmode=''", "\nmode=''; echo mine"), ("-P ", "")],
)
def test_an_edited_hook_is_never_lost(empty, command, old, new):
    empty.run("install")
    hook = empty.path / ".git" / "hooks" / "pre-push"
    hook.write_text(edited := hook.read_text().replace(old, new))
    before = contents(hook.parent)
    assert "was edited" in empty.run(command).err
    assert contents(hook.parent) == before
    for number in (1, 2):
        hook.write_text(edited)
        assert empty.run(command, "--force").status == 0
        assert hook.with_name(f"pre-push.edited-{number}").read_text() == edited


def test_a_line_added_at_the_end_does_not_hide_the_verdict(empty):
    empty.run("install", "pre-receive")
    with (empty.path / ".git" / "hooks" / "pre-receive").open("a") as hook:
        hook.write("echo mine\n")
    assert attempt(empty.path, ".git/hooks/pre-receive").status == 2


def test_the_first_releases_hook_still_guards_and_can_be_replaced(project, server):
    text = (ROOT / "tests" / "integrations" / "pre-receive-0.1.0").read_text()
    hook = server / "hooks" / "pre-receive"
    hook.write_text(text.replace("python=''", f"python={BIN / 'python'}"))
    hook.chmod(0o755)
    amend(project)
    assert "The push is stopped" in push(project, "--force", "main").said
    assert run(server, "install").status == run(server, "uninstall").status == 0


def test_settings_outside_the_repository_reach_the_hook(project, server, tmp_path):
    settings = tmp_path / "it's the $server's.toml"
    settings.write_text("budgte = 0.05\n")
    assert run(server, "install", "--config", settings).status == 2
    settings.write_text("budget = 0.05\nfail-on = 'low'\n")
    assert run(server, "install", "--config", f"../../{settings.name}").status == 0
    project.work(BEN, claimed=ADA)
    assert "The push is stopped" in push(project, "main").said
    settings.write_text("budget = 1e-30\n")
    assert push(project, "main").status == 0
    assert run(server, "uninstall").status == 0


def test_a_global_hooks_path_is_changed_only_on_request(empty, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("HOME", str(tmp_path))
    git(empty.path, "config", "--global", "core.hooksPath", "~/everyone")
    assert "every repository" in empty.run("install").err
    assert not (tmp_path / "everyone").exists()
    assert empty.run("install", "--global").status == 0
    assert empty.run("uninstall").status == 2
    assert len(contents(tmp_path / "everyone")) == 2
    assert empty.run("uninstall", "--global").status == 0

    git(empty.path, "config", "--global", "core.hooksPath", ".githooks")  # one in each repository
    assert empty.run("install").status == 0


def test_outside_a_repository(tmp_path):
    done = run(tmp_path, "install")
    assert done.status == 2
    assert "not a git repository" in done.err


def test_a_hook_copied_by_hand_finds_the_program_on_the_path(empty, monkeypatch):
    shutil.copy(ROOT / "hooks" / "pre-commit", empty.path / ".git" / "hooks")
    monkeypatch.setenv("PATH", str(BIN), prepend=":")
    assert "Ada Demo" in attempt(empty.path, "git", "commit", "--allow-empty", "-m", "Start").said


@pytest.mark.parametrize(
    ("stage", "options", "status"),
    [
        ("pre-commit", (), 0),
        ("commit-msg", ("--block",), 2),
        ("pre-push", ("--fail-on", "low"), 2),
        ("pre-push", ("--config", "blocking.toml"), 2),
        ("pre-receive", (), 2),
        ("pre-receive", ("--no-block",), 0),
    ],
)
def test_a_hook_whose_program_is_gone_says_so(empty, tmp_path, stage, options, status):
    (empty.path / "blocking.toml").write_text("block = true\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.executable", str(tmp_path / "it's gone" / "python"))
        empty.run("install", stage, *options)
    (tmp_path / "bin").mkdir()
    for name in ("cat", "dirname", "git", "grep"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    done = attempt(empty.path, f".git/hooks/{stage}", env={"PATH": str(tmp_path / "bin")})
    assert done.status == status
    assert "NOT CHECKED" in done.said
