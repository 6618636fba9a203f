"""Where refs used to point, from reflogs and from earlier audits."""

import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from stylo_audit.files import locked, replacing
from stylo_audit.history.commits import LAST_SECOND
from stylo_audit.history.repo import Repo
from stylo_audit.profiles import folders
from stylo_audit.survey.refs import Tips, peel

Find = Callable[[str], str | None]
"""Fetches a commit by its id, and returns the id if that worked."""

ONE_BY_ONE = 100
"""The most commits of deleted refs to ask a `Find` for. Each takes a fetch."""
REMEMBERED = 90 * 86_400
"""As long as git keeps a reflog."""
_LOG_ENTRY = re.compile(rb"^([0-9a-f]{40}) [0-9a-f]{40} [^>\n]*> (\d{1,12}) ", re.MULTILINE)


class Move(Struct, frozen=True, array_like=True, omit_defaults=True):
    time: int
    """When it happened, or was noticed."""
    ref: str
    old: str
    """Empty for a new ref."""
    new: str = ""
    pusher: str = ""
    """Only a record of pushes gives `new` and `pusher`."""


class _Memory(Struct):
    tips: Tips
    moves: list[Move]


def past_of(
    repo: Repo, tips: Tips, cache: Path | None, find: Find | None, remember: bool = True
) -> tuple[list[Move], list[str], list[str]]:
    """The moves from commits that are at hand, oldest first; the refs with other moves; and notes
    on what the memory has lost. Without `remember`, nothing is written.
    """
    root = folders.shared_root(cache)
    # Clones of one origin may share a folder but not their refs, unless each is brand new.
    own = f"-{folders.folder_name(str(repo.common_dir))}" if root and not find else ""
    path = folders.home_of(repo.common_dir, root) / f"refs{own}.json"
    seen, notes = _remembered(repo, path, tips, remember)
    moves = sorted([*_logged(repo, tips), *seen], key=lambda move: move.time)
    commits = peel(repo, (move.old for move in moves if move.old)) | {"": ""}
    if find:
        lacking = [move for move in reversed(seen) if move.old not in commits]
        deleted = [move for move in lacking if move.ref not in tips][:ONE_BY_ONE]
        wanted = {move.old for move in lacking if move.ref in tips} | {m.old for m in deleted}
        commits |= peel(repo, filter(None, map(find, sorted(wanted))))
    lost = sorted(
        {
            move.ref
            for move in seen
            if move.old not in commits and (move.ref in tips or is_shared(repo, move.ref))
        }
    )
    at_hand = [replace(m, old=sha) for m in moves if (sha := commits.get(m.old)) is not None]
    return at_hand, lost, notes


def is_shared(repo: Repo, ref: str) -> bool:
    """Whether others could see a ref. The branches of a work tree are its owner's drafts."""
    return repo.work_tree is None or not ref.startswith("refs/heads/")


def logged_object(repo: Repo, ref: str, commit: str) -> str:
    """What a ref named when it led to `commit`: an annotated tag has an id of its own."""
    named = peel(repo, (move.old for move in _logged(repo, [ref])))
    return next((oid for oid, sha in named.items() if sha == commit), "")


def _logged(repo: Repo, refs: Iterable[str]) -> list[Move]:
    """Read from the files, since `git reflog` leaves out what the first entry replaced."""
    moves = []
    for ref in refs:
        with suppress(OSError):
            entries = _LOG_ENTRY.findall((repo.common_dir / "logs" / ref).read_bytes())
            moves += [
                Move(min(int(when), LAST_SECOND), ref, old.decode())
                for old, when in entries
                if old.strip(b"0")
            ]
    return moves


def _remembered(repo: Repo, path: Path, tips: Tips, remember: bool) -> tuple[list[Move], list[str]]:
    """What has changed from one audit to the next, up to `tips`, which `path` then keeps."""
    last, notes = _read(path)
    memory = _updated(repo, last, tips)
    if not remember or memory == last:
        return memory.moves, notes
    try:
        with locked(path.with_suffix(".lock")):
            last, notes = _read(path)  # another audit may have added to it meanwhile
            memory = _updated(repo, last, tips)
            if notes:
                path.replace(path.with_suffix(".damaged"))
            with replacing(path) as draft:
                draft.write_bytes(msgspec.json.encode(memory))
    except OSError as error:
        if last:  # a read-only repository never had a memory, and its report stays the same
            notes.append(
                f"Where refs point now could not be saved ({error.strerror}), so the next audit "
                "will compare them with an older state."
            )
    return memory.moves, notes


def _read(path: Path) -> tuple[_Memory | None, list[str]]:
    """With a note if there is a memory that cannot be read."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Memory), []
    except (FileNotFoundError, NotADirectoryError):
        return None, []
    except (OSError, ValueError, msgspec.DecodeError):
        return None, [
            "The memory of where refs pointed cannot be read, so moved tags and rewritten "
            "branches since the last audit show only where a reflog has them."
        ]


def _updated(repo: Repo, last: _Memory | None, tips: Tips) -> _Memory:
    if last is None:
        return _Memory(tips, [])
    now = int(time.time())
    differing = sorted({ref for ref, _ in last.tips.items() ^ tips.items()})
    # An audit that began later may have saved newer tips than these. Those did not move back.
    present = peel(repo, differing)
    changed = [ref for ref in differing if present.get(ref, "") != last.tips.get(ref)]
    newest = last.tips | {ref: tips.get(ref, "") for ref in changed}
    moves = [move for move in last.moves if move.time > now - REMEMBERED]
    moves += [Move(now, ref, last.tips.get(ref, "")) for ref in changed]
    return _Memory({ref: sha for ref, sha in newest.items() if sha}, moves)
