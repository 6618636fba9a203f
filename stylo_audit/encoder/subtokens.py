"""Turn names into the words that the code views read."""

from collections.abc import Sequence

from stylo_audit.encoder.conventions import split_by_convention


def subtokens(names: Sequence[str]) -> list[tuple[str, ...]]:
    """Return the lower-case words of each name, in order."""
    return [split_by_convention(name) for name in names]
