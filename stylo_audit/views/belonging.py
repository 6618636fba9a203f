"""Measures how well each piece of code belongs: in its file, its commit and its project.

There are three kinds of measure, told apart by the first word of their names:

- "fixed" ones rest only on what is costly to change, and may count either way.
- "strange" ones count what was chosen freely, and is either found nowhere else or lifted from the
  file. They may only raise a score, and are zero for code with no names, strings or comments.
- "any" ones pool all the names, however they were chosen.
"""

from typing import NamedTuple

import numpy as np

from stylo_audit.compare.comparison import Measures
from stylo_audit.numeric.arrays import Array, Hashes, Ints, Mask, ratio, run_starts
from stylo_audit.snippets.features import FeatureFamily, Seen
from stylo_audit.snippets.landing import Landings

NAMES = (FeatureFamily.FREE, FeatureFamily.MEMBER)


class TrackRecord(NamedTuple):
    """What is known of each feature from beyond its commit."""

    spread: Array
    """The share of the trusted tree's files that have it."""
    written: Mask
    """Whether an earlier commit of the sample added it."""
    own: Mask
    """Whether one by the claimed author did."""
    common: Array
    """The percentage of other projects that use it."""


def places(code: Landings, record: TrackRecord) -> dict[str, Mask]:
    """For each place, which features are there."""
    near, file, touched, commit, anchored, mentioned = (code.seen & x.value > 0 for x in Seen)
    trusted = touched | record.written | record.own | (record.spread > 0)
    return {
        "near": near,
        "file": file,
        "commit": commit,
        "anchored": anchored,
        "vouched": file | anchored,
        "local": touched | commit,
        "own": record.own,
        "trusted": trusted,
        "anywhere": trusted | commit,
        "around": touched | mentioned,
        "somewhere": trusted | mentioned,
    }


class _Sums:
    """The weight of each piece's features of each family: in all, and in each place."""

    def __init__(self, code: Landings, there: dict[str, Mask], weights: Array) -> None:
        cells = code.owners * len(FeatureFamily) + code.families
        starts = run_starts(cells)
        table = np.stack([np.ones(len(cells), bool), *there.values()]) * weights.astype(np.float32)
        sums = np.zeros((len(table), len(code.pieces) * len(FeatureFamily)), np.float32)
        sums[:, cells[starts]] = np.add.reduceat(table, starts, axis=1)
        self._sums, self._places = sums.reshape(len(table), -1, len(FeatureFamily)), list(there)

    def of(self, families: tuple[FeatureFamily, ...]) -> tuple[Array, Measures]:
        total, *found = self._sums[:, :, families].sum(axis=2)
        return total, dict(zip(self._places, found, strict=True))


def measure(code: Landings, record: TrackRecord) -> Measures:
    there = places(code, record)
    rarity = 1 / (1 + record.common / 4)
    plain = _Sums(code, there, np.ones(len(rarity)))
    rare = _Sums(code, there, rarity)
    telling = _Sums(code, there, np.sqrt(rarity) / (1 + 30 * record.spread))
    few = "near file vouched local anywhere"
    every = f"{few} commit anchored own trusted"
    pooled = "near file around somewhere own"
    every_name = (*NAMES, FeatureFamily.NEW, FeatureFamily.CHOSEN)
    return {
        **_shares("fixed names", plain, NAMES, every),
        **_shares("fixed rare names", rare, NAMES, every),
        **_shares("fixed telling names", telling, NAMES, every),
        **_shares("fixed free names", plain, (FeatureFamily.FREE,), few),
        **_shares("fixed rare free names", rare, (FeatureFamily.FREE,), few),
        **_shares("fixed rare members", rare, (FeatureFamily.MEMBER,), few),
        **_shares("fixed dotted names", plain, (FeatureFamily.DOTTED,), "near file local"),
        **_shares(
            "fixed pairs", plain, (FeatureFamily.DOTTED, FeatureFamily.PAIR), "near file local"
        ),
        **_shares("fixed stems", plain, (FeatureFamily.STEM,), few),
        **_shares("fixed rare stems", rare, (FeatureFamily.STEM,), few),
        **_shares("fixed keywords", plain, (FeatureFamily.KEYWORD,), "near file"),
        **_shares("fixed new names", plain, (FeatureFamily.NEW,), "anchored"),
        **_parts(code, record, there),
        **_strange("names", plain, (FeatureFamily.CHOSEN,), "near around"),
        **_strange("phrases", plain, (FeatureFamily.PHRASE,), "near file around"),
        **_strange(
            "stems",
            plain,
            (FeatureFamily.CHOSEN_STEM, FeatureFamily.PROSE),
            "near around somewhere",
        ),
        **_strange("shapes", plain, (FeatureFamily.SHAPE,), "near file around"),
        **_borrowed("names", plain, FeatureFamily.CHOSEN),
        **_borrowed("rare names", rare, FeatureFamily.CHOSEN),
        **_borrowed("prose", rare, FeatureFamily.PROSE),
        **_shares("any rare names", rare, every_name, pooled),
        **_shares("any telling names", telling, every_name, pooled),
        **_shares("any stems", plain, (FeatureFamily.STEM, FeatureFamily.CHOSEN_STEM), pooled),
        **_shares("any rare stems", rare, (FeatureFamily.STEM, FeatureFamily.CHOSEN_STEM), pooled),
        **_shares("any rare prose", rare, (FeatureFamily.PROSE,), pooled),
    }


