"""What the commands return. Strings that come from a repository are valid Unicode but raw."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

STAGED = "staged"
"""Stands for the commit id of a change that is not committed yet."""

PUSHER, MOVED = "pusher", "ref-move"
"""The rules that rest on what a server saw."""

View = str
"""The name of a kind of evidence, such as "clock". `stylo_audit.views` has the table."""


def zone_text(minutes: int) -> str:
    """Minutes east of UTC, as git writes them: "+0530"."""
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}{abs(minutes) % 60:02}"


class Verdict(StrEnum):
    MISMATCH = "mismatch"
    MATCH = "match"
    INSUFFICIENT = "insufficient"
    UNKNOWN_AUTHOR = "unknown-author"
    SKIPPED = "skipped"


class Severity(StrEnum):
    """How much a finding matters: how foreign it is, with what the change is able to do."""

    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"

    @property
    def rank(self) -> int:
        """Higher is more severe."""
        return list(Severity).index(self)


class Kind(StrEnum):
    """What is wrong with a commit. A finding can have several."""

    UNLIKE_AUTHOR = "unlike-author"
    FOREIGN_CODE = "foreign-code"
    RISKY_CONTENT = "risky-content"
    IDENTITY = "identity"
    REWRITTEN_HISTORY = "rewritten-history"
    BAD_SIGNATURE = "bad-signature"
    WEAKENED_SETTINGS = "weakened-settings"
    DOUBTFUL_PIN = "doubtful-pin"


class Reason(Struct, frozen=True):
    """One habit that a commit breaks, with counts that a reader can verify."""

    view: View
    text: str
    habit: str = ""
    """The name of the habit that it counts, if any, such as "zone"."""


RAISES = ", which raises the severity"
"""In the reason that says what a commit with foreign code is also able to do."""


class Signal(Struct, frozen=True):
    """One thing that is wrong with a commit. `verdict.resolve` makes a verdict of them."""

    kind: Kind
    severity: Severity
    rule: str
    """What gave it, such as "signature" or "style"."""
    reasons: tuple[Reason, ...] = ()
    compared_with: str = ""
    """In words: "the 120 commits up to 1a2b3c4d5e"."""
    basis: Literal["commit", "surroundings", "other signals"] = "commit"
    """What it rests on: the commit itself; other commits, or refs; or a signal of the first sort,
    without which it does not count."""
    raises: bool = False
    """Beside a signal about the commit itself, it goes one step above the worse of the two."""
    follows: str = ""
    """The finding whose episode it joins."""


class ViewEvidence(Struct, frozen=True):
    """The share of honest commits that look at least this foreign in one view alone."""

    view: View
    p_value: float

    @property
    def disagrees(self) -> bool:
        return self.p_value < 0.05


class Excerpt(Struct, frozen=True):
    """Consecutive lines of `commit`'s change to `path`; `line` is the first, counted from 1."""

    commit: str
    path: str
    line: int
    text: str
    before: str = ""
    """The few lines of the file that lead up to `text`."""
    after: str = ""
    focus: int = 0
    """The one line of `text` that the finding is about, if the rest only stands near it."""


class Spot(Struct, frozen=True):
    """A line of a file, counted from 1. `survived` is false where it only stands in for one."""

    path: str
    line: int
    text: str
    survived: bool


class Pinned(Struct, frozen=True):
    """Says that a commit is another repository's, and which lines here bring it in."""

    name: str
    web_url: str
    ref: str
    spots: tuple[Spot, ...]
    is_upgrade: bool = True
    """It takes the place of another pin, which the reader could keep."""
    moved_from: str = ""
    """The commit that `ref` named at the last run that found nothing, if that is another."""


class Unread(Struct, frozen=True):
    """A part of a commit that could not be read."""

    path: str
    why: str


class Push(Struct, frozen=True):
    """A push on record. `pusher` is empty where the server does not name one."""

    pusher: str
    at: int
    ref: str


