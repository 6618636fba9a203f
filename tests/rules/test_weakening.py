"""Which changes to the settings count."""

import dataclasses

import pytest

from stylo_audit import AuditError, Verdict
from stylo_audit.pipeline.batch import Batch
from stylo_audit.records import Kind, Severity
from stylo_audit.settings.config import ACCEPTED_FILE, CONFIG_FILE, Policy
from tests.support import ADA, BEN, CLEO, git

NEW = dataclasses.replace(CLEO, name="New Comer", email="new@example.invalid")
FORGER = dataclasses.replace(BEN, name=ADA.name, email=ADA.email)
REMAP = {".mailmap": f"{BEN.name} <{BEN.email}> <{ADA.email}>\n"}
TINY = {CONFIG_FILE: "budget = 1e-12\n"}
WEAKENINGS = [
    TINY,
    REMAP,
    {CONFIG_FILE: 'exclude = ["*"]\n'},
    {CONFIG_FILE: 'fail-on = "high"\n'},
    {"pyproject.toml": f'[tool.stylo-audit.aliases]\n"{ADA.name}" = ["{NEW.email}"]\n'},
    {".mailmap": f"{ADA.name} <{ADA.email}> <{NEW.email}>\n"},
    {".mailmap": f"{ADA.name} <{ADA.email}> <unused@example.invalid>\n"},
    {".mailmap": f"Someone Else <{ADA.email}>\n"},
    {".mailmap": f"Someone Else <else@example.invalid> {ADA.name} <unused@example.invalid>\n"},
    {ACCEPTED_FILE: "[[accepted]]\nkey = 'k'\nreason = 'r'\n"},
]


def change(project, who, files, **options):
    """With a message in the manner of `who`."""
    return project.change(who, files, who.work(project.rng)[2], **options)


def in_force(project, **options):
    return project.auditor(**options).policy("HEAD")


def weakened(report):
    found = [c for c in report.findings if Kind.WEAKENED_SETTINGS in c.kinds]
    assert all(c.severity is Severity.HIGH for c in found)
    return {c.sha for c in found}


def accept(project, who, sha):
    project.checkout()
    file = project.auditor().accept(sha, "Agreed in the review")
    return change(project, who, {file.name: file.read_text()})


@pytest.mark.parametrize("files", WEAKENINGS)
def test_a_strangers_weakening_is_a_finding_and_does_not_apply(project, files):
    sha = change(project, NEW, files)
    assert in_force(project) == Policy()
    assert weakened(project.auditor().check([sha])) == {sha}
    report = project.auditor().audit()
    assert weakened(report) == {sha}
    assert f"Not in force: {sha[:10]}" in report.notes[-1]


@pytest.mark.parametrize("files", [TINY, REMAP, WEAKENINGS[-1]])
def test_a_regulars_weakening_applies_unless_the_commit_is_a_finding(project, files):
    base = project.tip
    sha = change(project, ADA, files)
    assert not project.auditor().check([sha]).findings
    assert in_force(project) != Policy()
    sha = change(project, FORGER, files, parents=[base])
    assert weakened(project.auditor().check([sha])) == {sha}
    assert in_force(project) == Policy()


@pytest.mark.parametrize(
    "files",
    [
        {".mailmap": f"Newton Comer <{NEW.email}>\n"},
        {".mailmap": f"{NEW.name} <{NEW.email}> <old@example.invalid>\n"},
        {CONFIG_FILE: 'budget = 0.02\nblock = true\nfail-on = "low"\nexclude = ["!a"]\n'},
    ],
)
def test_anyone_may_name_themselves_or_make_the_check_stricter(project, files):
    assert not weakened(project.auditor().check([change(project, NEW, files)]))
    assert in_force(project) != Policy()


@pytest.mark.parametrize(
    "text", ["block = true", 'fail-on = "low"', "budget = 0.02", 'exclude = ["x/", "!x/a"]']
)
def test_a_stranger_cannot_take_a_stricter_setting_away(project, text):
    change(project, ADA, {CONFIG_FILE: text})
    before = in_force(project)
    sha = change(project, NEW, {CONFIG_FILE: 'exclude = ["x/"]' if "x/" in text else None})
    assert in_force(project) == before != Policy()
    assert weakened(project.auditor().check([sha])) == {sha}


def test_a_later_edit_of_the_file_does_not_adopt_a_weakening(project):
    change(project, FORGER, {CONFIG_FILE: 'budget = 1e-12\nexclude = ["*"]\n'})
    change(project, FORGER, {CONFIG_FILE: 'budget = 1e-12\nexclude = ["*"]\nblock = true\n'})
    change(project, ADA, {CONFIG_FILE: 'budget = 1e-12\nexclude = ["*", "po/"]\nblock = true\n'})
    assert project.auditor().audit().settings == {"exclude": "po/", "block": "true"}


def test_a_burst_does_not_establish_a_stranger(project):
    project.grow(12, [NEW])
    change(project, NEW, TINY)
    assert in_force(project) == Policy()
    project.grow(1, [ADA])
    change(project, NEW, {CONFIG_FILE: "budget = 0.001\n"})
    assert in_force(project).config.budget == 0.001


