"""Keyword scores and cosines, each on a scale of its own, to one score from 0 to 1."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from memflush.search.pool import Pool, Ranking

_FROM_QUESTION = 0.5
_FROM_NEIGHBOUR = 0.2
_FROM_THREAD = 0.5
_FOR_SPEAKER = 1.3
_GOOD_COVERAGE = 0.4


@dataclass(frozen=True)
class Weights:
    text: float
    vector: float

    def given(self, coverage: float) -> "Weights":
        """If no passage holds much of the query, it is put in other words, and its best match is chance."""
        return replace(self, text=self.text * min(coverage / _GOOD_COVERAGE, 1))


def fuse(
    by_keywords: Ranking, closeness: Mapping[int, float], weights: Weights, named: Collection[str] = ()
) -> Ranking:
    """`closeness` is how far each unit's cosine is above the mean. A unit with no vector yet has none.

    `named` are the speakers whom the query names.
    """
    pool = by_keywords.pool
    cosines = np.array([closeness.get(id_, np.nan) for id_ in pool.ids.tolist()])
    has_vector = ~np.isnan(cosines)
    # With no vector its words count in full, or what was just said would come last.
    share = has_vector * (weights.vector / (weights.text + weights.vector) if weights.vector else 0)
    scale = (1 - share) / (by_keywords.totals.max(initial=0) or 1)
    meanings = has_vector * _in_context(np.fmax(cosines, 0), pool, named)
    parts = {name: scale * values for name, values in by_keywords.parts.items()}
    return Ranking(pool, parts | {"meaning": share * meanings / (meanings.max(initial=0) or 1)})


def _in_context(own: np.ndarray, pool: Pool, named: Collection[str]) -> np.ndarray:
    """As with words, a passage gains from the question before it, its neighbours, and its file or session."""
    total = own + _FROM_THREAD * pool.best_in_thread(own)
    total += pool.beside(-1, own * np.where(pool.asks, _FROM_QUESTION, _FROM_NEIGHBOUR))
    total += pool.beside(1, own * _FROM_NEIGHBOUR)
    return np.asarray(total * np.where(pool.said_by(named), _FOR_SPEAKER, 1))
