"""A second opinion on the best candidates, from a model that reads each together with the query."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from memflush.search.hit import Found, Hit
from memflush.tokens import estimate_tokens

CANDIDATES = 20
"""How many a judge is shown. Fifty take more than twice as long, and find little more."""

_MOST_TOKENS = 1_500
_UNRELATED = -6.0
_WEIGHT = 0.04


def readings_of(found: Sequence[Found]) -> list[str]:
    """Those of the first candidates. A model's time goes by tokens, so of long passages it gets fewer."""
    readings = [each.reading for each in found[:CANDIDATES]]
    tokens = accumulate(map(estimate_tokens, readings))
    return [reading for reading, total in zip(readings, tokens, strict=True) if total <= _MOST_TOKENS]


def with_margin(found: Found, margin: float) -> Hit:
    """`margin` is by how much it passed the judge. That only adds, so the unjudged stay behind."""
    if found.is_outdated:  # the old value answers the question all too well
        return found.hit
    parts = replace(found.hit.parts, judge=_WEIGHT * max(margin - _UNRELATED, 0))
    return replace(found.hit, parts=parts, score=round(parts.total, 6))


def reranked(found: Sequence[Found], margins: Sequence[float]) -> list[Hit]:
    """`margins` are those of the first candidates."""
    judged = [with_margin(each, margin) for each, margin in zip(found, margins, strict=False)]
    return sorted(judged, key=lambda hit: -hit.score) + [each.hit for each in found[len(judged) :]]
