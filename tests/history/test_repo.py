import pytest

from stylo_audit.errors import AuditError
from stylo_audit.history.address import is_url
from stylo_audit.history.clone import clone
from stylo_audit.history.repo import Repo
from tests.support import ADA, git


def test_ranges_and_single_commits(empty):
    shas, repo = empty.grow(4), Repo(empty.path)
    git(empty.path, "tag", "-am", "A tag", "v1", shas[1])
    assert repo.expand("v1..") == (shas[1], shas[2:])
    assert repo.expand(git(empty.path, "rev-parse", "v1")) == (shas[0], [shas[1]])
    assert repo.expand(shas[0]) == (None, [shas[0]])
    assert repo.expand("main..main") == (shas[-1], [])


def test_gits_other_spellings(empty):
    shas = [empty.change(ADA, {"a": f"{n}\n"}, f"Step {n}..{n + 1}\n") for n in range(3)]
    repo = Repo(empty.path)
    for revision in ("HEAD~1^!", "HEAD~1^-", "HEAD~1^-1", ":/Step 1..2", "main^{/Step 1..2}"):
        assert repo.expand(revision) == (shas[0], [shas[1]]), revision


def test_a_tag_cannot_pass_for_a_branch(empty):
    shas, repo = empty.grow(2), Repo(empty.path)
    git(empty.path, "update-ref", "refs/remotes/origin/main", shas[0])
    git(empty.path, "tag", "origin/main", shas[1])
    with pytest.raises(AuditError, match="ambiguous"):
        repo.expand("origin/main..HEAD")
    assert repo.expand("refs/remotes/origin/main..HEAD") == (shas[0], shas[1:])


@pytest.mark.parametrize("revision", ["nope", "0" * 40, "--all", "^main", "main^{tree}", "a...b"])
def test_what_names_no_commit_is_refused(empty, revision):
    empty.grow(1)
    with pytest.raises(AuditError, match=r"does not name a commit|three dots"):
        Repo(empty.path).expand(revision)


@pytest.mark.parametrize(
    "remote",
    [
        "https://user:secret@host.invalid/owner/name.git",
        "git@host.invalid:owner/name.git",
        "ssh://git@host.invalid:2222/owner/name/",
    ],
)
def test_the_web_address_has_no_credentials(empty, remote):
    git(empty.path, "remote", "add", "origin", remote)
    repo = Repo(empty.path)
    assert (repo.web_url, repo.name) == ("https://host.invalid/owner/name", "owner/name")


def test_the_web_address_keeps_the_port_of_an_https_remote(empty):
    git(empty.path, "remote", "add", "origin", "https://host.invalid:8443/owner/name.git")
    assert Repo(empty.path).web_url == "https://host.invalid:8443/owner/name"


def test_cloning(empty, tmp_path):
    empty.grow(2)
    assert is_url(empty.path.as_uri()) and not is_url(str(empty.path))
    clone(empty.path.as_uri(), tmp_path / "copy")
    assert Repo(tmp_path / "copy").head() == empty.tip
    with pytest.raises(AuditError, match="could not clone") as refusal:
        clone(f"file://user:secret@{tmp_path}/absent", tmp_path / "other")
    assert "secret" not in str(refusal.value) and not (tmp_path / "other").exists()
