"""Keyword scores, cosines and a judge's margins, each on a scale of its own, to one score.

The first two are fused into a score from 0 to 1. A judge reads the best with the query, and adds to it.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from memflush.search import weights
from memflush.search.hit import Found, Hit, distinct, is_in_long_reply
from memflush.search.ranking.bm25 import Coverage
from memflush.search.ranking.pool import Pool, Ranking
from memflush.tokens import estimate_tokens


@dataclass(frozen=True)
class Mix:
    """How much keywords and vectors each count."""

    text: float
    vector: float

    def given(self, by_keywords: Ranking, coverage: Coverage) -> "Mix":
        """If no passage holds much of the query, it is put in other words, and its best match is chance.

        A date is never chance.
        """
        if by_keywords.parts["date"].any():
            return self
        leaders = (by_keywords.pool.candidates[row] for row in by_keywords.order[: weights.LEADERS])
        best = max(map(coverage, leaders), default=0)
        return replace(self, text=self.text * min(best / weights.GOOD_COVERAGE, 1))


def fuse(
    by_keywords: Ranking, closeness: Mapping[int, float], mix: Mix, named: Collection[int] = ()
) -> Ranking:
    """`closeness` is how far each unit's cosine is above the mean. A unit with no vector yet has none.

    `named` are the units that were said by someone whom the query names.
    """
    pool = by_keywords.pool
    cosines = np.array([closeness.get(id_, np.nan) for id_ in pool.ids.tolist()])
    has_vector = ~np.isnan(cosines)
    # With no vector its words count in full, or what was just said would come last.
    share = has_vector * (mix.vector / (mix.text + mix.vector) if mix.vector else 0)
    # A long reply has many excerpts, so that one of them matches by chance.
    worth = np.where(pool.in_long_reply, weights.LONG_REPLY, 1)
    bonus = weights.SPEAKER * np.isin(pool.ids, list(named))

    def scale_of(values: np.ndarray) -> np.ndarray:
        return np.asarray(worth / ((worth * (1 + bonus) * values).max(initial=0) or 1))

    scale = (1 - share) * scale_of(by_keywords.totals)
    parts = {name: scale * values for name, values in by_keywords.parts.items()}
    own = np.fmax(cosines, 0)
    meanings = has_vector * (own + weights.MEANING_OF_THREAD * pool.best_in_thread(own))
    parts["meaning"] = share * scale_of(meanings) * meanings
    parts["speaker"] = bonus * sum(parts.values())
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
    earned = weights.PER_MARGIN * max(margin - weights.UNRELATED_MARGIN, 0)
    return replace(
        found,
        hit=found.hit.with_parts(judge=earned * (weights.LONG_REPLY if is_in_long_reply(found.hit) else 1)),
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
