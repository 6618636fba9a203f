import random

import pytest

from stylo_audit.history.follow import Follower, Spot
from stylo_audit.history.repo import Repo


def lines(numbers):
    return "".join(f"value_{number} = {number}\n" for number in numbers)


def follower(files):
    return Follower(Repo(files.git_dir), files.git("rev-parse", "HEAD"))


def test_lines_are_followed_through_random_edits(files):
    draw = random.Random(0)
    edited = {}
    for name in map(str, range(30)):
        edited[name] = [n for n in range(1, 21) if draw.random() < 0.7]
        for new in range(100, 100 + draw.randrange(8)):
            edited[name].insert(draw.randrange(len(edited[name]) + 1), new)
    old = files.commit(dict.fromkeys(edited, lines(range(1, 21))))
    files.commit({name: lines(now) for name, now in edited.items()})
    follow = follower(files).follow
    for name, now in edited.items():
        for line in range(1, 21):
            spot = follow(old, name, [line])
            assert spot.survived == (line in now)
            assert spot.line == now.index(line) + 1 if line in now else 1 <= spot.line <= len(now)


def test_a_file_is_followed_through_renames_and_a_rewrite_between_them(files):
    old = files.commit({"a[1].py": lines(range(10))})
    files.commit({"a[1].py": None, "b.py": lines(range(10))})
    rewritten = lines([*range(100, 140), 5])
    files.commit({"b.py": rewritten})
    files.commit({"b.py": None, "src/c.py": rewritten})
    spot = follower(files).follow(old, "a[1].py", range(1, 11))
    assert spot == Spot("src/c.py", 41, "value_5 = 5", True)


def test_a_file_renamed_there_and_back_and_deleted_is_gone(files):
    old = files.commit({"a.py": lines(range(10))})
    files.commit({"a.py": None, "b.py": lines(range(10))})
    files.commit({"b.py": None, "a.py": lines(range(10))})
    files.commit({"a.py": None})
    assert follower(files).follow(old, "a.py", [1]) is None


def test_line_ends_and_form_feeds_do_not_move_a_line(files):
    old = files.commit({"a.py": "\x0c\n\nx = 1\n"})
    files.commit({"a.py": "# top\r\n\x0c\r\n\r\nx = 1"})
    assert follower(files).follow(old, "a.py", [1, 2, 3]) == Spot("a.py", 4, "x = 1", True)


@pytest.mark.parametrize("becomes", ["link", "folder", "empty", "binary"])
def test_only_text_files_have_lines(files, becomes):
    old = files.commit({"a": "x = 1\n", "z.txt": "last\n"})
    (files.path / "a").unlink()
    if becomes == "link":
        (files.path / "a").symlink_to("z.txt")
    files.commit(
        {"folder": {"a/b": ""}, "empty": {"a": ""}, "binary": {"a": "\0"}}.get(becomes, {})
    )
    assert follower(files).follow(old, "a", [1]) is None
    assert follower(files).anchor() == Spot("z.txt", 1, "last", False)
