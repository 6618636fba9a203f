"""A reason that counts an author's commits says which of them it left out."""

from tests.support import ADA, BEN


def test_a_burst_is_mentioned_beside_counts_of_the_profile(project):
    project.grow(1, [BEN])
    first = project.check(project.work(BEN, claimed=ADA))
    second = project.check(project.work(BEN, claimed=ADA))
    assert not any("left out" in reason.text for reason in first.reasons)
    assert any("latest commit is left out" in reason.text for reason in second.reasons)
