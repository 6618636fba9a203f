from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylo_audit.history.hunks import diff, diff_in_parts, lines_of, new_lines

LINES = st.lists(st.sampled_from(["", "a", "b", ")", "é\f\u2028", "\0", "x" * 90]), max_size=40)


def text(lines):
    return "".join(f"{line}\n" for line in lines)


def applied(old, hunks):
    lines = list(old)
    for hunk in hunks:
        place = slice(hunk.line - 1, hunk.line - 1 + len(hunk.removed))
        assert lines[place] == hunk.removed
        lines[place] = hunk.added
    return lines


@given(LINES, LINES)
def test_applying_the_hunks_gives_the_new_text(old, new):
    assert applied(old, diff(text(old), text(new))) == new


@given(LINES, LINES, st.integers(0, 300), st.integers(0, 300))
def test_so_it_does_where_a_long_start_and_end_are_cut_off(old, new, above, below):
    start, end = [f"line {i % 7}" for i in range(above)], [f"line {i % 7}" for i in range(below)]
    old, new = start + old + end, start + new + end
    assert applied(old, diff(text(old), text(new))) == new


def test_a_hunk_has_its_line_and_its_neighbours():
    old = [f"line {i}" for i in range(1, 2001)]
    (hunk,) = diff(text(old), text([*old[:1000], "new", *old[1001:]]))
    assert (hunk.line, hunk.added, hunk.removed) == (1001, ["new"], ["line 1001"])
    assert hunk.context == old[995:1000] + old[1001:1006]


def test_a_very_long_file_shows_each_new_line_in_its_place():
    old = [f"line {i}" for i in range(30_000)]
    new = list(old)
    places = sorted(Random(0).sample(range(len(old)), 20))
    for i in places:
        new[i] = f"changed {i}"
    hunks = diff(text(old), text(new))
    added = [(h.line + i, line) for h in hunks for i, line in enumerate(h.added)]
    assert added == [(i + 1, new[i]) for i in places]
    assert [line for hunk in hunks for line in hunk.removed] == [old[i] for i in places]


def test_a_very_long_file_shows_one_more_or_one_less_of_a_line_that_it_has():
    old = ["first", "check()", *(f"line {i}" for i in range(30_000)), "check()", "run()", "last"]
    new = ["run()", "first", *old[2:-1]]
    hunks = diff(text(old), text(new))
    assert [line for hunk in hunks for line in hunk.added] == ["run()"]
    assert [line for hunk in hunks for line in hunk.removed] == ["check()", "last"]


@pytest.mark.parametrize("seed", range(24))
def test_a_long_text_is_compared_in_parts_that_miss_nothing(seed):
    rng = Random(seed)
    kinds = rng.choice([1, 40, 10**9])
    old = [f"line {rng.randrange(kinds)} é" for _ in range(6_000)]
    new = list(old)
    for _ in range(rng.choice([1, 5, 60])):
        at = rng.choice([0, len(new) - 1, rng.randrange(len(new)), rng.randrange(len(new))])
        new[at : at + rng.choice([0, 1, 40])] = [f"new {at}"] * rng.choice([0, 1, 200])
    hunks = diff_in_parts(text(old), text(new))
    assert applied(old, hunks) == new
    assert all(old[h.old_line - 1 :][: len(h.removed)] == h.removed for h in hunks)
    if kinds > 40:
        assert sum(len(hunk.removed) for hunk in hunks) == len(set(old) - set(new))


def test_lines_that_swap_places_in_a_very_long_file_are_seen():
    old = ["check()", "run()", *(f"line {i}" for i in range(30_000)), "end"]
    new = ["run()", "check()", *old[2:-1], "stop"]
    assert applied(old, diff_in_parts(text(old), text(new))) == new


def test_new_lines_are_those_that_no_older_version_has():
    hunks = new_lines(text("abc"), text("cxyaz"))
    assert [(hunk.line, hunk.added) for hunk in hunks] == [(2, ["x", "y"]), (5, ["z"])]


def test_a_form_feed_stays_inside_its_line():
    assert lines_of("a\fb\nc\n") == ["a\fb", "c"]
