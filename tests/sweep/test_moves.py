"""The memory of where refs pointed loses nothing in silence."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from stylo_audit.history.repo import Repo
from stylo_audit.survey.moves import past_of
from stylo_audit.survey.refs import read_tips
from stylo_audit.sweep import audit_all
from tests.support import git


@pytest.fixture
def memory(empty):
    empty.grow(3)
    git(empty.path, "tag", "v1.0.0", "main~2")
    audit_all(empty.path)
    return empty.path / ".git/stylo-audit/refs.json"


def tips_now(project):
    return read_tips(Repo(project.path))


def old_tags(project, tips, **options):
    moves, _, _ = past_of(Repo(project.path), tips, None, None, **options)
    return [move.old for move in moves if move.ref.startswith("refs/tags/")]


@pytest.mark.parametrize("damage", [b"", b'{"tips":{"refs/heads/ma', b"\0" * 50, b"[]", b"\xff"])
def test_a_damaged_memory_is_reported_and_kept_aside(empty, memory, damage):
    memory.write_bytes(damage)
    assert any("memory of where refs pointed" in note for note in audit_all(empty.path).notes)
    assert memory.with_suffix(".damaged").read_bytes() == damage
    assert not any("memory" in note for note in audit_all(empty.path).notes)


def test_a_memory_that_cannot_be_saved_is_reported(empty, memory):
    memory.with_suffix(".lock").unlink(missing_ok=True)
    memory.with_suffix(".lock").mkdir()
    git(empty.path, "tag", "-f", "v1.0.0", "main")
    report = audit_all(empty.path)
    assert report.findings and any("could not be saved" in note for note in report.notes)


def test_a_slow_audit_does_not_record_a_move_backwards(empty, memory):
    before = tips_now(empty)
    git(empty.path, "tag", "-f", "v1.0.0", "main")
    after = tips_now(empty)
    for tips in (after, before, after):
        assert old_tags(empty, tips) == [before["refs/tags/v1.0.0"]]


def test_audits_at_once_each_keep_what_they_saw(empty, memory):
    shas = git(empty.path, "rev-list", "main").split()
    seen = [tips_now(empty) | {"refs/tags/v1.0.0": sha} for sha in shas[:2]]
    git(empty.path, "tag", "-d", "v1.0.0")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda tips: old_tags(empty, tips), seen))
    assert set(old_tags(empty, tips_now(empty))) == set(shas)


def test_a_look_at_the_memory_need_not_change_it(empty, memory):
    saved = memory.read_bytes()
    git(empty.path, "tag", "-f", "v1.0.0", "main")
    assert len(old_tags(empty, tips_now(empty), remember=False)) == 1
    assert memory.read_bytes() == saved
