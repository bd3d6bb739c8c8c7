"""One search from end to end: gather, rank, apply corrections, and fit the budget."""

from collections.abc import Sequence
from datetime import date

from memflush.audience import Viewer
from memflush.database import Database
from memflush.search import gather
from memflush.search.history import History
from memflush.search.hit import Hit
from memflush.search.items import lineage
from memflush.search.query import Query, parse_query
from memflush.search.ranking import Ranked, rank
from memflush.search.terms import all_terms
from memflush.search.units import passages
from memflush.tokens import count_tokens

_CANDIDATES = 150


def retrieve(
    database: Database, text: str, viewer: Viewer, today: date, limit: int, max_tokens: int | None
) -> list[Hit]:
    query = parse_query(text, today)
    statistics = gather.statistics_for(database, query)
    ids = gather.keyword_matches(database, query, statistics, viewer, max(_CANDIDATES, min(limit, 2**31)))
    pool = gather.with_neighbours(database, ids, viewer)
    ranked = rank(query, pool, statistics)

    entries = lineage(
        database,
        ids={found.unit.item for found in pool if found.unit.item},
        messages={found.unit.message for found in pool if found.unit.message and not found.unit.item},
    )
    item_units = gather.units_of_items(database, {entry.item.id for entry in entries}, viewer)
    settled = History(entries, item_units, pool, today).settle(ranked, query)[:limit]
    if max_tokens is None:
        return [_hit(entry, entry.candidate.unit.text) for entry in settled]
    return _within(max_tokens, settled, query)


def _within(budget: int, ranked: Sequence[Ranked], query: Query) -> list[Hit]:
    """The hits that fit whole. Only the best one is cut to its match rather than left out."""
    hits: list[Hit] = []
    for entry in ranked:
        text = entry.candidate.unit.text
        if not hits and count_tokens(text) > budget:
            text = _excerpt(text, query, budget)
        if text and (size := count_tokens(text)) <= budget:
            hits.append(_hit(entry, text))
            budget -= size
    return hits


def _excerpt(text: str, query: Query, budget: int) -> str:
    def relevance(piece: str) -> float:
        return sum(query.weights.get(term, 0) for term in set(all_terms(piece)))

    size = budget
    while size > 0:  # pieces are cut by an estimate, which the exact count may exceed
        best = max((piece for _, piece in passages(text, size)), key=relevance)
        if count_tokens(best) <= budget:
            return best
        size = size * 3 // 4
    return ""


def _hit(entry: Ranked, text: str) -> Hit:
    unit = entry.candidate.unit
    return Hit(
        text=text,
        path=unit.path,
        line=unit.line,
        date=unit.day.isoformat() if unit.day else None,
        score=round(entry.score.total, 6),
        heading=unit.heading,
        speaker=unit.speaker,
        chat=unit.chat,
        item=unit.item,
        message=unit.message,
        parts=entry.score,
    )
