"""The paper's attribution: each snippet votes for the author of its nearest neighbour."""

import os
from collections import Counter

import numpy as np

from stylo_audit.encoder.features import Bags, featurize
from stylo_audit.errors import AuditError
from stylo_audit.history.changes import read_file, whole_file
from stylo_audit.history.commits import read_commit
from stylo_audit.history.limits import MAX_FILE_BYTES
from stylo_audit.history.repo import Repo
from stylo_audit.numeric import sparse
from stylo_audit.profiles.workers import Progress
from stylo_audit.records import Candidate
from stylo_audit.scoring.scorer import Scorer
from stylo_audit.snippets.extract import Snippet, extract
from stylo_audit.trace import Facts
from stylo_audit.views.table import SPACES, VIEWS

_MOST_SNIPPETS = 100
_AUTHORS, _PER_SNIPPET, _PER_COMMIT = 30, 3, 12
_STYLES = [space.name for space in SPACES if space.style_of]
_BATCH = 1024


def snippets_of(repo: Repo, scorer: Scorer, target: str) -> tuple[list[Snippet], int]:
    """The snippets of a file or a commit, and how much history may be searched for them."""
    timeline, file = scorer.timeline, repo.path / target
    limit, path = len(timeline), os.fsencode(target).decode(errors="replace")
    if file.is_file():
        if file.stat().st_size > MAX_FILE_BYTES:
            raise AuditError(
                f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB", "Give a part of it."
            )
        snippets = extract(whole_file(path, file.read_bytes()))
    elif sha := repo.find(target):
        snippets = scorer.traces.snippets(read_commit(repo.objects, sha))
        position = timeline.lineage.position(sha)
        limit = limit if position is None else position
    else:
        tracked = read_file(repo.objects, timeline.lineage.sha(limit - 1), path) if limit else None
        if not (tracked and any(file.after for file in tracked.files)):
            raise AuditError(f"{path} is neither a file nor a commit", "Check the spelling.")
        snippets = extract(tracked)
    if not snippets:
        raise AuditError(
            f"{path} has no written text to compare",
            "Give a source file or a commit that adds some.",
        )
    return sorted(snippets, key=lambda snippet: -len(snippet.text))[:_MOST_SNIPPETS], limit


def rank(
    scorer: Scorer, snippets: list[Snippet], limit: int, progress: Progress | None
) -> list[Candidate]:
    """A snippet's neighbours are in its own language."""
    timeline, traces = scorer.timeline, scorer.traces
    known = [
        (int(timeline.person[position]), sha, snippet)
        for position in _shortlist(scorer, snippets, limit, progress)
        for sha in timeline.shas([position])
        for snippet in sorted(traces.snippets(traces.commit(sha)), key=lambda s: -len(s.text))[
            :_PER_COMMIT
        ]
        if not snippet.borrowed and any(snippet.language == asked.language for asked in snippets)
    ]
    if not known:
        raise AuditError(
            "there is no earlier code in this language to compare with", "Try a later commit."
        )
    persons, shas, earlier = zip(*known, strict=True)
    vectors = traces.embed([*snippets, *earlier])
    same = np.array([[old.language == new.language for new in snippets] for old in earlier])
    cosines = np.where(same, vectors[len(snippets) :] @ vectors[: len(snippets)].T, -1)[
        :, same.any(axis=0)
    ]
    votes, candidates = Counter(persons[i] for i in cosines.argmax(axis=0)), []
    for person in dict.fromkeys(persons):
        rows = np.flatnonzero(np.equal(persons, person))
        best = rows[cosines[rows].max(axis=1).argmax()]
        mean = round(float(cosines[rows].max(axis=0).clip(0).mean()), 4)
        place = shas[best], earlier[best].path, earlier[best].line
        candidates.append(
            Candidate(timeline.label(person), votes[person], cosines.shape[1], mean, *place)
        )
    return sorted(candidates, key=lambda candidate: (-candidate.votes, -candidate.similarity))


def _shortlist(
    scorer: Scorer, snippets: list[Snippet], limit: int, progress: Progress | None
) -> list[int]:
    """The commits worth embedding, by their cached features: the nearest to each snippet, and
    the nearest of each of the nearest authors."""
    timeline, traces = scorer.timeline, scorer.traces
    positions = np.flatnonzero(~timeline.rows["merge"][:limit])
    traces.prepare((), progress, learned=timeline.shas(positions))
    features = featurize([s.text for s in snippets], [s.language for s in snippets])
    facts = [_styles(s, features.slice(i, i + 1)) for i, s in enumerate(snippets)]
    asked = [b"".join(one.bags.values()) for one in facts]
    chosen: list[tuple[float, int, int]] = []
    overall = np.zeros(len(positions))
    for start in range(0, len(positions), _BATCH):
        found = traces.get(timeline.shas(positions[start : start + _BATCH]), learned=True)
        bags = [b"".join(trace.bag(name) for name in _STYLES) for trace in found]
        index = sparse.build(bags, len(bags))
        cosines = sparse.cosines(sparse.build(asked, like=index), index, (len(asked), len(bags)))
        overall[start : start + _BATCH] = cosines.mean(axis=0)
        nearest = np.argsort(-cosines, axis=1)[:, :_PER_SNIPPET]
        chosen += [(-cosines[i, j], i, start + j) for i, row in enumerate(nearest) for j in row]
    taken: Counter[tuple[str, int]] = Counter()
    rows = [(("snippet", i), row) for _, i, row in sorted(chosen)]
    ranked = np.argsort(-overall, kind="stable")[: np.count_nonzero(overall)]
    persons = timeline.person[positions[ranked]]
    near = set(list(dict.fromkeys(persons.tolist()))[:_AUTHORS])
    rows += [
        (("person", p), row) for p, row in zip(persons.tolist(), ranked, strict=True) if p in near
    ]
    shortlist = set()
    for group, row in rows:
        taken[group] += 1
        if taken[group] <= _PER_SNIPPET:
            shortlist.add(int(positions[row]))
    return sorted(shortlist)


def _styles(snippet: Snippet, features: Bags) -> Facts:
    facts = Facts()
    for view in VIEWS:
        facts.add(view.read_style([snippet], features))
    return facts
