"""Makes up the record of pushes that a history could have had, and tries forgeries against it.

Git does not say who pushed, so the record is a guess. No commit is scored.
"""

from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from stylo_audit.forges.pushes import RefUpdate
from stylo_audit.history.changes import read_text
from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.forges import is_forge, login_of
from stylo_audit.history.repo import Repo
from stylo_audit.profiles.store import Store
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.research.corpus import Source
from stylo_audit.rules.pushers import Delivery, Pushers
from stylo_audit.settings.config import Policy

WARM_UP = 100
"""Pushes before the first forgery. Honest commits count from the start."""
_ACTIVE = 300  # commits, among whose authors a forger picks a name
_DIRECT = 10  # commits of one's own on the spine, which show the right to push


def measure(source: Source, pushes: int) -> Counter[str]:
    """Counts honest commits, forgeries, and those of each that are flagged."""
    repo, rng, counts = Repo(source.path), Random(source.name), Counter[str]()
    tip = repo.resolve(source.head)
    with TemporaryDirectory() as cache:
        store = Store.open(repo.common_dir, Path(cache))
        policy = Policy(mailmap=read_text(repo.objects, tip, ".mailmap"))
        timeline = Timeline.load(repo.objects, store, tip, policy)
    rule = Pushers(timeline, lambda commit: False)
    recent: deque[Commit] = deque(maxlen=_ACTIVE)
    for number, (push, pusher) in enumerate(_deliveries(repo, timeline, pushes, rng)):
        (commit,) = push.direct
        position = timeline.lineage.position(commit.sha) or 0

        def is_regular(person: int, position: int = position) -> bool:
            return person >= 0 and timeline.regular_since(person) <= position

        if number >= WARM_UP and is_regular(pusher) and not push.update.is_bot:
            authors = ((timeline.person_of(one.author.identity), one.author) for one in recent)
            victims = {p: line for p, line in authors if p != pusher and is_regular(p)}
            if people := [line for line in victims.values() if "[bot]" not in line.name]:
                name = rng.choice(people)
                forged = replace(commit, author=name, committer=name, parents=commit.parents[:1])
                update = replace(push.update, is_merge=False)
                counts["forged"] += 1
                counts["forged flagged"] += bool(rule.signals(Delivery(update, [forged])))
        counts["honest"] += 1 + len(push.merged)
        counts["honest flagged"] += len(rule.learn(push))
        recent.extend([*push.merged, commit])
    return counts


def _deliveries(
    repo: Repo, timeline: Timeline, pushes: int, rng: Random
) -> Iterator[tuple[Delivery, int]]:
    """One push for each of the spine's last commits, with the person who made it.

    - What a forge committed is a merged pull request. A merge's author merged it, and for a
      squash, one of the latest maintainers.
    - Any other commit is pushed by its committer, if they show the right to: they merge, or commit
      others' work, or have many commits on the spine.
    - The rest is fast-forwarded, as it is, by one of the latest maintainers.
    """
    lineage = timeline.lineage
    positions = lineage.spine[-pushes:].tolist()
    spine = [read_commit(repo.objects, lineage.sha(position)) for position in positions]
    maintainers = _maintainers(spine, timeline)
    people = zip(timeline.persons, lineage.identities, strict=True)
    logins: dict[int | str, str] = {
        person: login for person, (_, email) in people if (login := login_of(email))
    }
    latest = deque([*maintainers][:1], maxlen=20)
    for position, commit in zip(positions, spine, strict=True):
        by_forge = is_forge(commit.committer.email)
        line = commit.author if by_forge else commit.committer
        person = timeline.person_of(line.identity)
        key = person if person >= 0 else line.email
        if key in maintainers:
            latest.append(key)
        elif latest:
            key = rng.choice(latest)
        login = logins.get(key, f"u{key}")
        is_bot = login.endswith("[bot]")
        update = RefUpdate(position, "refs/heads/main", "", commit.sha, login, by_forge, is_bot)
        side = timeline.shas(range(lineage.landing_start(position), position))
        merged = [read_commit(repo.objects, sha) for sha in side]
        yield Delivery(update, [commit], merged), key if isinstance(key, int) else -1


def _maintainers(spine: list[Commit], timeline: Timeline) -> dict[int | str, None]:
    """People, or the e-mails of committers who never author anything, in order of appearance."""
    found: dict[int | str, None] = {}
    own = Counter[int | str]()
    for commit in spine:
        by_forge = is_forge(commit.committer.email)
        line = commit.author if by_forge else commit.committer
        person = timeline.person_of(line.identity)
        key = person if person >= 0 else line.email
        own[key] += 1
        serves = person != timeline.person_of(commit.author.identity)
        if serves or len(commit.parents) > 1 or own[key] >= _DIRECT:
            found[key] = None
    return found
