"""Measure the shipped splitter, through the function that the code views call."""

import re
import time
from collections.abc import Iterator
from pathlib import Path

from stylo_audit.encoder.conventions import split_by_convention
from stylo_audit.encoder.splitter import Splitter
from stylo_audit.encoder.subtokens import subtokens
from stylo_audit.errors import AuditError
from stylo_audit.research.splitting.dataset import Dataset, Parts
from stylo_audit.research.splitting.metrics import score

_PLAIN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")


def on_mined_names(data: Dataset) -> Iterator[str]:
    seen = {"".join(parts) for parts in data.train}
    for title, names in (
        ("validation", data.validation),
        ("test", data.test),
        ("test, absent from training", [p for p in data.test if "".join(p) not in seen]),
    ):
        if names:
            found = score(names, subtokens(["".join(parts) for parts in names]))
            yield (
                f"{title}: {len(names):,} names, precision {found.precision:.3f}, "
                f"recall {found.recall:.3f}, F1 {found.f1:.3f}"
            )
    splitter = Splitter()
    for title, names in (("train", data.train + data.validation), ("test", data.test)):
        if before := sorted({part for parts in names for part in parts}):
            start = time.process_time()
            split = splitter.split(before)
            each = (time.process_time() - start) / len(before)
            after = {word for words in split for word in words}
            yield (
                f"{title} vocabulary: {len(before):,} parts become {len(after):,} "
                f"({1 - len(after) / len(before):.1%} fewer), {each * 1e6:.0f} microseconds each"
            )


def on_oracle(path: Path) -> str:
    """Exact-match accuracy, ignoring case, on names that people split."""
    names, truth = zip(*_read_oracle(path), strict=True)
    found = {
        "regex": [tuple(map(str.lower, _PLAIN.findall(name))) for name in names],
        "conventions": [split_by_convention(name) for name in names],
        "shipped": subtokens(names),
    }
    shares = (
        f"{title} {sum(a == b for a, b in zip(truth, split, strict=True)) / len(names):.1%}"
        for title, split in found.items()
    )
    return f"{path.name}: {len(names):,} names, " + ", ".join(shares)


def _read_oracle(path: Path) -> list[tuple[str, Parts]]:
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    rows = [line.strip().split("\t") for line in lines if line.strip()]
    if not rows or any(len(row) != 2 for row in rows):
        raise AuditError(
            f"{path} is not a list of split names",
            "Give each line a name, a tab, and the name's words with commas between.",
        )
    return [(name, tuple(words.lower().split(","))) for name, words in rows]
