import pytest

from stylo_audit.pipeline.subjects import worth_settling
from stylo_audit.rules.neighbours import Judged, Neighbourhood
from stylo_audit.scoring.decide import Doubt
from stylo_audit.trace import LISTED_PATHS
from tests.report.samples import judgement

MANY = tuple(f"{number}.py" for number in range(LISTED_PATHS))


@pytest.mark.parametrize(
    ("doubt", "author", "paths", "p_value", "is_settled"),
    [
        (Doubt.HIGH, "Ben", ("other.py",), 0.5, False),
        (Doubt.HIGH, "Ben", ("app.py",), 0.5, True),
        (Doubt.HIGH, "Ben", MANY, 0.5, True),
        (Doubt.HIGH, "Ada", ("other.py",), 0.5, True),
        (Doubt.VALUE, "Ada", ("app.py",), 0.5, False),
        (Doubt.VALUE, "Ada", ("other.py",), 0.05, True),
    ],
)
def test_a_neighbour_is_calibrated_only_if_a_verdict_hangs_on_it(
    doubt, author, paths, p_value, is_settled
):
    first = judgement(0, author="Ada", p_value=0.001)
    later = judgement(1, author=author, p_value=p_value)
    commits = {
        first.sha: Judged(first, 0, (), ("app.py",)),
        later.sha: Judged(later, 1, (first.sha,), paths),
    }
    found = worth_settling({first.sha: doubt}, Neighbourhood(commits, 1), {later.sha})
    assert found == ([first.sha] if is_settled else [])
