"""What the views share about habits: their measures, and the counts that put them into words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from stylo_audit.compare import habits
from stylo_audit.compare.comparison import Comparison, Measures
from stylo_audit.numeric.arrays import Mask
from stylo_audit.views.view import Habit

_TELLING = 0.34  # an answer that the author gives more often tells a reader nothing
_RARE = 0.12
_LATELY = 12
_PLURALS = {"has": "have", "is": "are", "was": "were"}
# The answers are features too, so they cannot be reworded without training again.
_IN_WORDS = {
    "a capitalised subject": "a subject that starts with a capital",
    "a subject in lower case": "a subject that starts without a capital",
    "a plain first word": "a first word that does not end in -ed, -ing or -s",
    "a message with a body": "a message body",
    "a one-line message": "no message body",
    "no other trailers": "no trailers",
    "a TAG: before the subject": 'a prefix in capitals, such as "FIX:", before the subject',
    "as it was written": "at the time of writing",
}


def measure(comparison: Comparison, own: Sequence[Habit], view: str) -> Measures:
    """Two measures for each habit, and four for all of them together."""
    shares = habits.shares(comparison, [habit.name for habit in own])
    found = {
        f"{view} habit odds": np.nansum(shares.odds, axis=1),
        f"{view} habit share": np.nansum(shares.own, axis=1),
        f"{view} worst odds": np.fmin.reduce(shares.odds, axis=1),
        f"{view} worst share": np.fmin.reduce(shares.own, axis=1),
    }
    for i, habit in enumerate(own):
        found[f"{habit.name} odds"] = shares.odds[:, i]
        found[f"{habit.name} share"] = shares.own[:, i]
    return found


def reasons(
    comparison: Comparison, commit: int, own: Sequence[Habit], moved: list[str]
) -> Iterator[str]:
    """The habits behind the measures that moved a score.

    A measure of one habit stands for that habit. Any other takes them all in, and stands for
    those in which the commit is unlike its author, the rarest first.
    """
    shares = habits.shares(comparison, [habit.name for habit in own])
    unlike = [own[i] for i in np.argsort(shares.own[commit]) if shares.odds[commit, i] < 1]
    single = {f"{habit.name} {part}": [habit] for habit in own for part in ("odds", "share")}
    for habit in dict.fromkeys(h for name in moved for h in single.get(name, unlike)):
        yield from tell(comparison, commit, habit)


def tell(comparison: Comparison, commit: int, habit: Habit) -> Iterator[str]:
    """The commit's answer and how many of the author's commits give it, if those are few."""
    answer = comparison.traces[commit].answer(habit.name)
    if answer is None or habit.phrase is None:
        return
    now, past = comparison.habit(habit.name)
    rows = comparison.own_rows(commit)
    rows = rows[past[rows] != 0] if (partly := not past[rows].all()) else rows
    agrees = past[rows] == now[commit]
    if not (size := telling_span(agrees)):
        return
    others = past[comparison.others[commit] & (past != 0)]
    share, common = (
        agrees[:size].mean(),
        np.count_nonzero(others == now[commit]) / (len(others) + 1),
    )
    if share > _RARE and common < 2 * share:
        return
    commits = f"this author's last {size} {'comparable ' * partly}commits"
    alike, usual = int(np.count_nonzero(agrees[:size])), None
    code, times = Counter(past[rows[:size]].tolist()).most_common(1)[0]
    if 2 * times > size:
        usual = comparison.reference.traces[rows[(past[rows] == code).argmax()]].answer(habit.name)
    few = f"only {alike}" if alike else "none"
    if usual is None or _in_words(usual).startswith("no "):  # that goes without saying
        counts = f"{few} of {commits} {'do' if alike > 1 else 'does'} the same"
    elif times == size:
        counts = f"all of {commits} {_of_many(habit, usual)}"
    else:
        counts = f"{times} of {commits} {_of_many(habit, usual)}, "
        counts += f"and {few} {'are' if alike > 1 else 'is'} like this one"
    yield f"{stated(habit, answer)}; {counts}"


def stated(habit: Habit, answer: str) -> str:
    return (habit.phrase or "").format(_in_words(answer))


def _of_many(habit: Habit, answer: str) -> str:
    """Such as "have tab indents", where one commit gets "its new code has tab indents"."""
    _, verb, rest = re.split(r" (has|is|was) ", habit.phrase or "", maxsplit=1)
    return f"{_PLURALS[verb]} {rest.partition(' (')[0].format(_in_words(answer))}"


def _in_words(answer: str) -> str:
    return _IN_WORDS.get(answer, answer)


def telling_span(agrees: Mask) -> int:
    """How many of the latest commits to count, so that few agree. Zero if many always do."""
    spans = (len(agrees), min(len(agrees), _LATELY))
    return next((size for size in spans if size > 1 and agrees[:size].mean() <= _TELLING), 0)
