"""Records of pushes: their forms, and forges that give less than all."""

import json
import random

import pytest

from stylo_audit.errors import AuditError
from stylo_audit.forges import activity
from stylo_audit.forges.activity import Fetched, project_at
from stylo_audit.forges.pushes import parse_hook_log, parse_records
from stylo_audit.history.address import Address
from stylo_audit.history.recovery import recover
from stylo_audit.integrations.checkout import Checkout
from stylo_audit.sweep import audit_all
from stylo_audit.sweep.asking import Asking
from stylo_audit.sweep.sources import Source
from tests.support import ADA, git
from tests.sweep.pushing import Activity, iso

PATH = "/repos/acme/api/activity"


def items(count):
    """Newest first."""
    return [
        {
            "ref": "refs/heads/main",
            "before": f"{n:040x}",
            "after": f"{n + 1:040x}",
            "timestamp": iso(1000 + n),
            "activity_type": "push",
            "actor": {"login": "ada"},
        }
        for n in range(count, 0, -1)
    ]


def project_of(forge):
    return project_at(Address.parse(f"{forge.url}/acme/api.git"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_people_save_it(encoding):
    first, second = items(4)[:2], items(4)[2:]
    forms = [
        json.dumps(first + second),
        json.dumps([first, second]),
        json.dumps(first) + json.dumps(second),
        "\r\n".join(map(json.dumps, (first + second)[::-1])),
    ]
    for text in forms:
        updates = parse_records(text.encode(encoding), "file")[""].updates
        assert [update.time for update in updates] == [1001, 1002, 1003, 1004]


def test_pushes_of_one_second_go_by_their_ids():
    same = [item | {"timestamp": iso(5)} for item in items(30)]
    random.Random(0).shuffle(same)
    updates = parse_records(json.dumps(same).encode(), "file")[""].updates
    assert [int(update.old, 16) for update in updates] == [*range(1, 31)]


@pytest.mark.parametrize(
    "data",
    [
        b"[1]",
        b"{",
        b'{"status": "404"}',
        json.dumps([items(1)[0] | {"after": "-x"}]).encode(),
    ],
)
def test_another_file_is_refused(data):
    with pytest.raises(AuditError, match="not a record of pushes"):
        parse_records(data, "file")


def test_half_a_line_of_the_hooks_log_is_a_gap():
    record = parse_hook_log(json.dumps(items(1)[0]).encode() + b'\n{"ref": "re')
    assert len(record.updates) == len(record.gaps) == 1


def test_pages_that_are_cached_are_not_asked_for_again(forge):
    forge.paths[PATH] = items(250)
    record, kept = project_of(forge).record(None, Fetched())
    assert (len(record.updates), len(forge.tokens), record.gaps) == (250, 3, ())
    forge.paths[PATH] = items(260)
    record, _ = project_of(forge).record(None, kept)
    assert [update.time for update in record.updates] == [*range(1001, 1261)]
    assert len(forge.tokens) == 4


def test_a_period_reads_only_so_far_back_and_a_longer_one_reads_on(forge, monkeypatch):
    monkeypatch.setattr(activity, "BEFORE_A_PERIOD", 50)
    monkeypatch.setattr(activity, "MOST_UPDATES", 300)
    forge.paths[PATH] = items(400)
    record, kept = project_of(forge).record(1391, Fetched())
    assert (len(record.updates), record.gaps) == (60, ())
    record, _ = project_of(forge).record(None, kept)
    assert len(record.updates) == 300 and "Only the last 300" in record.gaps[0]


def test_a_rate_limit_gives_a_gap_at_once_and_leaves_no_hole_in_the_cache(forge):
    forge.paths[PATH] = items(250)
    forge.troubles = [None, (403, {"Retry-After": "3000"}, {"message": "rate limit"})]
    record, kept = project_of(forge).record(None, Fetched())
    assert len(record.updates) == 100 and "the rest of" in record.gaps[0]
    assert (kept, forge.waits) == (Fetched(), [])


def test_gitlabs_events(forge, monkeypatch):
    monkeypatch.delenv("GITHUB_API_URL")
    monkeypatch.setenv("GITLAB_API_URL", f"{forge.url}/api/v4")
    monkeypatch.setenv("GITLAB_TOKEN", "LAB")
    data = [
        {"action": "pushed", "ref_type": "branch", "ref": None, "ref_count": 5},
        {"action": "removed", "ref_type": "tag", "ref": "v1", "commit_from": "a" * 40},
    ]
    forge.paths["/api/v4/projects/acme%2Fapi/events"] = [
        {"created_at": "2026-01-01T00:00:00.120Z", "author_username": "ada", "push_data": one}
        for one in data
    ]
    record, _ = project_of(forge).record(None, Fetched())
    assert [(one.ref, one.new) for one in record.updates] == [("refs/tags/v1", ""), ("", "")]
    assert forge.tokens == ["Bearer LAB"]


def test_a_token_is_only_for_its_own_site(monkeypatch):
    """It only builds clients, and asks nobody."""
    monkeypatch.delenv("GH_TOKEN", raising=False)
    monkeypatch.setenv("GITHUB_TOKEN", "SEKRET")
    monkeypatch.setenv("GITHUB_API_URL", "https://forge.example.invalid/api/v3")
    for own in ("https://forge.example.invalid/a/b.git", "git@forge.example.invalid:a/b"):
        project = project_at(Address.parse(own))
        assert (project.name, project.client.token) == ("a/b", "SEKRET")
    for host in ("https://example.invalid", "http://forge.example.invalid", "https://github.com"):
        assert project_at(Address.parse(f"{host}/a/b")) is None


def test_one_commit_that_the_server_lacks_costs_no_other():
    got, ids = set(), [str(n) for n in range(500)]
    recover(ids, lambda batch: "77" not in batch and not got.update(batch))
    assert got == set(ids) - {"77"}


@pytest.mark.parametrize("trouble", ["refuses", "fails", "is empty", "skips", "is behind"])
def test_a_poor_record_is_never_an_all_clear_in_silence(project, forge, trouble):
    log = Activity(project)
    forge.paths[PATH] = {
        "is empty": [],
        "skips": log.items[:1] + log.items[2:],
        "is behind": log.items[1:],
    }.get(trouble, log.items)
    forge.troubles = {"refuses": [(403, {}, {})], "fails": [(500, {}, {})] * 4}.get(trouble, [])
    git(project.path, "remote", "add", "origin", f"{forge.url}/acme/api.git")
    outcome = project.run("audit", "--ask-forge", "--since", log.items[4]["timestamp"])
    assert "the record of pushes is incomplete" in outcome.out.splitlines()[0]
    assert "SEKRET" not in outcome.out + outcome.err
    assert outcome.status == (2 if trouble in ("refuses", "fails") else 0)


def test_a_record_is_required_only_where_it_was_asked_for(empty, forge):
    empty.grow(1)
    project = project_of(forge)  # which has no such repository
    assert not audit_all(empty.path, ask_forge=project).failures
    forge.paths[PATH], forge.troubles = items(150), [None, (403, {}, {})]
    (failure,) = audit_all(empty.path, ask_forge=project, pusher="ada").failures
    assert "did not give the rest" in failure.cause


def test_a_clone_asks_no_forge_unless_told_to(project, forge):
    git(project.path, "remote", "add", "origin", f"{forge.url}/acme/api.git")
    project.work(ADA)
    assert "Pushers are unknown" in project.run("audit").out and not forge.tokens
    refused = project.run("audit", "--pusher", "ada")
    assert refused.status == 2 and "needs a record" in refused.err


def test_an_address_and_the_action_ask_their_own_forge(empty, forge):
    forge.paths[PATH], url = items(3), f"{forge.url}/acme/api.git"
    empty.grow(1)
    git(empty.path, "remote", "add", "origin", url)
    pipeline = empty.auditor().pipeline

    def record(asking, location):
        return asking.record(Source.of(location), pipeline.repo, pipeline.store, None)

    assert len(record(Asking(), url).updates) == 3
    in_action = Asking(forge=Checkout(empty.path, forge.url, "JOB").project)
    assert len(record(in_action, empty.path).updates) == 3
    assert record(Asking(forge=False), url) is None
    assert Checkout(empty.path, "https://example.invalid", "JOB").project is None
    git(empty.path, "config", f"url.{empty.path.as_uri()}.insteadOf", url)
    assert record(Asking(), url) is None
    assert forge.tokens == ["Bearer SEKRET", "Bearer JOB"]
