"""A commit's trace: everything that the views keep of it. It holds no source code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pygit2
from msgspec import Struct, structs

from stylo_audit.encoder.features import MAX_CHARS, Bags, featurize
from stylo_audit.encoder.model import Encoder
from stylo_audit.history.changes import Change, read_change
from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.records import Unread
from stylo_audit.snippets.extract import Snippet, extract
from stylo_audit.views import code, headers, message, paths, risk
from stylo_audit.views.bag import Answers

HABITS = (*code.HABITS, *message.HABITS, *headers.HABITS)
EMBEDDED = 8
"""How many snippets of a commit get a vector of their own."""
_BULK_LINES = 5_000  # nobody writes this much in one commit


class Place(Struct, frozen=True, array_like=True):
    """Where an embedded snippet is."""

    path: str
    line: int
    size: int
    python: bool
    borrowed: bool


class Content(Struct, frozen=True, array_like=True):
    """The half of a trace that depends on the change alone."""

    files: int
    excluded: int
    added: int
    removed: int
    python_size: int
    """Characters of Python that the author really wrote."""
    text_size: int
    paths: tuple[str, ...]
    unread: tuple[Unread, ...]
    missing: tuple[str, ...]
    """Blobs that could not be found. A later fetch may bring them."""
    bags: dict[str, bytes]
    borrowed: tuple[str, ...]
    """The bags that must not be learned as anyone's style."""
    answers: Answers
    marks: tuple[risk.Mark, ...]
    places: tuple[Place, ...]
    vectors: bytes = b""
    """A row of signed bytes for each place."""


class Envelope(Struct, frozen=True, array_like=True):
    """The half that depends on the headers and the message."""

    is_merge: bool
    time: int
    zone: int
    skew: int
    """Seconds by which the commit claims to be older than its newest parent."""
    bags: dict[str, bytes]
    answers: Answers


class Trace(Struct, frozen=True, array_like=True):
    sha: str
    content: Content
    envelope: Envelope

    def bag(self, name: str) -> bytes:
        return self.content.bags.get(name) or self.envelope.bags.get(name, b"")

    def answer(self, habit: str) -> str | None:
        return self.envelope.answers.get(habit) or self.content.answers.get(habit)


@dataclass
class Draft:
    """Traces that lack only their vectors, which may be made on another device."""

    traces: list[Trace]
    texts: list[str]
    features: Bags

    def finish(self, encoder: Encoder) -> list[Trace]:
        if not self.texts:
            return self.traces
        vectors = encoder.embed(self.texts, self.features)
        peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
        rows = np.rint(vectors / peaks * 127).astype(np.int8)
        finished, done = [], 0
        for trace in self.traces:
            own = rows[done : (done := done + len(trace.content.places))]
            content = structs.replace(trace.content, vectors=own.tobytes())
            finished.append(structs.replace(trace, content=content))
        return finished


def draft(
    objects: pygit2.Repository, commits: Sequence[Commit], exclude: Callable[[str], bool] | None
) -> Draft:
    samples, contents = [], []
    for commit in commits:
        change = read_change(objects, commit, exclude)
        snippets = extract(change)
        sample = code.sample(snippets)
        contents.append(_content(change, snippets, sample, len(commit.parents) > 1))
        samples.append([replace(s, text=s.text[: 2 * MAX_CHARS]) for s in sample])
    everything = [snippet for sample in samples for snippet in sample]
    features = featurize([s.text for s in everything], [s.kind != "text" for s in everything])
    embedded: list[int] = []
    traces, first = [], 0
    for commit, content, sample in zip(commits, contents, samples, strict=True):
        content.bags.update(code.bags(sample, features, first))
        embedded += range(first, first + len(content.places))
        first += len(sample)
        parents = (read_commit(objects, parent).committer.time for parent in commit.parents)
        traces.append(Trace(commit.sha, content, envelope(commit, max(parents, default=0))))
    return Draft(traces, [everything[i].text for i in embedded], features.take(embedded))


def envelope(commit: Commit, parent_time: int) -> Envelope:
    answers, bags = headers.answers(commit), {}
    is_merge = len(commit.parents) > 1
    if not is_merge:
        bags["headers"] = headers.bag(commit, answers)
    if not is_merge and commit.message is not None:
        wording = message.answers(commit)
        answers |= wording
        bags |= message.bags(commit, wording)
    skew = max(parent_time - commit.committer.time, 0)
    return Envelope(is_merge, commit.author.time, commit.author.zone, skew, bags, answers)


def _content(
    change: Change, snippets: list[Snippet], sample: list[Snippet], is_merge: bool
) -> Content:
    hunks = [hunk for file in change.files for hunk in file.hunks]
    unread = [file for file in change.files if file.unread]
    lines = sum(s.text.count("\n") + 1 for s in snippets if not s.borrowed)
    bulk = lines > _BULK_LINES or bool(change.missing)
    borrowed = {s.kind == "text" for s in sample if s.borrowed or bulk}
    return Content(
        files=len(change.files),
        excluded=change.excluded,
        added=sum(len(hunk.added) for hunk in hunks),
        removed=sum(len(hunk.removed) for hunk in hunks),
        python_size=sum(len(s.text) for s in snippets if s.kind != "text"),
        text_size=sum(len(s.text) for s in snippets if s.kind == "text"),
        paths=tuple(file.path for file in change.files if file.status != "deleted")[:30],
        unread=tuple(Unread(file.path, file.unread or "") for file in unread),
        missing=tuple(change.missing),
        borrowed=("text",) * (True in borrowed) + ("form", "words") * (False in borrowed),
        bags={
            "paths": paths.bag(change) if change.files else b"",
            "written": paths.written_lines(snippets),
            "removed": paths.removed_lines(change),
            "nearby": paths.nearby_lines(change),
            **message.topics(change),
        },
        answers=code.answers(sample),
        marks=risk.marks(change, snippets, is_merge),
        places=tuple(
            Place(s.path, s.line, len(s.text), s.kind != "text", s.borrowed or bulk)
            for s in sample[:EMBEDDED]
        ),
    )
