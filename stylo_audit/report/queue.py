"""The review queue: findings in order of rank, with those of an episode as one entry."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from stylo_audit.records import MOVED, PUSHER, STAGED, Judgement, Kind, Report
from stylo_audit.report import words

FEW_REFS = 5
REASON = '--reason "..."'
"""`accept` and `close` refuse it, so a printed command cannot run until it has a real reason."""
_SEEN_FROM_AFAR = (MOVED, PUSHER, "spread")


class Entry(NamedTuple):
    """A finding, or all those of an episode with the most severe first."""

    commits: tuple[Judgement, ...]

    @property
    def lead(self) -> Judgement:
        return self.commits[0]

    @property
    def is_episode(self) -> bool:
        return len(self.commits) > 1

    @property
    def by_repository(self) -> dict[str, list[Judgement]]:
        groups = defaultdict(list)
        for commit in self.commits:
            groups[commit.repository].append(commit)
        return dict(sorted(groups.items()))

    @property
    def extent(self) -> str:
        """How far it reaches: "9 commits on 12 refs in 3 repositories"."""
        refs = {(commit.repository, ref) for commit in self.commits for ref in commit.refs}
        authors = {commit.author for commit in self.commits}
        repositories = len(self.by_repository)
        return (
            words.count(len(self.commits), "commit")
            + (f" naming {len(authors):,} authors" if len(authors) > 1 else "")
            + (f" on {len(refs):,} refs" if len(refs) > 1 else "")
            + (f" in {repositories:,} repositories" if repositories > 1 else "")
        )

    def accept_lines(self, report: Report) -> list[tuple[str, str]]:
        """A lead-in and a command for each repository, since each keeps its own acceptances."""
        subject = "these commits are" if self.is_episode else "it is"
        where = " in {}" if report.merged else ""
        then = "fill in the reason, and commit the file that this writes"
        return [
            (f"If {subject} genuine and safe, {then}{where.format(name)}:", command)
            for name, commits in self.by_repository.items()
            if (command := accept_command(commits))
        ]


def queue(report: Report) -> list[Entry]:
    """In the order of `Report.findings`. An episode ranks as its first finding does."""
    groups: dict[str | int, list[Judgement]] = defaultdict(list)
    for number, commit in enumerate(report.findings):
        groups[commit.episode or number].append(commit)
    return [Entry(tuple(commits)) for commits in groups.values()]


def shown(report: Report) -> list[Entry]:
    """What a report gives evidence for: `explain` does so whatever the verdict."""
    if report.command == "explain":
        return [Entry((commit,)) for commit in report.commits]
    return queue(report)


def accept_command(commits: Sequence[Judgement]) -> str | None:
    """A staged change has no id to accept yet, and another repository's commit needs a pin."""
    flagged = [x for x in commits if x.sha != STAGED and x.kinds and (x.pin or not x.is_upstream)]
    ids = [commit.key if commit.pin else commit.sha[:12] for commit in flagged]
    options = "".join(f" --kind {kind}" for kind in kinds_from_afar(commits))
    return f"stylo-audit accept {' '.join(ids)}{options} {REASON}" if ids else None


def kinds_from_afar(commits: Sequence[Judgement]) -> list[Kind]:
    """A reviewer's clone may know nothing of the refs, pushes and repositories behind these."""
    signals = (s for one in commits for s in one.signals if one.pin or s.rule in _SEEN_FROM_AFAR)
    return sorted({signal.kind for signal in signals})


def refs(commits: Sequence[Judgement], most: int = FEW_REFS) -> str:
    """The refs that hold any of the commits, with the main branch first and tags last."""
    names = sorted({ref for commit in commits for ref in commit.refs}, key=_version_order)
    names.sort(key=lambda name: (name.startswith("refs/tags/"), not words.is_main(name)))
    return words.listed((words.clip(words.ref(name), 100) for name in names), most)


def _version_order(name: str) -> tuple[str, str]:
    """Puts v2 before v10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name), name
