"""Made-up reports of an incident and of an upgrade, with every state that a finding can have."""

from msgspec.structs import replace

from stylo_audit.records import (
    MOVED,
    PUSHER,
    Approval,
    Excerpt,
    Failure,
    Fate,
    Kind,
    Pinned,
    Push,
    Reason,
    Remainder,
    Severity,
    Signal,
    Spot,
    Undo,
    Verdict,
)
from stylo_audit.report.merge import merge
from tests.report.samples import author, finding, judgement, report, sha

MAIN, TAG = "refs/heads/main", "refs/tags/v1"
DAY = 86_400
REWRITE = f"{MAIN} was rewritten from {sha(13)[:10]} to {sha(0)[:10]} by mallory."


def signalled(number, kind, severity, rule, *texts, **changes):
    reasons = tuple(Reason("headers", text) for text in texts)
    signal = Signal(kind, severity, rule, reasons)
    made = {"kinds": (kind,), "severity": severity, "signals": (signal,), "reasons": reasons}
    return finding(number, **made | {"refs": (MAIN,)} | changes)


def habit(number):
    """A finding of nothing but changed habits."""
    text = "it has the time zone +0100; none of their last 212 commits has"
    return signalled(number, Kind.UNLIKE_AUTHOR, Severity.LOW, "style", text)


def planted(number, name="Ada Demo", refs=(MAIN,), **changes):
    """A part of an episode. Its code is live wherever a ref holds it."""
    undo = tuple(Undo(ref, sha(number), sha(0), 0, 0) for ref in refs)
    places = (Remainder("setup.py", 3, refs),) if refs else ()
    return signalled(
        number,
        Kind.RISKY_CONTENT,
        Severity.HIGH,
        "content",
        "it runs decoded text at install time; nothing in this repository did that before",
        *(f"reason {n}" for n in range(2, 6)),
        subject="Update the build",
        name=name,
        author=name,
        refs=refs,
        episode="planted",
        hunk=Excerpt(sha(number), "setup.py", 3, "run(NOISE)\n", "import os\n", "setup()\n"),
        paths=("setup.py",),
        pushes=(Push("mallory", 1_700_100_000, MAIN),),
        live=bool(refs),
        fate=Fate(places, undo=undo, secrets=("DEPLOY_KEY",)),
        **changes,
    )


def incident():
    skipped = {"verdict": Verdict.SKIPPED, "why": "reviewed"}
    approval = Approval("Bo Demo", None, True)
    ledger = report(
        judgement(0),
        *map(habit, (1, 2, 3)),
        finding(5, accepted="a borrowed laptop", approval=approval, **skipped),
        finding(6, closed="a stolen token", live=False, fate=Fate(removed_by=sha(7)), **skipped),
        planted(10, refs=(MAIN, "refs/heads/stable")),
        planted(11, "Bo Demo", ("refs/heads/stable", "refs/remotes/origin/stable")),
        signalled(
            13,
            Kind.REWRITTEN_HISTORY,
            Severity.MEDIUM,
            MOVED,
            "it was forced off main an hour after it was pushed",
            refs=(),
            live=False,
            fate=Fate(),
        ),
        signalled(
            14,
            Kind.IDENTITY,
            Severity.MEDIUM,
            PUSHER,
            "it was pushed by eve; none of this author's 40 pushes was",
            pushes=(Push("eve", 1_700_100_000, TAG),),
            refs=(TAG,),
        ),
        authors=(author(), author("Bo Demo", place=(-0.7, 0.5))),
        notes=(REWRITE,),
        highlights=(REWRITE,),
        pushers="known",
    )
    site = report(
        planted(40, "Cy Demo", ()),
        judgement(41),
        repository="demo/site",
        web_url="https://example.com/demo/site",
        made=1_700_000_000 + 10 * DAY,
    )
    return merge([ledger, site], [Failure("demo/gone", "it cannot be cloned", "Check the URL.")])


def upgrade():
    """What `deps` gives: the commits are other repositories'."""

    def pinned(commit, name):
        spot = Spot(".github/workflows/ci.yml", 5, "uses: …", True)
        pin = Pinned(name, f"https://example.com/{name}", "v4", (spot,))
        key = f"pin-{commit.sha}" if Kind.DOUBTFUL_PIN in commit.kinds else commit.key
        return replace(commit, pin=pin, key=key, refs=())

    doubt = signalled(1, Kind.DOUBTFUL_PIN, Severity.HIGH, "pin", "it is on no branch or tag")
    risky = signalled(2, Kind.RISKY_CONTENT, Severity.HIGH, "content", "it posts a secret")
    return report(
        pinned(risky, "other/cache"),
        pinned(doubt, "other/setup"),
        pinned(judgement(3), "other/cache"),
        command="deps",
        overview=("2 pins changed.",),
        authors=(author(),),
    )
