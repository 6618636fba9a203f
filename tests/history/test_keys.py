import hashlib
import tomllib
from pathlib import Path
from random import Random

import pygit2
import pytest

from stylo_audit.history.commits import read_commit
from stylo_audit.history.keys import keys_of
from tests.history import raw, stored
from tests.support import ADA, BEN, git

STORED = tomllib.loads(Path(__file__).with_name("accepted-by-0.1.0.toml").read_text())
ENTRIES = {entry["reason"]: (entry["key"], entry["commit"]) for entry in STORED["accepted"]}


def keys(project, sha):
    return keys_of(project.git, read_commit(project.git, sha))


def key(project, revision="main"):
    return keys(project, git(project.path, "rev-parse", revision)).key


def test_the_key_of_a_known_change_never_changes(empty):
    body = "one = 1\ntwo = 2\nthree = 3\n"
    empty.change(ADA, {"a.py": "x = 1\ny = 2\n", "old.py": body, "gone.txt": "bye\n"})
    files = {"a.py": "x = 1\n\nz = 3\n", "b.bin": b"\0\0\0", "gone.txt": None}
    empty.change(ADA, files | {"old.py": None, "new.py": body + "four = 4\n"})
    spelled_out = (
        "Ada Demo\nada@demo.invalid\n"
        "4 a.py  1 1\nz = 3\ny = 2\n"
        f"5 b.bin {pygit2.hash(bytes(3))} 0 0\n"
        "8 gone.txt  0 1\nbye\n"
        "6 new.py  1 0\nfour = 4\n"
        "6 old.py  0 0\n"
    )
    assert key(empty) == hashlib.sha256(spelled_out.encode()).hexdigest()[:32]
    assert key(empty) == "b643e4e48800288a2100b22877342141"


def test_the_key_of_data_on_a_long_line_never_changes(empty):
    data = b"1" * 2_000_001 + b"\n"
    empty.change(ADA, {"a.json": data})
    spelled_out = (
        f"Ada Demo\nada@demo.invalid\n6 a.json {pygit2.hash(data)} 1 0\n{'1' * 2_000_000}\n"
    )
    assert key(empty) == hashlib.sha256(spelled_out.encode()).hexdigest()[:32]


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_it_survives_a_rebase_onto_changed_surroundings(empty, seed, renamed):
    rng = Random(seed)
    parts = [ADA.work(rng)[1] for _ in range(9)]
    base = empty.change(ADA, {"m.py": "\n\n".join(parts)})
    edited = [*parts[:4], BEN.work(rng)[1], parts[4].replace("return", "yield"), *parts[5:]]
    topic = empty.change(ADA, {"m.py": None, "n.py" if renamed else "m.py": "\n\n".join(edited)})
    around = [BEN.work(rng)[1], *parts[:3], parts[3].replace("def ", "async def "), *parts[4:-1]]
    empty.change(BEN, {"m.py": "\n\n".join(around), "other.py": "x = 1\n"}, parents=[base])
    empty.checkout()
    git(empty.path, "rebase", "-q", "main", topic)
    assert git(empty.path, "rev-parse", "HEAD^") == empty.tip
    assert key(empty, "HEAD") == key(empty, topic)


def test_any_other_change_or_author_has_another_key(empty):
    base = empty.change(ADA, {"a.py": "a\nb\n"})
    variants = [
        {"a.py": "a\nb\nc\nd\n"}, {"a.py": "a\nb\nd\nc\n"}, {"a.py": "a\nb\nc\n d\n"},
        {"a.py": "a\nc\nd\n"}, {"b.py": "c\nd\n"}, {"a.py": "a\nb\nc\nd\n", "e": ""},
        {"b.bin": b"\0\0\0a"}, {"b.bin": b"\0\0\0b"},
    ]  # fmt: skip
    shas = [empty.change(ADA, files, parents=[base]) for files in variants]
    shas.append(empty.change(BEN, variants[0], parents=[base]))
    assert len({key(empty, sha) for sha in shas}) == len(shas)


def test_links_with_other_targets_have_other_keys(empty):
    trees = [raw.tree(empty, (raw.LINK, b"link", raw.blob(empty, to))) for to in (b"a", b"b")]
    assert len({key(empty, raw.commit(empty, root, [])) for root in trees}) == 2


def test_each_stored_key_accepts_its_own_commit_and_no_other(empty):
    for name, sha in stored.commits(empty).items():
        found = keys(empty, sha)
        assert [reason for reason, entry in ENTRIES.items() if found.matches(*entry)] == [name]
        assert found.matches(found.key, "")


def test_stored_keys_outlive_a_rebase_or_a_new_message(empty):
    moved_on = {"later.txt": "later\n"}
    base = stored.commit(empty, moved_on, [stored.commit(empty, {}, [])])
    for name, files in stored.PLAIN.items():
        assert keys(empty, stored.commit(empty, moved_on | files, [base])).matches(*ENTRIES[name])
    files = stored.MERGES["merge that adds"]
    reworded = stored.commit(empty, files, stored.sides(empty), b"Merge\n")
    assert keys(empty, reworded).matches(*ENTRIES["merge that adds"])


@pytest.mark.parametrize("name", stored.MERGES)
@pytest.mark.parametrize(
    "tamper",
    [
        lambda text: text.replace("(90)", "(9)"),
        lambda text: text.replace("setting_6 = compute(6)\n", ""),
    ],
    ids=["rolls back", "drops a line"],
)
def test_the_key_of_a_merge_does_not_accept_one_that_does_more(empty, name, tamper):
    files, parents = stored.MERGES[name], stored.sides(empty)
    reviewed = keys(empty, stored.commit(empty, files, parents))
    forged = keys(empty, stored.commit(empty, files | {"a.py": tamper(files["a.py"])}, parents))
    assert forged.partial == ENTRIES[name][0]
    assert not forged.matches(*ENTRIES[name]) and not forged.matches(reviewed.key, reviewed.sha)


def test_the_key_of_a_commit_does_not_accept_more_behind_a_redundant_parent(empty):
    base, (tip, _) = stored.commit(empty, {}, []), stored.sides(empty)
    rolled_back = keys(empty, stored.commit(empty, stored.PLAIN["page"], [tip, base]))
    assert rolled_back.partial == ENTRIES["page"][0] and not rolled_back.matches(*ENTRIES["page"])


def test_renames_that_swap_their_targets_have_other_keys(empty):
    base = stored.commit(empty, {}, [])
    swapped = stored.CROSSED | {"y.py": stored.OTHER, "b.py": stored.BODY}
    assert (
        len({key(empty, stored.commit(empty, x, [base])) for x in (swapped, stored.CROSSED)}) == 2
    )
