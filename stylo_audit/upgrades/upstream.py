"""Judges the pins into one repository, in its mirror."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from stylo_audit.errors import AuditError
from stylo_audit.history.commits import read_commit
from stylo_audit.history.tags import is_release
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.records import Failure, Judgement, Pinned, Report, Verdict
from stylo_audit.rules.pins import PinFacts, pin_signals
from stylo_audit.survey.refs import Graph, read_tips
from stylo_audit.sweep.mirrors import fetch_by_id
from stylo_audit.upgrades.addresses import Upstream
from stylo_audit.upgrades.pins import Pin
from stylo_audit.upgrades.ranges import check_commits
from stylo_audit.upgrades.remote import BRANCHES, TAGS, RemoteRefs, is_id
from stylo_audit.verdict.resolve import Cover, with_signals, worst

MOST_COMMITS = 5_000
MOST_FETCHED_BY_ID = 20
"""From one repository. Any further commit on none of its refs is still a finding."""


@dataclass(frozen=True)
class Question:
    pin: Pin
    replaces: Pin | None = None
    """The pin that a range changed into this one."""
    is_added: bool = False
    """That one stays beside it, so an older commit here is no rollback."""
    seen: str = ""
    """The commit that its ref named at the last run that found nothing, if that is another."""


@dataclass
class PinChecker:
    pipeline: Pipeline
    upstream: Upstream
    listing: RemoteRefs
    _fetched: set[str] = field(default_factory=set, init=False)

    def answer(self, questions: Sequence[Question]) -> Report:
        """Each commit is listed once, with all the pins that lead to it."""
        alike = defaultdict(list)
        for question in questions:
            alike[question].append(question.pin.spot)
        judged, overview, failures = defaultdict(list), [], []
        for question, spots in alike.items():
            try:
                commits, told = self._answer(question)
            except AuditError as error:
                place = f"{self.upstream.name} in {spots[0].path}:{spots[0].line}"
                failures.append(Failure(place, error.cause, error.cure))
                continue
            overview += told
            pin = Pinned(
                self.upstream.name,
                self.upstream.web_url,
                question.pin.ref,
                tuple(spots),
                is_upgrade=bool(question.replaces) and not question.is_added,
                moved_from=question.seen,
            )
            for commit in commits:
                judged[commit.sha].append(replace(commit, pin=pin))
        return replace(
            self.pipeline.report("deps", "", None, [*map(_merged, judged.values())]),
            overview=tuple(dict.fromkeys(overview)),
            failures=tuple(failures),
        )

    def _answer(self, question: Question) -> tuple[list[Judgement], list[str]]:
        pin, name = question.pin, self.upstream.name
        new = self._commit_of(pin.ref)
        old = self._commit_of(question.replaces.ref) if question.replaces else question.seen
        facts = self._facts(question, old, new)
        signals = list(pin_signals(facts))
        if new not in self._graph.parents and not self._has(new):
            return [with_signals(_unseen(new), signals, Cover())], []
        title = f"{name} {_short(question.replaces.ref if question.replaces else old)}"
        title += f" to {_short(pin.ref if question.replaces else new)}"
        if old in ("", new) and (facts.left_branches or not facts.is_held):
            old, title = self._fork_point(new), f"{name} {_short(pin.ref)}, beyond its branches"
        elif old == new and _is_next_release(question):  # the old tag may have been moved here
            old, title = self._release_before(new), f"{title}, which name one commit"
        judged, told = {}, []
        if old and (shas := self._between(old, new)):
            report = check_commits(self.pipeline, old, shas, "")
            judged = {commit.sha: commit for commit in report.commits}
            told = [f"{title}: {' '.join(report.overview)}"]
        judged[new] = with_signals(judged.get(new) or self._unjudged(new), signals, Cover())
        return list(judged.values()), told

    def _commit_of(self, ref: str) -> str:
        """An id that the remote does not give stands for itself."""
        if name := self.listing.full_name(ref):
            return self.pipeline.repo.resolve(self.listing.tips[name])
        if is_id(ref) and (self._has(ref.lower()) or len(ref) == 40):
            return self.pipeline.repo.find(ref.lower()) or ref.lower()
        raise AuditError(f"{self.upstream.name} has no branch, tag or commit {ref!r}", "")

    def _has(self, oid: str) -> bool:
        """A forge serves a fork's commit, and one that was forced away, to whoever has its id."""
        repo = self.pipeline.repo
        if repo.find(oid):
            return True
        if len(oid) == 40 and oid not in self._fetched and len(self._fetched) < MOST_FETCHED_BY_ID:
            self._fetched.add(oid)
            fetch_by_id(repo.git_dir, self.listing.address, [oid])
        return repo.find(oid) is not None

    def _facts(self, question: Question, old: str, new: str) -> PinFacts:
        pin, repo = question.pin, self.pipeline.repo
        tag = self._tag_behind(pin, new)
        moved = old != new and bool(old)
        is_back = moved and not question.is_added and self._has(old) and repo.is_ancestor(new, old)
        return PinFacts(
            self.upstream.name,
            tag or pin.ref,
            new,
            is_held=new in self._graph.parents,
            is_release=is_release(tag),
            left_branches=bool(tag)
            and new not in self._on_branches
            and self._releases_on_branches(old, new),
            label=pin.label,
            labelled=self._labelled(pin.label, new) if pin.label and is_id(pin.ref) else None,
            moved_from=old if moved and not question.replaces else "",
            back_from=old if is_back else "",
        )

    def _tag_behind(self, pin: Pin, commit: str) -> str:
        """The tag that a pin names. For an id that only tags hold, a release if any is one."""
        if name := self.listing.full_name(pin.ref):
            return name.removeprefix(TAGS) if name.startswith(TAGS) else ""
        if commit in self._on_branches or commit not in self._graph.parents:
            return ""
        tags = self._graph.refs_of([commit], self._tips)[commit]
        best = max(tags, key=lambda tag: (is_release(tag), self._tips[tag] == commit))
        return best.removeprefix(TAGS)

    def _releases_on_branches(self, old: str, new: str) -> bool:
        """Some projects build each release in a commit of its own, which only its tags hold."""
        releases = [sha for ref, sha in self._tips.items() if _is_release_tag(ref)]
        others = {*releases, *filter(None, [old])} - {new}
        if old in self._on_branches or (not others and len(releases) > 1):  # or all were moved
            return True
        return 2 * len(others & self._on_branches) > len(others)

    def _labelled(self, label: str, commit: str) -> str | None:
        if (tag := self.listing.tag_of(label)) is None:
            return "" if is_release(label) else None
        named = self.listing.tips[tag]
        if named == commit:
            return None
        # A label such as v4 is true of every commit that the tag has passed through.
        is_passed = commit in self._graph.parents and self.pipeline.repo.is_ancestor(commit, named)
        is_version = any(
            sha == commit and ref.startswith(f"{tag}.") for ref, sha in self._tips.items()
        )
        return None if not is_release(label) and (is_passed or is_version) else named

    def _between(self, old: str, new: str) -> list[str]:
        if old == new:
            return []
        if not self._has(old):
            cause = f"its earlier commit {old[:10]} is gone, so what has changed is unknown"
            raise AuditError(cause, "Check it from a known release, with `check --repo`.")
        shas = self.pipeline.repo.expand(f"{old}..{new}")[1]
        if len(shas) > MOST_COMMITS:
            cause = f"it brings {len(shas):,} commits, and the limit is {MOST_COMMITS:,}"
            raise AuditError(cause, "Check it with `check --repo`.")
        return shas

    def _fork_point(self, sha: str) -> str:
        """Where a commit left the branches. The default branch stands in for an unrelated one."""
        objects = self.pipeline.repo.objects
        while sha not in self._on_branches:
            if not (parents := read_commit(objects, sha).parents):
                return self.listing.tips.get("HEAD", "")
            sha = parents[0]
        return sha

    def _release_before(self, sha: str) -> str:
        """The nearest release among its ancestors, or else its parent."""
        releases = {tip for ref, tip in self._tips.items() if _is_release_tag(ref)}
        line = self.pipeline.repo.git("rev-list", "--first-parent", sha, "--").split()[1:]
        return next((one for one in line if one in releases), line[0] if line else "")

    def _unjudged(self, sha: str) -> Judgement:
        commit = read_commit(self.pipeline.repo.objects, sha)
        author, committer = commit.author, commit.committer
        return replace(
            _unseen(sha),
            name=author.name,
            email=author.email,
            author=author.name,
            time=author.time,
            zone=author.zone,
            subject=commit.subject[:300],
            committer=f"{committer.name} <{committer.email}>",
            why="the pin was checked, and brings no new commit to judge",
        )

    @cached_property
    def _tips(self) -> dict[str, str]:
        tips = read_tips(self.pipeline.repo)
        return {ref: sha for ref, sha in tips.items() if ref.startswith((BRANCHES, TAGS))}

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self.pipeline.repo, self._tips.values())

    @cached_property
    def _on_branches(self) -> set[str]:
        return self._graph.reach(sha for ref, sha in self._tips.items() if ref.startswith(BRANCHES))


def _is_release_tag(ref: str) -> bool:
    return ref.startswith(TAGS) and is_release(ref)


def _is_next_release(question: Question) -> bool:
    old, new = question.replaces, question.pin
    return bool(old and old.ref != new.ref and is_release(old.ref) and is_release(new.ref))


def _unseen(sha: str) -> Judgement:
    return Judgement(
        sha=sha,
        name="",
        email="",
        author="",
        time=0,
        zone=0,
        subject="(the commit could not be fetched)",
        verdict=Verdict.SKIPPED,
    )


def _merged(verdicts: list[Judgement]) -> Judgement:
    """The pin behind the worst verdict is named first."""
    merged = worst(verdicts)
    assert merged.pin
    spots = (spot for one in (merged, *verdicts) if one.pin for spot in one.pin.spots)
    return replace(merged, pin=replace(merged.pin, spots=tuple(dict.fromkeys(spots))))


def _short(ref: str) -> str:
    return ref[:10] if len(ref) == 40 and is_id(ref) else ref or "HEAD"
