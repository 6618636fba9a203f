"""A record of pushes, set against the commits and the refs of one clone."""

import re
import time
from collections.abc import Collection, Iterable
from functools import cached_property

from msgspec.structs import replace

from stylo_audit.forges.pushes import HOOK_LOG, PushRecord, parse_hook_log
from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.repo import Repo
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.records import Kind, Push, Signal
from stylo_audit.report.words import count, day, listed, ref
from stylo_audit.rules.acceptance import is_reviewed
from stylo_audit.rules.pushers import Delivery, Pushers
from stylo_audit.survey.deliveries import Deliveries
from stylo_audit.survey.moves import Move
from stylo_audit.survey.refs import Graph, Tips, default_branches, peel
from stylo_audit.tuning import RECENT_DAYS

_HEADS, _ORIGIN = "refs/heads/", "refs/remotes/origin/"
_REMOTE = re.compile(r"\Arefs/remotes/[^/]+/")


def hook_log(repo: Repo) -> PushRecord | None:
    """Without the pushes that the server refused after the hook had passed them."""
    try:
        record = parse_hook_log((repo.common_dir / HOOK_LOG).read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        return PushRecord(HOOK_LOG, gaps=(f"{HOOK_LOG} cannot be read: {error.strerror}.",))
    landed = {update.old for update in record.updates} | {""}
    landed.update(peel(repo, {update.new for update in record.updates} - landed))
    return replace(record, updates=tuple(one for one in record.updates if one.new in landed))


def lately(record: PushRecord, since: int | None) -> int:
    """The start of the period, or without one, of the record's last `RECENT_DAYS`."""
    last = min(record.updates[-1].time, int(time.time())) if record.updates else 0
    return since or last - RECENT_DAYS * 86_400


def ids_of(record: PushRecord, since: int = 0) -> list[str]:
    """What the refs held at any time since then, the newest first."""
    updates = (update for update in reversed(record.updates) if update.time >= since)
    return list(dict.fromkeys(oid for one in updates for oid in (one.old, one.new) if oid))


def peeled(repo: Repo, record: PushRecord, since: int | None) -> PushRecord:
    """With commits in place of tags, and a gap for what the clone lacks."""
    commits = peel(repo, ids_of(record))
    updates = tuple(
        replace(one, old=commits.get(one.old) or one.old, new=commits.get(one.new) or one.new)
        for one in record.updates
    )
    gaps = list(record.gaps)
    if lacking := [oid for oid in ids_of(record, lately(record, since)) if oid not in commits]:
        gaps.append(
            f"Not judged: {count(len(lacking), 'commit')} on record that this clone lacks. "
            f"Try `git fetch origin ID` with {listed(lacking, 3)}."
        )
    return replace(record, updates=updates, gaps=tuple(gaps))


class OnRecord:
    """`graph` has all the record's commits that the clone has."""

    def __init__(self, repo: Repo, record: PushRecord, graph: Graph, tips: Tips, tip: str) -> None:
        self._record, self._graph, self._repo = record, graph, repo
        is_clone = repo.work_tree is not None and any(name.startswith(_ORIGIN) for name in tips)
        self._prefix = _ORIGIN if is_clone else _HEADS
        self._updates = [update for update in record.updates if update.ref]
        self._branches = {
            _HEADS + name.removeprefix(self._prefix): sha
            for name, sha in tips.items()
            if name.startswith(self._prefix)
        }
        """The server's branches, under the names that the server has for them."""
        touched = {update.ref for update in self._updates}
        trusted = sorted(name for name, sha in tips.items() if sha == tip and "/tags/" not in name)
        names = (_REMOTE.sub(_HEADS, name) for name in (*sorted(default_branches(repo)), *trusted))
        self._default = next((name for name in names if name in touched), "")
        settled = [sha for name, sha in self._branches.items() if name not in touched]
        self._deliveries = Deliveries(graph, self._updates, self._default, settled)

    def pushes(self, sha: str) -> tuple[Push, ...]:
        updates = self._deliveries.pushes.get(sha, ())
        return tuple(Push(update.pusher, update.time, update.ref) for update in updates)

    @cached_property
    def accounts(self) -> list[str]:
        return sorted({update.pusher.casefold() for update in self._record.updates})

    def pushed_by(self, account: str, since: int) -> set[str]:
        return {
            sha
            for sha in self._deliveries.pushes
            if was_pushed_by(self.pushes(sha), account, since)
        }

    def came_since(self, since: int) -> set[str]:
        """What came to the server, or to its default branch."""
        return {sha for sha, when in self._deliveries.first.items() if when >= since} | {
            sha
            for sha, updates in self._deliveries.pushes.items()
            if any(one.time >= since and one.ref == self._default for one in updates)
        }

    def came_before(self, since: int) -> set[str]:
        times = self._deliveries.first | self._deliveries.earlier
        return {sha for sha, when in times.items() if when < since}

    def moves(self, since: int) -> list[Move]:
        """Under this clone's names for the refs, and without the commits that it lacks."""

        def known(sha: str) -> str:
            return sha if sha in self._graph.parents else ""

        return [
            Move(one.time, self._local(one.ref), known(one.old), known(one.new), one.pusher)
            for one in self._updates
            if one.time >= since
        ]

    def deletions(self, since: int) -> list[Move]:
        deleted = (one for one in self._updates if one.time >= since and one.old and not one.new)
        return [Move(one.time, self._local(one.ref), one.old, "", one.pusher) for one in deleted]

    def signals(self, pipeline: Pipeline, tip: str) -> dict[str, list[Signal]]:
        """It reads the headers of the commits on record, and scores none."""
        policy, objects = pipeline.policy(tip), self._repo.objects

        def is_accepted(commit: Commit) -> bool:
            accepted = policy.accepted
            return bool(accepted) and is_reviewed(objects, commit, accepted, Kind.IDENTITY)

        pushers = Pushers(pipeline.trust.timeline(tip, policy), is_accepted)
        found: dict[str, list[Signal]] = {}
        for update, *groups in self._deliveries.brought:
            direct, merged = ([read_commit(objects, sha) for sha in shas] for shas in groups)
            signals = pushers.learn(Delivery(update, direct, merged))
            found |= {sha: [signal] for sha, signal in signals.items()}
        return found

    def summary(self, judged: Collection[str]) -> list[str]:
        """What the record covers."""
        updates, source = self._record.updates, self._record.source
        if not updates:
            return []
        text = f"Pushers are from {source}: {count(len(updates), 'push', 'pushes')} from "
        text += f"{day(updates[0].time)} to {day(updates[-1].time)}"
        if not any(update.ref.startswith("refs/tags/") for update in updates):
            text += ", none of a tag"
        if unknown := sum(not any(p.pusher for p in self.pushes(sha)) for sha in judged):
            text += f". It does not say who pushed {unknown:,} of the commits here"
        return [f"{text}."]

    def gaps(self, since: int | None, arrived: Iterable[str]) -> list[str]:
        """What shows that the record is not whole. `arrived` are the commits of the period."""
        record, gaps = self._record, list(self._record.gaps)
        if not record.updates:
            return gaps or [f"There is no push in {record.source}, so who pushed is not known."]
        period = [update for update in record.updates if update.time >= (since or 0)]
        if bulk := [update.pusher for update in period if not update.ref]:
            gaps.append(
                f"The record names no ref or commit for {count(len(bulk), 'push', 'pushes')} of "
                f"many refs at once, by {listed(sorted(set(bulk)), 5)}."
            )
        if broken := self._broken(since or 0):
            gaps.append(
                f"The record does not account for every move of {listed(map(ref, broken), 5)}. "
                "It lacks pushes, or it and this clone are from different times."
            )
        elif since is not None:
            on_server = self._graph.reach(self._branches.values())
            if unknown := sum(sha in on_server and not self.pushes(sha) for sha in arrived):
                gaps.append(f"No push is on record for {count(unknown, 'commit')} of the period.")
        return gaps

    def _broken(self, since: int) -> list[str]:
        """The branches whose updates do not lead from one to the next, and to their tips."""
        at: dict[str, str] = {}
        broken, lively = set(), set()
        for update in self._updates:
            if update.time >= since:
                lively.add(update.ref)
                if at.get(update.ref, update.old) != update.old:
                    broken.add(update.ref)
            at[update.ref] = update.new
        for name in lively.union(self._branches).intersection(at):
            if at[name] != self._branches.get(name, ""):
                broken.add(name)
        return sorted(name for name in broken if name.startswith(_HEADS))

    def _local(self, name: str) -> str:
        return self._prefix + name.removeprefix(_HEADS) if name.startswith(_HEADS) else name


def was_pushed_by(pushes: Iterable[Push], account: str, since: int | None) -> bool:
    wanted = account.casefold()
    return any(push.pusher.casefold() == wanted and push.at >= (since or 0) for push in pushes)
