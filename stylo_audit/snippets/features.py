"""The features of added code: how freely each was chosen, and where else the commit has it."""

from collections.abc import Sequence
from enum import IntEnum, IntFlag, auto
from typing import NamedTuple

import numpy as np

from stylo_audit.numeric.arrays import Array, Hashes, Ints, Mask, find, joined
from stylo_audit.snippets import surroundings
from stylo_audit.snippets.added import Addition, Insertion
from stylo_audit.snippets.names import names_by_text, stems


class FeatureFamily(IntEnum):
    """Up to `STEM`, a feature cannot be changed without changing what the code does."""

    FREE = 0
    """A name that the code reads and does not bind, or a module that it loads."""
    MEMBER = auto()
    """An attribute, a method or a field."""
    DOTTED = auto()
    """A member with its owner, as in `os.path`."""
    PAIR = auto()
    """Any other two such names or keywords in a row, as in `raise KeyError`."""
    KEYWORD = auto()
    STEM = auto()
    """A part of a free name or of a member."""
    NEW = auto()
    """A name that another snippet of the commit brings in."""
    CHOSEN = auto()
    """A name that the code binds, and so could spell in any way."""
    PHRASE = auto()
    """Two words in a row, of which one was chosen."""
    CHOSEN_STEM = auto()
    PROSE = auto()
    """The stem of a word in a comment or a string."""
    SHAPE = auto()
    """The spaces and punctuation around two words."""
    IGNORED = auto()


class Seen(IntFlag):
    """Where else a feature is."""

    NEAR = auto()
    """In the file before the change, within a few lines."""
    FILE = auto()
    TOUCHED = auto()
    """In any file that gains code, before the change."""
    COMMIT = auto()
    """In the code of another snippet, which did not choose it."""
    ANCHORED = auto()
    """The same, where that snippet is itself at home. A `NEW` name is bound by such a snippet."""
    MENTIONED = auto()
    """Anywhere in another snippet, be it code or prose, or in a path."""


class Features(NamedTuple):
    """An entry for each time that a feature occurs. The words themselves come first."""

    hashes: Hashes
    families: Array
    seen: Array
    words: Ints
    """The word that each is from."""

    @classmethod
    def of(cls, added: Insertion, commits: Sequence[Addition]) -> "Features":
        words, count = added.words, len(added.line)
        in_code = ~added.is_literal
        (firsts,) = (in_code[:-1] & in_code[1:] & (added.line[:-1] == added.line[1:])).nonzero()
        stem_starts, stem_hashes = stems(words.source)
        stemmed = words.starts.searchsorted(stem_starts, "right") - 1
        parts = words.hashes, words.pairs()[firsts], words.shapes()[firsts], stem_hashes
        hashes = np.concatenate(parts)
        sources = np.concatenate([np.arange(count), firsts, firsts, stemmed])
        snippets = added.snippet[sources]
        keys = joined(added.commit_of_snippet[snippets], hashes)
        order = keys.argsort()  # a search for sorted keys is several times as quick
        ranked = keys[order]
        old = surroundings.look_up(commits, ranked, snippets[order])
        is_told = find(names_by_text([commit.told for commit in commits]), ranked) >= 0
        kinds = np.diff(ranked, prepend=ranked[:1]).astype(bool).cumsum(dtype=np.int64)
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        near, file, touched = (found[place] for found in old)

        roles = _roles(added, touched[:count])
        families = np.concatenate([
            roles,
            _pair_families(roles[firsts], roles[firsts + 1]),
            np.full(len(firsts), FeatureFamily.SHAPE),
            _STEM_FAMILIES[roles[stemmed]],
        ]).astype(np.uint8)  # fmt: skip
        # Anyone who can plant a function can plant a call to it, so a call must offer nothing.
        is_call = ((roles == FeatureFamily.NEW) & words.calls())[sources]
        commit, anchored, mentioned = _in_other_snippets(
            kinds[place], families, snippets, touched, is_call
        )
        flags = near, file, touched, commit, anchored, mentioned | is_told[place]
        seen = np.packbits(flags, axis=0, bitorder="little")[0]  # in the order of `Seen`
        return cls(hashes, families, seen, sources)


_STEM_FAMILIES = np.full(len(FeatureFamily), FeatureFamily.CHOSEN_STEM)
_STEM_FAMILIES[[FeatureFamily.FREE, FeatureFamily.MEMBER]] = FeatureFamily.STEM
_STEM_FAMILIES[FeatureFamily.KEYWORD] = FeatureFamily.IGNORED
_STEM_FAMILIES[FeatureFamily.IGNORED] = FeatureFamily.PROSE


def _roles(added: Insertion, is_old: Mask) -> Array:
    """The family of each word. A later rule overrides an earlier one."""
    roles = np.where(added.is_member, FeatureFamily.MEMBER, FeatureFamily.FREE)
    roles[added.bound_in_file & ~added.is_member] = FeatureFamily.CHOSEN
    roles[added.bound_in_commit & ~is_old] = FeatureFamily.NEW
    roles[added.bound_in_snippet & ~added.is_member] = FeatureFamily.CHOSEN
    roles[added.is_keyword] = FeatureFamily.KEYWORD
    roles[added.is_literal] = FeatureFamily.IGNORED  # only its stems count
    return roles


def _pair_families(first: Array, second: Array) -> Array:
    fixed = np.where(second == FeatureFamily.MEMBER, FeatureFamily.DOTTED, FeatureFamily.PAIR)
    return np.where(np.maximum(first, second) < FeatureFamily.NEW, fixed, FeatureFamily.PHRASE)


def _in_other_snippets(
    kind: Ints, families: Array, snippets: Ints, is_old: Mask, is_call: Mask
) -> tuple[Mask, Mask, Mask]:
    """The last three flags of `Seen`. A snippet is at home if most of its names are old.

    `kind` numbers the distinct features of each commit.
    """
    count = int(snippets.max(initial=0)) + 1
    is_name = families <= FeatureFamily.MEMBER
    names, old_names = (np.bincount(snippets, x, count) for x in (is_name, is_name & is_old))
    at_home = (old_names >= np.maximum(names / 2, 2))[snippets]

    def offered_by_another(offers: Mask) -> Mask:
        first, last = np.full(len(kind), count), np.full(len(kind), -1)
        which, offerers = kind[offers], snippets[offers]
        np.minimum.at(first, which, offerers)
        np.maximum.at(last, which, offerers)
        return (first[kind] < snippets) | (last[kind] > snippets)

    is_fixed = families < FeatureFamily.NEW
    anchored = np.where(
        families == FeatureFamily.NEW,
        offered_by_another(at_home & (families == FeatureFamily.CHOSEN)),
        offered_by_another(at_home & is_fixed),
    )
    return offered_by_another(is_fixed), anchored, offered_by_another(~is_call)
