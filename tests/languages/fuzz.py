"""Made-up input for every grammar. `python -m tests.languages.fuzz 2000` tries 2,000 of each."""

import sys
from collections import Counter
from pathlib import Path
from random import Random

import stylo_audit.analyses
from stylo_audit.languages import LANGUAGES, language_of, typescript
from stylo_audit.languages.isolation import NotParsedError, isolated

GRAMMARS = (*LANGUAGES, typescript.TSX)
# What the hand-written scanners keep state for, and characters beyond their tables.
SPECIAL = [
    "<<A\n", "<<-'A'\n", '<<~"A', "<<<A\n", "\nA\n", "A", "\n", "\n ", "\t", " ", "\\", "\\\n", "#",
    '"', "'", "`", '"""', 'f"{', '$"{', '$$"""', 'R"x(', 'r#"', "${", "#{", "$(", "%w(", "{1..",
    "/*", "?>", "<a>", "0", "\0", "\r", "é", "\u2028", "\U000f008e", "\U0010ffff",
]  # fmt: skip


def sample_of(language):
    for path in (Path(stylo_audit.analyses.__file__).parent / "samples").iterdir():
        if language_of(path.name) == language:
            return path.read_text()
    return Path(__file__).read_text()[:1500]


def sources(language, count, seed=0):
    """Damaged code, heaps of the grammar's own tokens, and long repeats of both."""
    rng, sample, grammar = Random(seed), sample_of(language), language.tree_sitter
    kinds = (i for i in range(grammar.node_kind_count) if grammar.node_kind_is_visible(i))
    tokens = [grammar.node_kind_for_id(i) for i in kinds if not grammar.node_kind_is_named(i)]

    def piece():
        pool = rng.choice([tokens, SPECIAL])
        text = rng.choice(["", " "]).join(rng.choices(pool, k=rng.randint(1, 3)))
        return text * rng.choice([1] * 20 + [3, 40, 255, 256, 340, 512, 1024])

    for _ in range(count):
        text = rng.choice([sample, ""])
        for _ in range(rng.randint(1, 8)):
            at = rng.randint(0, len(text))
            text = text[:at] + piece() + text[at + rng.choice([0, 0, 1, 20]) :]
        yield language, text.encode()[: rng.choice([2_000, 2_000, 8_000])]


def outcomes(cases):
    """The size of each tree, or None. Run it under `isolated`."""
    found = []
    for language, source in cases:
        try:
            found.append(len(str(language.parse(source).root_node)))
        except NotParsedError:
            found.append(None)
    return found


if __name__ == "__main__":
    from tests.languages.fuzz import outcomes as importable

    for language in GRAMMARS:
        cases = list(sources(language, int(sys.argv[1]), seed=1))
        first, second = (isolated(importable, cases) for _ in range(2))
        tally = Counter(
            "differs" if a != b else "not parsed" if a is None else "parsed"
            for a, b in zip(first, second, strict=True)
        )
        print(language.grammar, dict(tally), flush=True)
