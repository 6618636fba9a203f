"""Who has a profile, and where their styles lie on a map."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Literal

import numpy as np

from stylo_audit.analyses import style_map
from stylo_audit.profiles.timeline import NOBODY
from stylo_audit.profiles.workers import Progress
from stylo_audit.records import Author
from stylo_audit.scoring.scorer import Scorer
from stylo_audit.tuning import MIN_PROFILE

_MAPPED = 60
_MAP_COMMITS = 30


def summarise(
    scorer: Scorer, everyone: bool, without: Collection[str], progress: Progress | None
) -> tuple[Author, ...]:
    timeline = scorer.timeline
    identities = defaultdict(list)
    for (name, email), person in zip(timeline.lineage.identities, timeline.persons, strict=True):
        identities[person].append(f"{name} <{email}>")
    writer = timeline.writer.copy()
    writer[[p for sha in without if (p := timeline.lineage.position(sha)) is not None]] = NOBODY
    counts = Counter(writer.tolist())
    ranked = sorted(identities, key=lambda person: -counts[person])
    profiled = [person for person in ranked if counts[person] >= MIN_PROFILE]
    latest = {p: np.flatnonzero(writer == p)[-_MAP_COMMITS:] for p in profiled[:_MAPPED]}
    places = style_map.places(
        scorer.traces, {p: timeline.shas(own) for p, own in latest.items()}, progress
    )
    authors = []
    for person in ranked if everyone else profiled:
        rows = timeline.rows[writer == person]
        hours = (rows["time"] + 60 * rows["zone"].astype(np.int64)) // 3600 % 24
        authors.append(
            Author(
                label=timeline.label(person),
                identities=tuple(identities[person]),
                commits=len(rows),
                strength=_strength(len(rows)),
                last_seen=int(timeline.rows["time"][timeline.person == person].max()),
                hours=tuple(np.bincount(hours, minlength=24).tolist()),
                zones=dict(Counter(rows["zone"].tolist()).most_common()),
                place=places.get(person),
            )
        )
    return tuple(authors)


def _strength(commits: int) -> Literal["none", "weak", "fair", "strong"]:
    if commits < MIN_PROFILE:
        return "none"
    return "weak" if commits < 30 else "fair" if commits < 100 else "strong"
