"""Upgrades, from the side of whoever depends on a repository."""

import os
import shlex

import pytest

from stylo_audit.history.address import Limit
from stylo_audit.settings.config import ACCEPTED_FILE, CONFIG_FILE
from stylo_audit.upgrades import addresses, deps, jobs, upstream
from tests.pipeline.test_one_verdict import IMPLANT, NEW, genuine
from tests.support import ADA, BEN, CLEO, Project, git
from tests.sweep.tools import on

WORKFLOW = ".github/workflows/ci.yml"


@pytest.fixture
def lib(established, tmp_path, monkeypatch):
    """github.com/acme/lib, with three releases. No other address leads anywhere."""
    lib = established.copy(tmp_path / "forge/github.com/acme/lib")
    for number in range(3):
        git(lib.path, "tag", "-am", "Release", f"v1.{number}.0", f"main~{4 - 2 * number}")
    git(lib.path, "tag", "v1")
    config = tmp_path / "gitconfig"
    config.write_text(f'[url "{tmp_path.as_uri()}/forge/"]\ninsteadOf = https://\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.fspath(config))
    monkeypatch.setenv("XDG_CACHE_HOME", os.fspath(tmp_path / "cache"))
    return lib


@pytest.fixture
def app(tmp_path):
    return Project(tmp_path / "app")


def pin(app, ref, name="acme/lib", **more):
    text = f"on: push\njobs:\n  test:\n    steps:\n      - uses: {name}@{ref}\n"
    return app.change(ADA, {WORKFLOW: text} | more)


def found(app, *arguments):
    outcome = app.run("deps", *arguments, "--format", "json")
    assert outcome.status < 2, outcome.err
    commits = [c for c in outcome.json["commits"] if c["verdict"] == "mismatch"]
    assert outcome.status == bool(commits), outcome.err
    return {c["sha"]: (c["severity"], {s["rule"] for s in c["signals"]}) for c in commits}


def test_an_honest_upgrade_is_quiet_and_says_what_it_brings(lib, app):
    script = '{"scripts": {"prepare": "make"}, "dependencies": {"left": "1"}}\n'
    genuine(lib, {"package.json": script, "run.py": "import os\n\nos.system('make')\n"})
    lib.change(NEW, {"NOTES.md": "Notes\n"})
    git(lib.path, "tag", "v2.0.0")
    outcome = app.run("check", "--repo", "https://github.com/acme/lib", "v1.1.0..v2.0.0")
    assert "stylo-audit accept" not in outcome.out and "stylo-audit explain" not in outcome.out
    opening = " ".join(outcome.out.partition("\n\n")[0].split())
    expected = ("4 commits by", "New here: New Comer", "install scripts: package.json")
    for told in (*expected, "dependencies: left", "processes (run.py)", "No new hosts or binaries"):
        assert told in opening
    pin(app, "v1.0.0"), pin(app, "v1.2.0", **{"requirements.txt": "left==1\nright==2\n"})
    outcome = app.run("deps", "HEAD^..HEAD", "--format", "json")
    assert (outcome.status, len(outcome.json["commits"])) == (0, 4)
    assert "Not checked: 2 pins from package registries" in outcome.json["overview"][0]


def test_a_payload_between_two_releases_is_high_though_its_repository_accepts_it(lib, app):
    with on(lib, "refs/heads/work"):
        payload = genuine(lib, IMPLANT)
    lib.checkout()
    lib.auditor().accept(payload, "Reviewed")
    settings = {ACCEPTED_FILE: (lib.path / ACCEPTED_FILE).read_text()}
    git(lib.path, "tag", "v1.3.0", genuine(lib, settings | {CONFIG_FILE: 'exclude = ["*.js"]\n'}))
    lib.checkout()
    git(lib.path, "cherry-pick", "-X", "theirs", payload)
    payload = lib.tip
    git(lib.path, "tag", "v1.4.0", lib.work(CLEO))
    assert lib.run("check", "v1.3.0..v1.4.0", "--fail-on", "high").status == 0
    assert app.run("check", "--repo", lib.path, "v1.3.0..v1.4.0", "--fail-on", "high").status == 1

    base, _ = pin(app, "v1.3.0"), pin(app, "v1.4.0")
    assert found(app, f"{base}..HEAD")[payload][0] == "high"
    for format in ("text", "markdown", "html"):
        assert f"{WORKFLOW}:5" in app.run("deps", f"{base}..HEAD", "--format", format).out
    assert f"file={WORKFLOW},line=5" in app.run("deps", f"{base}..HEAD", "--format", "github").out
    (result,) = app.run("deps", f"{base}..HEAD", "--format", "sarif").json["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == (WORKFLOW, 5)


def test_a_forks_commit_under_the_old_comment_is_high_and_can_be_accepted_here(lib, app, tmp_path):
    with on(lib, "refs/pull/1/head"):
        fork = lib.work(BEN)
    base = pin(app, f"{git(lib.path, 'rev-parse', 'v1.2.0^0')} # v1.2.0")
    assert not found(app)
    bumped = pin(app, f"{fork} # v1.2.0")
    expected = {fork: ("high", {"pin-unlisted", "pin-label"})}
    assert found(app, f"{base}..HEAD") == found(app) == expected

    command = next(x for x in app.run("deps").out.split("\n") if "stylo-audit accept" in x)
    git(tmp_path, "clone", "-q", app.path, "reviewer")
    reviewer = Project(tmp_path / "reviewer")
    assert reviewer.run(*shlex.split(command)[1:-1], "Ours").status == 0
    accepted = {ACCEPTED_FILE: (reviewer.path / ACCEPTED_FILE).read_text()}
    app.change(ADA, accepted)
    assert not found(app) and found(app, f"{base}..HEAD") == expected
    app.checkout()
    assert app.run("accept", fork[:10], "--reason", "By its id").status == 0
    assert found(app, f"{bumped}..{pin(app, 'b' * 40)}")["b" * 40][0] == "high"


def test_a_major_tag_that_moves_is_followed_and_off_the_branches_is_high(lib, app):
    pin(app, "v1")
    assert not found(app)
    git(lib.path, "tag", "-f", "v1", lib.work(CLEO))
    assert not found(app)
    with on(lib, "refs/unlisted"):
        moved = lib.work(BEN)
    git(lib.path, "tag", "-f", "v1", moved)
    assert found(app) == found(app) == {moved: ("high", {"pin-tag"})}
    (app.path / ".git/stylo-audit/pins.json").unlink()
    assert found(app)[moved][0] == "high"

    git(lib.path, "tag", "-f", "v1", "main")
    assert not found(app)
    payload = genuine(lib, IMPLANT)
    git(lib.path, "tag", "-f", "v1", lib.work(CLEO))
    assert found(app)[payload][0] == found(app)[payload][0] == "high"


def test_the_advice_for_a_moved_tag_is_to_pin_its_earlier_commit(lib, app):
    def said(*arguments):
        return " ".join(app.run("deps", *arguments).out.split())

    base, _ = pin(app, "v1.0.0"), pin(app, "v1.2.0")
    earlier = git(lib.path, "rev-parse", "v1.2.0^0")
    assert not found(app)
    with on(lib, "refs/tags/v1.2.0"):
        genuine(lib, IMPLANT)
    assert f"pin the commit {earlier}, which v1.2.0 named before" in said()
    assert "old version" not in said() and "keep the old version" in said(f"{base}..HEAD")
    (app.path / ".git/stylo-audit/pins.json").unlink()
    assert "pin an earlier commit that you trust" in said()


@pytest.mark.parametrize("is_watched", [False, True])
def test_an_upgrade_is_judged_though_the_old_tag_was_moved_too(lib, app, is_watched):
    base = pin(app, "v1.2.0")
    assert not (is_watched and found(app))
    payload = genuine(lib, IMPLANT)
    git(lib.path, "tag", "-f", "v1.2.0", lib.work(CLEO))
    git(lib.path, "tag", "v1.3.0", lib.work(BEN) if is_watched else lib.tip)
    assert found(app, f"{base}..{pin(app, 'v1.3.0')}")[payload][0] == "high"


def test_pinning_what_a_moved_tag_had_is_no_rollback(lib, app):
    base, earlier = pin(app, "v1.2.0"), git(lib.path, "rev-parse", "v1.2.0^0")
    assert not found(app)
    git(lib.path, "tag", "-f", "v1.2.0", genuine(lib, IMPLANT))
    assert found(app) and not found(app, f"{base}..{pin(app, earlier)}")


def test_releases_that_are_always_built_off_the_branches_are_no_finding(lib, app):
    for tag in ("v1.0.0", "v1.1.0", "v1.2.0", "v1"):
        with on(lib, "refs/unlisted"):
            git(lib.path, "tag", "-f", tag, lib.work(ADA))
    pin(app, "v1")
    assert not found(app)


def test_a_moved_release_a_rollback_and_a_wrong_comment(lib, app):
    ids = {name: git(lib.path, "rev-parse", f"{name}^0") for name in ("v1.0.0", "v1.1.0", "v1.2.0")}
    base = pin(app, "v1.1.0")
    assert not found(app)
    git(lib.path, "tag", "-f", "v1.1.0", "v1.2.0^0")
    assert found(app) == {ids["v1.2.0"]: ("medium", {"pin-moved"})}
    assert found(app, f"{base}..{pin(app, 'v1.0.0')}") == {
        ids["v1.0.0"]: ("medium", {"pin-rollback"})
    }
    pin(app, f"{ids['v1.0.0']} # v1.2.0")
    assert found(app) == {ids["v1.0.0"]: ("medium", {"pin-label"})}
    pin(app, f"{git(lib.path, 'rev-parse', 'v1.0.0')} # v1")  # the id of the tag itself
    assert not found(app)


def test_a_pin_that_the_base_changed_meanwhile_is_no_rollback(lib, app):
    start = pin(app, "v1.0.0")
    topic = app.change(ADA, {"a": "a\n"})
    app.change(ADA, {WORKFLOW: app.read(WORKFLOW).replace("v1.0.0", "v1.2.0")}, parents=[start])
    assert not found(app, f"main..{topic}")


def test_what_is_not_fetched_is_named_and_is_no_all_clear(lib, app, monkeypatch):
    def refusal(*arguments):
        outcome = app.run("deps", *arguments)
        assert outcome.status == 2 and f"{WORKFLOW}:5" in outcome.out + outcome.err
        return outcome.err

    lib.copy(lib.path.parents[2] / "git.example.invalid/acme/lib")
    base = pin(app, "v1")
    hosts = {CONFIG_FILE: 'git-hosts = ["git.example.invalid"]\n'}
    pin(app, "v1", "https://git.example.invalid/acme/lib", **hosts)
    assert "not among the hosts" in refusal(f"{base}..HEAD")
    assert not found(app)
    pin(app, "v1", "acme/gone")
    assert "could not" in refusal()
    pin(app, "v9")
    assert "no branch, tag or commit 'v9'" in refusal()
    with monkeypatch.context() as patch:
        patch.setattr(deps, "MOST_REPOSITORIES", 0)
        assert "at most" in refusal()


@pytest.mark.parametrize(("limit", "cause"), [(Limit(0, 2**30), "took"), (Limit(99, 9), "larger")])
def test_a_fetch_is_stopped_at_its_limit(lib, app, monkeypatch, limit, cause):
    pin(app, "v1")
    monkeypatch.setattr(addresses, "LIMIT", limit)
    outcome = app.run("deps")
    assert outcome.status == 2 and cause in outcome.err


def test_a_second_run_with_nothing_new_fetches_and_judges_nothing(lib, app, monkeypatch):
    pin(app, "v1")
    first = app.run("deps").out
    monkeypatch.setattr(jobs.PinJob, "run", lambda *_: pytest.fail("fetched again"))
    assert app.run("deps").out == first


def test_an_id_that_only_a_moved_tag_holds_is_high(lib, app):
    """As after a bot has updated the id to where the tag now points."""
    with on(lib, "refs/unlisted"):
        moved = lib.work(BEN)
    git(lib.path, "tag", "-f", "v1", moved)
    pin(app, f"{moved} # v1")
    assert found(app) == {moved: ("high", {"pin-tag"})}


def test_a_tag_does_not_hide_the_branch_of_its_name(lib, app):
    """pip takes the branch."""
    with on(lib, "refs/heads/v1.2.0"):
        payload = genuine(lib, IMPLANT)
    app.change(ADA, {"requirements.txt": "git+https://github.com/acme/lib@v1.2.0\n"})
    assert found(app)[payload][0] == "high"


def test_each_of_two_versions_in_one_file_is_compared_with_its_own(lib, app):
    base = pin(app, "v1\n      - uses: acme/lib@v1.0.0")
    pin(app, "v1.2.0\n      - uses: acme/lib@v1.1.0")
    assert not found(app, f"{base}..HEAD")


def test_a_pin_into_a_new_repository_is_said_to_be_unjudged(lib, app):
    base, _ = pin(app, "v1", "acme/other"), pin(app, "v1")
    overview = app.run("deps", f"{base}..HEAD", "--format", "json").json["overview"]
    assert "acme/lib is new here" in overview[1]


def test_a_change_to_a_file_that_was_unreadable_before_is_no_all_clear(lib, app):
    base = app.change(ADA, {"Cargo.toml": "[\n"})
    pin(app, "v1")
    assert not found(app, f"{base}..HEAD")
    app.change(ADA, {"Cargo.toml": "[[\n"})
    assert app.run("deps", f"{base}..HEAD").status == 2
    app.change(ADA, {CONFIG_FILE: 'exclude = ["Cargo.toml"]\n'})
    assert not found(app)


def test_commits_are_fetched_by_id_once_each_and_up_to_a_limit(lib, app, monkeypatch):
    asked = []
    monkeypatch.setattr(upstream, "MOST_FETCHED_BY_ID", 2)
    monkeypatch.setattr(upstream, "fetch_by_id", lambda mirror, address, ids: asked.extend(ids))
    pin(app, "\n      - uses: acme/lib@".join(letter * 40 for letter in "abc"))
    assert [severity for severity, _ in found(app).values()] == ["high"] * 3
    assert asked == ["a" * 40, "b" * 40]
