"""Seeded properties: any file can be read, and the way it is laid out changes nothing."""

import json
from random import Random
from string import ascii_letters, digits
from textwrap import wrap

import pytest
import tomli_w
import yaml
from hypothesis import given
from hypothesis import strategies as st

from stylo_audit.content.entries import entries
from stylo_audit.content.mark import Trait
from stylo_audit.research.incidents import noise
from tests.content.test_rules import ENTRIES
from tests.content.tools import JUNK, file, marks_of, risk_of, traits_of

WORDS = st.text("abc/=:#, \"'", min_size=1, max_size=6)
TABLES = st.dictionaries(
    WORDS,
    st.recursive(
        WORDS,
        lambda x: st.lists(x, max_size=3) | st.dictionaries(WORDS, x, max_size=3),
        max_leaves=8,
    ),
)
BITS = st.sampled_from(
    [*"{}[]<>\"'\\:,=&*!|-#@\n\0\ufeff ", "://", "&a ", "*a", "? ", "<!--", "/*", "git+"]
)


@given(TABLES)
def test_the_formats_agree(table):
    texts = {
        "a.json": json.dumps(table),
        "a.yml": yaml.safe_dump(table),
        "a.toml": tomli_w.dumps(table),
    }
    assert len({tuple(sorted(entries(*pair))) for pair in texts.items()}) == 1


@given(st.lists(st.tuples(st.floats(0, 1), BITS), min_size=1, max_size=5), st.booleans())
def test_a_damaged_manifest_is_still_read(edits, is_old):
    for _, path, text in ENTRIES:
        damaged = text
        for share, bit in edits:
            at = int(share * len(damaged))
            damaged = damaged[:at] + bit + damaged[at:]
        (mark,) = marks_of(file(path, text, damaged) if is_old else file(path, damaged, text))
        assert mark.line + mark.lines <= damaged.count("\n") + text.count("\n") + 2


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package.json", "[" * 100_000),
        (".github/workflows/a.yml", "[" * 200 + "]" * 200),
        ("pyproject.toml", "a = " + "[" * 100_000),
        ("pom.xml", "<a>" * 10_000 + "</a>" * 10_000),
        ("package.json", '{"a": "' + "x " * 1_100_000 + '"}'),
    ],
    ids=range(5),
)
def test_a_manifest_past_the_limits_is_unread(path, text):
    assert Trait.UNREAD in traits_of(file(path, text))


def test_aliases_are_not_expanded():
    levels = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
    assert len(entries("a.yml", "a0: &a0 x\n" + levels)) == 121


@given(
    st.integers(0, 2**32),
    st.integers(4, 400),
    st.sampled_from(["\n", '" +\n  "', '", "', "\\\n"]),
    st.booleans(),
)
def test_noise_is_seen_however_it_is_cut(seed, width, joint, is_hex):
    blob = (noise.hex_digits if is_hex else noise.blob)(Random(seed), 600)
    assert Trait.ENCODED in traits_of(file("a.js", f'x = ["{joint.join(wrap(blob, width))}"]'))


@given(st.integers(0, 2**32), st.integers(3, 9), st.integers(4, 600))
def test_noise_is_seen_in_a_made_up_alphabet(seed, numerals, width):
    rng = Random(seed)
    alphabet = rng.sample(digits, numerals) + rng.sample(ascii_letters, 16 - numerals)
    blob = "\n".join(wrap("".join(rng.choices(alphabet, k=1200)), width))
    assert Trait.ENCODED in traits_of(file("a.js", f"x = `{blob}`"))


@given(st.text(" \t", max_size=500), st.integers(60, 2000))
def test_minified_code_is_seen_however_it_is_padded(padding, width):
    text = "go();" + padding + "\n".join(wrap(JUNK, width))
    assert risk_of(file("a.js", text, "go();")).severity == "high"
