"""Turn names into the words that the code views read."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain

from stylo_audit.encoder.conventions import split_by_convention
from stylo_audit.encoder.splitter import Splitter

Words = tuple[str, ...]

LONGEST_NAME = 200  # Anything longer is data, and is split by conventions alone.
_REMEMBERED = 100_000


class Memo:
    """Remembers a batched function's result for each text, and starts afresh when full."""

    def __init__(self, compute: Callable[[list[str]], list[Words]], limit: int) -> None:
        self._compute, self._limit = compute, limit
        self._known: dict[str, Words] = {}

    def __call__(self, texts: Iterable[str]) -> dict[str, Words]:
        known, wanted = self._known, dict.fromkeys(texts)
        if missing := [text for text in wanted if text not in known]:
            known.update(zip(missing, self._compute(missing), strict=True))
        if len(known) > self._limit:
            self._known = {}
        return {text: known[text] for text in wanted}


def subtokens(names: Sequence[str]) -> list[Words]:
    """Return the lower-case words of each name, in order. Pass many names at once."""
    words = _name_words(name for name in names if len(name) <= LONGEST_NAME)
    return [words[name] if name in words else split_by_convention(name) for name in names]


def _split_names(names: list[str]) -> list[Words]:
    split = [split_by_convention(name) for name in names]
    words = _part_words(chain.from_iterable(split))
    return [tuple(word for part in parts for word in words[part]) for parts in split]


_splitter = cache(Splitter)
_part_words = Memo(lambda parts: _splitter().split(parts), _REMEMBERED)
_name_words = Memo(_split_names, _REMEMBERED)
