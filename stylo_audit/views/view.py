"""What a view is: one kind of evidence, which extracts, measures and explains itself."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from stylo_audit.compare import similarity
from stylo_audit.compare.comparison import Comparison, Measures, once
from stylo_audit.compare.reference import Sample, Space, answer_code
from stylo_audit.encoder.features import Bags
from stylo_audit.history.changes import Change
from stylo_audit.history.commits import Commit
from stylo_audit.numeric.arrays import Array, Floats, Mask, highest, ratio, weighted
from stylo_audit.numeric.bags import sizes_of
from stylo_audit.numeric.forest import Forest
from stylo_audit.snippets.extract import Snippet
from stylo_audit.snippets.vocabulary import Vocabulary
from stylo_audit.trace import BagColumns, Facts, Trace

HOUR, DAY = 3_600, 86_400
FORGE = "forge"
"""The answer to the habit "role" where a forge such as GitHub is the committer."""


class CommitPart(IntEnum):
    """The part of a commit that a view needs. A forger finds the later ones easier to copy."""

    CHANGE = 0
    MESSAGE = 1
    AUTHOR_DATE = 2
    COMMITTER = 3


class Habit(NamedTuple):
    """A question with a few possible answers, which a reader can check by eye."""

    name: str
    phrase: str | None = "it has {}"
    """Says an answer in words. None if the answers are not for reading."""


class Fitted(NamedTuple):
    """What the shipped weights hold for one view."""

    forest: Forest | None
    measures: list[str]
    """The forest's columns."""
    tables: dict[str, Array]


class Explanation(Struct, frozen=True, array_like=True):
    """Why one view gave one commit its score."""

    reasons: tuple[str, ...] = ()
    place: tuple[str, int, int] | None = None
    """The path, first line and number of the lines that the score rests on, if it rests on any."""
    alike: tuple[str, ...] = ()
    """The claimed author's commits that are nearest to it."""
    decisive: bool = False
    """It is a finding by itself, so it is told first."""
    focus: int = 0
    """The line of `place` that the reasons are about, if they are about one."""
    old_line: int = 0
    """The line of that file's old version that they are about, if the commit takes it away."""


class Opinion(NamedTuple):
    scores: Floats
    """For each commit, higher the more suspect it is. NaN where the view has nothing to say."""
    explain: Callable[[int], Explanation]
    context: Mapping[str, Array] = {}
    """What else the view knows of each commit that the verdict needs."""


class Past(Struct, frozen=True):
    """What a view may build its table from."""

    sample: Sample
    traces: Sequence[Trace]
    bags: BagColumns
    start: int
    """Every commit that will be judged comes at or after this position."""
    vocabulary: Callable[[], Vocabulary]
    """The names in the trusted tree at `start`."""
    is_accepted: Callable[[int], bool]
    """Whether a row's commit is among the accepted findings."""

    def shared_bags(self, name: str) -> list[bytes]:
        """Those of the shared sample, for a table in which authors do not matter."""
        return self.bags[name][: np.count_nonzero(self.sample.shared)]


class View:
    name: str
    shown_as: str | None = None
    """The view that reports count it under, if not its own."""
    alarms: tuple[str, ...]
    """Those of `tuning.ALARMS` that it feeds: the forgers whom it gives away."""
    source = CommitPart.CHANGE
    habits: tuple[Habit, ...] = ()
    spaces: tuple[Space, ...] = ()
    is_style = True
    """False if it must also see the files that hold this tool's own settings."""
    cites_profile = False
    """Whether its reasons count the author's earlier commits."""
    table_type: type | None = None
    """A named tuple of arrays, which `tabulate` returns."""

    def read_change(self, change: Change, snippets: list[Snippet]) -> Facts:
        return Facts()

    def learn_change(self, change: Change, snippets: list[Snippet]) -> Facts:
        """For a commit that is only learned from, in place of `read_change`.

        It may leave out what only judging needs. What is fitted must come out the same.
        """
        return self.read_change(change, snippets)

    def read_changes(
        self, changes: Sequence[tuple[Change, list[Snippet]]], *, learned: bool
    ) -> list[Facts]:
        """In place of those two, for a view that is quicker with many changes at once."""
        read = self.learn_change if learned else self.read_change
        return [read(*change) for change in changes]

    def read_style(self, snippets: Sequence[Snippet], features: Bags) -> Facts:
        """From a commit's longest snippets, and the encoder's features of each."""
        return Facts()

    def read_commit(self, commit: Commit) -> Facts:
        """From the headers and the message."""
        return Facts()

    def tabulate(self, past: Past) -> Any:
        """Whatever else the view needs of the sample, worked out once for many commits."""
        raise NotImplementedError

    def assess(self, comparison: Comparison, fitted: Fitted) -> Opinion:
        raise NotImplementedError


