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


def of_habits(trace: Trace, own: Sequence[Trace], others: Sequence[Trace]) -> Iterator[Reason]:
    """Answers that the author seldom gives, or far less than others; the most surprising first."""
    found: list[tuple[float, Reason]] = []
    for habit in HABITS:
        answer = trace.answer(habit.name)
        earlier = Counter(filter(None, (t.answer(habit.name) for t in own)))
        if not answer or habit.name in _SILENT or earlier.total() < _FEWEST:
            continue
        share = earlier[answer] / earlier.total()
        reason = _habit(habit, answer, earlier, len(own))
        if share > _UNCOMMON * (0.5 if habit.view == "clock" else 1):
            theirs = [*filter(None, (t.answer(habit.name) for t in others))] if share < 0.35 else []
            common = theirs.count(answer) / max(len(theirs), _FEWEST)
            if common < 2 * share:
                continue
            reason = Reason(habit.view, f"{reason.text}, against {common:.0%} of other people's")
        found.append((share + 0.5 / earlier.total(), reason))
    yield from (reason for _, reason in sorted(found, key=lambda pair: pair[0]))


def of_opening(subject: str, own: Sequence[str], others: Sequence[str]) -> Iterator[Reason]:
    """A first word that the author avoids and others use. The sequences hold subjects."""
    word = subject.partition(" ")[0]
    mine, theirs = (sum(s.partition(" ")[0] == word for s in x) for x in (own, others))
    common = theirs / max(len(others), _FEWEST)
    if len(own) >= _FEWEST and common >= max(4 * mine / len(own), 0.02):
        count = f"{_count(mine, len(own))}, against {common:.0%} of other people's"
        yield Reason("message", f'a subject that starts with "{word[:30]}"; {count}')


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
    for recent in (zones[-500:], zones[-30:], zones[-_FEWEST:]):
        same = int(np.count_nonzero(recent == trace.envelope.zone))
        if len(recent) >= _FEWEST and same <= _UNCOMMON / 2 * len(recent):
            usual = zone_name(Counter(recent[-30:].tolist()).most_common(1)[0][0])
            text = f"time zone {zone_name(trace.envelope.zone)}; {_count(same, len(recent))}"
            yield Reason("clock", f"{text} (lately {usual})")
            return


def of_paths(trace: Trace, own: Sequence[Trace], others: Sequence[Trace]) -> Iterator[Reason]:
    paths = trace.content.paths
    # Only a commit whose files are all listed can be said not to touch one.
    own, others = ([t for t in x if len(t.content.paths) == t.content.files] for x in (own, others))
    mine, theirs = (sum(not {*paths}.isdisjoint(t.content.paths) for t in x) for x in (own, others))
    if paths and len(own) >= _FEWEST and mine <= min(theirs / 2, _UNCOMMON * len(own)):
        what, it = (paths[0], "it") if len(paths) == 1 else (f"{paths[0]} and more", "any of these")
        count = f"{mine or 'none'} of {len(own)} recent commits by this author touched {it}"
        count += f", and {theirs} by others did" if theirs else ""
        yield Reason("paths", f"changes {what}; {count}")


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
    if len(said) >= 3 and said.isdisjoint(done):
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


def of_oddities(flags: int, trace: Trace, author: str, has_profile: bool) -> Iterator[Reason]:
    """The oddities that no habit's count already tells."""
    words = {
        Oddity.DISGUISED: f"the author line resembles {author}, but is not theirs",
        Oddity.BACKDATED: f"it is dated {trace.envelope.skew // DAY} days before its parent",
        Oddity.DORMANT: "this author had not committed for over a year",
    }
    if not has_profile:
        words[Oddity.NEW_COMMITTER] = f"the committer {trace.answer('committer')} is new here"
        words[Oddity.OFF_ROUTINE] = "it is unsigned; every earlier commit by this author is signed"
    if trace.envelope.is_merge:
        words[Oddity.UNSIGNED] = "it is unsigned, and every recent merge here is signed"
    yield from (Reason("headers", text) for flag, text in words.items() if flags & flag)
