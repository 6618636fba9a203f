"""The chosen numbers that shape a verdict, each with its reason.

Those that were chosen by measuring were chosen on the training repositories. Fitted numbers are
in the weights, and `stylo-audit research fit` makes them again. The content view keeps its
points beside its rules, in `content/rules`.
"""

from typing import NamedTuple

from stylo_audit.records import Kind

# Profiles

MIN_PROFILE = 2
"""Commits that an author needs before their style is judged. Two show a clock and a route."""
ESTABLISHED = 10
"""Commits that make an author a regular, whose name is guarded and who may weaken settings. With
fewer, a profile is thin and has a calibration of its own, and "never before" means little."""
TAKEOVER = 100
"""Commits with no word from the earlier regulars, who have then left."""
BURST = 48
"""At most so many of the latest commits are left out of a profile, as they could be forged too."""
EPOCH = 256
"""Commits between two fits. A fit costs about as much as scoring this many."""
SAMPLE = 500
"""Commits that stand for the past. 900 are far slower, and catch 2 more borrowed names in 100."""
RIDGE_NOISE = 0.7
"""The regression's penalty, where a commit's likeness to itself is 1."""
HALF_LIFE = 600
"""A commit this many positions older counts half as much, since habits drift."""
STYLED_CODE = 4_000
STYLED_TEXT = 1_200
"""Characters of a commit that its style is read from. These set the size of the cache."""

# Foreign code

POOLED_ALLOWANCE = 0.5
"""Off the reading that pools all names. Less would catch more plain code, and less renamed."""
SUBSTANTIAL = 10
"""Words of code. A shorter piece is judged too, but is no excuse for the others."""
MOST_CHANCES = 50
"""The allowance for a commit's many pieces stops here, so that padding cannot hide one."""
CHANCES_POWER = 0.3
"""Under 1, since the trees already know how much else a commit has."""
LIBRARY_ALLOWANCE = 2.0
"""Off the score of a new module with its tests, or a vendored library, whose parts also vouch
for each other. A function that shares nothing with the rest scores too high to gain by it."""
SLIGHT_ALLOWANCE, FEW_WORDS, FEW_NAMES = 3.0, 24, 500
"""Off the score of a few familiar words of code in a project of a page or two, such as the demo. It
lacks even everyday names. This was set on the demo, since few real projects are so small."""
YOUNG = 16
"""Commits. In a project with fewer, every new file is unlike the rest."""


class Alarm(NamedTuple):
    """One kind of forger, or of suspect commit. Each view names the alarms that it feeds."""

    kind: Kind
    share: float
    """Its part of the false-alarm budget."""
    taught_by: str | None = None
    """The forgery from which its views' weights are fitted. Without one, they count alike."""
    needs: str | None = None
    """A view without which it is silent."""
    steepness: float = 1
    """Under its pivot, its level falls this many times as fast. A steep alarm is silent until its
    own evidence is strong, so it does not blur the ranking of the others."""
    pivot: float = 3.75
    """By itself, an alarm at 3 is a p-value of about 0.05, and one at 4.5 is nearly a finding."""
    harmless_slope: float = 1
    """Over its pivot, its level rises this many times as fast, unless the commit can reach the
    network, processes or secrets."""


ALARMS = {
    "name": Alarm(Kind.UNLIKE_AUTHOR, 0.31, "name"),
    "headers": Alarm(Kind.UNLIKE_AUTHOR, 0.21, "headers"),
    # Little for this one, since a forger can simply write a message that fits.
    "message": Alarm(Kind.UNLIKE_AUTHOR, 0.04, "message"),
    "thorough": Alarm(Kind.UNLIKE_AUTHOR, 0.01, "message", steepness=3),
    # Honest helpers can be as far out of place as any graft, so what can do nothing ranks last.
    "graft": Alarm(Kind.FOREIGN_CODE, 0.35, steepness=3, pivot=4.5, harmless_slope=0.5),
    "outsider": Alarm(Kind.FOREIGN_CODE, 0.02, "outsider", needs="foreign", steepness=3),
    # Risky content is a finding by itself too, at the content view's own thresholds.
    "content": Alarm(Kind.RISKY_CONTENT, 0.01, steepness=3),
    "oddity": Alarm(Kind.UNLIKE_AUTHOR, 0.02, steepness=3),
    "odd content": Alarm(Kind.UNLIKE_AUTHOR, 0.04, needs="oddity", steepness=3),
}

# Calibration

TAIL = 0.01
"""The highest share of the shipped scores, to which a Pareto tail is fitted."""

# Severity

INERT_FACTOR = 20
"""Prose, pictures and version bumps harm nobody, so they need this much stronger evidence."""
HIGH = {"INERT": 0, "TESTS": 8e-5, "RUNS": 2.5e-4, "CAPABLE": 1.6e-3, "OPAQUE": 1.6e-3}
"""For each `Reach`, the p-value under which a finding is `high`. With the content view and the
rules, these make under one honest commit in a thousand `high`."""
HIGH_BY_STYLE = 2.5e-4
"""And under this, unless the code is foreign. Changed habits seldom give a real attack away."""
MEDIUM_FACTOR = 8
"""`medium` reaches this many times as far."""

# Rules

NEW_LINE = 3
"""The first commits under a look-alike author line are `high`. Later ones are `medium`."""
LONG_USE, LONG_USE_DAYS, LONG_USE_AMONG = 10, 30, 200
"""A key vouches once it has signed so many commits, over so many days, among the author's last."""
NEIGHBOURS = 32
"""How far back a commit's neighbours reach. Each check scores them too."""
RUN_LENGTH = 10
"""The most commits that are taken together as a run."""
RUN_CORRELATION = 0.4
"""Between the commits of an honest run. At this value, 1% of those have a p-value under 0.01."""
RUN_BAR = 0.3
"""A run's p-value must be under this share of the budget. Most such runs hold a finding already,
so the rule then takes about a twentieth of the budget."""
RUN_MEMBER = 0.1
"""A run speaks only against those of its commits whose own p-value is under this."""
SPREAD_SHARE = 1 / 3
"""Backports spread too. So this share of a change's copies must be findings already."""
SPREAD_MEDIUM, SPREAD_HIGH = (5, 3), (10, 5)
"""So many places, or so many repositories."""
BEYOND_BACKPORTS = 30
"""Places. Short of that, a change that only mildly departs from a style stays under `high`."""
USUAL_PUSHES = 3
"""Pushes that show whose account it is, or who brings a person's work."""
OWN_PUSHES = 10
"""After so many pushes with hardly any for others, an account is not one that serves them."""
CARRIED_REGULARS = 2
"""An account that has pushed the commits of so many other regulars, as they were, may do so for
anyone. Newcomers do not count, since a forger could make them up."""

# Periods

MAYBE_ON_TRUNK, MAYBE_ON_REF = 100, 20
"""Commits from before a period that may be backdated ones of it: in the trusted history, and on
each other ref. Only those that change files count."""
RECENT_DAYS = 90
"""An audit of the whole history shows the acceptances and deleted refs of so many days."""

# Reasons

WORTH_TELLING = 0.2
"""A finding gives the reasons of the views whose own p-value is under this."""
REASONS_PER_VIEW = 2
DISAGREES = 0.05
"""Lines are shown only for a view whose own p-value is under this."""
