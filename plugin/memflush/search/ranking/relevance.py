"""Whether a search has found anything at all.

A score cannot tell, as it is relative to the best, and some vector is always the nearest. Nor can a low
margin: a cross-encoder gives nonsense as much as it gives an answer in other words.
"""

from collections.abc import Sequence

from memflush.search import weights
from memflush.search.hit import Found


def is_beyond_doubt(found: Sequence[Found], margins: Sequence[float]) -> bool:
    """One holds much of the query, is from the time that it names, or passes the judge with ease."""
    return any(each.coverage >= weights.SURE_COVERAGE or each.hit.parts.date for each in found) or any(
        margin >= weights.SURE_MARGIN for margin in margins
    )


def nearness(found: Sequence[Found], cosines: Sequence[float]) -> float:
    """Of the nearest. `cosines` are the matcher's, of the first candidates with the query."""
    return max(
        cosine + weights.NEARNESS_OF_WORDS * each.coverage
        for each, cosine in zip(found, cosines, strict=False)
    )
