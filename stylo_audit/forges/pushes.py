"""A record of who pushed what, and the forms in which forges and servers write one."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from stylo_audit.errors import AuditError
from stylo_audit.history.commits import LAST_SECOND

HOOK_LOG = "stylo-audit-pushes.jsonl"
"""In a server's git directory. The pre-receive hook adds a line for each ref of a push."""

_Id = Annotated[str, Meta(pattern=r"\A[0-9a-fA-F]{40}\Z")]
_BOT = re.compile(r"\[bot\]\Z|\A(?:project|group)_\d+_bot")  # GitHub's apps and GitLab's tokens
_SPACE = re.compile(r"\s*")
_FORMS = "Give the JSON list of GitHub's activity endpoint or of GitLab's events, or a hook's log."


class RefUpdate(Struct, frozen=True, array_like=True):
    """One ref of one push. `old` is empty for a new ref, and `new` for a deleted one."""

    time: int
    ref: str
    old: str
    new: str
    pusher: str
    """Empty if the server does not say."""
    is_merge: bool = False
    """The forge merged a pull request, at the pusher's request."""
    is_bot: bool = False


class PushRecord(Struct, frozen=True):
    source: str
    """In words: "GitHub's activity log"."""
    updates: tuple[RefUpdate, ...] = ()
    """Oldest first."""
    gaps: tuple[str, ...] = ()
    """Sentences on what should be in it, and is not."""
    has_failed: bool = False
    """The source did not give all that it has, and the first gap says why."""


class _Actor(Struct):
    login: str = ""
    type: str = ""


class GitHubActivity(Struct):
    """An item of `GET /repos/OWNER/NAME/activity`. The hook's log has the same form."""

    ref: str
    before: _Id
    after: _Id
    timestamp: datetime
    activity_type: str = "push"
    actor: _Actor | None = None

    def update(self) -> RefUpdate:
        actor = self.actor or _Actor()
        return RefUpdate(
            _seconds(self.timestamp),
            self.ref if self.ref.startswith("refs/") else f"refs/heads/{self.ref}",
            "" if self.activity_type == "branch_creation" else _commit(self.before),
            "" if self.activity_type == "branch_deletion" else _commit(self.after),
            actor.login,
            is_merge=self.activity_type in ("pr_merge", "merge_queue_merge"),
            is_bot=actor.type == "Bot" or bool(_BOT.search(actor.login)),
        )


class _PushData(Struct):
    ref_type: str = "branch"
    ref: str | None = None
    commit_from: _Id | None = None
    commit_to: _Id | None = None


class GitLabEvent(Struct):
    """An item of `GET /projects/ID/events?action=pushed`."""

    created_at: datetime
    push_data: _PushData
    author_username: str | None = None

    def update(self) -> RefUpdate:
        """A push of more than three refs is one event, which names no ref."""
        data, pusher = self.push_data, self.author_username or ""
        kind = "tags" if data.ref_type == "tag" else "heads"
        return RefUpdate(
            _seconds(self.created_at),
            f"refs/{kind}/{data.ref}" if data.ref else "",
            _commit(data.commit_from),
            _commit(data.commit_to),
            pusher,
            is_bot=bool(_BOT.search(pusher)),
        )


def in_order(updates: list[RefUpdate]) -> tuple[RefUpdate, ...]:
    """Oldest first. Times are whole seconds, so within one a ref's updates go by their ids."""
    ordered = sorted(dict.fromkeys(updates), key=lambda update: update.time)
    start = 0
    for end in range(1, len(ordered) + 1):
        if end == len(ordered) or ordered[end].time != ordered[start].time:
            if end - start > 1:
                ordered[start:end] = _chained(ordered[start:end])
            start = end
    return tuple(ordered)


def _chained(updates: list[RefUpdate]) -> list[RefUpdate]:
    """Each after the one that it builds on. The rest keep their order."""
    ending_at = {(update.ref, update.new): update for update in updates if update.new}
    done: dict[RefUpdate, None] = {}
    for last in updates:
        chain: dict[RefUpdate, None] = {}
        update: RefUpdate | None = last
        while update and update not in done and update not in chain:
            chain[update] = None
            update = ending_at.get((update.ref, update.old))
        done.update(dict.fromkeys(reversed(chain)))
    return list(done)


def record_in(file: Path, repository: str) -> PushRecord:
    """A repository's record in a file of the user's."""
    records = read_records(file)
    if "" in records:
        return records[""]
    names = [name for name in records if name.casefold() == repository.casefold()]
    if not names:  # one of the two may lack the owner
        short = repository.rpartition("/")[2].casefold()
        near = (name for name in records if "/" not in name or "/" not in repository)
        names = [name for name in near if name.rpartition("/")[2].casefold() == short]
    if len(names) == 1:
        return records[names[0]]
    gap = f"{file.name} has no record of pushes for {repository}."
    return PushRecord(file.name, gaps=(gap,), has_failed=True)


def read_records(file: Path) -> dict[str, PushRecord]:
    try:
        status = file.stat()
        return _read_once(file, (status.st_ino, status.st_size, status.st_ctime_ns))
    except OSError as error:
        raise AuditError(f"cannot read {file}: {error.strerror}", "Check --pushes.") from None


@lru_cache(1)
def _read_once(file: Path, version: object) -> dict[str, PushRecord]:
    """Every repository of a sweep looks in the same file."""
    return parse_records(file.read_bytes(), file.name)


def parse_records(data: bytes, name: str) -> dict[str, PushRecord]:
    """By repository, from a JSON object of lists. A plain list goes under the empty name.

    Lists may follow each other or be nested, as `gh api --paginate` prints its pages.
    """
    try:
        values = list(_values(data.decode(json.detect_encoding(data))))
        is_named = len(values) == 1 and isinstance(values[0], dict)
        is_named = is_named and all(isinstance(value, list) for value in values[0].values())
        lists = values[0] if is_named else {"": values}
        return {
            repository: PushRecord(name, in_order([*map(_update, _flat(items))][::-1]))
            for repository, items in lists.items()
        }
    except (ValueError, RecursionError, OverflowError, msgspec.ValidationError) as error:
        raise AuditError(f"{name} is not a record of pushes: {error}", _FORMS) from None


def parse_hook_log(data: bytes) -> PushRecord:
    """A full disk can leave half a line, which must not cost the others."""
    updates, damaged = [], 0
    decoder = msgspec.json.Decoder(GitHubActivity)
    for line in filter(bytes.strip, data.splitlines()):
        try:
            updates.append(decoder.decode(line).update())
        except (ValueError, msgspec.DecodeError):
            damaged += 1
    gaps = [f"{damaged:,} of the lines in {HOOK_LOG} cannot be read."] if damaged else []
    return PushRecord("the pre-receive hook's log", tuple(updates), tuple(gaps))


def _values(text: str) -> Iterator[Any]:
    decoder, at = json.JSONDecoder(), 0
    while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        value, at = decoder.raw_decode(text, at)
        yield value


def _flat(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for part in value:
            yield from _flat(part)
    else:
        yield value


def _update(item: Any) -> RefUpdate:
    if isinstance(item, dict) and "push_data" in item:
        return msgspec.convert(item, GitLabEvent).update()
    return msgspec.convert(item, GitHubActivity).update()


def _commit(oid: str | None) -> str:
    return oid.lower() if oid and oid.strip("0") else ""


def _seconds(moment: datetime) -> int:
    return min(max(int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()), 0), LAST_SECOND)
