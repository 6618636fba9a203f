"""Fetches a repository that is given by its address. No credential is written to disk."""

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from stylo_audit.errors import AuditError
from stylo_audit.history.address import Address, Limit
from stylo_audit.history.git import run_git


def clone(url: str, target: Path) -> None:
    """Make a bare clone of the default branch. `target` appears only once it is whole."""
    address = Address.parse(url)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        partial = Path(scratch, "clone")
        source = address.url + address.query
        transfer(address, "clone", "-q", "--bare", "--single-branch", "--", source, str(partial))
        run_git("--git-dir", str(partial), "config", "remote.origin.url", address.url)
        partial.rename(target)


def transfer(address: Address, *arguments: str, prompts: bool = True) -> bytes:
    """Run a git command that talks to `address`, and return what it printed."""
    environment = address.environment | ({} if prompts else {"GIT_TERMINAL_PROMPT": "0"})
    config, watch = address.git_config, None
    if address.limit:
        config = [*config, ("http.followRedirects", "false"), ("fetch.unpackLimit", "1")]
        git_dir = Path(arguments[1]) if arguments[0] == "--git-dir" else None
        watch = _watch(address.url, address.limit, git_dir)
    done = run_git(*arguments, config=config, environment=environment, watch=watch)
    if b"shallow roots are not allowed" in done.stderr:  # git leaves such refs out, and exits 0
        raise AuditError(
            f"{address.url} is a shallow clone, and profiles need the whole history",
            "Run `git fetch --unshallow` there, or give the address that it was cloned from.",
        )
    if done.returncode:
        cure = "Check the address and your access, or clone it yourself and give the path."
        if b"Authentication failed" in done.stderr:
            cure = (
                "The token or password is wrong or has expired; a GitHub App's lasts an hour. "
                "Run the command again with a new one: it resumes."
            )
        complaint = address.scrub(" ".join(os.fsdecode(done.stderr).split()))
        raise AuditError(f"could not clone {address.url}: {complaint}", cure)
    return done.stdout


def _watch(url: str, limit: Limit, git_dir: Path | None) -> Callable[[], None]:
    """Raises once a transfer that starts now is past the limit. All that it fetches is one pack."""

    def size() -> int:
        total = 0
        for file in git_dir.glob("objects/pack/*") if git_dir else ():
            with suppress(OSError):  # git renames them
                total += file.stat().st_size
        return total

    deadline, most = time.monotonic() + limit.seconds, size() + limit.size

    def watch() -> None:
        cure = "If you trust it, check it with `check --repo`."
        if time.monotonic() > deadline:
            raise AuditError(f"{url} took over {limit.seconds:g} seconds to fetch", cure)
        if size() > most:
            raise AuditError(f"{url} is larger than {limit.size / 2**20:g} MiB", cure)

    return watch
