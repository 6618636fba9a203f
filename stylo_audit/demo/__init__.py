"""A small repository of made-up authors, with one forged commit."""

from pathlib import Path

import pygit2

from stylo_audit.demo.history import History
from stylo_audit.demo.personas import ADA, BEN


def build(path: Path) -> str:
    """Make the repository at `path`, and return the id of the forged commit."""
    pygit2.init_repository(str(path), initial_head="main")
    history = History(path)
    history.grow(130)
    forged = history.work(BEN, claimed=ADA)
    history.grow(20)
    history.git.reset(str(history.tip), pygit2.enums.ResetMode.HARD)
    return forged
