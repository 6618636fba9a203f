"""Author lines that pass for somebody else's, and honest ones that only come close."""

import dataclasses

import pytest

from stylo_audit.records import Kind, Severity
from tests.support import ADA, BEN, CLEO

ELSEWHERE = "a@example.invalid"
PRIVATE = "1234+ada-demo@users.noreply.github.com"


def named(name, email=ELSEWHERE):
    """Writes just as Ada does, so that only the author line can give it away."""
    return dataclasses.replace(ADA, name=name, email=email)


def flagged(report):
    return {c.sha: c for c in report.findings if Kind.IDENTITY in c.kinds}


def test_a_borrowed_name_is_a_high_finding_and_is_judged_as_its_owner(project):
    names = [
        "Ada Dem0", "4da Demo", "Adda Demo", "Ada Demoo", "\u0410da Demo", "Ada Derno", "Ada Demo2",
        "Demo Ada", "Demo, Ada", "Ada Demo Jr", "Ada Demo (work)", "Ada J. Demo", "ada-demo-dev",
    ]  # fmt: skip
    lines = [named(name, f"{'ab' * i}@example.invalid") for i, name in enumerate(names, 1)]
    lines += [
        named(ADA.name, BEN.email),
        named("Ada Dem0", CLEO.email),
        named("A", "ada@derno.invalid"),
    ]
    base, shas = project.tip, [project.work(who) for who in lines]
    for report in (project.auditor().check([f"{base}..HEAD"]), project.auditor().audit()):
        found = flagged(report)
        assert found.keys() == set(shas)
        assert {(c.severity, c.author) for c in found.values()} == {(Severity.HIGH, ADA.name)}
    said = f"address, {BEN.email}, belongs to an author who first committed as {BEN.name}"
    assert f"{ADA.name} <{ADA.email}>, but this commit's {said}" in (
        found[shas[-3]].reasons[0].text
    )


def test_an_address_that_was_used_once_does_not_shelter_a_name(project):
    project.change(named("New Comer"), {".mailmap": f"New Comer <{ELSEWHERE}>\n"})
    shas = [project.work(named(name)) for name in (ADA.name, "ADA DEMO", "Ada Dem0")]
    assert flagged(project.auditor().audit()).keys() == set(shas)


def test_the_name_of_an_occasional_author_with_a_regulars_address(project):
    project.work(named("Dana Sample"))
    assert Kind.IDENTITY in project.check(project.work(named("Dana Sample", ADA.email))).kinds


def test_honest_author_lines_are_no_such_finding(project):
    for line in [
        (ADA.name, "ada@work.invalid"), (ADA.name, PRIVATE), ("Ada J. Demo", ADA.email),
        ("Ada Married", ADA.email), ("Adam Demo", "adam@x.invalid"), ("Ada", "other@x.invalid"),
        ("Ada Other", "ao@x.invalid"), ("cdemo", "c@home.invalid"), (CLEO.name, "c@home.invalid"),
    ]:  # fmt: skip
        project.work(named(*line))
    assert not flagged(project.auditor().audit())


ACTIONS = "github-actions[bot]", "41898282+github-actions[bot]@users.noreply.github.com"


def app(slug):
    return f"{slug}[bot]", f"7+{slug}[bot]@users.noreply.github.com"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (("GitHub Actions", "actions@github.com"), ACTIONS),
        (("github-actions", "ci@demo.invalid"), ACTIONS),
        (("GitHub Action", "action@github.com"), ("GitHub Actions", "actions@github.com")),
        (("Demo Release", "tools@demo.invalid"), app("demo-release")),
    ],
)
def test_a_job_may_move_to_the_line_that_github_gives_it_and_is_judged_as_before(project, old, new):
    for _ in range(12):
        project.grow(1, [named(*old)])
        project.grow(1, [CLEO])
    base = project.tip
    honest, forged = project.work(named(*new)), project.work(BEN, claimed=named(*new))
    first, second = project.auditor().check([f"{base}..HEAD"]).commits
    assert (first.sha, first.author, first.kinds) == (honest, old[0], ())
    assert (second.sha, second.author, second.kinds) == (forged, old[0], (Kind.UNLIKE_AUTHOR,))


def test_a_forger_cannot_borrow_a_bots_excuse(project):
    for line in (("GitHub Actions", "actions@github.com"), app("demo-release")):
        project.grow(10, [named(*line)])
    lines = [
        app("ada-demo"), app("demo-re1ease"), app("github-act1ons"), (ACTIONS[0], ELSEWHERE),
        ("Ada Demo [bot]", ACTIONS[1]),
    ]  # fmt: skip
    base, shas = project.tip, [project.work(named(*line)) for line in lines]
    found = flagged(project.auditor().check([f"{base}..HEAD"]))
    assert {sha: c.severity for sha, c in found.items()} == dict.fromkeys(shas, Severity.HIGH)


@pytest.mark.parametrize("cure", ["accept", "mailmap"])
def test_a_maintainer_can_settle_it(project, cure):
    first = project.work(named("Ada J. Demo"))
    project.checkout()
    files = {".mailmap": f"{ADA.name} <{ADA.email}> <{ELSEWHERE}>\n"}
    if cure == "accept":
        file = project.auditor().accept(first, "It is Ada's other laptop")
        files = {file.name: file.read_text()}
    project.change(ADA, files, ADA.work(project.rng)[2])
    project.work(named("Ada J. Demo"))
    assert not flagged(project.auditor().audit())


def test_a_mix_of_two_profiles_that_share_a_handle_does_not_stop_work(project):
    one, other = (
        dataclasses.replace(ADA, name=name, email=f"quillpen@{host}.invalid")
        for name, host in (("Dana Demo", "work"), ("Dee", "home"))
    )
    for who in (one, other, one):
        project.work(who)
        project.work(CLEO)
    finding = project.check(project.work(dataclasses.replace(other, name=one.name)))
    assert (finding.kinds, finding.severity) == ((Kind.IDENTITY,), Severity.MEDIUM)


def test_a_regulars_very_address_is_no_look_alike_of_itself(project):
    """A mailmap line for one name with it leaves the address's other uses to nobody."""
    mailmap = f"{ADA.name} <ada@work.invalid> {ADA.name} <{ADA.email}>\n"
    project.change(ADA, {".mailmap": mailmap}, ADA.work(project.rng)[2])
    handle = dataclasses.replace(ADA, name="deployer")
    assert Kind.IDENTITY not in project.check(project.work(handle)).kinds