def _shares(label: str, sums: _Sums, families: tuple[FeatureFamily, ...], where: str) -> Measures:
    total, found = sums.of(families)
    measures = {label: total}
    for place in where.split():
        measures[f"{label}, share {place}"] = ratio(found[place], total)
        if place in ("local", "around", "anywhere"):
            measures[f"{label} {place}"] = found[place]
            measures[f"{label} not {place}"] = total - found[place]
    return measures


def _strange(label: str, sums: _Sums, families: tuple[FeatureFamily, ...], where: str) -> Measures:
    total, found = sums.of(families)
    measures = {}
    for place in where.split():
        measures[f"strange {label} not {place}"] = absent = total - found[place]
        measures[f"strange {label}, share not {place}"] = absent / (total + 0.5)
    return measures


def _borrowed(label: str, sums: _Sums, family: FeatureFamily) -> Measures:
    """Code that has nothing else to do with its file seldom has the same variables or strings."""
    total, found = sums.of((family,))
    counts = {"in file": found["file"], "far off in file": found["file"] - found["near"]}
    measures = {}
    for place, count in counts.items():
        measures[f"strange {label} {place}"] = count
        measures[f"strange {label}, share {place}"] = count / (total + 0.05)
    return measures


def _parts(code: Landings, record: TrackRecord, there: dict[str, Mask]) -> Measures:
    """Looks at lines by themselves, so that a token use of the project's names clears few."""
    owners, lines = code.owners, code.column("lines")
    starts = run_starts(owners)

    def lines_with(features: Mask) -> Hashes:
        return np.bitwise_or.reduceat(code.lines * features, starts)

    def shares(label: str, features: Mask, where: str) -> Measures:
        total, found = np.add.reduceat(features, starts, dtype=np.int32), {}
        for place in where.split():
            count = np.add.reduceat(features & there[place], starts, dtype=np.int32)
            found[f"fixed {label}, share {place}"] = ratio(count, total)
            found[f"fixed {label} not {place}"] = total - count
        return found

    is_name, is_use = code.families <= FeatureFamily.MEMBER, code.families <= FeatureFamily.PAIR
    is_backed = (code.families == FeatureFamily.NEW) & there["anchored"]
    ties = {
        "project": is_name & (record.common < 15) & there["trusted"],
        "file": is_name & (record.common < 50) & there["vouched"],
        "neighbours": is_use
        & (code.families != FeatureFamily.PAIR)
        & (record.common < 90)
        & (there["near"] | there["anchored"]),
    }
    measures, loose = {}, {}
    for place, names in ties.items():
        loose[place] = ((1 << lines) - 1).astype(np.uint32) & ~lines_with(names | is_backed)
        count = np.bitwise_count(loose[place])
        measures[f"fixed lines tied to {place}"] = lines - count
        measures[f"fixed lines loose from {place}"] = count
        measures[f"fixed lines loose from {place}, share"] = count / lines
        measures[f"fixed lines loose from {place}, in a row"] = _longest_run(loose[place])
    on_loose = is_use & (code.lines & loose["project"][owners] > 0)
    novel = lines_with(is_name & ~there["vouched"])
    on_novel = is_name & (record.common < 15) & (code.lines & novel[owners] > 0)
    return {
        **measures,
        **shares("uses on loose lines", on_loose, "near vouched own anywhere"),
        **shares("rare names on novel lines", on_novel, "vouched trusted"),
        "fixed novel lines": np.bitwise_count(novel),
    }


def _longest_run(bits: Array) -> Ints:
    longest = np.zeros(len(bits), np.int64)
    while bits.any():
        longest += bits > 0
        bits = bits & bits >> 1
    return longest