class Arrival(StrEnum):
    """How a commit is known to have arrived in a period, the firmest way first."""

    PUSH = "push"
    REF = "ref-move"
    """A reflog or an earlier audit shows it."""
    DATE = "date"
    ANCESTRY = "ancestry"
    """It builds on a commit of the period, or one of those merged it."""
    MAYBE = "maybe"
    """It is dated earlier, but a date can be forged."""
    EARLIER = "earlier"
    """The record shows that it came earlier. It is listed for what a ref did."""


Remains = Literal["lines", "other lines", "gap"]
"""The lines in question; others of the commit that can do harm; or the lack of what it removed."""


class Remainder(Struct, frozen=True):
    """Where some refs have a finding's code now. `line` is 0 for a file as a whole."""

    path: str
    line: int
    refs: tuple[str, ...]
    remains: Remains = "lines"


class Undo(Struct, frozen=True):
    """A ref that has a finding's code, and its last commit from before that."""

    ref: str
    tip: str
    good: str | None
    depth: int
    """How far the tip is from the commit that brought the finding."""
    others: int
    """How many other commits a reset to `good` would drop, findings included."""
    was_there: bool = False
    """The ref is known to have been moved here from `good`, or the finding to be `good` amended."""
    tag: str = ""
    """What a tag named before, if its reflog says: `good`, or an annotated tag of that."""


class Fate(Struct, frozen=True):
    """What became of a finding's code."""

    places: tuple[Remainder, ...] = ()
    removed_by: str | None = None
    """The commit that took it off the trusted branch, or else off another ref."""
    undo: tuple[Undo, ...] = ()
    secrets: tuple[str, ...] = ()
    """What the commit's CI jobs could read. This and `undo` are for `needs_response`."""


class Approval(Struct, frozen=True):
    """A recent acceptance of a `high` finding."""

    by: str
    """The author of `commit`. For an entry from outside the repository, what the entry says."""
    commit: str | None
    counts: bool


class RefChange(Struct, frozen=True):
    """A ref that was deleted, or moved other than forward. `new` is None for a deleted one."""

    ref: str
    old: str
    new: str | None
    pusher: str
    at: int
    """When it happened, or when an audit noticed."""


class Judgement(Struct, frozen=True, kw_only=True):
    """The verdict on one commit.

    `reasons`, `views`, `hunk`, `nearest` and `paths` are filled in for a mismatch, and by
    `explain`. A finding can rest on headers alone, and then has no hunk.
    """

    sha: str
    name: str
    email: str
    author: str
    """The profile that the name and e-mail resolve to: `Author.label`."""
    time: int
    """Author date in seconds since 1970, clamped to the years 1970 to 9998."""
    zone: int
    """Minutes east of UTC, less than a day either way."""
    subject: str
    verdict: Verdict
    p_value: float | None = None
    """A finding by rule, such as a bad signature, can have any p-value, or none."""
    severity: Severity | None = None
    kinds: tuple[Kind, ...] = ()
    signals: tuple[Signal, ...] = ()
    """Those of a mismatch. The first set its severity."""
    why: str | None = None
    """Why the verdict is neither `match` nor `mismatch`."""
    key: str = ""
    """Names the author and the change, and stays the same across a rebase."""
    accepted: str | None = None
    """The reviewer's reason, where a mismatch was accepted. The verdict is then `skipped`."""
    accepted_kinds: tuple[Kind, ...] = ()
    """The kinds that it would have, had they not been accepted."""
    accepted_severity: Severity | None = None
    approval: Approval | None = None
    closed: str | None = None
    """The reason, where it was closed as hostile and is gone. The verdict is then `skipped`."""
    profile_commits: int = 0
    reasons: tuple[Reason, ...] = ()
    views: tuple[ViewEvidence, ...] = ()
    hunk: Excerpt | None = None
    """The most foreign hunk."""
    removed: Excerpt | None = None
    """A guard that it takes away, or the line that `hunk` replaces, as numbered before it."""
    nearest: Excerpt | None = None
    """The claimed author's own snippet that is nearest to `hunk`."""
    similarity: float | None = None
    """The cosine between `hunk` and `nearest`."""
    paths: tuple[str, ...] = ()
    unread: tuple[Unread, ...] = ()
    committer: str = ""
    """`Name <e-mail>`."""
    repository: str = ""
    """`Repository.name`. It may be empty in a report of one repository."""
    refs: tuple[str, ...] = ()
    """The full names of the refs that hold a finding."""
    episode: str = ""
    """The same for findings that belong together."""
    pin: Pinned | None = None
    is_upstream: bool = False
    """It is another repository's, so the reader's own clone cannot show it."""
    pushes: tuple[Push, ...] = ()
    arrival: Arrival | None = None
    """In an audit of a period."""
    live: bool | None = None
    """For a finding of an audit: whether what it added is still at the tip of any ref."""
    fate: Fate | None = None
    spot: Spot | None = None
    """Where the finding is at HEAD. `stylo_audit.complete` fills in this and the next two."""
    nearest_spot: Spot | None = None
    annotated_spot: Spot | None = None
    """Where it is at the newest commit checked: a pull request's head, and not its merge."""

    @property
    def is_about_lines(self) -> bool:
        """Whether the doubt is about the lines shown, and not about who wrote the whole commit."""
        return bool(self.hunk and {Kind.RISKY_CONTENT, Kind.FOREIGN_CODE}.intersection(self.kinds))

    @property
    def needs_response(self) -> bool:
        """Whether a report should say what to do in case the finding is hostile."""
        by_server = any(signal.rule in (PUSHER, MOVED) for signal in self.signals)
        return self.severity is Severity.HIGH or (by_server and self.severity is Severity.MEDIUM)


