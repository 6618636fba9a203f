"""Traces of commits: from the cache where it has them, else from git."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec
import pygit2
from safetensors import numpy as safetensors

from stylo_audit.compare.reference import Premises
from stylo_audit.encoder.features import featurize
from stylo_audit.history.changes import MISSING, Change, read_change
from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.lineage import Lineage
from stylo_audit.history.objects import open_objects
from stylo_audit.history.rewrites import replaced_position
from stylo_audit.numeric import nested
from stylo_audit.numeric.arrays import Floats
from stylo_audit.profiles.compressed import Compressed
from stylo_audit.profiles.store import Store
from stylo_audit.profiles.workers import Progress, run_all
from stylo_audit.settings.config import Config, Policy
from stylo_audit.snippets.extract import Snippet, extract
from stylo_audit.snippets.vocabulary import Vocabulary, vocabulary
from stylo_audit.trace import Trace
from stylo_audit.views.reading import commit_contents, envelope

if TYPE_CHECKING:
    from stylo_audit.encoder.model import Encoder

Item = TypeVar("Item")
_Job = str | tuple[Sequence[str], bool]
"""A commit whose vocabulary to read; or commits, and whether they are only learned from."""

_BATCH = 64
_REMEMBERED = 4_000  # traces, of some 10 KB each
_DECODER = msgspec.msgpack.Decoder(Trace)
_LIVE = ("objects", "encoder", "_policy", "_compressed", "_last_learned")


@dataclass(eq=False)
class Traces:
    object_dirs: tuple[str, ...]
    store: Store
    exclude: tuple[str, ...] = ()
    model: Path | None = None
    device: str = "auto"
    accepts: Callable[[pygit2.Repository, Commit], bool] | None = None
    """Whether a commit is among the accepted findings."""
    made: int = field(default=0, init=False)
    """How many commits `prepare` has had to read."""
    missing: int = field(default=0, init=False)
    """How many files of those the object store lacked."""

    def __post_init__(self) -> None:
        if self.model or self.device != "auto":
            self.encoder.wants_gpu(0)  # an unusable choice is refused now, not at the first finding

    def __getstate__(self) -> dict[str, object]:
        """What a spawned worker needs. It opens the rest for itself."""
        return {name: value for name, value in vars(self).items() if name not in _LIVE}

    @cached_property
    def objects(self) -> pygit2.Repository:
        return open_objects(self.object_dirs)

    @cached_property
    def encoder(self) -> "Encoder":
        """For the nearest snippets that findings and `who` show. No verdict depends on it."""
        from stylo_audit.encoder.model import load_encoder

        return load_encoder(self.model, self.device)

    @cached_property
    def _policy(self) -> Policy:
        return Policy(Config(exclude=self.exclude))

    @cached_property
    def _compressed(self) -> Compressed:
        return Compressed(self.store)

    @cached_property
    def _last_learned(self) -> dict[str, Trace]:
        """The latest last. Neighbouring fits share most of their sample, and authors come back."""
        return {}

    @cached_property
    def recipe(self) -> str:
        """Differs whenever the same commit would get another trace."""
        return hashlib.sha256(repr(self.exclude).encode()).hexdigest()[:6]

    def of(self, commits: Sequence[Commit], *, learned: bool = False) -> list[Trace]:
        """Read afresh, and not stored: these commits need not be trusted, or even exist."""
        traces = []
        for batch in _batches(commits):
            found = commit_contents(self.objects, self.exclude, batch, learned)
            traces += [
                Trace(commit.sha, content, envelope(commit, self._newest_parent(commit), content))
                for commit, content in zip(batch, found, strict=True)
            ]
        return traces

    def _newest_parent(self, commit: Commit) -> int:
        return max((self.commit(sha).committer.time for sha in commit.parents[:100]), default=0)

    def is_accepted(self, sha: str) -> bool:
        return bool(self.accepts and self.accepts(self.objects, self.commit(sha)))

    def still_hold(self, premises: Premises) -> bool:
        same = all(self.is_accepted(sha) == was for sha, was in premises.accepted.items())
        return same and not self.has_any(premises.missing)

    def vocabulary(self, sha: str | None) -> Vocabulary:
        """The names in a commit's tree. The last is kept, since checks keep asking for it."""
        key = f"{sha}\n".encode()
        kept = self.store.get(["vocabulary"]).get("vocabulary", b"")
        if kept.startswith(key):
            return nested.restore("", Vocabulary, safetensors.load(kept[len(key) :]))
        found = vocabulary(self.objects, sha and self.commit(sha).tree)
        self.store.put({"vocabulary": key + safetensors.save(dict(nested.flatten("", found)))})
        return found

    def commit(self, sha: str) -> Commit:
        return read_commit(self.objects, sha)

    def change(self, commit: Commit) -> Change:
        return read_change(self.objects, commit, self._policy.exclude)

    def replaced(self, lineage: Lineage, commit: Commit) -> int | None:
        """The position of the trusted commit that this one takes the place of, if any."""
        return replaced_position(self.objects, lineage, commit)

    def snippets(self, commit: Commit) -> list[Snippet]:
        return extract(self.change(commit))

    def embed(self, snippets: Sequence[Snippet]) -> Floats:
        """Call this only in the main process: a forked one cannot use a GPU."""
        texts = [snippet.text for snippet in snippets]
        self.encoder.wants_gpu(len(texts))
        return self.encoder.embed(texts, featurize(texts, [s.language for s in snippets]))

    def get(self, shas: Sequence[str], *, keep: bool = True, learned: bool = False) -> list[Trace]:
        """Without `keep`, those that the cache lacks are not added to it.

        Commits that are only `learned` from may get half traces, which are far quicker to make.
        Those lack what only judging needs.
        """
        known = self._last_learned if learned else {}
        found = self._current(known[sha] for sha in shas if sha in known)
        for is_half in (False, True) if learned else (False,):
            found |= self._stored([sha for sha in shas if sha not in found], is_half)
        for batch in _batches([sha for sha in dict.fromkeys(shas) if sha not in found]):
            read = self.of([*map(self.commit, batch)], learned=learned)
            found |= zip(batch, read, strict=True)
            if keep:
                self._keep(read, learned)
        if learned:
            older = [sha for sha in reversed(known) if sha not in found]
            kept = older[: max(_REMEMBERED - len(found), 0)]
            self._last_learned = {sha: known[sha] for sha in reversed(kept)} | found
        return [found[sha] for sha in shas]

    def remember(self, traces: Iterable[Trace]) -> None:
        """Spare the next fit the reading of these."""
        self._last_learned.update((trace.sha, trace) for trace in traces)

    def prepare(
        self,
        shas: Sequence[str],
        progress: Progress | None,
        *,
        learned: Sequence[str] = (),
        names_at: str | None = None,
    ) -> None:
        """Fill the cache on all cores: for `shas`, and for commits that are only `learned` from.

        Meanwhile one worker reads the `vocabulary` of the commit `names_at`.
        """
        judged = self._lacking(shas, is_half=False)
        asked = set(shas)
        rest = self._lacking([sha for sha in learned if sha not in asked], is_half=False)
        rest = self._lacking(rest, is_half=True)
        jobs: list[_Job] = [names_at] if names_at and rest else []
        jobs += [(batch, False) for batch in _batches(judged)]
        jobs += [(batch, True) for batch in _batches(rest)]
        self.made += len(judged) + len(rest)
        self.missing += sum(run_all(self._fill, jobs, "Reading commits", progress))

    def has_any(self, missing: Sequence[str]) -> bool:
        """Whether the object store now has a file that it lacked, which outdates a result."""
        return bool(missing) and any(blob in self.objects.odb for blob in missing)

    def _key(self, sha: str, is_half: bool) -> str:
        return f"{self.recipe}{'-' if is_half else '+'}{sha}"

    def _lacking(self, shas: Sequence[str], *, is_half: bool) -> list[str]:
        stored = self.store.has([self._key(sha, is_half) for sha in shas])
        return [sha for sha in shas if self._key(sha, is_half) not in stored]

    def _stored(self, shas: Sequence[str], is_half: bool) -> dict[str, Trace]:
        stored = self._compressed.get([self._key(sha, is_half) for sha in shas])
        return self._current(map(_DECODER.decode, stored.values()))

    def _current(self, traces: Iterable[Trace]) -> dict[str, Trace]:
        return {trace.sha: trace for trace in traces if not self.has_any(trace.content.missing)}

    def _keep(self, traces: Sequence[Trace], is_half: bool) -> None:
        encoded = {self._key(trace.sha, is_half): msgspec.msgpack.encode(trace) for trace in traces}
        self._compressed.put(encoded)

    def _fill(self, job: _Job) -> int:
        """Returns how many files were missing."""
        if isinstance(job, str):
            self.vocabulary(job)
            return 0
        shas, learned = job
        traces = self.of([*map(self.commit, shas)], learned=learned)
        self._keep(traces, learned)
        return sum(part.why == MISSING for trace in traces for part in trace.content.unread)


def _batches(items: Sequence[Item]) -> list[Sequence[Item]]:
    return [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]
