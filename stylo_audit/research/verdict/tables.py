"""The detection benchmarks' results as Markdown."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from stylo_audit.analyses.evaluate import auc
from stylo_audit.analyses.forgeries import COLLEAGUES, OUTSIDERS
from stylo_audit.analyses.plantings import DISGUISES, FORMS, UNDISGUISED
from stylo_audit.numeric.arrays import Array, Mask
from stylo_audit.research.verdict.examples import Examples
from stylo_audit.tuning import RUN_BAR
from stylo_audit.verdict.runs import combined
from stylo_audit.views.table import VIEWS
from stylo_audit.views.view import ProfileView

BY_RULE = "high: "
"""Before a rule's name, it counts the `high` findings whose first signal has that rule."""
_RESAMPLES = 2_000


def alarms(found: Mapping[str, Counter[str]], unit: str) -> str:
    """For each repository. Flagged is a share of the commits judged, or of all pull requests."""
    base, total = "judged" if unit == "Commits" else "all", sum(found.values(), Counter[str]())
    rows = [
        (
            name,
            f"{x['all']:,}",
            f"{x['judged']:,}",
            f"{x['flagged'] / max(x[base], 1):.2%}",
            f"{x['high'] / max(x['all'], 1):.3%}",
        )
        for name, x in {**found, "all": total}.items()
    ]
    table = markdown(("Repository", unit, "Judged", "Flagged", "High"), rows)
    by_rule = [
        (name.removeprefix(BY_RULE), f"{count:,}")
        for name, count in total.most_common()
        if name.startswith(BY_RULE)
    ]
    return f"{table}\n\n{markdown(('First signal', 'High'), by_rule)}" if by_rule else table


def colleagues(results: Sequence[Sequence[Examples]]) -> str:
    data = _joined(results)
    honest, levels = data["level"] == "honest", [data["level"] == level for level in COLLEAGUES]

    def row(label: str, scores: Array) -> list[str]:
        bar = np.quantile(scores[honest], 0.99)
        cells = (
            f"{auc(-scores[honest], -scores[x]):.3f} / {(scores[x] > bar).mean():.1%}"
            for x in levels
        )
        return [label, *cells]

    rows = [
        row("verdict", -data["p"]),
        [
            f"flagged (honest: {_share(data, 'flagged', honest)})",
            *(_share(data, "flagged", x) for x in levels),
        ],
        *(
            row(f"{view.name} alone", np.nan_to_num(data["scores"][:, i]))
            for i, view in enumerate(VIEWS)
            if isinstance(view, ProfileView)
        ),
    ]
    table = markdown(("AUC / caught at 1%", *COLLEAGUES), rows)
    return f"{honest.sum():,} honest commits, and as many forgeries at each level.\n\n{table}"


def outsiders(results: Sequence[Sequence[Examples]]) -> str:
    data = _joined(results)
    levels = [data["level"] == level for level in ("honest", *OUTSIDERS)]
    plain, established = np.isin(data["disguise"], UNDISGUISED), ~data["thin"]
    groups = {"established": plain & established, "thin": plain & data["thin"]}
    groups |= {form: (data["form"] == form) & plain & established for form in FORMS}
    groups |= {x: (data["disguise"] == x) & established for x in DISGUISES if x not in UNDISGUISED}
    rows = [
        (
            name,
            f"{(group & levels[-1]).sum():,}",
            *(_share(data, "flagged", group & x) for x in levels),
        )
        for name, group in groups.items()
    ]
    shown = _share(data, "shown", levels[-1] & data["flagged"])
    table = markdown(("Flagged", "Grafts", "honest", *OUTSIDERS), rows)
    return f"{table}\n\nThe planted lines are shown for {shown} of flagged grafts."


def runs(found: Sequence[Array]) -> str:
    """The share of runs that are flagged at the default budget."""
    single = np.array([run.min(axis=0) for run in found]) < 0.01
    bar = 0.01 * RUN_BAR
    whole = np.array([[*map(combined, run.clip(bar).T.tolist())] for run in found]) < bar
    ways = {"any commit": single, "the run": whole, "either": single | whole}
    rows = [(name, *(f"{x:.1%}" for x in flagged.mean(axis=0))) for name, flagged in ways.items()]
    size = np.mean([len(run) for run in found])
    table = markdown(("Flagged", "honest", *COLLEAGUES), rows)
    return f"{len(found):,} runs of {size:.1f} commits.\n\n{table}"


def markdown(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def _joined(results: Sequence[Sequence[Examples]]) -> Examples:
    parts = [
        x | {"repository": np.full(len(x["p"]), i)} for i, own in enumerate(results) for x in own
    ]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _share(data: Examples, column: str, among: Mask) -> str:
    """With a 95% interval from resampling the repositories, where there are a few."""
    if not among.any():
        return ""
    _, repository = np.unique(data["repository"][among], return_inverse=True)
    hits, totals = np.bincount(repository, data[column][among]), np.bincount(repository)
    text = f"{hits.sum() / totals.sum():.1%}"
    if len(totals) < 4:
        return text
    draws = np.random.default_rng(0).integers(len(totals), size=(_RESAMPLES, len(totals)))
    low, high = np.quantile(hits[draws].sum(axis=1) / totals[draws].sum(axis=1), [0.025, 0.975])
    return f"{text} ({100 * low:.1f} to {100 * high:.1f})"
