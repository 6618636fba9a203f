"""The code that commits add, as words, with what each word is in its snippet."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from stylo_audit.history.changes import FileChange
from stylo_audit.languages import Language
from stylo_audit.numeric.arrays import Hashes, Ints, Mask, find, joined
from stylo_audit.snippets.code import bare, bound_names, openers
from stylo_audit.snippets.extract import Snippet
from stylo_audit.snippets.names import Words, line_starts

_GAP = b"\n\n"  # as wide as a word's shape reaches, so no snippet shows in the next one's


class HostFile(NamedTuple):
    """A file, with the snippets of code that it gains."""

    file: FileChange
    language: Language
    snippets: list[Snippet]


class Addition(NamedTuple):
    """The code of one commit."""

    hosts: list[HostFile]
    told: bytes
    """Its paths, and its text that is no code."""
    library: set[str]
    """The paths of any library that it adds."""


class Insertion(NamedTuple):
    """The snippets of some commits, laid end to end. One at a time would take twice as long."""

    words: Words
    snippets: list[Snippet]
    host_of_snippet: Ints
    commit_of_snippet: Ints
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
    def of(cls, commits: Sequence[Addition]) -> "Insertion":
        hosts = [host for commit in commits for host in commit.hosts]
        snippets = [snippet for host in hosts for snippet in host.snippets]
        host_of_snippet = _owners([len(host.snippets) for host in hosts])
        commit_of_snippet = _owners([len(commit.hosts) for commit in commits])[host_of_snippet]
        codes, bound = [], []
        for host in hosts:
            for code in _codes(host):
                codes.append(code + _GAP)
                bound.append(bound_names(code, host.language))

        words = Words.of(b"".join(snippet.text.encode() + _GAP for snippet in snippets))
        snippet_of_line = _owners([code.count(b"\n") for code in codes])
        line = line_starts(words.source).searchsorted(words.starts, "right") - 1
        snippet = snippet_of_line[line]

        names = Words.of(b" ".join(name for own in bound for name in own)).hashes
        binders = _owners([len(own) for own in bound])

        def bound_in(scope_of_snippet: Ints) -> Mask:
            present = np.sort(joined(scope_of_snippet[binders], names))
            return find(present, joined(scope_of_snippet[snippet], words.hashes)) >= 0

        is_member, is_keyword = words.members(), np.zeros(len(line), bool)
        for language in {host.language for host in hosts}:
            uses_it = np.array([one.language == language for one in snippets])
            is_keyword |= uses_it[snippet] & (find(_keywords(language), words.hashes) >= 0)
        return cls(
            words,
            snippets,
            host_of_snippet,
            commit_of_snippet,
            snippet_of_line,
            line,
            snippet,
            # A blank and a digit both come before any letter.
            is_literal=np.frombuffer(b"".join(codes), np.uint8).take(words.starts) <= ord("9"),
            is_keyword=is_keyword & ~is_member,
            is_member=is_member,
            bound_in_snippet=bound_in(np.arange(len(snippets))),
            bound_in_file=bound_in(host_of_snippet),
            bound_in_commit=bound_in(commit_of_snippet),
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


@cache
def _keywords(language: Language) -> Hashes:
    return np.sort(Words.of(" ".join(language.keywords).encode()).hashes)
