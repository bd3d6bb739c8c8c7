"""Fitting hits into a budget of tokens."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from memflush.language.terms import all_terms, subject_terms
from memflush.search import weights
from memflush.search.hit import Hit
from memflush.search.units import passages
from memflush.tokens import count_tokens


def within_budget(hits: Iterable[Hit], query: str, max_tokens: int | None) -> list[Hit]:
    """The hits that fit whole, in their order. Only the best one is cut to its match rather than left out."""
    ranked = list(hits)
    if max_tokens is None or not ranked:
        return ranked
    ranked[0] = replace(ranked[0], text=excerpt(ranked[0].text, query, max_tokens))
    sizes = [count_tokens(hit.text) for hit in ranked]
    fitted: dict[int, Hit] = {}
    for place in _by_worth(ranked, sizes):
        hit = ranked[place]
        is_orphan = hit.follows and all(other.reference != hit.follows for other in fitted.values())
        if hit.text and sizes[place] <= max_tokens and not is_orphan:
            fitted[place] = hit
            max_tokens -= sizes[place]
    return [fitted[place] for place in sorted(fitted)]


def _by_worth(hits: Sequence[Hit], sizes: Sequence[int]) -> list[int]:
    """Their places. The best hit stays first, and the second fact of a chain stays behind the first."""
    worth: list[float] = []
    by_reference: dict[str, float] = {}
    for hit, size in zip(hits, sizes, strict=True):
        own = hit.score / max(size, 1) ** weights.COST_OF_LENGTH if worth else math.inf
        worth.append(min(own, by_reference.get(hit.follows, math.inf)))
        by_reference.setdefault(hit.reference, worth[-1])
    return sorted(range(len(hits)), key=lambda place: -worth[place])


def excerpt(text: str, query: str, max_tokens: int) -> str:
    """The text if it fits, or else the part of it that holds most of the query."""
    if count_tokens(text) <= max_tokens:
        return text
    asked = subject_terms(query)

    def relevance(piece: str) -> float:
        return sum(asked.get(term, 0) for term in set(all_terms(piece)))

    size = max_tokens
    while size > 0:  # pieces are cut by an estimate, which the exact count may exceed
        best = max((piece for _, piece in passages(text, size)), key=relevance)
        if count_tokens(best) <= max_tokens:
            return best
        size = size * 3 // 4
    return ""
