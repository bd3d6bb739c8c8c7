"""A second opinion on the best candidates, from a model that reads each together with the query."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from memflush.search.hit import Found, Hit, distinct
from memflush.tokens import estimate_tokens

CANDIDATES = 20
"""How many a judge is shown. Fifty take more than twice as long, and find little more."""

_MOST_TOKENS = 1_500
_UNRELATED = -6.0
_WEIGHT = 0.04
_CHAINS_FROM_ONE = 2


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
