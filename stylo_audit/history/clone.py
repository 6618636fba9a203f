"""Fetches a repository that is given by its address."""

import re
import tempfile
from pathlib import Path

from stylo_audit.errors import AuditError
from stylo_audit.history.repo import run_git


def is_url(location: str) -> bool:
    return re.match(r"(https?|ssh|git|file)://|[\w.-]+@[\w.-]+:", location) is not None


def clone(url: str, target: Path) -> None:
    """Make a bare clone of the default branch. `target` appears only once it is whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        partial = Path(scratch, "clone")
        done = run_git("clone", "--quiet", "--bare", "--single-branch", "--", url, str(partial))
        if done.returncode:
            cause = f"could not clone {url}: {done.stderr.decode(errors='replace').strip()}"
            raise AuditError(
                re.sub(r"://[^/\s]*@", "://", cause),
                "Check the address and your access, or clone it yourself and give the path.",
            )
        partial.rename(target)
