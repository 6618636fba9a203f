"""A reason that counts an author's commits says which of them it left out."""

from tests.support import ADA, BEN, git


def test_a_burst_is_mentioned_beside_counts_of_the_profile(project):
    project.grow(1, [BEN])
    first = project.check(project.work(BEN, claimed=ADA))
    second = project.check(project.work(BEN, claimed=ADA))
    assert not any("left out" in reason.text for reason in first.reasons)
    assert any("latest commit is left out" in reason.text for reason in second.reasons)


def test_a_count_names_its_last_commit_and_those_since_that_agree(project):
    project.grow(1, [BEN])
    own = git(project.path, "rev-list", "--author", ADA.email, "HEAD").split()
    project.work(BEN, claimed=ADA)
    second = project.check(project.work(BEN, claimed=ADA))
    (zone,) = (reason.text for reason in second.reasons if "dated in time zone" in reason.text)
    assert f"this author's last {len(own)} commits up to {own[0][:10]}" in zone
    assert f"; after {own[0][:10]}, their next commit is like this one" in zone
