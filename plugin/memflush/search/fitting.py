"""Fitting hits into a budget of tokens."""

from collections.abc import Iterable
from dataclasses import replace

from memflush.search.hit import Hit
from memflush.search.query import subject_terms
from memflush.search.terms import all_terms
from memflush.search.units import passages
from memflush.tokens import count_tokens


def within_budget(hits: Iterable[Hit], query: str, max_tokens: int | None) -> list[Hit]:
    """The hits that fit whole. Only the best one is cut to its match rather than left out."""
    if max_tokens is None:
        return list(hits)
    fitted: list[Hit] = []
    for hit in hits:
        if hit.follows and all(other.reference != hit.follows for other in fitted):
            continue  # the second fact of a chain says nothing without the first
        text = hit.text if fitted else excerpt(hit.text, query, max_tokens)
        if text and (size := count_tokens(text)) <= max_tokens:
            fitted.append(replace(hit, text=text))
            max_tokens -= size
    return fitted


def excerpt(text: str, query: str, max_tokens: int) -> str:
    """The text if it fits, or else the part of it that holds most of the query."""
    if count_tokens(text) <= max_tokens:
        return text
    weights = subject_terms(query)

    def relevance(piece: str) -> float:
        return sum(weights.get(term, 0) for term in set(all_terms(piece)))

    size = max_tokens
    while size > 0:  # pieces are cut by an estimate, which the exact count may exceed
        best = max((piece for _, piece in passages(text, size)), key=relevance)
        if count_tokens(best) <= max_tokens:
            return best
        size = size * 3 // 4
    return ""
