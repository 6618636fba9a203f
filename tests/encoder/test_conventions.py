import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylo_audit.encoder.conventions import split_by_convention

quick = settings(derandomize=True, max_examples=100, deadline=None)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("", ""),
        ("__", ""),
        ("__init__", "init"),
        ("MAX_RETRY_COUNT", "max retry count"),
        ("kebab-case.dotted$name", "kebab case dotted name"),
        ("XMLHttpRequest", "xml http request"),
        ("getURLsFor", "get urls for"),
        ("DBUsers", "db users"),
        ("toXY", "to xy"),
        ("parseHTTP2Body", "parse http 2 body"),
        ("2024", "2024"),
        ("größeÄnderung", "größe änderung"),
        ("ПолучитьИмя", "получить имя"),
        ("名前Value_２", "名前 value ２"),  # noqa: RUF001
        ("नमस्ते_x", "नमस्ते x"),
        ("bad\udcffbyte\u202e", "bad byte"),
    ],
)
def test_parts(name, parts):
    assert split_by_convention(name) == tuple(parts.split())


def test_decomposed_accents_split_like_composed_ones():
    assert split_by_convention(unicodedata.normalize("NFD", "caféÉclair")) == ("café", "éclair")


@quick
@given(st.lists(st.text("abcstéж", min_size=2, max_size=6), max_size=5))
def test_every_convention_gives_the_words_back(words):
    for name in ("_".join(words), "_".join(words).upper(), "".join(map(str.title, words))):
        assert split_by_convention(name) == tuple(words)


@quick
@given(st.text("absABS01_-", max_size=20))
def test_a_non_ascii_neighbour_changes_nothing(name):
    parts = split_by_convention(name)
    assert "".join(parts) == "".join(filter(str.isalnum, name)).lower()
    assert split_by_convention(name + "_é") == (*parts, "é")
