"""Keeps a bare copy of a remote repository's branches and tags, and updates it."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from stylo_audit.errors import AuditError, redact
from stylo_audit.files import locked
from stylo_audit.history.address import Address
from stylo_audit.history.clone import transfer
from stylo_audit.history.git import run_git
from stylo_audit.history.recovery import recover
from stylo_audit.profiles import folders

Takes = Callable[[str], bool]
"""Whether a ref is wanted."""

_REFSPECS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_DETACHED = "refs/stylo-audit/head"
_QUIET = ("-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
_SETTINGS = {
    "gc.pruneExpire": "never",  # what a ref held before it was rewritten is evidence
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",  # nothing may go on once the lock is let go
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "300",
}
_REFS_IN_FILES = {"GIT_DEFAULT_REF_FORMAT": "files"}  # any git can read those
_LEFTOVERS = (
    "*.lock",
    "packed-refs.new",
    "refs/**/*.lock",
    "objects/*.lock",
    "objects/info/**/*.lock",
    "objects/pack/*.lock",
    "objects/pack/*.keep",
    "objects/pack/tmp_*",
    "objects/pack/.tmp-*",
)
_CLASH = re.compile(r"cannot (lock|update) (the )?ref|fetching ref \S+ failed|\.lock\b")
_LONGEST_FETCH = 6 * 3_600
"""How many seconds to wait for another run that is fetching into the same mirror."""


def cache_folder(chosen: Path | None) -> Path:
    """An address has no git directory to keep things in, so the user's cache stands in."""
    import platformdirs

    given = chosen or os.environ.get("STYLO_AUDIT_CACHE")
    return Path(given) if given else platformdirs.user_cache_path("stylo-audit")


def update(address: Address, cache: Path, *, prompts: bool, others: Takes | None = None) -> Path:
    """The mirror's path, once its branches, its tags and the `others` are as the remote's."""
    root = folders.shared_root(cache)
    assert root is not None
    folder = folders.claim(root / folders.folder_name(redact(address.url)) / folders.MIRROR)
    folders.first_use_today(folder)
    with suppress(OSError):
        folder.chmod(0o700)  # it may hold private code
    names = re.findall(r"\w[\w.-]*", address.url.rstrip("/").removesuffix(".git"))
    mirror = folder / f"{names[-1][:100]}.git"
    seal = folder / "seal"
    with locked(folder / "lock", seconds=_LONGEST_FETCH):
        if not (seal.is_file() and seal.read_bytes() == _state(mirror)):
            _remove_leftovers(mirror)
            if not _is_sound(mirror):
                _create(mirror, address)
        _fetch_patiently(mirror, address, prompts, others)
        seal.write_bytes(_state(mirror))
    return mirror


def fetch_by_id(mirror: Path, address: Address, oids: Sequence[str]) -> None:
    """As many of these commits as the remote still has."""

    def fetch(batch: Sequence[str]) -> bool:
        command = ("--git-dir", str(mirror), "fetch", *_QUIET, "--", address.url + address.query)
        try:
            transfer(address, *command, *batch, prompts=False)
        except AuditError:
            return False
        return True

    with locked(mirror.with_name("lock"), seconds=_LONGEST_FETCH):
        recover(oids, fetch)
        mirror.with_name("seal").write_bytes(_state(mirror))


def _state(mirror: Path) -> bytes:
    """A digest of its files' names, sizes and times. A kill or damage since a fetch changes it."""
    digest = hashlib.sha256()
    for file in sorted(mirror.rglob("*")):
        with suppress(OSError):  # the git of a run that was killed may still be at work
            if file.is_file():
                status = file.stat()
                digest.update(b"%b %d %d\n" % (bytes(file), status.st_size, status.st_mtime))
    return digest.digest()


def _remove_leftovers(mirror: Path) -> None:
    """Only the holder of the lock writes here, so these are from a git that was killed."""
    for pattern in _LEFTOVERS:
        for file in mirror.glob(pattern):
            with suppress(OSError):
                file.unlink()


def _is_sound(mirror: Path) -> bool:
    """Whether git can open it, and it has all that its refs lead to."""
    here = ("--git-dir", str(mirror))
    if run_git(*here, "rev-parse", "--show-object-format").stdout.strip() != b"sha1":
        return False
    return run_git(*here, "rev-list", "--quiet", "--objects", "--all").returncode == 0


def _create(mirror: Path, address: Address) -> None:
    """An empty mirror, in place of any old one. It gets its name only once it is whole."""
    partial = mirror.with_name("partial")
    shutil.rmtree(partial, ignore_errors=True)
    if mirror.exists():
        shutil.rmtree(mirror.rename(partial))
    init = ("init", "-q", "--bare", "--template=", "--object-format=sha1")
    settings = _SETTINGS | {"remote.origin.url": address.url}
    for command in (init, *(("config", *setting) for setting in settings.items())):
        done = run_git("--git-dir", str(partial), *command, environment=_REFS_IN_FILES)
        if done.returncode:
            raise AuditError(
                f"could not make a mirror in {mirror.parent}: {os.fsdecode(done.stderr).strip()}",
                "Check the permissions and the free disk space.",
            )
    partial.rename(mirror)


def _fetch_patiently(mirror: Path, address: Address, prompts: bool, others: Takes | None) -> None:
    """The git of a run that was killed can outlive it, and get to a ref first."""
    for pause in (1, 4, 16):
        try:
            return _fetch(mirror, address, prompts, others)
        except AuditError as error:
            if not _CLASH.search(error.cause):
                raise
        time.sleep(pause)
    return _fetch(mirror, address, prompts, others)


def _fetch(mirror: Path, address: Address, prompts: bool, others: Takes | None) -> None:
    here, url = ("--git-dir", str(mirror)), address.url + address.query
    head = transfer(address, *here, "ls-remote", "--symref", "--", url, "HEAD", prompts=prompts)
    options, refspecs = (*_QUIET, "--prune"), set(_REFSPECS)
    if others:
        listing = transfer(address, *here, "ls-remote", "--refs", "--", url, prompts=prompts)
        kept = run_git(*here, "for-each-ref", "--format=%(refname)").stdout  # these may be gone
        # Split as bytes, since a ref's name may have white space other than ASCII's.
        remote = set(map(os.fsdecode, listing.split()[1::2]))
        known = remote.union(map(os.fsdecode, kept.split())) - {_DETACHED}
        names = filter(others, known)
        refspecs.update(_family(ref) for ref in names if ref.count("/") > 1 or ref in remote)
    if branch := re.search(rb"^ref: (refs/heads/\S+)\tHEAD$", head, re.MULTILINE):
        transfer(address, *here, "fetch", *options, "--", url, *sorted(refspecs), prompts=prompts)
        run_git(*here, "symbolic-ref", "HEAD", os.fsdecode(branch[1]))
    else:  # HEAD is detached, or there is none
        detached = [f"+HEAD:{_DETACHED}"] if head else []
        transfer(address, *here, "fetch", *options, "--", url, *sorted(refspecs), *detached,
                 prompts=prompts)  # fmt: skip
        if detached:
            run_git(*here, "symbolic-ref", "HEAD", _DETACHED)


def _family(ref: str) -> str:
    """The refspec for a ref and its like, such as all of `refs/pull/`."""
    _, kind, *rest = ref.split("/")
    pattern = f"refs/{kind}/*" if rest else ref
    return f"+{pattern}:{pattern}"
