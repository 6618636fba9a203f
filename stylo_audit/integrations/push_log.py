"""The server's log of the pushes that the pre-receive hook let through. An audit reads it."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

from stylo_audit.forges.pushes import HOOK_LOG
from stylo_audit.integrations.sharing import make_folder

# GitLab, Gitea and Forgejo, gitolite, GitHub Enterprise, a web server, and sshd.
PUSHER = (
    "GL_USERNAME", "GITEA_PUSHER_NAME", "GL_USER", "GITHUB_USER_LOGIN", "REMOTE_USER", "USER",
)  # fmt: skip


def append(git_dir: Path, updates: bytes) -> None:
    """`updates` are the `OLD NEW REF` lines that git gives the hook."""
    pusher = next(filter(None, map(os.environ.get, PUSHER)), None)
    is_merge = os.environ.get("GITEA_PR_ID", "0") not in ("", "0")
    shared = {
        "timestamp": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "activity_type": "pr_merge" if is_merge else "push",
        "actor": pusher and {"login": os.fsencode(pusher).decode(errors="replace")},
    }
    # As in `survey.refs`, so that a name that is not UTF-8 is the same in both.
    rows = (line.split(" ") for line in updates.decode(errors="backslashreplace").split("\n"))
    items = ({"before": r[0], "after": r[1], "ref": r[2]} | shared for r in rows if len(r) == 3)
    file = git_dir / HOOK_LOG
    is_new = not file.exists()
    with file.open("ab", buffering=0) as log:  # one write, so that two pushes do not mingle
        log.write("".join(f"{json.dumps(item)}\n" for item in items).encode())
    if is_new:  # whoever may push must be able to add to it
        file.chmod(make_folder(git_dir, git_dir))
