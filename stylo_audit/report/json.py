"""The JSON report. Its types are its own, so that a change inside does not reach its readers."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from stylo_audit import __version__, records
from stylo_audit.report import words
from stylo_audit.report.escape import to_json
from stylo_audit.report.kinds import kinds_of
from stylo_audit.report.queue import queue

_COMMITS = '\n  "commits": ['  # no string holds a line break, and no other key has this indent
_AT_A_TIME = 500

Verdict = Literal["match", "mismatch", "insufficient", "unknown-author", "skipped"]
Sha = Annotated[str, Meta(pattern="^([0-9a-f]{40}|staged)$")]
PValue = Annotated[float, Meta(ge=0, le=1)]
Severity = Literal["high", "medium", "low"]
Settings = Annotated[dict[str, str], Meta(description="Those that are not the defaults, in words.")]
Trusted = Annotated[str | None, Meta(description="The commit that profiles came from.")]
Scope = Annotated[str, Meta(description="What was looked at, in words.")]
Moment = Annotated[str, Meta(description="ISO 8601, in UTC.")]
Arrival = Literal["push", "ref-move", "date", "ancestry", "maybe", "earlier"]
Pushers = Annotated[
    Literal["known", "partial", "unknown"] | None,
    Meta(description="In an audit: whether there is a record of pushes, and whether it has gaps."),
]
Tips = Annotated[dict[str, Sha], Meta(description="In an audit: the commit of every ref.")]
Budget = Annotated[PValue, Meta(description="A p-value under this is a mismatch.")]


class Reason(Struct):
    """One habit that the commit breaks. The wording may change between releases."""

    view: str
    text: str


class Signal(Struct):
    """One thing that is wrong with the commit."""

    kind: str
    severity: Severity
    rule: Annotated[str, Meta(description="What gave it, such as signature or style.")]
    reasons: tuple[Reason, ...]
    compared_with: Annotated[str, Meta(description="The history behind it, in words.")]


class View(Struct):
    """The share of honest commits that look at least this foreign in one view alone."""

    view: str
    p_value: PValue
    disagrees: bool


class Excerpt(Struct, omit_defaults=True):
    """Consecutive lines of `commit`'s change to `path`; `line` is the first."""

    commit: Sha
    path: str
    line: int
    text: str
    before: Annotated[str, Meta(description="The lines of the file that lead up to it.")] = ""
    after: str = ""
    focus: Annotated[int, Meta(description="The one line that the finding is about, or 0.")] = 0


class Unread(Struct):
    """A part of the commit that could not be read."""

    path: str
    why: str


class Place(Struct):
    path: str
    line: int


class Pin(Struct):
    """The repository that the commit is in, and the lines here that bring it in."""

    name: str
    web_url: str
    ref: str
    spots: tuple[Place, ...]


class Push(Struct):
    """A push that brought the commit to a ref."""

    pusher: Annotated[str, Meta(description="The account. Empty if the server names none.")]
    at: Moment
    ref: str


class Remainder(Struct):
    """Where these refs have the finding's code now. `line` is 0 for a file as a whole."""

    path: str
    line: int
    refs: tuple[str, ...]
    remains: Annotated[
        records.Remains, Meta(description="The lines shown, others, or the lack of removed ones.")
    ] = "lines"


class Undo(Struct):
    """A ref that has the finding's code."""

    ref: str
    tip: Sha
    good: Annotated[Sha | None, Meta(description="Its last commit from before the finding.")]


class Fate(Struct):
    """What became of the finding's code. A minor finding lists at most one tag."""

    places: tuple[Remainder, ...]
    removed_by: Sha | None
    undo: tuple[Undo, ...]
    secrets: Annotated[tuple[str, ...], Meta(description="What its workflows could read.")]


class Approval(Struct):
    """A recent acceptance of a high finding."""

    by: str
    commit: Annotated[Sha | None, Meta(description="Null for an entry in the file of --config.")]
    counts: bool


