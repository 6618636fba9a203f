"""Turns a leaf into subtoken numbers: by naming convention, then by SentencePiece."""

import io
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache

from stylo_audit.encoder.conventions import split_by_convention

MOST_SUBTOKENS = 8
UNKNOWN = 0
_REMEMBERED = 500_000


def words(leaf: str) -> tuple[str, ...]:
    """An operator, which has no letters or digits, is its own word."""
    leaf = leaf[:100]
    return split_by_convention(leaf)[:MOST_SUBTOKENS] or ("".join(leaf.split())[:4] or "_",)


class PathVocabulary:
    """`data` is a SentencePiece model, or else whole words on a line each."""

    def __init__(self, data: bytes, sentencepiece: bool) -> None:
        self.data = data
        self._encode: Callable[[str], list[int]]
        if sentencepiece:
            from sentencepiece import SentencePieceProcessor

            processor = SentencePieceProcessor(model_proto=data)
            self.size: int = len(processor)
            self._encode = lru_cache(_REMEMBERED)(processor.encode)
        else:
            numbers = {word: i for i, word in enumerate(data.decode().split("\n"), 1)}
            self.size = len(numbers) + 1
            self._encode = lambda word: [numbers.get(word, UNKNOWN)]
        self.encode = lru_cache(_REMEMBERED)(self._subtokens)

    def _subtokens(self, leaf: str) -> tuple[int, ...]:
        return tuple(piece for word in words(leaf) for piece in self._encode(word))[:MOST_SUBTOKENS]


def learn_vocabulary(leaves: Iterable[str], size: int, sentencepiece: bool) -> PathVocabulary:
    """At most `size` entries: fewer if the leaves do not hold that many."""
    counts: Counter[str] = Counter()
    for leaf, count in Counter(leaves).items():
        for word in words(leaf):
            counts[word] += count
    if not sentencepiece:
        common = [word for word, _ in counts.most_common(size - 1)]
        return PathVocabulary("\n".join(common).encode(), sentencepiece=False)
    from sentencepiece import SentencePieceTrainer

    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=(f"{word}\t{count}" for word, count in counts.items()),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=size,
        hard_vocab_limit=False,
        add_dummy_prefix=False,  # the paper drops the mark for a leading space
        bos_id=-1,
        eos_id=-1,
        num_threads=1,
        minloglevel=2,
    )
    return PathVocabulary(model.getvalue(), sentencepiece=True)
