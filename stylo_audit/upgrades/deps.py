"""`deps`: the pins of a commit, or those that a range changes."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from stylo_audit.accepting import remember_pins
from stylo_audit.errors import AuditError, redact
from stylo_audit.history.commits import read_commit
from stylo_audit.history.repo import Repo
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.records import Failure, Judgement, Report
from stylo_audit.report.words import clip, count
from stylo_audit.rules.acceptance import cover_of_pin
from stylo_audit.settings.config import Policy
from stylo_audit.upgrades.addresses import Upstream
from stylo_audit.upgrades.jobs import answers, list_refs
from stylo_audit.upgrades.memory import PinMemory
from stylo_audit.upgrades.pins import Pin, Pins, pins_of
from stylo_audit.upgrades.remote import BRANCHES, TAGS, RemoteRefs
from stylo_audit.upgrades.upstream import Question
from stylo_audit.verdict.resolve import with_signals, worst

MOST_REPOSITORIES = 100


def check_deps(
    pipeline: Pipeline, base: str | None = None, tip: str = "HEAD", **options: Any
) -> Report:
    """The pins that `tip` changes since it left `base`, or without a base all that it has.

    The settings and acceptances are those of `base`, or else of `tip`. `options` are the
    encoder's, for the pipeline of each repository that is pinned.
    """
    repo, scope = pipeline.repo, f"pins of {base}..{tip}" if base else f"pins of {tip}"
    new_commit = repo.resolve(tip)
    trusted = repo.resolve(base) if base else new_commit
    pipeline.trust.require_readable(trusted, mended_by=[new_commit])
    policy, memory = pipeline.policy(trusted), PinMemory(pipeline)
    start = repo.objects.merge_base(trusted, new_commit) if base else None
    old = _pins_at(repo, str(start), policy) if start else Pins()
    new = _pins_at(repo, new_commit, policy)
    questions, failures = _questions(old.git, new.git)
    failures += [failure for file, failure in new.failures.items() if file not in old.failures]

    asked, seen = {}, memory.read()
    for upstream, listing in _listings(list(questions), policy):
        if isinstance(listing, AuditError):
            spot = questions[upstream][0].pin.spot
            place = f"{upstream.name} in {spot.path}:{spot.line}"
            failures.append(Failure(place, listing.cause, listing.cure))
        else:
            own = [_with_past(one, upstream, listing, seen) for one in questions[upstream]]
            asked[upstream] = listing, [*own, *_hidden_branches(own, listing)]
    options = options | {"budget": policy.config.budget}
    judged, overview = defaultdict(list), list[str]()
    for (upstream, (listing, own)), answer in zip(
        asked.items(), answers(pipeline, asked, options), strict=True
    ):
        if isinstance(answer, Failure):
            failures.append(answer)
            continue
        commits = [_accepted(commit, policy) for commit in answer.commits]
        for commit in commits:
            judged[commit.sha].append(commit)
        if base and not any(question.replaces for question in questions[upstream]):
            overview.append(f"{upstream.name} is new here, so its history was not judged.")
        overview += answer.overview
        failures += answer.failures
        if not (base or answer.failures):
            memory.add(_settled(upstream, listing, own, commits))

    pinned = sum(map(len, questions.values()))
    overview.insert(0, _totals(pinned, len(questions), new.registry - old.registry, bool(base)))
    report = pipeline.report("deps", scope, trusted, [*map(worst, judged.values())])
    remember_pins(pipeline.store, report.findings)
    return replace(report, overview=tuple(overview), failures=tuple(failures))


def _pins_at(repo: Repo, sha: str, policy: Policy) -> Pins:
    return pins_of(repo.objects, read_commit(repo.objects, sha).tree, repo.web_url, policy.exclude)


def _questions(
    old: Sequence[Pin], new: Sequence[Pin]
) -> tuple[dict[Upstream, list[Question]], list[Failure]]:
    """For each repository, its pins that are new in their file, with those that they replace."""
    kept = {(pin, pin.spot.path) for pin in old} & {(pin, pin.spot.path) for pin in new}
    earlier = defaultdict(list)
    for pin in old:
        if upstream := _upstream(pin):
            earlier[upstream.key].append(pin)
    upstreams: dict[str, Upstream] = {}
    questions, failures = defaultdict(list), []
    for pin in (pin for pin in new if (pin, pin.spot.path) not in kept):
        if (upstream := _upstream(pin)) is None:
            place = f"{clip(redact(pin.address), 200)} in {pin.spot.path}:{pin.spot.line}"
            failures.append(Failure(place, "it is no plain address of a repository"))
            continue
        # Best one from the same file, then one that is gone, then the nearest.
        replaces = max(
            earlier[upstream.key],
            key=lambda one: (
                one.spot.path == pin.spot.path,
                (one, one.spot.path) not in kept,
                -abs(one.spot.line - pin.spot.line),
            ),
            default=None,
        )
        is_added = replaces is not None and (replaces, replaces.spot.path) in kept
        question = Question(pin, replaces, is_added)
        questions[upstreams.setdefault(upstream.key, upstream)].append(question)
    return questions, failures


def _with_past(
    question: Question, upstream: Upstream, listing: RemoteRefs, seen: dict[str, str]
) -> Question:
    """An upgrade starts where the old ref was last seen, since an intruder can move that too."""

    def moved_from(pin: Pin) -> str:
        last = seen.get(f"{upstream.key}@{pin.ref}", "")
        return "" if last == listing.tips.get(listing.full_name(pin.ref) or "") else last

    if (old := question.replaces) and moved_from(old):
        old = dataclasses.replace(old, ref=moved_from(old))
    return dataclasses.replace(question, replaces=old, seen=moved_from(question.pin))


def _hidden_branches(questions: Iterable[Question], listing: RemoteRefs) -> Iterator[Question]:
    """Where a tag and a branch share a name, git takes the tag and pip takes the branch."""
    for pin in (question.pin for question in questions):
        if listing.full_name(pin.ref) == TAGS + pin.ref and BRANCHES + pin.ref in listing.tips:
            yield Question(dataclasses.replace(pin, ref=BRANCHES + pin.ref), pin, is_added=True)


def _upstream(pin: Pin) -> Upstream | None:
    try:
        return Upstream.of(pin.address)
    except AuditError:
        return None


def _listings(
    upstreams: list[Upstream], policy: Policy
) -> Iterable[tuple[Upstream, RemoteRefs | AuditError]]:
    listed = list_refs(upstreams[:MOST_REPOSITORIES], policy.config.git_hosts)
    cause = f"a run fetches from {MOST_REPOSITORIES} repositories at most"
    listed += [AuditError(cause, "Check it with `check --repo`.")] * (len(upstreams) - len(listed))
    return zip(upstreams, listed, strict=True)


def _accepted(commit: Judgement, policy: Policy) -> Judgement:
    """With this repository's acceptances, and at the line of its pin."""
    assert commit.pin
    commit = replace(commit, spot=commit.pin.spots[0]) if commit.signals else commit
    return with_signals(commit, (), cover_of_pin(commit.sha, policy.accepted))


def _settled(
    upstream: Upstream,
    listing: RemoteRefs,
    questions: Sequence[Question],
    judged: Sequence[Judgement],
) -> dict[str, str]:
    """Where its refs are now. One that led to a finding is left, so that it is reported again."""
    doubted = {spot for one in judged if one.signals and one.pin for spot in one.pin.spots}
    refs = {question.pin.ref for question in questions}
    refs -= {question.pin.ref for question in questions if question.pin.spot in doubted}
    names = {ref: listing.full_name(ref) for ref in refs}
    return {f"{upstream.key}@{ref}": listing.tips[name] for ref, name in names.items() if name}


def _totals(pins: int, repositories: int, registry: set[tuple[str, str]], is_range: bool) -> str:
    packages = len({name.lower() for name, _ in registry})
    verb = "changed" if is_range else "found"
    text = f"{count(pins, 'pin')} into {count(repositories, 'git repository', 'git repositories')}"
    unchecked = f" Not checked: {count(packages, 'pin')} from package registries."
    return f"{text} {verb}.{unchecked if packages else ''}"
