from hypothesis import given
from hypothesis import strategies as st

from stylo_audit.records import Kind, Severity, Signal, Verdict
from stylo_audit.verdict.resolve import Cover, Reading, resolve, with_signals
from tests.report.samples import judgement

LOW, MEDIUM, HIGH = Severity
STYLE = Signal(Kind.UNLIKE_AUTHOR, LOW, "style")
CONTENT = Signal(Kind.RISKY_CONTENT, MEDIUM, "content", raises=True)
MOVE = Signal(Kind.REWRITTEN_HISTORY, LOW, "ref-move", basis="other signals", raises=True)

signals = st.lists(
    st.builds(
        Signal,
        st.sampled_from(Kind),
        st.sampled_from(Severity),
        st.sampled_from("abc"),
        basis=st.sampled_from(["commit", "surroundings", "other signals"]),
        raises=st.booleans(),
    ),
    max_size=4,
).map(tuple)
covers = st.builds(Cover, st.just("key"), st.frozensets(st.sampled_from(Kind)), st.just("Read"))


def outcome(found, cover=Cover()):  # noqa: B008
    judged = with_signals(judgement(), found, cover)
    return judged.verdict, judged.severity, set(judged.kinds)


def rank(found, cover):
    severity = outcome(found, cover)[1]
    return severity.rank if severity else -1


def test_which_signals_raise_each_other():
    assert outcome([CONTENT])[1] is MEDIUM
    assert outcome([CONTENT, STYLE])[1] is HIGH
    assert outcome([CONTENT, Signal(Kind.RISKY_CONTENT, LOW, "rarity")])[1] is MEDIUM
    assert (
        outcome([CONTENT, Signal(Kind.UNLIKE_AUTHOR, LOW, "run", basis="surroundings")])[1]
        is MEDIUM
    )
    assert outcome([MOVE]) == (Verdict.MATCH, None, set())
    assert outcome([MOVE, STYLE])[1] is MEDIUM


def test_an_acceptance_quiets_its_own_kinds_alone():
    cover = Cover("key", frozenset([Kind.UNLIKE_AUTHOR]), "Read")
    assert outcome([STYLE, MOVE], cover) == (Verdict.SKIPPED, None, set())
    assert outcome([STYLE, CONTENT], cover) == (Verdict.MISMATCH, MEDIUM, {Kind.RISKY_CONTENT})


@given(signals, signals, covers)
def test_one_more_signal_never_lessens_a_verdict(some, more, cover):
    assert rank(some + more, cover) >= rank(some, cover)
    assert outcome(some + more, cover) == outcome(more + some, cover)


@given(st.lists(signals, min_size=1, max_size=3), covers)
def test_the_worst_reading_stands_in_any_order_and_its_first_signal_decides(found, cover):
    readings = [Reading(judgement(), own) for own in found]
    one, other = (resolve(order, cover)[0] for order in (readings, readings[::-1]))
    assert (one.verdict, one.severity, {*one.kinds}) == (
        other.verdict,
        other.severity,
        {*other.kinds},
    )
    assert (one.severity.rank if one.severity else -1) == max(rank(own, cover) for own in found)
    assert one.severity is (one.signals[0].severity if one.signals else None)


def test_what_was_accepted_in_any_reading_is_remembered():
    cover = Cover("key", frozenset([Kind.UNLIKE_AUTHOR, Kind.RISKY_CONTENT]), "Read")
    readings = [Reading(judgement(), (STYLE,)), Reading(judgement(), (STYLE, CONTENT))]
    for order in (readings, readings[::-1]):
        judged = resolve(order, cover)[0]
        assert (judged.accepted_severity, {*judged.accepted_kinds}) == (HIGH, cover.kinds)
