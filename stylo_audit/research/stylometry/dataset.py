"""The paper's balanced data set, drawn from mined functions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylo_audit.encoder.features import Ints
from stylo_audit.errors import AuditError
from stylo_audit.research.stylometry.snippets import Snippets, occurrence, read_mined, read_table

Split = Literal["train", "validation", "test", "unseen"]
COLUMNS = ["split", "author", "repository", "commit", "time", "path", "kind", "sha1", "text"]


@dataclass(frozen=True)
class Sizes:
    authors: int
    snippets: int
    """Of each in-distribution author, split 80/10/10."""
    unseen_snippets: int
    unseen_least: int
    """How many functions an unseen author must have in all."""


def build_dataset(mined: Path, sizes: Sizes, seed: int = 0) -> pa.Table:
    """Unseen authors come from `test` repositories.

    A corpus without any follows the paper instead: they are those with too few functions to be
    in-distribution.
    """
    table = read_mined(mined, pc.field("kind") == "function")
    random = np.random.default_rng(seed)
    table = table.take(random.permutation(len(table)))
    author, tested = table["author"].to_numpy(), pc.equal(table["use"], "test").to_numpy()
    total, rank = np.bincount(author)[author], occurrence(author)
    prolific = total >= sizes.snippets

    def draw(eligible: Ints, what: str) -> Ints:
        authors = np.unique(eligible)
        if len(authors) < sizes.authors:
            raise AuditError(
                f"{sizes.authors} {what} are needed, and {mined} has {len(authors)}",
                "Mine more, or lower --authors, --snippets or --unseen-least.",
            )
        return random.choice(authors, sizes.authors, replace=False)

    least = max(sizes.unseen_least, sizes.unseen_snippets)
    apart = tested if tested.any() else ~prolific
    unseen = draw(author[apart & (total >= least)], f"unseen authors with {least} functions")
    seen = draw(author[~tested & prolific], f"training authors with {sizes.snippets} functions")
    tenth = sizes.snippets // 10
    split = np.searchsorted([sizes.snippets - 2 * tenth, sizes.snippets - tenth], rank, "right")
    split[np.isin(author, unseen)] = 3
    keep = np.isin(author, seen) & (rank < sizes.snippets)
    keep |= np.isin(author, unseen) & (rank < sizes.unseen_snippets)
    table = table.append_column("split", pa.array(np.array(get_args(Split))[split]))
    return table.filter(keep).select(COLUMNS)


def read_dataset(path: Path) -> dict[Split, Snippets]:
    table = read_table(path, "dataset")
    if table.column_names != COLUMNS:
        raise AuditError(f"{path} is no data set", "Make one with `stylo-audit research dataset`.")
    return {name: Snippets.of(table.filter(pc.field("split") == name)) for name in get_args(Split)}