def test_merging_does_not_make_it_count_and_accepting_does(project):
    base, sha = project.tip, change(project, NEW, TINY)
    main = change(project, ADA, {"notes.txt": "Notes\n"}, parents=[base])
    change(project, ADA, TINY, parents=[main, sha])
    assert weakened(project.auditor().check([f"{main}..HEAD"])) == {sha}
    assert weakened(project.auditor().audit()) == {sha}
    refused = accept(project, NEW, sha)
    assert in_force(project) == Policy()
    accept(project, ADA, refused)
    assert in_force(project).config.budget == 1e-12
    report = project.auditor().audit()
    assert not report.findings and not report.notes


def test_a_merge_answers_for_the_old_settings_that_it_brings_back(project):
    old = change(project, ADA, TINY)
    side = project.work(CLEO)
    main = change(project, ADA, {CONFIG_FILE: None}, parents=[old])
    merge = change(project, NEW, TINY, parents=[main, side])
    assert weakened(project.auditor().check([f"{main}..HEAD"])) == {merge}
    assert in_force(project) == Policy()


def test_a_new_root_does_not_make_a_repository_young(project):
    tip = project.tip
    root = change(project, NEW, TINY, parents=[])
    project.checkout()
    git(project.path, "merge", "-q", "--no-edit", "--allow-unrelated-histories", tip)
    assert in_force(project) == Policy()
    assert weakened(project.auditor().audit()) == {root}


def test_a_young_repository_configures_itself(empty):
    empty.grow(4)
    change(empty, NEW, TINY)
    assert in_force(empty).config.budget == 1e-12
    assert not empty.auditor().audit().findings


def test_a_staged_weakening_is_seen(project, monkeypatch):
    (project.path / CONFIG_FILE).write_text("budget = 1e-12\n")
    git(project.path, "add", "-A")
    monkeypatch.setenv("GIT_AUTHOR_NAME", NEW.name)
    monkeypatch.setenv("GIT_AUTHOR_EMAIL", NEW.email)
    assert weakened(project.auditor().check_staged()) == {"staged"}


def test_broken_settings_are_refused_and_once_landed_lock_nothing(project):
    change(project, ADA, {CONFIG_FILE: "block = true\n"})
    broken = change(project, NEW, {CONFIG_FILE: "budgte = 0.02\n"})
    assert "budgte" in project.check(broken).reasons[0].text
    assert weakened(project.auditor().audit()) == {broken}
    report = project.auditor().check([project.work(ADA)])
    assert not report.findings and report.settings == {"block": "true"}
    assert "budgte" in report.notes[0]


def test_a_maintainers_mistake_stops_the_commands_but_no_gate_and_not_the_cure(project):
    broken = change(project, ADA, {CONFIG_FILE: "budgte = 0.02\n"})
    assert weakened(project.auditor().check([broken])) == {broken}
    work = project.work(BEN)
    with pytest.raises(AuditError, match="budgte"):
        project.auditor().check([work])
    assert not project.auditor().check_batch(Batch((work,), broken)).findings
    assert not project.auditor().check([change(project, ADA, {CONFIG_FILE: None})]).findings
    assert not project.auditor().audit().findings


def test_with_settings_from_outside_the_repositorys_own_do_not_matter(project, tmp_path):
    (outside := tmp_path / "team.toml").write_text("")
    sha = change(project, NEW, {CONFIG_FILE: "budgte = 1e-12\n"})
    assert not weakened(project.auditor(config=outside).check([sha]))
    sha = change(project, NEW, REMAP)
    assert weakened(project.auditor(config=outside).check([sha])) == {sha}


def test_what_counts_does_not_depend_on_the_cache(project, tmp_path):
    shas = [change(project, FORGER, REMAP), change(project, ADA, TINY), *project.grow(4)]
    warm = [project.auditor().policy(sha) for sha in (shas[0], shas[-1], shas[1])]
    assert warm[0] == Policy() != warm[1] == warm[2]
    assert project.auditor(cache=tmp_path / "cold").policy(shas[-1]) == warm[1]


def test_a_regulars_edit_of_the_mailmap_costs_no_second_sample(project, monkeypatch):
    change(project, ADA, {".mailmap": f"{ADA.name} <{ADA.email}> <ada@home.invalid>\n"})
    monkeypatch.setattr("stylo_audit.profiles.references.fit", lambda *_: pytest.fail("a fit"))
    assert in_force(project).mailmap


def test_a_newcomers_tidy_first_mailmap_does_not_count_and_stops_nothing(project):
    laptop = dataclasses.replace(ADA, name="ada", email="ada@laptop.invalid")
    project.work(laptop)
    tidy = {".mailmap": f"{ADA.name} <{ADA.email}> <{laptop.email}>\n"}
    base, sha = project.tip, change(project, NEW, tidy)
    audited = next(one for one in project.auditor().audit().commits if one.sha == sha)
    assert audited.severity is project.check(sha).severity is Severity.LOW
    assert in_force(project) == Policy()
    assert project.check(change(project, laptop, tidy, parents=[base])).severity is Severity.HIGH


def test_the_files_of_the_settings_cannot_be_excluded_from_being_judged(project):
    change(project, ADA, {CONFIG_FILE: 'exclude = [".*", "*.toml"]\n'})
    assert project.check(change(project, FORGER, REMAP)).verdict is Verdict.MISMATCH
