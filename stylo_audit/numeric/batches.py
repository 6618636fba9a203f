"""Groups items of unequal size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def in_batches(
    items: Iterable[Item], size: Callable[[Item], int], full: int
) -> Iterator[list[Item]]:
    """A batch ends with the item that makes it full."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) >= full:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
