"""What someone who is upgrading wants to know first: who is new, and what a range adds in all."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from stylo_audit.content.mark import Act, Mark, Role
from stylo_audit.errors import redact
from stylo_audit.history.commits import read_commit
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.records import Judgement
from stylo_audit.report.words import clip, count
from stylo_audit.upgrades.formats import reader_of
from stylo_audit.upgrades.pins import pins_of
from stylo_audit.views.risk import marks_of

_NAMED = 8
_NEEDS = (Act.DEPENDENCY, Act.ACTION, Act.SOURCE, Act.DEVELOPER_SOURCE, Act.REPOINTS)
_ABILITIES = {
    Act.STARTS_PROCESS: "starts processes",
    Act.CONNECTS: "uses a networking library",
    Act.EVALUATES: "runs text as code",
    Act.DECODES: "decodes data",
    Act.READS_SECRET: "reads secrets",
}


def overview(pipeline: Pipeline, old: str, new: str, judged: Sequence[Judgement]) -> list[str]:
    """`judged` are the commits of `old..new`."""
    authors = {commit.author for commit in judged}
    newcomers = Counter(commit.author for commit in judged if not commit.profile_commits)
    named = (f"{name} ({count(commits, 'commit')})" for name, commits in newcomers.most_common())
    lines = [
        f"{count(len(judged), 'commit')} by {count(len(authors), 'author')}. "
        + (f"New here: {_listed(named)}." if newcomers else "Nobody is new here.")
    ]
    traces = pipeline.judge(old).scorer.traces
    (whole,) = traces.of([replace(traces.commit(new), parents=(old,))])
    marks = [mark for mark in marks_of(whole) if not mark.is_edit]
    needed = _dependencies(pipeline, old, new, {m.path for m in marks if m.act in _NEEDS})
    added = {what: _listed(found) for what, found in _additions(marks, needed)}
    lines += [f"New {what}: {listed}." for what, listed in added.items() if listed]
    if nothing := [what for what, listed in added.items() if not listed]:
        *others, last = nothing
        where = " in what could be read" if whole.content.unread else ""
        lines.append(f"No new {', '.join(others)}{' or ' * bool(others)}{last}{where}.")
    if unread := _listed(part.path for part in whole.content.unread):
        lines.append(f"Not read: {unread}.")
    return lines


def _dependencies(pipeline: Pipeline, old: str, new: str, manifests: set[str]) -> list[str]:
    """By name, for these files that gain one. A kind of file whose names are not read stands in."""

    def names(sha: str) -> set[str]:
        objects = pipeline.repo.objects
        tree = read_commit(objects, sha).tree
        pins = pins_of(objects, tree, None, skips=lambda path: path not in manifests)
        return {name for name, _ in pins.registry} | {redact(pin.address) for pin in pins.git}

    if not manifests:
        return []
    named = sorted(names(new) - names(old))
    return named + [f"in {path}" for path in sorted(manifests) if not (named and reader_of(path))]


def _additions(marks: list[Mark], needed: list[str]) -> Iterator[tuple[str, Iterable[str]]]:
    def of(*acts: Act) -> list[Mark]:
        return [mark for mark in marks if mark.act in acts]

    def place(mark: Mark) -> str:
        return f"{mark.path}:{mark.line}" if mark.line else mark.path

    live = [mark for mark in marks if mark.role >= Role.CODE]
    yield "install scripts", map(place, of(Act.INSTALL_SCRIPT, Act.HOOK))
    yield "dependencies", needed
    yield "hosts", (host for mark in live for host in mark.hosts)
    yield "binaries", (mark.path for mark in of(Act.BINARY))
    yield (
        "abilities",
        (
            f"{words} ({_listed(paths, 3)})"
            for act, words in _ABILITIES.items()
            if (paths := [mark.path for mark in live if mark.act is act])
        ),
    )


def _listed(texts: Iterable[str], most: int = _NAMED) -> str:
    distinct = [clip(text, 200) for text in dict.fromkeys(texts)]
    more = f" and {len(distinct) - most:,} more" if distinct[most:] else ""
    return ", ".join(distinct[:most]) + more
