"""Says in words, with counts, how a commit differs from its author's earlier ones."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from stylo_audit.profiles.timeline import Timeline
from stylo_audit.records import Reason, View
from stylo_audit.verdict import neighbours
from stylo_audit.verdict.rarity import Oddity, Sighting
from stylo_audit.verdict.trial import Trial
from stylo_audit.views.bag import Habit
from stylo_audit.views.headers import DAY, zone_name
from stylo_audit.views.risk import Role, Trait
from stylo_audit.views.trace import HABITS, Trace

_UNCOMMON = 0.12
_FEWEST = 8
_ROLES = {
    Role.CODE: "a source or configuration file",
    Role.TEST: "a test file",
    Role.DATA: "a data or documentation file",
    Role.INSTALL: "a file that is used at build or install time",
    Role.CI: "a file that runs in CI",
    Role.EDITOR: "a file that an editor or agent acts on",
}
_TRAITS = {
    Trait.NEW_FILE: "is new",
    Trait.IN_MERGE: "is changed in a merge, beyond its parents",
    Trait.OPAQUE: "holds encoded or minified data",
    Trait.EXECUTE: "runs commands or code",
    Trait.DECODE: "decodes data",
    Trait.DOWNLOAD: "downloads something",
    Trait.SECRET: "reads secrets or the environment",
    Trait.HIDDEN: "has invisible characters or text pushed far to the right",
    Trait.BINARY: "is not a plain text file",
    Trait.UNREAD: "could not be read",
}
# Habits that another reason words better, or that a reader cannot check by eye.
_SILENT = ("zone", "route", "setting", "committer-zone")


def _count(part: int, whole: int, commits: str = "commits") -> str:
    verb = "have" if part > 1 else "has"
    return f"{part or 'none'} of this author's last {whole} {commits} {verb} it"


def of_habits(trace: Trace, own: Sequence[Trace]) -> Iterator[Reason]:
    """The commit's answers that the author seldom gives, the most surprising first."""
    found: list[tuple[float, Reason]] = []
    for habit in HABITS:
        answer = trace.answer(habit.name)
        earlier = Counter(filter(None, (t.answer(habit.name) for t in own)))
        total = earlier.total()
        most = _UNCOMMON * total * (0.5 if habit.view == "clock" else 1)
        if answer and habit.name not in _SILENT and total >= _FEWEST and earlier[answer] <= most:
            share = (earlier[answer] + 0.5) / total
            found.append((share, _habit(habit, answer, earlier, len(own))))
    yield from (reason for _, reason in sorted(found, key=lambda pair: pair[0]))


def _habit(habit: Habit, answer: str, earlier: Counter[str], commits: int) -> Reason:
    total = earlier.total()
    count = _count(earlier[answer], total, "commits" if total == commits else "comparable commits")
    usual, times = earlier.most_common(1)[0]
    text = f"{habit.phrase.format(answer)}; {count}"
    if 2 * times > total and habit.name != "key":
        text += f" (usually {usual})"
    return Reason(habit.view, text)


def of_zone(trace: Trace, timeline: Timeline, person: int, cut: int) -> Iterator[Reason]:
    zones = timeline.rows["zone"][timeline.commits_of(person, cut)]
    for recent in (zones[-500:], zones[-30:]):
        same = int(np.count_nonzero(recent == trace.envelope.zone))
        if len(recent) >= _FEWEST and same <= _UNCOMMON / 2 * len(recent):
            usual = zone_name(Counter(zones[-30:].tolist()).most_common(1)[0][0])
            text = f"time zone {zone_name(trace.envelope.zone)}; {_count(same, len(recent))}"
            yield Reason("clock", f"{text} (lately {usual})")
            return


def of_paths(trace: Trace, own: Sequence[Trace]) -> Iterator[Reason]:
    listed = [t for t in own if len(t.content.paths) == t.content.files]
    paths = trace.content.paths
    if len(listed) < _FEWEST or not paths:
        return
    touched = {path for t in own for path in t.content.paths}
    if touched.isdisjoint(paths):
        what = paths[0] if len(paths) == 1 else f"{paths[0]} and {len(paths) - 1} more"
        text = f"none of {len(listed)} recent commits by this author touches"
        yield Reason(
            "paths", f"changes {what}; {text} {'it' if len(paths) == 1 else 'any of them'}"
        )


def of_neighbours(trial: Trial) -> Iterator[Reason]:
    _, own, _, other = neighbours.search(trial)
    python = np.array([place.python for place in trial.traces[0].content.places], bool)
    kinds: tuple[tuple[View, str, np.ndarray], ...] = (
        ("code", "Python", python),
        ("text", "non-Python", ~python),
    )
    for view, kind, keep in kinds:
        total, foreign = np.count_nonzero(keep), np.count_nonzero((other > own)[keep])
        if 2 * foreign > total:
            which = (
                f"for {foreign} of {total} {kind} snippets"
                if total > 1
                else f"for its one {kind} snippet"
            )
            yield Reason(view, f"{which}, the nearest earlier snippet is not this author's")


def of_fit(trace: Trace) -> Iterator[Reason]:
    said = set(np.frombuffer(trace.bag("subject"), "<u4"))
    done = np.frombuffer(trace.bag("path words") + trace.bag("line words"), "<u4")
    if len(said) >= 4 and said.isdisjoint(done):
        text = f"none of the subject's {len(said)} words was found in the changed lines or paths"
        yield Reason("message", text)


def of_mark(rarest: Sighting) -> Reason:
    anyone, everyone, own, own_commits = rarest.counts
    traits = [words for trait, words in _TRAITS.items() if rarest.traits & trait]
    if rarest.traits & Trait.NEW_HOST:
        traits.append(f"names a host that is new here ({', '.join(rarest.new_hosts[:3])})")
    place = rarest.mark.path + (f":{rarest.mark.line}" if rarest.mark.line else "")
    what = " and ".join(filter(None, [", ".join(traits[:-1]), *traits[-1:]])) or "is changed"
    counts = f"{anyone or 'none'} of {everyone} recent commits here did the like"
    if own_commits and anyone:
        counts += f", and {own or 'none'} of this author's {own_commits}"
    return Reason("content", f"{place}, {_ROLES[Role(rarest.mark.role)]}, {what}; {counts}")


def of_oddities(flags: int, trace: Trace, author: str) -> Iterator[Reason]:
    """The oddities that no habit's count already tells."""
    words = {
        Oddity.DISGUISED: f"the author line resembles {author}, but is not theirs",
        Oddity.BACKDATED: f"it is dated {trace.envelope.skew // DAY} days before its parent",
        Oddity.DORMANT: "this author had not committed for over a year",
        Oddity.NEW_COMMITTER: f"the committer {trace.answer('committer')} is new here",
    }
    if trace.envelope.is_merge:
        words[Oddity.UNSIGNED] = "it is unsigned, and every recent merge here is signed"
    yield from (Reason("headers", text) for flag, text in words.items() if flags & flag)
