"""The code that a commit adds, as words, with what each word is in its snippet."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from stylo_audit.history.changes import FileChange
from stylo_audit.languages import Language
from stylo_audit.numeric.arrays import Hashes, Ints, Mask, find
from stylo_audit.snippets.code import bare, bound_names, openers
from stylo_audit.snippets.extract import Snippet
from stylo_audit.snippets.names import Words, line_starts


class HostFile(NamedTuple):
    """A file, with the snippets of code that it gains."""

    file: FileChange
    language: Language
    snippets: list[Snippet]


class Insertion(NamedTuple):
    """The snippets of some files, laid end to end."""

    words: Words
    snippets: list[Snippet]
    host_of_snippet: Ints
    snippet_of_line: Ints
    # The rest have an entry for each word.
    line: Ints
    snippet: Ints
    is_literal: Mask
    """It is a number, or is in a comment or a string."""
    is_keyword: Mask
    is_member: Mask
    bound_in_snippet: Mask
    bound_in_file: Mask
    """By any of the file's snippets."""
    bound_in_commit: Mask

    @classmethod
    def of(cls, hosts: Sequence[HostFile]) -> "Insertion":
        snippets = [snippet for host in hosts for snippet in host.snippets]
        host_of_snippet = _owners([len(host.snippets) for host in hosts])
        codes, bound = [], []
        for host in hosts:
            for code in _codes(host):
                codes.append(code)
                bound.append(bound_names(code, host.language))

        words = Words.of("\n".join(snippet.text for snippet in snippets).encode())
        snippet_of_line = _owners([code.count(b"\n") + 1 for code in codes])
        line = line_starts(words.source).searchsorted(words.starts, "right") - 1
        snippet = snippet_of_line[line]
        in_file = _keys(host_of_snippet[snippet], words.hashes)

        names = Words.of(b" ".join(name for own in bound for name in own)).hashes
        binders = _owners([len(own) for own in bound])
        keywords = np.concatenate([i << 32 | _keywords(x.language) for i, x in enumerate(hosts)])
        is_member = words.members()
        return cls(
            words,
            snippets,
            host_of_snippet,
            snippet_of_line,
            line,
            snippet,
            # A blank and a digit both come before any letter.
            is_literal=np.frombuffer(b"\n".join(codes), np.uint8).take(words.starts) <= ord("9"),
            is_keyword=_among(in_file, keywords) & ~is_member,
            is_member=is_member,
            bound_in_snippet=_among(_keys(snippet, words.hashes), _keys(binders, names)),
            bound_in_file=_among(in_file, _keys(host_of_snippet[binders], names)),
            bound_in_commit=_among(words.hashes, names),
        )


def _codes(host: HostFile) -> list[bytes]:
    """Each snippet without its comments and strings, also where it starts inside one."""
    lines = [snippet.line for snippet in host.snippets]
    quotes = openers(host.file.after.encode(), host.language, lines)
    return [
        bare(snippet.text.encode(), host.language, quote)
        for snippet, quote in zip(host.snippets, quotes, strict=True)
    ]


def _owners(counts: list[int]) -> Ints:
    return np.arange(len(counts)).repeat(counts)


def _keys(owners: Ints, hashes: Hashes) -> Ints:
    return owners << 32 | hashes


def _among(wanted: Ints | Hashes, present: Ints | Hashes) -> Mask:
    return find(np.sort(present), wanted) >= 0


@cache
def _keywords(language: Language) -> Ints:
    return Words.of(" ".join(language.keywords).encode()).hashes.astype(np.int64)
