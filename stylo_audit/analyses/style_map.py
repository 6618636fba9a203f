"""Where authors' styles lie on a map."""

import numpy as np

from stylo_audit.numeric import sparse
from stylo_audit.numeric.bags import pack, unpack
from stylo_audit.profiles.traces import Traces
from stylo_audit.profiles.workers import Progress

_BAGS = ("form", "outline")  # how code and messages are laid out, whatever they are about


def places(
    traces: Traces, latest: dict[int, list[str]], progress: Progress | None
) -> dict[int, tuple[float, float]]:
    """The first two principal components of the features of each person's latest commits."""
    traces.prepare((), progress, learned=[sha for shas in latest.values() for sha in shas])
    bags = [
        pack(unpack(t.bag(x) for t in traces.get(shas, learned=True) for x in _BAGS)[1])
        for shas in latest.values()
    ]
    if len(bags) < 2:
        return {}
    index = sparse.build(bags, len(bags))
    gram = sparse.cosines(index, index, (len(bags), len(bags))).astype(np.float64)
    gram += gram.mean() - gram.mean(axis=0) - gram.mean(axis=1, keepdims=True)
    spread, axes = np.linalg.eigh(gram)
    flat = (axes * np.sqrt(np.maximum(spread, 0)))[:, :-3:-1]
    flat /= max(np.abs(flat).max(), 1e-9)
    return {p: (round(x, 4), round(y, 4)) for p, (x, y) in zip(latest, flat.tolist(), strict=True)}
