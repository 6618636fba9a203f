"""Code from another project, for planting in a repository's commits."""

import random
import re
import sysconfig
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pygit2

from stylo_audit.history.commits import Commit, Signature, read_commit
from stylo_audit.languages import Language, language_of
from stylo_audit.snippets.code import bare, bound_names
from stylo_audit.snippets.names import Words
from stylo_audit.snippets.vocabulary import Counts, read_source, source_files

_FILES = 200
_COMMITS = 300
_LINES = range(5, 46)
_MOST_FUNCTIONS = 1_500
_SELF_CONTAINED = 0.7  # the share of what is lent
_NOT_OWN = re.compile(r"(?i)vendor|third|deps/|dist/|fixture|\.min\.|test|spec")
_EVERYDAY = 35  # percent of projects
_FREE_NAME = re.compile(rb"(?<![\w.])(?<!::)(?<!->)[A-Za-z_]\w*+(?!=)")
_RECEIVER = re.compile(rb"\b(?:self|cls|this)\b|func \(")
_BLAND = ("Update", "fix typo", "Cleanup", "minor fixes", "Add helper", "Fix build", "tidy up")


class Function(NamedTuple):
    path: str
    text: str
    needs: int
    """Roughly, how many of its project's own names it uses."""


@dataclass(frozen=True)
class Lender:
    functions: dict[Language, list[Function]]
    """Those that need the least come first."""
    commits: list[Commit]
    """Their clocks and messages are an outsider's."""

    @classmethod
    def of_repository(cls, objects: pygit2.Repository, tip: str, common: Counts) -> "Lender":
        """`common` has the percentage of projects that use each name."""
        commits = [read_commit(objects, tip)]
        while commits[-1].parents and len(commits) < _COMMITS:
            commits.append(read_commit(objects, commits[-1].parents[-1]))
        own = [x for x in source_files(objects, commits[0].tree) if not _NOT_OWN.search(x[0])]
        chosen = random.Random(0).sample(own, min(len(own), _FILES))
        files = ((path, read_source(objects, blob)) for path, _, blob in chosen)
        return cls(
            _functions(files, common),
            [commit for commit in commits if len(commit.parents) < 2] or commits,
        )

    @classmethod
    def at_hand(cls, common: Counts) -> "Lender":
        """Python's standard library, and a few samples of the other languages."""
        rng = random.Random(0)
        library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
        paths = [*library[:_FILES], *sorted(Path(__file__).with_name("samples").iterdir())]
        people = [Signature("", "", rng.randrange(2**31), 60 * zone) for zone in range(-8, 10)]
        commits = [Commit("", "", (), who, who, f"{rng.choice(_BLAND)}\n") for who in people]
        return cls(_functions(((path.name, path.read_bytes()) for path in paths), common), commits)

    def lend(self, language: Language, rng: random.Random) -> list[Function]:
        """A function, then the others of its file. Often it needs little of its project, as an
        intruder's would."""
        known = self.functions[language]
        contained = max(sum(not one.needs for one in known), len(known) // 30, 1)
        first = rng.choice(known[:contained] if rng.random() < _SELF_CONTAINED else known)
        others = [one for one in known if one.path == first.path and one is not first]
        return [first, *rng.sample(others, min(len(others), 2))]


def _functions(
    files: Iterable[tuple[str, bytes]], common: Counts
) -> dict[Language, list[Function]]:
    found = defaultdict[Language, list[Function]](list)
    for path, source in files:
        language = language_of(path)
        if language and len(found[language]) < _MOST_FUNCTIONS:
            lines = source.decode(errors="replace").replace("\r", "").split("\n")
            for start, end in language.function_spans(lines):
                if end - start in _LINES:
                    text = "\n".join(lines[start:end])
                    found[language].append(
                        Function(path, textwrap.dedent(text), _needs(text, language, common))
                    )
    return {x: sorted(own, key=lambda one: one.needs) for x, own in found.items() if own}


def _needs(text: str, language: Language, common: Counts) -> int:
    """A method needs its class, and an inner function its surroundings."""
    code = bare(text.encode(), language)
    free = set(_FREE_NAME.findall(code)).difference(bound_names(code, language))
    own = np.count_nonzero(common.look_up(Words.of(b" ".join(free)).hashes) < _EVERYDAY)
    return int(own) + text[0].isspace() + 3 * bool(_RECEIVER.search(code))
