"""Listing an organisation or a user."""

import pytest

from stylo_audit.errors import AuditError
from stylo_audit.forges.github import client_from_environment, list_repositories
from stylo_audit.history.address import Address
from tests.support import run


def listing(name="acme"):
    return list_repositories(client_from_environment(), name)


def addresses(name="acme"):
    return [Address.parse(one) for one in listing(name).repositories]


def entries(*urls):
    return [{"clone_url": url, "full_name": f"acme/{n}"} for n, url in enumerate(urls)]


@pytest.fixture
def sweep(forge, empty, tmp_path):
    """Audits an organisation that lists one repository, of two commits."""
    empty.grow(2)
    forge.paths["/orgs/acme/repos"] = entries(empty.path.as_uri())
    return lambda: run(tmp_path, "audit", "--org", "acme", "--format", "json")


def test_git_gets_the_token_for_its_own_site_alone(forge):
    sites = (forge.url, forge.url.replace("127.0.0.1", "localhost"), "http://127.0.0.1:1")
    forge.paths["/orgs/acme/repos"] = entries(*(f"{site}/acme/a.git" for site in sites))
    assert [address.password for address in addresses()] == ["SEKRET", "", ""]
    assert "SEKRET" not in repr(listing()) + repr(client_from_environment())


def test_a_user_is_listed_and_with_their_own_token_their_private_repositories_too(forge):
    public, private = entries(f"{forge.url}/ada/public", f"{forge.url}/ada/private")
    forge.paths |= {"/users/ada/repos": [public], "/user/repos": [private, public]}
    assert len(addresses("ada")) == 1  # an app's token has no /user
    forge.paths["/user"] = {"login": "ben"}
    assert len(addresses("ada")) == 1
    forge.paths["/user"] = {"login": "Ada", "public_repos": 1, "total_private_repos": 2}
    assert len(addresses("ada")) == 2
    assert "2 of its 3" in listing("ada").failures[0].cause


@pytest.mark.parametrize(
    ("counts", "status", "said"),
    [
        ({"public_repos": 0, "total_private_repos": 1}, 0, ""),
        ({"public_repos": 1, "total_private_repos": 9}, 2, "only 1 of its 10"),
        ({"public_repos": 2}, 2, "only 1 of its 2"),
        ({"public_repos": 1}, 0, "does not tell this token"),
        (None, 0, "does not tell this token"),
    ],
)
def test_the_list_is_compared_with_the_count(forge, sweep, counts, status, said):
    if counts:
        forge.paths["/orgs/acme"] = counts
    outcome = sweep()
    assert (outcome.status, len(outcome.json["commits"])) == (status, 2)
    told = outcome.err + "".join(n for n in outcome.json["notes"] if "record of pushes" not in n)
    assert said in told and bool(said) == bool(told)


def test_without_a_token_the_report_says_what_is_missing(sweep, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    assert "only the public" in sweep().json["notes"][-1]


def test_what_cannot_be_fetched_is_named_and_the_rest_is_audited(forge, sweep, empty):
    listed = forge.paths["/orgs/acme/repos"]
    listed += entries(f"{forge.url}/off", "http://[/a", str(empty.path), None)
    listed[1]["disabled"] = True
    for commits in (2, 0):
        outcome = sweep()
        assert (outcome.status, len(outcome.json["commits"])) == (2, commits)
        causes = [failure["cause"] for failure in outcome.json["failures"]]
        assert "disabled" in causes[0] and ["malformed" in one for one in causes[1:]] == [True] * 3
        del listed[0]


def test_a_refusal_comes_with_its_cure(forge, sweep):
    url = "https://example.invalid/orgs/acme/sso"
    forge.troubles = [(403, {"X-GitHub-SSO": f"required; url={url}?authorization_request=A"}, {})]
    assert url in sweep().err
    forge.troubles = [(401, {}, {})]
    assert "expired" in sweep().err
    with pytest.raises(AuditError, match="answered 404"):
        listing("acne")
    forge.paths["/orgs/acme/repos"] = []
    assert sweep()[:2] == (2, "")