class ProfileView(View):
    """Compares a commit with its author's profile.

    Boosted trees turn its measures into a log-likelihood ratio, forger against author.
    """

    alarms: tuple[str, ...] = ("name", "headers", "message", "thorough")
    cites_profile = True
    taught_by = "message"
    """The forger that its trees learn from: the one who copies the most without copying it."""

    def speaks(self, comparison: Comparison) -> Mask:
        """Which commits have anything for this view to look at."""
        return sizes_of(comparison.bags[self.spaces[0].name]) > 0

    def measure(self, comparison: Comparison) -> Measures:
        found: Measures = {}
        for space in self.spaces:
            found |= similarity.measure(comparison, space)
        return found

    def reasons(self, comparison: Comparison, commit: int, moved: list[str]) -> Iterator[str]:
        """Words for the measures that raised a commit's score. The strongest is first."""
        raise NotImplementedError

    def inputs(self, comparison: Comparison) -> Measures:
        return _context(comparison) | self.measure(comparison)

    def assess(self, comparison: Comparison, fitted: Fitted) -> Opinion:
        scores = np.full(len(comparison), np.nan, np.float32)
        rows, part = comparison.profiled
        speaks = self.speaks(part) if len(rows) else np.zeros(0, bool)
        if not speaks.any() or (forest := fitted.forest) is None:
            return Opinion(scores, lambda _: Explanation())
        measures = self.inputs(part)
        table = np.stack([measures[name] for name in fitted.measures], axis=1, dtype=np.float32)
        scores[rows[speaks]] = forest(table[speaks])

        def explain(commit: int) -> Explanation:
            row = int(rows.searchsorted(commit))
            moved = [fitted.measures[i] for i in forest.raised_by(table[row])]
            reasons = tuple(dict.fromkeys(self.reasons(part, row, moved)))
            return Explanation(reasons, alike=self._alike(part, row))

        return Opinion(scores, explain)

    def _alike(self, comparison: Comparison, commit: int) -> tuple[str, ...]:
        if not self.spaces or self.spaces[-1].style_of is None:
            return ()
        likeness = similarity.to_sample(comparison, self.spaces[-1], commit)
        return comparison.nearest(likeness * comparison.own[commit])


def awaits_squash(comparison: Comparison) -> Array:
    """For a branch's commit, the share of its author's landed ones that a forge made. Else 0."""
    now, past = comparison.habit("role")
    on_branch = np.array([claim.on_branch for claim in comparison.claims], bool)
    by_forge = past[comparison.history.rows] == answer_code(FORGE)
    squashed = np.nan_to_num(weighted(by_forge, comparison.recent))
    return squashed * (on_branch & (now != answer_code(FORGE)))


@once
def _context(comparison: Comparison) -> Measures:
    """How much there is to go on: the size of the commit and the strength of the profile."""
    contents = [trace.content for trace in comparison.traces]
    rows, own = comparison.history
    ages = (comparison.cuts[:, None] - comparison.sample.positions[rows]).astype(np.float32)
    active = (own * comparison.freshness(rows)).sum(axis=1)
    times = np.array([trace.envelope.time for trace in comparison.traces])
    since = (times[:, None] - comparison.sample.times[rows]).astype(np.float32)
    return {
        "profile": own.sum(axis=1).astype(np.float32),
        "activity": ratio(active, active + comparison.crowd.sum(axis=1)),
        "absence": -highest(-ages, own),
        "staleness": np.maximum(-highest(-since, own), 3 * DAY),
        "awaits squash": awaits_squash(comparison),
        "code size": np.array([content.code_size for content in contents], np.float32),
        "text size": np.array([content.text_size for content in contents], np.float32),
        "files": np.array([content.files for content in contents], np.float32),
        "removed": np.array([content.removed for content in contents], np.float32),
    }
