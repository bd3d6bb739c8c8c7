"""Keyword scores, cosines and a judge's margins, each on a scale of its own, to one score.

The first two are fused into a score from 0 to 1. A judge reads the best with the query, and adds to it.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from memflush.search import weights
from memflush.search.hit import Found, Hit, distinct
from memflush.search.ranking.pool import Pool, Ranking
from memflush.tokens import estimate_tokens


@dataclass(frozen=True)
class Mix:
    """How much keywords and vectors each count."""

    text: float
    vector: float

    def given(self, coverage: float) -> "Mix":
        """If no passage holds much of the query, it is put in other words, and its best match is chance."""
        return replace(self, text=self.text * min(coverage / weights.GOOD_COVERAGE, 1))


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
    parts["meaning"] = share * meanings / (meanings.max(initial=0) or 1)
    return Ranking(pool, parts | {"afterword": _for_the_latest(parts, pool)})


def _for_the_latest(parts: Mapping[str, np.ndarray], pool: Pool) -> np.ndarray:
    """Old reports in the query's very words would bury the latest, which uses others.

    So the best notes from the last report on rise far enough for a judge to read them.
    """
    gains, totals = np.zeros(len(pool)), np.sum(list(parts.values()), axis=0)
    own = parts["words"] + parts["heading"]
    is_dated_note = (pool.days != b"") & ~pool.is_turn
    days = np.unique(pool.days[is_dated_note & (own > weights.SERIES_SHARE * own.max(initial=0))])
    if len(days) >= weights.SERIES_DAYS and not parts["date"].any():
        later = np.flatnonzero((pool.days >= days[-1]) & is_dated_note & (totals > 0))
        best = later[np.argsort(-totals[later], kind="stable")[: weights.LATEST_READ]]
        gains[best] = np.maximum(np.sort(totals)[-weights.LATEST_PLACE :][0] - totals[best], 0)
    return gains


def _in_context(own: np.ndarray, pool: Pool, named: Collection[str]) -> np.ndarray:
    """As with words, a passage gains from the question before it, its neighbours, and its file or session."""
    total = own + weights.MEANING_OF_THREAD * pool.best_in_thread(own)
    total += pool.beside(
        -1, own * np.where(pool.asks, weights.MEANING_OF_QUESTION, weights.MEANING_OF_NEIGHBOUR)
    )
    total += pool.beside(1, own * weights.MEANING_OF_NEIGHBOUR)
    return np.asarray(total * np.where(pool.said_by(named), weights.MEANING_OF_SPEAKER, 1))


def readings_of(found: Sequence[Found]) -> list[str]:
    """Those of the first candidates. A model's time goes by tokens, so of long passages it gets fewer."""
    readings = [each.reading for each in found[: weights.CANDIDATES]]
    tokens = accumulate(map(estimate_tokens, readings))
    return [
        reading
        for reading, total in zip(readings, tokens, strict=True)
        if total <= weights.MOST_RERANKED_TOKENS
    ]


def with_margin(found: Found, margin: float) -> Found:
    """`margin` is by how much it passed the judge. That only adds, so the unjudged stay behind."""
    if found.is_outdated:  # the old value answers the question all too well
        return found
    return replace(
        found, hit=found.hit.with_parts(judge=weights.PER_MARGIN * max(margin - weights.UNRELATED_MARGIN, 0))
    )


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
        if not each.start or starts[each.hit.follows] <= weights.CHAINS_SHOWN_FROM_ONE_START:
            yield each