class RefChange(Struct):
    """A ref that was deleted, rewritten or moved. `new` is null for a deleted one."""

    ref: str
    old: Sha
    new: Sha | None
    pusher: str
    at: Annotated[str, Meta(description="When it happened or was noticed, as ISO 8601 in UTC.")]


class Commit(Struct, omit_defaults=True):
    """The verdict on one commit. Evidence is there for a mismatch, and from `explain`."""

    sha: Sha
    verdict: Verdict
    p_value: PValue | None
    why: Annotated[str | None, Meta(description="Why it is neither a match nor a mismatch.")]
    name: str
    email: str
    author: Annotated[str, Meta(description="The profile that name and email resolve to.")]
    time: Annotated[int, Meta(description="Author date, in seconds since 1970.")]
    zone: Annotated[int, Meta(description="Minutes east of UTC.")]
    subject: str
    key: Annotated[str, Meta(description="Names author and change; survives a rebase.")]
    profile_commits: Annotated[int, Meta(description="The author's commits compared with.")]
    repository: Annotated[str, Meta(description="The name of one of the repositories.")]
    committer: Annotated[str, Meta(description="Name <e-mail>.")] = ""
    severity: Annotated[Severity | None, Meta(description="On a mismatch.")] = None
    kinds: Annotated[tuple[str, ...], Meta(description="What is wrong, on a mismatch.")] = ()
    signals: Annotated[tuple[Signal, ...], Meta(description="The first set the severity.")] = ()
    refs: Annotated[tuple[str, ...] | None, Meta(description="Those that hold a mismatch.")] = None
    episode: Annotated[str, Meta(description="The same for findings that belong together.")] = ""
    accepted: Annotated[str | None, Meta(description="The reviewer's reason.")] = None
    approval: Approval | None = None
    closed: Annotated[str | None, Meta(description="Why it was closed as hostile.")] = None
    live: Annotated[bool | None, Meta(description="Whether a ref's tip has what it added.")] = None
    fate: Fate | None = None
    pushes: tuple[Push, ...] = ()
    arrival: Annotated[Arrival | None, Meta(description="How it is known to be of the period.")] = (
        None
    )
    reasons: tuple[Reason, ...] = ()
    views: tuple[View, ...] = ()
    hunk: Annotated[Excerpt | None, Meta(description="The most foreign hunk.")] = None
    removed: Annotated[
        Excerpt | None, Meta(description="Lines that it takes away, as numbered before it.")
    ] = None
    nearest: Annotated[Excerpt | None, Meta(description="The author's nearest snippet.")] = None
    similarity: Annotated[float | None, Meta(description="Cosine of hunk and nearest.")] = None
    paths: tuple[str, ...] = ()
    unread: tuple[Unread, ...] = ()
    pin: Pin | None = None


class Run(Struct):
    """One author's judged commits in a range, taken together."""

    author: str
    commits: tuple[Sha, ...]
    verdict: Literal["match", "mismatch"]
    p_value: PValue
    repository: str


class Member(Struct):
    """Names one of `commits`."""

    repository: str
    sha: Sha


class Entry(Struct):
    """One line of the review queue: a finding, or all those of an episode."""

    severity: Severity
    kinds: tuple[str, ...]
    commits: Annotated[tuple[Member, ...], Meta(description="The most severe first.")]


class Counts(Struct, rename="kebab"):
    """Commits per verdict."""

    mismatch: int
    match: int
    insufficient: int
    unknown_author: int
    skipped: int


class Repository(Struct):
    """One of the repositories that were checked."""

    name: str
    web_url: str | None
    scope: Scope
    trusted: Trusted
    budget: Budget
    settings: Settings
    notes: tuple[str, ...]
    pushers: Pushers = None
    tips: Tips = {}
    ref_changes: tuple[RefChange, ...] = ()


