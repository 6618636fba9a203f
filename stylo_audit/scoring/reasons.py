"""Chooses what to tell of a commit, from what the views say of their own scores."""

from typing import NamedTuple

from stylo_audit import tuning
from stylo_audit.records import Reason, ViewEvidence
from stylo_audit.views.table import VIEWS
from stylo_audit.views.view import Explanation

_VIEWS = {view.name: view for view in VIEWS}
_SHOWN_AS = {view.name: view.shown_as or view.name for view in VIEWS}


class Told(NamedTuple):
    reasons: list[Reason]
    views: tuple[ViewEvidence, ...]
    lines: Explanation | None
    """Of the view whose score rests most on certain lines, if any does."""
    cites_profile: bool
    """Whether a reason counts the author's other commits."""


def tell(
    p_values: dict[str, float], explanations: dict[str, Explanation], *, everything: bool
) -> Told:
    """`p_values` has each view that took part. The one that disagrees most speaks first."""
    rank = {
        name: 0 if one.decisive else p_values[name]
        for name, one in explanations.items()
        if name in p_values
    }
    telling = [
        name
        for name in sorted(rank, key=rank.__getitem__)
        if everything or rank[name] < tuning.WORTH_TELLING
    ]
    most = None if everything else tuning.REASONS_PER_VIEW
    said = {text: name for name in telling for text in explanations[name].reasons[:most]}
    involved = (explanations[n] for n in telling if everything or rank[n] < tuning.DISAGREES)
    return Told(
        [Reason(_SHOWN_AS[name], text) for text, name in said.items()],
        _shown(p_values),
        next((one for one in involved if one.place or one.alike), None),
        any(_VIEWS[name].cites_profile for name in said.values()),
    )


def small_differences(p_values: dict[str, float]) -> Reason:
    """For a finding of which no single view has anything to tell."""
    name = min(p_values, key=p_values.__getitem__)
    return Reason(_SHOWN_AS[name], "it differs a little in many ways, none of them rare by itself")


def _shown(p_values: dict[str, float]) -> tuple[ViewEvidence, ...]:
    """Where two views count as one, the lower p-value allows for having had two chances."""
    groups: dict[str, list[float]] = {}
    for name, p_value in p_values.items():
        groups.setdefault(_SHOWN_AS[name], []).append(p_value)
    return tuple(
        ViewEvidence(name, float(f"{min(min(found) * len(found), 1):.4g}"))
        for name, found in groups.items()
    )
