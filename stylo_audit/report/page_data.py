"""What the page's script filters and draws. Commits go by column, to keep a long history small."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeVar

from stylo_audit.records import STAGED, Judgement, Report, Verdict
from stylo_audit.report import words
from stylo_audit.report.escape import visible
from stylo_audit.report.kinds import KINDS, kinds_of
from stylo_audit.report.queue import Entry, kinds_from_afar

T = TypeVar("T", bound=Hashable)


def numbered(values: Iterable[T]) -> dict[T, int]:
    return {value: number for number, value in enumerate(dict.fromkeys(values))}


class PageData:
    """Numbers the repositories, authors and commits, for the templates and the script alike."""

    def __init__(self, report: Report, entries: Sequence[Entry]) -> None:
        self._report, self._entries = report, entries
        self.repositories = numbered(report.sources)
        labels = {commit.author for commit in report.commits}
        labels |= {author.label for one in report.sources.values() for author in one.authors}
        self.authors = numbered(sorted(labels, key=lambda label: (label.casefold(), label)))
        self.flagged = Counter((report.source_of(c).name, c.author) for c in report.findings)
        self._anchors: dict[tuple[str, str], str] = {}
        seen: Counter[str] = Counter()
        for entry in entries:
            for commit in entry.commits:
                seen[commit.sha] += 1
                suffix = f"-{seen[commit.sha]}" if seen[commit.sha] > 1 else ""
                self._anchors[commit.repository, commit.sha] = f"c-{commit.sha}{suffix}"

    def anchor(self, commit: Judgement) -> str:
        """The id of a finding's element. A fork can hold the same commit again."""
        return self._anchors[commit.repository, commit.sha]

    def document(self) -> dict[str, Any]:
        report = self._report
        return {
            "staged": STAGED,
            "budget": report.budget,
            "merged": report.merged,
            "kinds": {kind: wording.label for kind, wording in KINDS.items()},
            "authors": [visible(words.clip(label, 200)) for label in self.authors],
            "repositories": [
                {
                    "name": visible(name),
                    "commitUrl": words.commit_url(source.web_url, ""),
                    "places": [
                        [
                            self.authors[author.label],
                            *map(float, author.place),
                            author.commits,
                            self.flagged[name, author.label],
                        ]
                        for author in source.authors
                        if author.place
                    ],
                }
                for name, source in report.sources.items()
            ],
            **self._commits(),
            **self._queue(),
        }

    def _commits(self) -> dict[str, Any]:
        report, commits = self._report, self._report.commits
        verdicts = numbered(Verdict)
        excuses = numbered(words.excuse(commit) for commit in commits)
        identities = numbered((c.name, c.email, c.committer) for c in commits)
        return {
            "verdicts": [*verdicts],
            "excuses": [visible(words.clip(excuse or "", 200)) for excuse in excuses],
            "identities": [visible(words.clip(" ".join(one), 400)).lower() for one in identities],
            "commits": {
                "sha": [c.sha for c in commits],
                "repository": [self.repositories[report.source_of(c).name] for c in commits],
                "author": [self.authors[c.author] for c in commits],
                "identity": [identities[c.name, c.email, c.committer] for c in commits],
                "time": [c.time for c in commits],
                "zone": [c.zone for c in commits],
                "verdict": [verdicts[c.verdict] for c in commits],
                "p": [None if c.p_value is None else float(f"{c.p_value:.3g}") for c in commits],
                "subject": [visible(words.clip(c.subject, 120)) for c in commits],
                "excuse": [excuses[words.excuse(c)] for c in commits],
            },
        }

    def _queue(self) -> dict[str, Any]:
        """The rows in order, each a list of findings. Many findings share one set of refs."""
        listed = [commit for entry in self._entries for commit in entry.commits]
        positions = {(c.repository, c.sha): at for at, c in enumerate(self._report.commits)}
        ref_sets = numbered(commit.refs for commit in listed)
        refs = numbered(sorted({ref for one in ref_sets for ref in one}))

        def finding(commit: Judgement) -> dict[str, Any]:
            flagged = commit.verdict is Verdict.MISMATCH
            paths = [*commit.paths, *([commit.hunk.path] if commit.hunk else [])]
            return {
                "position": positions[commit.repository, commit.sha],
                "anchor": self.anchor(commit),
                "severity": words.severity(commit) if flagged else None,
                "kinds": kinds_of([commit]),
                "afar": kinds_from_afar([commit]),
                "refSet": ref_sets[commit.refs],
                "byRule": words.score(commit) is None,
                "paths": "\n".join(map(visible, dict.fromkeys(paths))).lower(),
            }

        return {
            "refs": [[visible(ref), visible(words.ref(ref))] for ref in refs],
            "refSets": [sorted(refs[ref] for ref in one) for one in ref_sets],
            "queue": [[*map(finding, entry.commits)] for entry in self._entries],
        }