if TYPE_CHECKING:
    Judgements = Sequence[Judgement]
else:  # what msgspec decodes them to
    Judgements = tuple[Judgement, ...]


class Run(Struct, frozen=True):
    """The verdict on one author's judged commits in a range or a push, taken together."""

    author: str
    commits: tuple[str, ...]
    verdict: Verdict
    p_value: float
    repository: str = ""


class Author(Struct, frozen=True, kw_only=True):
    label: str
    """The name, with the e-mail where two people share one. Unique in a repository."""
    identities: tuple[str, ...]
    """Every `Name <e-mail>` that resolves to this person."""
    commits: int
    strength: Literal["none", "weak", "fair", "strong"]
    last_seen: int
    hours: tuple[int, ...]
    """Commits in each of the 24 local hours."""
    zones: dict[int, int]
    """Commits by minutes east of UTC."""
    place: tuple[float, float] | None = None
    """Position on a map of styles, each axis from -1 to 1."""


Coverage = Literal["known", "partial", "unknown"]


class Repository(Struct, frozen=True, kw_only=True):
    """What a report says of one repository as a whole. `Report` describes the fields."""

    name: str
    """Unique in a report."""
    scope: str
    budget: float
    trusted: str | None = None
    web_url: str | None = None
    notes: tuple[str, ...] = ()
    authors: tuple[Author, ...] = ()
    settings: dict[str, str] = {}
    highlights: tuple[str, ...] = ()
    pushers: Coverage | None = None
    tips: dict[str, str] = {}
    ref_changes: tuple[RefChange, ...] = ()


class Failure(Struct, frozen=True):
    """A repository that could not be checked, with the cause and the cure of its `AuditError`."""

    repository: str
    cause: str
    cure: str = ""


class LeftOut(Struct, frozen=True):
    """A commit that a report does not show, since an earlier report had it."""

    repository: str
    sha: str
    verdict: Verdict
    severity: Severity | None = None
    kinds: tuple[str, ...] = ()


