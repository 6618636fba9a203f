from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from stylo_audit.records import Excerpt, Judgement, Kind, Severity, Verdict, ViewEvidence
from stylo_audit.verdict.episodes import with_episodes

DAY = 86_400
PAYLOAD = Excerpt("", "setup.py", 1, "handler = lookup('qzx')\nhandler('wvu' * 3, 'tsr' * 4)\n")


def finding(number, view="clock", **fields):
    usual = {
        "sha": f"{number:040x}", "name": "Ada Demo", "email": "ada@demo.invalid", "zone": 60,
        "author": "Ada Demo", "time": number * 600, "subject": "Bump", "key": f"key {number}",
        "verdict": Verdict.MISMATCH, "severity": Severity.LOW, "kinds": (Kind.UNLIKE_AUTHOR,),
        "views": (ViewEvidence(view, 0.001),),
    }  # fmt: skip
    return Judgement(**usual | fields)


def shape(*commits):
    """A letter for each episode, and a dash for none."""
    names = [commit.episode for commit in with_episodes(commits)]
    letters = dict(zip(dict.fromkeys(filter(None, names)), "abcdef", strict=False))
    return "".join(letters.get(name, "-") for name in names)


def test_an_afternoon_with_one_cause_is_one_episode():
    honest = finding(2, verdict=Verdict.MATCH)
    assert shape(finding(1), honest, finding(3), finding(4, severity=Severity.MEDIUM)) == "a-aa"


def test_another_cause_author_place_or_week_is_not():
    for other in (
        {"view": "message"}, {"email": "x@demo.invalid"}, {"zone": -480}, {"time": 9 * DAY},
        {"repository": "other"}, {"kinds": (Kind.BAD_SIGNATURE,)}, {"severity": Severity.HIGH},
    ):  # fmt: skip
        assert shape(finding(1), finding(2), finding(3, **other)) == "aa-", other


def test_risky_commits_stand_alone_unless_they_make_the_same_change():
    risky = {"kinds": (Kind.RISKY_CONTENT,)}
    assert shape(finding(1, **risky), finding(2, **risky)) == "--"
    indented = replace(PAYLOAD, path="main.py", text=PAYLOAD.text.replace("\n", "\r\n  "))
    elsewhere = finding(2, hunk=indented, repository="other", name="Ben Demo", **risky)
    assert shape(finding(1, hunk=PAYLOAD, **risky), elsewhere) == "aa"


def test_a_latecomer_changes_the_name():
    before, after = (with_episodes([*map(finding, range(n))])[0].episode for n in (2, 3))
    assert before and after and before != after


@given(st.lists(st.tuples(st.sampled_from(Severity), st.sampled_from(Kind), st.booleans())))
def test_high_never_hides_among_lesser_findings_and_order_does_not_matter(drawn):
    commits = [
        finding(n, severity=severity, kinds=(kind,), hunk=PAYLOAD if copied else None)
        for n, (severity, kind, copied) in enumerate(drawn)
    ]
    grouped = with_episodes(commits)
    high = {c.episode for c in grouped if c.severity is Severity.HIGH}
    assert high & {c.episode for c in grouped if c.severity is not Severity.HIGH} <= {""}
    assert with_episodes(grouped[::-1]) == grouped[::-1]
