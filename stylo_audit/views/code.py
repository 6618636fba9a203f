"""The code view: how the added lines are written."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from zlib import crc32

import numpy as np

from stylo_audit.compare import similarity
from stylo_audit.compare.comparison import Comparison, Measures
from stylo_audit.compare.reference import Space, Term
from stylo_audit.encoder.features import FAMILY_SHIFT, Bags, Family
from stylo_audit.languages import LANGUAGES, Language
from stylo_audit.numeric.arrays import Mask
from stylo_audit.numeric.bags import pack
from stylo_audit.snippets.extract import Snippet
from stylo_audit.trace import Answers, Facts
from stylo_audit.views import habits
from stylo_audit.views.paths import restores
from stylo_audit.views.view import Habit, ProfileView

_HABITS = dict.fromkeys(habit for language in LANGUAGES for habit in language.habits)


class CodeStyle(ProfileView):
    name = "code"
    habits = tuple(Habit(name, "its new code has {}") for name in (*_HABITS, "width"))
    spaces = (Space((Term("form"),), "code"), Space((Term("words"),), "code"))

    def read_style(self, snippets: Sequence[Snippet], features: Bags) -> Facts:
        # Features of different languages never meet, so neighbours are in the same language.
        codes = np.array([_code(snippet.language) for snippet in snippets], np.uint32)[
            features.rows
        ]
        ids = (features.ids ^ codes)[codes > 0]
        form = ids >> FAMILY_SHIFT <= Family.SYNTAX
        parts = {"form": ids[form], "words": ids[~form]}
        return Facts({name: pack(x) for name, x in parts.items() if len(x)}, _answers(snippets))

    def speaks(self, comparison: Comparison) -> Mask:
        """Restored lines are in the style of whoever first wrote them."""
        return super().speaks(comparison) & ~restores(comparison)

    def measure(self, comparison: Comparison) -> Measures:
        return super().measure(comparison) | habits.measure(comparison, self.habits, self.name)

    def reasons(self, comparison: Comparison, commit: int, moved: list[str]) -> Iterator[str]:
        yield from habits.reasons(comparison, commit, self.habits, moved)
        yield from nearest_are_others(comparison, commit, self.spaces[0], "code")


def nearest_are_others(
    comparison: Comparison, commit: int, space: Space, what: str
) -> Iterator[str]:
    """Says so if more commits by others are nearer than the author's share would lead to."""
    likeness = similarity.to_sample(comparison, space, commit)
    own, others = (likeness[mask[commit]] for mask in (comparison.own, comparison.others))
    own, others = own[own > 0], others[others > 0]
    if len(own):
        nearer = np.count_nonzero(others > own.max())
        if nearer >= max(5, 2 * len(others) / len(own)):
            yield (
                f"its {what} is more like other people's; {nearer} of their commits "
                f"resemble it more than any of the {len(own)} by this author that were compared"
            )


def _code(language: Language | None) -> int:
    """Zero for no language. It leaves the bits of a feature's family alone."""
    return crc32(language.name.encode()) % 2**FAMILY_SHIFT if language else 0


@cache
def _patterns(language: Language) -> dict[str, dict[str, re.Pattern[str]]]:
    return {
        habit: {answer: re.compile(pattern) for answer, pattern in answers.items()}
        for habit, answers in language.habits.items()
    }


def _answers(snippets: Sequence[Snippet]) -> Answers:
    """For each habit of the first snippet's language, the answer that the code shows most often."""
    if not (language := snippets[0].language):
        return {}
    code = "\n".join(s.text for s in snippets if s.language == language)
    found = {}
    for habit, patterns in _patterns(language).items():
        count, answer = max((len(p.findall(code)), answer) for answer, p in patterns.items())
        if count:
            found[habit] = answer
    lines = code.split("\n")
    if len(lines) >= 5:
        wide = max(map(len, lines)) > 100
        found["width"] = "lines over 100 columns" if wide else "lines within 100 columns"
    return found