class Failure(Struct):
    """A repository that could not be checked."""

    repository: str
    cause: str
    cure: str


class LeftOut(Struct, omit_defaults=True):
    """A commit that `--new-since` left out. The next `--new-since` knows it by this."""

    repository: str
    sha: Sha
    verdict: Verdict
    severity: Severity | None = None
    kinds: tuple[str, ...] = ()


class Report(Struct):
    """A stylo-audit report. Keys may be added while `schema_version` stays the same."""

    schema_version: Literal[1]
    tool_version: str
    command: Literal["check", "audit", "explain", "deps"]
    repository: str
    web_url: str | None
    scope: Scope
    trusted: Trusted
    budget: Budget
    settings: Settings
    counts: Counts
    overview: Annotated[tuple[str, ...], Meta(description="What an upgrade brings, in words.")]
    notes: tuple[str, ...]
    repositories: tuple[Repository, ...]
    failures: tuple[Failure, ...]
    queue: Annotated[
        tuple[Entry, ...], Meta(description="By severity, then live, then most foreign.")
    ]
    commits: Annotated[tuple[Commit, ...], Meta(description="All looked at, oldest first.")]
    runs: tuple[Run, ...]
    left_out: tuple[LeftOut, ...] = ()
    made: Annotated[Moment | None, Meta(description="When the audit began.")] = None
    pushers: Pushers = None
    tips: Tips = {}
    ref_changes: tuple[RefChange, ...] = ()


def render(report: records.Report) -> str:
    return "".join(pieces(report))


def pieces(report: records.Report) -> Iterator[str]:
    """The text, a few commits at a time. Those of many repositories can take gigabytes."""
    fields = msgspec.structs.asdict(report) | {
        "schema_version": 1,
        "tool_version": __version__,
        "counts": {verdict.value: number for verdict, number in report.counts.items()},
        "repositories": [*report.sources.values()],
        "queue": [
            Entry(
                words.severity(entry.lead).value,
                tuple(kinds_of(entry.commits)),
                tuple(Member(report.source_of(c).name, c.sha) for c in entry.commits),
            )
            for entry in queue(report)
        ],
    }
    document = msgspec.to_builtins(fields | {"commits": ()}, enc_hook=float)
    for run in document["runs"]:
        run["repository"] = run["repository"] or report.repository
    for source in (document, *document["repositories"]):
        _write_times(source["ref_changes"])
    document["made"] = None if report.made is None else _iso(report.made)
    document = msgspec.to_builtins(msgspec.convert(document, Report))
    head, tail = to_json(document).split(_COMMITS + "]")
    yield head + _COMMITS
    commits, comma = (_commit(commit, report.repository) for commit in report.commits), ""
    while batch := list(islice(commits, _AT_A_TIME)):
        text = to_json({"commits": batch})
        yield comma + text.removeprefix("{" + _COMMITS).removesuffix("\n  ]\n}")
        comma = ","
    yield ("\n  ]" if comma else "]") + tail + "\n"


def _commit(judgement: records.Judgement, repository: str) -> Commit:
    commit = msgspec.to_builtins(judgement, enc_hook=float)
    commit["repository"] = judgement.repository or repository
    if judgement.verdict is not records.Verdict.MISMATCH:
        commit["refs"] = judgement.refs or None
    for view, evidence in zip(commit["views"], judgement.views, strict=True):
        view["disagrees"] = bool(evidence.disagrees)
    _write_times(commit["pushes"])
    return msgspec.convert(commit, Commit)


def _write_times(events: Iterable[dict[str, Any]]) -> None:
    for event in events:
        event["at"] = _iso(event["at"])


def _iso(time: int) -> str:
    return f"{datetime(1970, 1, 1) + timedelta(seconds=time):%Y-%m-%dT%H:%M:%SZ}"


def schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(Report)


if __name__ == "__main__":
    print(to_json(schema()))
