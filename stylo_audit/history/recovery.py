"""Fetches commits by id, which a server may keep after no ref holds them."""

from collections.abc import Callable, Sequence

MOST_COMMITS = 2_000
_AT_A_TIME = 200
_MOST_REFUSALS = 40


def recover(oids: Sequence[str], fetch: Callable[[Sequence[str]], bool]) -> None:
    """One id that the server lacks fails a whole fetch, so a batch that fails is halved.

    The first ids are tried first. Whoever calls sees afterwards what is still missing.
    """
    wanted = oids[:MOST_COMMITS]
    batches = [wanted[at : at + _AT_A_TIME] for at in range(0, len(wanted), _AT_A_TIME)][::-1]
    refusals = 0
    while batches and refusals < _MOST_REFUSALS:
        if not fetch(batch := batches.pop()):
            refusals, half = refusals + 1, len(batch) // 2
            batches += [batch[half:], batch[:half]] if half else []
