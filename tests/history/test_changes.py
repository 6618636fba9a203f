from random import Random

import pytest

from stylo_audit.history import limits
from stylo_audit.history.changes import read_text
from tests.history import raw
from tests.history.raw import change_of, written
from tests.support import ADA, BEN, git

MODULE = "".join(f"setting_{i} = compute({i})\n" for i in range(20))


def outline(change):
    return [(f.path, f.status, [x for h in f.hunks for x in h.added]) for f in change.files]


def test_the_files_are_those_that_git_lists(empty):
    rng, present = Random(0), set()
    for _ in range(40):
        path = "/".join(rng.choices(["a", "a.b", "c"], k=rng.randint(1, 3)))
        gone = {p for p in present if f"{p}/".startswith(f"{path}/") or path.startswith(f"{p}/")}
        gone |= set(rng.sample(sorted(present), len(present) // 4))
        present = present - gone | {path}
        sha = empty.change(ADA, dict.fromkeys(gone - {path}) | {path: f"{rng.random()}\n"})
        listed = git(empty.path, "diff-tree", "-r", "--root", "--name-only", sha).split()[1:]
        assert sorted(file.path for file in change_of(empty, sha).files) == sorted(listed)


def test_a_rename_adds_only_its_edits(empty):
    empty.change(ADA, {"old.py": MODULE, "logo.png": b"\0" * 9})
    moved = {"old.py": None, "new.py": MODULE, "logo.png": None, "art.png": b"\0" * 9}
    assert outline(change_of(empty, empty.change(BEN, moved))) == [
        ("art.png", "renamed", []),
        ("logo.png", "deleted", []),
        ("new.py", "renamed", []),
        ("old.py", "deleted", []),
    ]
    edited = empty.change(BEN, {"new.py": None, "pkg/z.py": MODULE + "extra = 1\n"})
    assert outline(change_of(empty, edited))[1] == ("pkg/z.py", "renamed", ["extra = 1"])


def test_a_file_that_shares_little_is_new(empty):
    empty.change(ADA, {"old.py": MODULE})
    sha = empty.change(BEN, {"old.py": None, "new.py": "setting_1 = compute(1)\na = 1\nb = 2\n"})
    assert change_of(empty, sha).files[0].status == "added"


@pytest.mark.parametrize("cut", [3, 10, 17])
def test_splitting_a_file_writes_nothing(empty, cut):
    empty.change(ADA, {"old.py": MODULE})
    lines = MODULE.splitlines(keepends=True)
    parts = {"old.py": None, "a.py": "".join(lines[:cut]), "b.py": "".join(lines[cut:])}
    assert written(empty, empty.change(BEN, parts)) == []


def test_links_submodules_and_lfs_pointers_are_not_writing(empty):
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 9\n" % (b"a" * 64)
    sha = raw.add(
        empty,
        (raw.LINK, b"link.py", raw.blob(empty, b"/etc/hostname")),
        (raw.SUBMODULE, b"module", "1" * 40),
        (raw.FILE, b"model.py", raw.blob(empty, pointer)),
        (raw.FILE, b"not-lfs.sh", raw.blob(empty, pointer + b"run\n")),
    )
    change = change_of(empty, sha)
    assert [file.kind for file in change.files] == ["link", "binary", "submodule", "text"]
    assert [bool(file.unread) for file in change.files] == [False, True, True, False]
    assert not change.missing and not any(file.hunks for file in change.files[:3])


def test_a_path_that_is_not_utf_8(empty):
    sha = raw.add(empty, (raw.FILE, b"caf\xe9\n.py", raw.blob(empty, b"x = 1")))
    assert outline(change_of(empty, sha)) == [("caf\ufffd\n.py", "added", ["x = 1"])]


def test_excluded_files_are_counted(empty):
    sha = empty.change(ADA, {"a.py": "a = 1\n", "b.txt": "b\n"})
    change = change_of(empty, sha, lambda path: path.endswith(".txt"))
    assert (outline(change), change.excluded) == ([("a.py", "added", ["a = 1"])], 1)


def test_reading_one_file(empty):
    sha = empty.change(ADA, {"pkg/a.py": b"a = 1\r\n"})
    paths = ("pkg/a.py", "pkg", "a.py", "pkg/a.py/x", "")
    assert [read_text(empty.git, sha, path) for path in paths] == ["a = 1\n", "", "", "", ""]


@pytest.mark.parametrize(
    ("limit", "fits"),
    [("MAX_FILES", 2), ("MAX_COMMIT_BYTES", 16), ("MAX_FILE_LINES", 2), ("MAX_CHANGED_LINES", 4),
     ("MAX_ADDED_CHARS", 12), ("MAX_LINE_CHARS", 3)],
)  # fmt: skip
def test_both_sides_of_a_limit(empty, monkeypatch, limit, fits):
    sha = empty.change(ADA, {"a.py": "one\ntwo\n", "b.py": "six\nten\n"})
    monkeypatch.setattr(limits, limit, fits)
    assert not any(file.unread for file in change_of(empty, sha).files)
    monkeypatch.setattr(limits, limit, fits - 1)
    assert change_of(empty, sha).files[-1].unread


@pytest.mark.parametrize(
    "nested",
    [
        lambda n: ["x = " + "[" * n + "]" * n],
        lambda n: ["# " + ")" * 5_000, *["("] * n, *[")"] * n],
        lambda n: [" " * i + "if x:" for i in range(n)],
    ],
)
def test_both_sides_of_the_nesting_limit(nested):
    assert limits.excess(nested(limits.MAX_NESTING)) is None
    assert "nested" in limits.excess(nested(limits.MAX_NESTING + 1))


def test_data_on_one_long_line_is_read_whole(empty, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_CHARS", 3)
    (file,) = change_of(empty, empty.change(ADA, {"a.json": "[1, 2]\n"})).files
    assert not file.unread and file.hunks[0].added == ["[1, 2]"]


def test_a_name_listed_twice_or_a_malformed_folder_is_unread(empty):
    twice = [(raw.FILE, b"a.py", raw.blob(empty, data)) for data in (b"a\n", b"b\n")]
    for folder in (raw.tree(empty, *twice), raw.blob(empty, b"1 " * 100)):
        sha = raw.commit(empty, raw.tree(empty, (raw.FOLDER, b"pkg", folder)), [])
        (file,) = change_of(empty, sha).files
        assert file.path == "pkg" and file.unread
