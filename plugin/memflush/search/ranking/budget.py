"""Fitting hits into a budget of tokens."""

from collections.abc import Iterable
from dataclasses import replace

from memflush.language.terms import all_terms, subject_terms
from memflush.search.hit import Hit
from memflush.search.units import passages
from memflush.tokens import count_tokens


def within_budget(hits: Iterable[Hit], query: str, max_tokens: int | None) -> list[Hit]:
    """The hits that fit whole, in their order. Only the best one is cut to its match rather than left out."""
    ranked = list(hits)
    if max_tokens is None or not ranked:
        return ranked
    ranked[0] = replace(ranked[0], text=excerpt(ranked[0].text, query, max_tokens))
    fitted: list[Hit] = []
    for hit in ranked:
        size = count_tokens(hit.text)
        is_orphan = hit.follows and all(other.reference != hit.follows for other in fitted)
        if hit.text and size <= max_tokens and not is_orphan:
            fitted.append(hit)
            max_tokens -= size
    return fitted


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
