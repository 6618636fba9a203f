"""Fetches a repository that is given by its address. No credential is written to disk."""

import os
import tempfile
from pathlib import Path

from stylo_audit.errors import AuditError
from stylo_audit.history.address import Address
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
    done = run_git(*arguments, config=address.git_config, environment=environment)
    complaint = address.scrub(" ".join(os.fsdecode(done.stderr).split()))
    if "shallow roots are not allowed" in complaint:  # git leaves such refs out, and exits 0
        raise AuditError(
            f"{address.url} is a shallow clone, and profiles need the whole history",
            "Run `git fetch --unshallow` there, or give the address that it was cloned from.",
        )
    if done.returncode:
        cure = "Check the address and your access, or clone it yourself and give the path."
        if "Authentication failed" in complaint:
            cure = (
                "The token or password is wrong or has expired; a GitHub App's lasts an hour. "
                "Run the command again with a new one: it resumes."
            )
        raise AuditError(f"could not clone {address.url}: {complaint}", cure)
    return done.stdout
