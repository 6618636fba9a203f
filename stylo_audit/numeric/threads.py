"""Keeps matrix products on one thread.

Ours are small and many. Further threads spin between them, and fight with the worker processes.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_started_with_one = os.environ.get("OPENBLAS_NUM_THREADS") == "1"
"""As the command line arranges, which spares a hook the search for libraries."""
_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@contextmanager
def one_thread() -> Iterator[None]:
    """Also a decorator. The program that called us gets its own setting back afterwards."""
    global _users
    with _lock:
        if not _users and not _started_with_one:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
