"""Works out how widely each name is used. Only the hashes of widespread ones are kept."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stylo_audit.files import replacing
from stylo_audit.history.commits import read_commit
from stylo_audit.history.repo import Repo
from stylo_audit.languages import language_of
from stylo_audit.numeric.arrays import Hashes, find
from stylo_audit.research.corpus import Source
from stylo_audit.snippets.names import name_hashes
from stylo_audit.snippets.vocabulary import Counts, read_source, source_files

_FEWEST_PERCENT = 6
"""Of a language's projects. Rarer names would fill the table and say little."""


def of_project(source: Source, work: Path) -> Hashes:
    kept = work / f"{source.name.replace('/', '+')}.names"
    if not kept.exists():
        repo = Repo(source.path)
        tree = read_commit(repo.objects, repo.resolve(source.head)).tree
        blobs = (blob for *_, blob in source_files(repo.objects, tree))
        names = Counts.of([name_hashes(read_source(repo.objects, blob)) for blob in blobs])
        with replacing(kept) as draft:
            names.hashes.astype("<u4").tofile(draft)
    return np.fromfile(kept, "<u4")


class Census(NamedTuple):
    """For each family of languages: its projects, and how many of them use each name."""

    projects: Mapping[str, list[Source]]
    counts: Mapping[str, Counts]
    work: Path

    @classmethod
    def of(cls, sources: Iterable[Source], work: Path) -> "Census":
        projects = defaultdict(list)
        for source in sources:
            language = language_of(source.glob)
            projects[language.family if language else ""].append(source)
        counts = {}
        for family, own in projects.items():
            every = Counts.of([of_project(source, work) for source in own])
            counts[family] = Counts(*(column[every.counts > 1] for column in every))
        return cls(dict(projects), counts, work)

    def table(self, left_out: Iterable[Source] = ()) -> Counts:
        """The percentage of projects that use each name, in the language where most do."""
        keys = []
        for family, (hashes, counts) in self.counts.items():
            absent = [source for source in left_out if source in self.projects[family]]
            counts = counts.astype(np.int64)
            for source in absent:
                counts -= find(of_project(source, self.work), hashes) >= 0
            # Half a project is taken off, so that one of a few does not count for too much.
            percent = 100 * (counts - 0.5) / max(len(self.projects[family]) - len(absent), 1)
            keep = percent >= _FEWEST_PERCENT
            keys.append(hashes[keep].astype(np.int64) << 8 | percent[keep].astype(np.int64))
        ranked = np.sort(np.concatenate(keys))
        highest = ranked[np.diff(ranked >> 8, append=-1) != 0]
        return Counts((highest >> 8).astype(np.uint32), (highest & 255).astype(np.uint8))
