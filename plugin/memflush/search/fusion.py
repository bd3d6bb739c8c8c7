"""Keyword scores and cosines, each on a scale of its own, to one score from 0 to 1."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from memflush.search.hit import Score
from memflush.search.ranking import Candidate, Ranked, best_first

_FROM_QUESTION = 0.5
_FROM_NEIGHBOUR = 0.2
_FROM_THREAD = 0.5
_FOR_SPEAKER = 1.3
_GOOD_COVERAGE = 0.4
_NOTHING = Score()


@dataclass(frozen=True)
class Weights:
    text: float
    vector: float

    def given(self, coverage: float) -> "Weights":
        """If no passage holds much of the query, it is put in other words, and its best match is chance."""
        return replace(self, text=self.text * min(coverage / _GOOD_COVERAGE, 1))


def fuse(
    by_keywords: Sequence[Ranked],
    pool: Sequence[Candidate],
    closeness: Mapping[int, float],
    weights: Weights,
    named: Collection[str] = (),
) -> list[Ranked]:
    """`closeness` is how far each unit's cosine is above the mean. A unit with no vector yet has none.

    `named` are the speakers whom the query names.
    """
    best = max((entry.score.total for entry in by_keywords), default=0) or 1
    keywords = {entry.candidate.id: entry.score for entry in by_keywords}
    meanings = _in_context(pool, closeness, named)
    vector_share = weights.vector / (weights.text + weights.vector) if weights.vector else 0
    fused = []
    for candidate in pool:
        # With no vector its words count in full, or what was just said would come last.
        share = vector_share if candidate.id in meanings else 0
        words = keywords.get(candidate.id, _NOTHING).scaled((1 - share) / best)
        score = Score(**vars(words) | {"meaning": share * meanings.get(candidate.id, 0)})
        if score.total > 0:
            fused.append(Ranked(candidate, score))
    return best_first(fused)


def _in_context(
    pool: Sequence[Candidate], closeness: Mapping[int, float], named: Collection[str]
) -> dict[int, float]:
    """As with words, a passage gains from the question before it, its neighbours, and its file or session."""
    own = {(c.thread, c.place): (c, max(closeness[c.id], 0)) for c in pool if c.id in closeness}
    best_in_thread: dict[str, float] = defaultdict(float)
    for candidate, value in own.values():
        best_in_thread[candidate.thread] = max(best_in_thread[candidate.thread], value)

    meanings = {}
    for candidate, value in own.values():
        total = value + _FROM_THREAD * best_in_thread[candidate.thread]
        for offset in (-1, 1):
            other, lent = own.get((candidate.thread, candidate.place + offset), (None, 0))
            if other and other.unit.heading == candidate.unit.heading:
                total += lent * (_FROM_QUESTION if offset < 0 and other.unit.asks else _FROM_NEIGHBOUR)
        meanings[candidate.id] = total * (_FOR_SPEAKER if candidate.unit.speaker in named else 1)
    best = max(meanings.values(), default=0) or 1
    return {id_: value / best for id_, value in meanings.items()}
