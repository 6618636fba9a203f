"""Names that conventions split, mined from repositories, as examples of where words meet."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from pathlib import Path, PurePosixPath

import msgspec
import pygit2

from stylo_audit.encoder.conventions import split_by_convention
from stylo_audit.encoder.splitter import splittable
from stylo_audit.errors import AuditError
from stylo_audit.history.repo import Repo
from stylo_audit.research.corpus import Source

Parts = tuple[str, ...]

MAX_LENGTH = 40
_WORD_REPOSITORIES = 3
_WORD_NAMES = 8
_STRING = rb""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_NAME = rb"|\d\w*|([A-Za-z_]\w*)"
_PYTHON = re.compile(rb"""(?s)\"\"\".*?\"\"\"|'''.*?'''|#[^\n]*|""" + _STRING + _NAME)
_BRACES = re.compile(rb"(?s)/\*.*?\*/|//[^\n]*|`[^`]*`|" + _STRING + _NAME)
_LEXERS = dict.fromkeys((".py", ".pyi", ".pyx", ".pxd"), _PYTHON) | dict.fromkeys(
    (".c", ".h", ".cc", ".cpp", ".hpp", ".cu", ".go", ".java", ".js", ".rs", ".ts", ".tsx"), _BRACES
)
_MINIFIED_LINE = 200


class Mined(msgspec.Struct):
    """Distinct names as space-separated parts, and lower-case words of code and comments."""

    train: list[str]
    test: list[str]
    words: list[str]


@dataclass(frozen=True)
class Dataset:
    train: list[Parts]
    validation: list[Parts]
    test: list[Parts]
    words: list[str]


def mine(sources: Iterable[Source]) -> Mined:
    names: dict[str, set[bytes]] = {"train": set(), "test": set()}
    repositories: Counter[bytes] = Counter()
    for source in sources:
        words: set[bytes] = set()
        for lexer, text in _source_files(source):
            names.get(source.use, set()).update(lexer.findall(text))
            if source.use == "train":
                words.update(text.split())
        words = {word.strip(b".,:;") for word in words}
        repositories.update({word.lower() for word in words if _is_word(word)})
    train, test = (
        sorted({" ".join(run) for name in found for run in letter_runs(name.decode())})
        for found in names.values()
    )
    common = (word for word, count in repositories.items() if count >= _WORD_REPOSITORIES)
    return Mined(train, test, sorted(word.decode() for word in common))


def _is_word(word: bytes) -> bool:
    return word.isalpha() and word[1:].islower() and len(word) <= MAX_LENGTH


def _source_files(source: Source) -> Iterator[tuple[re.Pattern[bytes], bytes]]:
    repo = Repo(source.path)
    trees = [repo.objects[repo.resolve(source.head)].peel(pygit2.Tree)]
    while trees:
        for entry in trees.pop():
            lexer = _LEXERS.get(PurePosixPath(entry.name or "").suffix.lower())
            if isinstance(entry, pygit2.Tree):
                trees.append(entry)
            elif lexer and entry.type_str == "blob" and entry.id in repo.objects.odb:
                text = repo.objects.odb.read(entry.id)[1]
                if len(text) < _MINIFIED_LINE * (text.count(b"\n") + 1):
                    yield lexer, text


def letter_runs(name: str) -> Iterator[Parts]:
    """The parts of a name, cut at its digits: a boundary at a digit needs no model."""
    for letters, group in groupby(split_by_convention(name), str.isalpha):
        run = tuple(group)
        if letters and sum(map(len, run)) <= MAX_LENGTH:
            yield run


def load(path: Path) -> Dataset:
    """Read mined names, and hold out a fifth by a hash of the joined text."""
    try:
        mined = msgspec.json.decode(path.read_bytes(), type=Mined)
    except msgspec.DecodeError as error:
        raise AuditError(
            f"{path} does not hold mined names: {error}",
            "Make it with `stylo-audit research splitter-mine`.",
        ) from error
    names, test = (
        [tuple(n.split()) for n in found if " " in n] for found in (mined.train, mined.test)
    )
    train = [parts for parts in names if not held_out("".join(parts))]
    validation = [parts for parts in names if held_out("".join(parts))]
    if not (train and validation):
        raise AuditError(f"{path} holds too few names", "Mine more `train` repositories.")
    return Dataset(train, validation, test, mined.words)


def held_out(text: str) -> bool:
    return zlib.crc32(text.encode()) % 5 == 0


def boundaries(parts: Parts) -> list[int]:
    """The offsets in the joined text at which a part other than the first starts."""
    return list(accumulate(map(len, parts[:-1])))


def whole_words(data: Dataset) -> list[Parts]:
    """Examples that have no boundary, the commoner words repeated.

    Most parts that the splitter meets are single words, and joined names alone would teach it
    that every input splits. A word that more names spell apart than together is left out.
    """
    together = Counter(part for parts in data.train for part in parts)
    apart = Counter(first + second for parts in data.train for first, second in pairwise(parts))
    frequent = (part for part, count in together.items() if count >= _WORD_NAMES)
    return [
        (word,)
        for word in sorted({*data.words, *frequent})
        if splittable(word) and together[word] >= apart[word]
        for _ in range(2 + together[word].bit_length() // 2)
    ]
