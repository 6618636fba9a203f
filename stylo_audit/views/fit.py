"""The fit view: whether the message describes the change."""

import re
from collections.abc import Iterable, Iterator
from zlib import crc32

import numpy as np

from stylo_audit.compare import similarity
from stylo_audit.compare.comparison import Comparison, Measures
from stylo_audit.history.changes import Change
from stylo_audit.history.commits import Commit
from stylo_audit.numeric.arrays import Mask, weighted
from stylo_audit.numeric.bags import Postings, pack_hashes
from stylo_audit.snippets.extract import Snippet
from stylo_audit.trace import Facts
from stylo_audit.views import message, paths
from stylo_audit.views.view import Past, ProfileView, Source

_STEM = re.compile(
    r"([A-Za-z][a-z]{2,4}+|[A-Z]{3,5}(?![a-z]))(?:(?<=[a-z])[a-z]*+|[A-Z]*(?![a-z]))"
)
_AGREEMENT = (
    "subject share", "subject found", "subject absent", "subject best", "subject in paths",
    "body share", "body words", "change words", "path words",
)  # fmt: skip


class Fit(ProfileView):
    name = "fit"
    shown_as = "message"
    source = Source.MESSAGE
    alarms = ("message", "outsider")
    table_type = Postings

    def read_change(self, change: Change, snippets: list[Snippet]) -> Facts:
        facts = self.learn_change(change, snippets)
        facts.bags["path words"] = stems((file.path for file in change.files[:200]), 200)
        return facts

    def learn_change(self, change: Change, snippets: list[Snippet]) -> Facts:
        files = change.files[:30]
        share = 12_000 // max(len(files), 1)
        lines = [
            "\n".join(line for h in file.hunks[:50] for line in (*h.added[:200], *h.removed[:50]))
            for file in files
        ]
        return Facts({"line words": stems((text[:share] for text in lines), 600)})

    def read_commit(self, commit: Commit) -> Facts:
        if commit.message is None:
            return Facts()
        subject, body, _ = message.parts(commit)
        return Facts({"subject": stems([subject], 40), "body": stems([body], 100)})

    def tabulate(self, past: Past) -> Postings:
        return Postings.of(trace.bag("subject") for trace in past.traces)

    def speaks(self, comparison: Comparison) -> Mask:
        return np.array(
            [bool(t.bag("message") and t.bag("paths")) for t in comparison.traces], bool
        )

    def measure(self, comparison: Comparison) -> Measures:
        return _agreement(comparison) | _precedent(comparison)

    def reasons(self, comparison: Comparison, commit: int, moved: list[str]) -> Iterator[str]:
        trace = comparison.traces[commit]
        said = set(np.frombuffer(trace.bag("subject"), "<u4"))
        done = np.frombuffer(trace.bag("path words") + trace.bag("line words"), "<u4")
        # Of a larger change, only a part was searched.
        whole = trace.content.files <= 3 and trace.content.added + trace.content.removed <= 40
        if moved and whole and len(said) >= 3 and said.isdisjoint(done):
            yield "the subject shares no word with the changed lines or their paths"


def stems(texts: Iterable[str], most: int) -> bytes:
    """The first letters of each word: enough to see that "parsing" is about `Parser`."""
    found = " ".join(set(_STEM.findall("\n".join(texts))))
    return pack_hashes(map(crc32, found.lower().encode().split()), most)


def _agreement(comparison: Comparison) -> Measures:
    """How many of the message's telling words turn up in the change."""
    words, rows = comparison.reference.tables[Fit.name]
    found = np.full((len(comparison), len(_AGREEMENT)), np.nan)
    for i, trace in enumerate(comparison.traces):
        if not trace.bag("message"):
            continue
        subject, body = (np.frombuffer(trace.bag(x), "<u4") for x in ("subject", "body"))
        in_files, in_lines = (
            set(memoryview(trace.bag(x)).cast("I")) for x in ("path words", "line words")
        )
        seen = words[comparison.visible[i, rows]]
        said = np.concatenate([subject, body])
        uses = seen.searchsorted(said, "right") - seen.searchsorted(said)
        weight = np.log((comparison.visible[i].sum() + 20) / (uses + 2))
        in_paths = np.array([word in in_files for word in said.tolist()], bool)
        anywhere = in_paths | np.array([word in in_lines for word in said.tolist()], bool)
        head, rest = slice(len(subject)), slice(len(subject), None)
        hits = weight * anywhere
        found[i] = (
            hits[head].sum() / (weight[head].sum() + 1),
            hits[head].sum(),
            (weight - hits)[head].sum(),
            hits[head].max(initial=0),
            (weight * in_paths)[head].sum(),
            hits[rest].sum() / weight[rest].sum() if len(body) else np.nan,
            len(body),
            len(in_lines),
            len(in_files),
        )
    return dict(zip(_AGREEMENT, found.T, strict=True))


def _precedent(comparison: Comparison) -> Measures:
    """Whether earlier commits with such a message touched such paths, and were of such a size."""
    messages, places = (similarity.to_sample(comparison, view.SPACE) for view in (message, paths))
    sizes = np.array([trace.content.added for trace in comparison.traces])
    known = comparison.own | comparison.others
    alike = np.square(np.square(np.maximum(messages, 0))) * known
    expected = weighted(np.log1p(comparison.sample.sizes).astype(np.float32), alike)
    near = np.square(np.square(np.maximum(places, 0))) * known
    return {
        "precedent": np.sqrt(np.sqrt(alike.max(axis=1, initial=0))),
        "precedent paths": weighted(places, alike),
        "precedent lift": weighted(places, alike) - weighted(places, known),
        "precedent message": weighted(messages, near) - weighted(messages, known),
        "precedent size": np.log1p(sizes) - expected,
    }
