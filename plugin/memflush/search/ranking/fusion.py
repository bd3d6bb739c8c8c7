"""Keyword scores, cosines and a cross-encoder's opinion, each on a scale of its own, to one score."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from memflush.search.hit import Found, Hit, distinct
from memflush.search.ranking.pool import Pool, Ranking
from memflush.tokens import estimate_tokens

_FROM_QUESTION = 0.5
_FROM_NEIGHBOUR = 0.2
_FROM_THREAD = 0.5
_FOR_SPEAKER = 1.3
_GOOD_COVERAGE = 0.4

CANDIDATES = 20
"""How many a judge is shown. Fifty take more than twice as long, and find little more."""

_MOST_TOKENS = 1_500
_UNRELATED = -6.0
_WEIGHT = 0.04
_CHAINS_FROM_ONE = 2


@dataclass(frozen=True)
class Mix:
    """How much keywords and vectors each count."""

    text: float
    vector: float

    def given(self, coverage: float) -> "Mix":
        """If no passage holds much of the query, it is put in other words, and its best match is chance."""
        return replace(self, text=self.text * min(coverage / _GOOD_COVERAGE, 1))


def fuse(
    by_keywords: Ranking, closeness: Mapping[int, float], mix: Mix, named: Collection[str] = ()
) -> Ranking:
    """`closeness` is how far each unit's cosine is above the mean. A unit with no vector yet has none.

    `named` are the speakers whom the query names.
    """
    pool = by_keywords.pool
    cosines = np.array([closeness.get(id_, np.nan) for id_ in pool.ids.tolist()])
    has_vector = ~np.isnan(cosines)
    # With no vector its words count in full, or what was just said would come last.
    share = has_vector * (mix.vector / (mix.text + mix.vector) if mix.vector else 0)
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


def readings_of(found: Sequence[Found]) -> list[str]:
    """Those of the first candidates. A model's time goes by tokens, so of long passages it gets fewer."""
    readings = [each.reading for each in found[:CANDIDATES]]
    tokens = accumulate(map(estimate_tokens, readings))
    return [reading for reading, total in zip(readings, tokens, strict=True) if total <= _MOST_TOKENS]


def with_margin(found: Found, margin: float) -> Found:
    """`margin` is by how much it passed the judge. That only adds, so the unjudged stay behind."""
    if found.is_outdated:  # the old value answers the question all too well
        return found
    return replace(found, hit=found.hit.with_parts(judge=_WEIGHT * max(margin - _UNRELATED, 0)))


def reranked(found: Sequence[Found], margins: Sequence[float]) -> list[Hit]:
    """`margins` are those of the first candidates."""
    judged = sorted(map(with_margin, found, margins), key=lambda each: -each.hit.score)
    ranked = _without_floods([*judged, *found[len(judged) :]])
    return distinct(hit for each in ranked for hit in each.hits)


def _without_floods(found: Iterable[Found]) -> Iterator[Found]:
    """Of the chains that start at one fact, only the first few."""
    starts: Counter[str] = Counter()
    for each in found:
        starts[each.hit.follows] += 1
        if not each.start or starts[each.hit.follows] <= _CHAINS_FROM_ONE:
            yield each
