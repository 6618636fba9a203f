from random import Random

from stylo_audit.history import listing
from stylo_audit.history.listing import Listing
from stylo_audit.history.repo import Repo
from tests.support import ADA, git

PATHS = ["a", "b/c", "b/d/e", "b/d/f", "g/h", "caf\ufffd"]


def test_a_listing_is_the_same_whichever_trees_came_before(empty, monkeypatch):
    rng, present, trees = Random(0), set(), []
    for number in range(25):
        path = rng.choice(PATHS)
        removes = path in present and len(present) > 1 and rng.random() < 0.6
        (present.remove if removes else present.add)(path)
        sha = empty.change(ADA, {path: None if removes else f"{number}\n"})
        trees.append(git(empty.path, "rev-parse", f"{sha}^{{tree}}"))
    monkeypatch.setattr(listing, "MAX_FOLDERS", 5)
    files = Listing(Repo(empty.path).objects, lambda path, entry: f"{entry.oid} {path}")
    for tree in trees + rng.sample(trees, len(trees)):
        listed = git(empty.path, "ls-tree", "-rz", tree).split("\0")[:-1]
        assert sorted(files.of(tree)) == sorted(x[12:].replace("\t", " ") for x in listed)
