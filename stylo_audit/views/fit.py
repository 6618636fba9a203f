"""The fit view: whether the message describes the change."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

import numpy as np

from stylo_audit.compare import similarity
from stylo_audit.compare.comparison import Comparison, Measures
from stylo_audit.history.changes import Change
from stylo_audit.history.commits import Commit
from stylo_audit.numeric.arrays import Array, Ints, Mask, find, joined, ratio, weighted
from stylo_audit.numeric.bags import Postings, pack_hashes, sizes_of, unpack
from stylo_audit.snippets.extract import Snippet
from stylo_audit.trace import Facts
from stylo_audit.views import message, paths
from stylo_audit.views.view import CommitPart, Past, ProfileView

_STEM = re.compile(
    r"([A-Za-z][a-z]{2,4}+|[A-Z]{3,5}(?![a-z]))(?:(?<=[a-z])[a-z]*+|[A-Z]*(?![a-z]))"
)


class Fit(ProfileView):
    name = "fit"
    shown_as = "message"
    source = CommitPart.MESSAGE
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
        return Postings.of(past.shared_bags("subject"))

    def speaks(self, comparison: Comparison) -> Mask:
        return (sizes_of(comparison.bags["message"]) > 0) & (sizes_of(comparison.bags["paths"]) > 0)

    def measure(self, comparison: Comparison) -> Measures:
        return _agreement(comparison) | _precedent(comparison)

    def reasons(self, comparison: Comparison, commit: int, moved: list[str]) -> Iterator[str]:
        trace = comparison.traces[commit]
        said = set(np.frombuffer(trace.bag("subject"), "<u4"))
        done = np.frombuffer(trace.bag("path words") + trace.bag("line words"), "<u4")
        # Of a larger change, only a part was searched.
        whole = trace.content.files <= 3 and trace.content.added + trace.content.removed <= 40
        if moved and whole and len(said) >= 3 and said.isdisjoint(done):
            yield (
                "the subject shares no word of three letters or more with the changed lines "
                "(camelCase counts as two words)"
            )


def stems(texts: Iterable[str], most: int) -> bytes:
    """The first letters of each word: enough to see that "parsing" is about `Parser`."""
    found = " ".join(set(_STEM.findall("\n".join(texts))))
    return pack_hashes(map(crc32, found.lower().encode().split()), most)


class _Words(NamedTuple):
    """The words of one part of each message, laid end to end."""

    commits: Ints
    weights: Array
    """Higher for a word that few earlier subjects have."""
    in_paths: Mask
    found: Mask
    """In the paths or in the changed lines."""

    @classmethod
    def of(cls, comparison: Comparison, part: str) -> "_Words":
        commits, words = unpack(comparison.bags[part])
        word, rows = comparison.reference.tables[Fit.name].look_up(words)
        uses = np.bincount(word, comparison.visible[commits[word], rows], len(words))
        weights = np.log((comparison.visible.sum(axis=1)[commits] + 20) / (uses + 2))

        def are_in(bag: str) -> Mask:
            there = joined(*unpack(comparison.bags[bag]))
            return find(there, joined(commits, words)) >= 0

        in_paths = are_in("path words")
        return cls(commits, weights, in_paths, in_paths | are_in("line words"))


def _agreement(comparison: Comparison) -> Measures:
    """How many of the message's telling words turn up in the change."""
    subject, body = (_Words.of(comparison, part) for part in ("subject", "body"))
    hits, best = subject.weights * subject.found, np.zeros(len(comparison))
    np.maximum.at(best, subject.commits, hits)

    def total(words: _Words, values: Array) -> Array:
        return np.bincount(words.commits, values, len(comparison))

    def sizes(bag: str) -> Array:
        return sizes_of(comparison.bags[bag])

    found = {
        "subject share": total(subject, hits) / (total(subject, subject.weights) + 1),
        "subject found": total(subject, hits),
        "subject absent": total(subject, subject.weights - hits),
        "subject best": best,
        "subject in paths": total(subject, subject.weights * subject.in_paths),
        "body share": ratio(total(body, body.weights * body.found), total(body, body.weights)),
        "body words": sizes("body"),
        "change words": sizes("line words"),
        "path words": sizes("path words"),
    }
    has_message = sizes("message") > 0
    return {name: np.where(has_message, values, np.nan) for name, values in found.items()}


def _precedent(comparison: Comparison) -> Measures:
    """Whether earlier commits with such a message touched such paths, and were of such a size."""
    messages, places = (similarity.to_seen(comparison, view.SPACE) for view in (message, paths))
    sizes = np.array([trace.content.added for trace in comparison.traces])
    (rows, own), shared = comparison.history, comparison.shared
    known = np.hstack([own, comparison.others[:, shared]])
    alike = np.square(np.square(np.maximum(messages, 0))) * known
    logs = np.log1p(comparison.sample.sizes).astype(np.float32)
    expected = weighted(np.hstack([logs[rows], np.tile(logs[shared], (len(rows), 1))]), alike)
    near = np.square(np.square(np.maximum(places, 0))) * known
    return {
        "precedent": np.sqrt(np.sqrt(alike.max(axis=1, initial=0))),
        "precedent paths": weighted(places, alike),
        "precedent lift": weighted(places, alike) - weighted(places, known),
        "precedent message": weighted(messages, near) - weighted(messages, known),
        "precedent size": np.log1p(sizes) - expected,
    }