class Report(Struct, frozen=True, kw_only=True, dict=True):
    """All that any format needs. `stylo_audit.report.merge` joins those of several repositories."""

    command: Literal["check", "audit", "explain", "deps"]
    repository: str
    """A short name to show."""
    scope: str
    """What was looked at, in words: "staged changes", "main..topic"."""
    budget: float
    commits: Judgements
    """Every commit looked at, oldest first. A tuple, or in a very large audit a `Packed` one."""
    runs: tuple[Run, ...] = ()
    trusted: str | None = None
    web_url: str | None = None
    """The https address of the `origin` remote, without credentials."""
    overview: tuple[str, ...] = ()
    """For an upgrade: who is new, and what it adds as a whole."""
    notes: tuple[str, ...] = ()
    """What a reader should know about what was and was not checked."""
    authors: tuple[Author, ...] = ()
    """Those with a profile; filled in on request."""
    settings: dict[str, str] = {}
    """Those in force that are not the defaults, each with its value in words."""
    highlights: tuple[str, ...] = ()
    """Those of the notes that a reader should see first."""
    pushers: Coverage | None = None
    """In an audit. `partial` if a record of pushes was asked for and has gaps."""
    tips: dict[str, str] = {}
    """In an audit, the commit of every ref."""
    ref_changes: tuple[RefChange, ...] = ()
    pusher: str | None = None
    """The account to whose pushes the report is narrowed."""
    repositories: tuple[Repository, ...] = ()
    """Only in a merged report, which has no trusted commit, address or authors of its own."""
    failures: tuple[Failure, ...] = ()
    made: int | None = None
    """When the report was made, in seconds since 1970."""
    left_out: tuple[LeftOut, ...] = ()

    @property
    def merged(self) -> bool:
        return bool(self.repositories or (self.failures and not self.trusted))

    @cached_property
    def sources(self) -> dict[str, Repository]:
        """Each repository that was checked, by name, whether or not the report is a merged one."""
        if self.merged:
            return {one.name: one for one in self.repositories}
        shared = {name: getattr(self, name) for name in Repository.__struct_fields__[1:]}
        return {self.repository: Repository(name=self.repository, **shared)}

    def source_of(self, commit: Judgement) -> Repository:
        source = self.sources[commit.repository if self.merged else self.repository]
        return replace(source, web_url=commit.pin.web_url) if commit.pin else source

    @cached_property
    def findings(self) -> list[Judgement]:
        """The mismatches, by severity, then those still there, and then the most foreign first."""
        flagged = (c for c in self.commits if c.verdict is Verdict.MISMATCH)
        return sorted(flagged, key=_rank)

    def fails(self, threshold: Severity) -> bool:
        """Whether a finding is at least this severe."""
        return any((c.severity or Severity.LOW).rank >= threshold.rank for c in self.findings)

    @cached_property
    def counts(self) -> dict[Verdict, int]:
        seen = Counter(c.verdict for c in self.commits)
        return {verdict: seen[verdict] for verdict in Verdict}


def _rank(finding: Judgement) -> tuple[int, bool, bool, int, float]:
    """Old releases keep what the branches have lost, so code that only tags have comes later."""
    refs = [ref for place in finding.fate.places for ref in place.refs] if finding.fate else []
    only_tags = bool(refs) and all(ref.startswith("refs/tags/") for ref in refs)
    severity = finding.severity or Severity.LOW
    unraised = max((signal.severity.rank for signal in finding.signals), default=0)
    return -severity.rank, finding.live is False, only_tags, -unraised, finding.p_value or 0.0


class Scan(Struct, frozen=True, kw_only=True):
    commits: int
    read: int
    """Those that were not in the cache."""
    missing_files: int
    """Files of those that the object store lacks. They are skipped."""
    authors: int
    profiles: int
    cache: str
    cache_bytes: int


class Candidate(Struct, frozen=True):
    """A possible author of some snippets, and where their nearest snippet is."""

    author: str
    votes: int
    """For how many snippets the nearest neighbour is theirs."""
    snippets: int
    similarity: float
    """The mean, over the snippets, of the cosine with their nearest one."""
    commit: str
    path: str
    line: int


class Rate(Struct, frozen=True):
    commits: int
    flagged: int
    auc: float | None


class Evaluation(Struct, frozen=True):
    budget: float
    rates: dict[str, Rate]
    """For honest commits, and for forgers who copy the name, the headers, or the message too;
    and for another project's code, alone or inside a genuine commit."""
