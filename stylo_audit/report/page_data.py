"""What the page's script filters and draws. Commits go by column, to keep a long history small."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

from stylo_audit.records import STAGED, Judgement, Report, Verdict
from stylo_audit.report import words
from stylo_audit.report.escape import visible
from stylo_audit.report.folding import Folded
from stylo_audit.report.kinds import KINDS, kinds_of
from stylo_audit.report.queue import accept_command, kinds_from_afar

T = TypeVar("T", bound=Hashable)


def numbered(values: Iterable[T]) -> dict[T, int]:
    return {value: number for number, value in enumerate(dict.fromkeys(values))}


class PageData:
    """Numbers the repositories, authors and commits, for the templates and the script alike."""

    def __init__(self, report: Report, folded: Folded) -> None:
        self._report = report
        self._rows = [("queue", entry) for entry in folded.shown]
        self._rows += [("minor", entry) for entry in folded.folded]
        self._listed = [commit for _, entry in self._rows for commit in entry.commits]
        self.repositories = numbered(report.sources)
        labels = {commit.author for commit in report.commits}
        labels |= {author.label for one in report.sources.values() for author in one.authors}
        self.authors = numbered(sorted(labels, key=lambda label: (label.casefold(), label)))
        self.flagged = Counter((report.source_of(c).name, c.author) for c in report.findings)
        self._anchors: dict[tuple[str, str], str] = {}
        seen: Counter[str] = Counter()
        for commit in self._listed:
            seen[commit.sha] += 1
            suffix = f"-{seen[commit.sha]}" if seen[commit.sha] > 1 else ""
            self._anchors[commit.repository, commit.sha] = f"c-{commit.sha}{suffix}"

    def anchor(self, commit: Judgement) -> str:
        """The id of a finding's element. A fork can hold the same commit again."""
        return self._anchors[commit.repository, commit.sha]

    def document(self) -> dict[str, Any]:
        report = self._report
        commits, positions = self._commits()
        return {
            "made": report.made,
            "staged": STAGED,
            "budget": report.budget,
            "merged": report.merged,
            "kinds": {kind: wording.label for kind, wording in KINDS.items()},
            "authors": [visible(words.clip(label, 200)) for label in self.authors],
            "repositories": [
                {
                    **_home(name, source.web_url),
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
            **commits,
            **self._queue(positions),
        }

    def _commits(self) -> tuple[dict[str, Any], dict[tuple[str, str], int]]:
        """The columns, and where each listed commit is in them.

        It is one pass, since a large report unpacks its commits anew for each.
        """
        report, verdicts = self._report, numbered(Verdict)
        excuses: dict[str, int] = {}
        identities: dict[tuple[str, str, str], int] = {}
        upstreams: dict[tuple[str, str] | None, int] = {}
        columns, positions = defaultdict(list), {}
        for at, c in enumerate(report.commits):
            row = {
                "sha": c.sha,
                "repository": self.repositories[c.repository] if report.merged else 0,
                "upstream": _number(upstreams, (c.pin.name, c.pin.web_url) if c.pin else None),
                "author": self.authors[c.author],
                "identity": _number(identities, (c.name, c.email, c.committer)),
                "time": c.time,
                "zone": c.zone,
                "verdict": verdicts[c.verdict],
                "p": None if c.p_value is None else float(f"{c.p_value:.3g}"),
                "subject": visible(c.subject),
                "excuse": _number(excuses, words.excuse(c) or ""),
            }
            for name, value in row.items():
                columns[name].append(value)
            if (c.repository, c.sha) in self._anchors:
                positions[c.repository, c.sha] = at
        return {
            "verdicts": [*verdicts],
            "verdictLabels": words.VERDICTS,
            "excuses": [visible(words.clip(excuse, 200)) for excuse in excuses],
            "identities": [visible(words.clip(" ".join(one), 400)).lower() for one in identities],
            "upstreams": [one and _home(*one) for one in upstreams],
            "commits": columns or {"sha": []},
        }, positions

    def _queue(self, positions: dict[tuple[str, str], int]) -> dict[str, Any]:
        """The rows in order, each with its findings. Many findings share one set of refs."""
        ref_sets = numbered(commit.refs for commit in self._listed)
        refs = numbered(sorted({ref for one in ref_sets for ref in one}))

        def finding(commit: Judgement) -> dict[str, Any]:
            flagged = commit.verdict is Verdict.MISMATCH
            pushers = [*dict.fromkeys(visible(p.pusher) for p in commit.pushes if p.pusher)]
            paths = [*commit.paths, *([commit.hunk.path] if commit.hunk else [])]
            return {
                "position": positions[commit.repository, commit.sha],
                "anchor": self.anchor(commit),
                "severity": words.severity(commit) if flagged else None,
                "kinds": kinds_of([commit]),
                "acceptId": _accept_id(commit),
                "afar": kinds_from_afar([commit]),
                "code": {True: "live", False: "removed", None: None}[commit.live],
                "pushers": pushers,
                "refSet": ref_sets[commit.refs],
                "byRule": words.score(commit) is None,
                "terms": "\n".join([*map(visible, dict.fromkeys(paths)), *pushers]).lower(),
            }

        return {
            "refs": [[visible(ref), visible(words.ref(ref))] for ref in refs],
            "refSets": [sorted(refs[ref] for ref in one) for one in ref_sets],
            "queue": [
                {"list": name, "findings": [*map(finding, entry.commits)]}
                for name, entry in self._rows
            ],
        }


def _number(seen: dict[T, int], value: T) -> int:
    return seen.setdefault(value, len(seen))


def _home(name: str, web_url: str | None) -> dict[str, str | None]:
    return {"name": visible(name), "commitUrl": words.commit_url(web_url, "")}


def _accept_id(commit: Judgement) -> str | None:
    """What follows `stylo-audit accept` for this commit."""
    command = accept_command([commit])
    return command.split()[2] if command else None
