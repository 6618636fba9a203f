"""The paper's measure: how often a snippet's nearest neighbour has the same author."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stylo_audit.research.stylometry.snippets import Snippets

DRAWS = 5
_BLOCK = 1_024


class Neighbours:
    """For each snippet and author, that author's closest snippet; any subset is then a look-up.

    The paper bars only the snippet itself. The strict protocol bars its commit and file too.
    `vectors` is a dense or sparse matrix with a unit row for each snippet.
    """

    def __init__(self, snippets: Snippets, vectors: Any) -> None:
        order = np.argsort(snippets.author, kind="stable")
        _, firsts, self.labels = np.unique(
            snippets.author[order], return_index=True, return_inverse=True
        )
        self.authors = len(firsts)
        queries = vectors[order]
        known, commit, file = queries.T, snippets.commit[order], snippets.file[order]
        paper, strict = [], []
        for start in range(0, len(order), _BLOCK):
            rows = np.arange(start, min(start + _BLOCK, len(order)))
            near = queries[rows] @ known
            near = near if isinstance(near, np.ndarray) else near.toarray()
            near[rows - start, rows] = -np.inf
            paper.append(np.maximum.reduceat(near, firsts, axis=1))
            near[(commit[rows, None] == commit) | (file[rows, None] == file)] = -np.inf
            strict.append(np.maximum.reduceat(near, firsts, axis=1))
        self._closest = {False: np.vstack(paper), True: np.vstack(strict)}

    def accuracies(self, authors: int, strict: bool) -> NDArray[np.float64]:
        """The accuracy among each of five random sets of `authors`, the same for every model."""
        random = np.random.default_rng(authors)
        scores = []
        for _ in range(DRAWS):
            drawn = random.choice(self.authors, authors, replace=False)
            rows = np.isin(self.labels, drawn)
            guesses = drawn[self._closest[strict][rows][:, drawn].argmax(axis=1)]
            scores.append(np.mean(guesses == self.labels[rows]))
        return np.array(scores)
