"""Scores for the candidates of a query: BM25 over each unit, and over what stands around it.

A matrix here has a row for each candidate, and a column for each term of the query.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from memflush.language.terms import all_terms
from memflush.search import weights
from memflush.search.query import Query
from memflush.search.ranking.pool import Occurrences, Pool, Ranking
from memflush.search.units import Candidate

Coverage = Callable[..., float]


@dataclass(frozen=True)
class Statistics:
    units: int
    mean_length: float
    frequencies: Mapping[str, int]
    """In how many units each term of the query occurs."""

    def rarity(self, *terms: str) -> float:
        """Of having one of these terms."""
        return self.rarity_of(sum(self.frequencies.get(term, 0) for term in terms))

    def rarity_of(self, found: int) -> float:
        """Unlike the IDF of FTS5, this stays positive in a small index."""
        return math.log((self.units + 1) / (min(found, self.units) + weights.RARITY_SMOOTHING))


def rank(query: Query, pool: Pool, statistics: Statistics) -> Ranking:
    """Of the candidates that match, or that are turns of a dialogue next to one that does."""
    terms, keywords = _worthiest_terms(query, statistics), set(query.keywords)
    worth = np.array([query.weights[term] * statistics.rarity(term) for term in terms])
    occurrences = pool.occurrences(terms)
    own = worth * _bm25(occurrences, len(terms), pool, statistics)
    around = pool.best_nearby(own * np.where(pool.in_long_reply, weights.LENT_BY_A_LONG_REPLY, 1)[:, None])
    in_heading = pool.context_has(terms) & (own == 0)
    in_period, for_dates = _dates(query, pool, statistics)
    parts = {
        "words": own.sum(axis=1),
        "phrases": weights.PHRASE * _phrases(query, terms, occurrences, pool, statistics),
        "heading": weights.HEADING * (worth * in_heading).sum(axis=1),
        "neighbours": weights.NEIGHBOUR * np.maximum(around - own, 0).sum(axis=1),
        "surroundings": weights.SURROUNDINGS * pool.best_in_thread(own).sum(axis=1),
        "date": weights.DATE * for_dates,
    }
    found = (own > 0) | in_heading | (around > 0) & pool.is_turn[:, None]
    matches = found[:, [term in keywords for term in terms]].any(axis=1) | in_period
    return Ranking(pool, {name: values * matches for name, values in parts.items()})


def coverage_of(query: Query, statistics: Statistics, named: Mapping[int, str] | None = None) -> Coverage:
    """How much of the query one candidate holds, or several between them, from 0 to 1, whatever the query.

    A candidate holds the name of its speaker, which `named` has by its id.
    """
    padded = replace(statistics, units=statistics.units + weights.COVERAGE_PADDING)
    worth = {term: query.weights[term] * padded.rarity(term) for term in query.keywords}
    whole, keywords = sum(worth.values()) or 1, frozenset(worth)

    def coverage(*candidates: Candidate) -> float:
        held = {term for candidate in candidates for term in keywords & candidate.all_terms}
        if named:
            held |= keywords.intersection(all_terms(" ".join(named.get(each.id, "") for each in candidates)))
        return math.fsum(map(worth.__getitem__, held)) / whole

    return coverage


def _worthiest_terms(query: Query, statistics: Statistics) -> list[str]:
    def worth(term: str) -> float:
        return query.weights[term] * statistics.rarity(term) if term in statistics.frequencies else 0

    return sorted(query.weights, key=worth, reverse=True)[: weights.MOST_RANKED_TERMS]


def _bm25(occurrences: Occurrences, terms: int, pool: Pool, statistics: Statistics) -> np.ndarray:
    cells = occurrences.rows * terms + occurrences.columns
    counts = np.bincount(cells, minlength=len(pool) * terms).reshape(len(pool), terms)
    damping = weights.BM25_K1 * (1 - weights.BM25_B + weights.BM25_B * pool.lengths / statistics.mean_length)
    return np.asarray(counts * (weights.BM25_K1 + 1) / (counts + damping[:, None]))


def _phrases(
    query: Query, terms: Sequence[str], occurrences: Occurrences, pool: Pool, statistics: Statistics
) -> np.ndarray:
    """Pairs of terms, which in Vietnamese are the words. They are not indexed, so are counted here."""
    rows, columns, positions = occurrences.rows, occurrences.columns, occurrences.positions
    follows = (np.diff(rows) == 0) & (np.diff(positions) == 1) & (positions < pool.lengths[rows])[1:]
    pairs = np.column_stack([rows[1:], columns[:-1], columns[1:]])[follows]
    holders: dict[Sequence[str], set[int]] = defaultdict(set)
    for row, first, second in pairs.tolist():
        holders[terms[first], terms[second]].add(row)
    earned = np.zeros(len(pool))
    for pair, held in holders.items():
        if pair in query.phrases:
            earned[list(held)] += min(statistics.rarity_of(len(held)), sum(map(statistics.rarity, pair)))
    return earned


def _dates(query: Query, pool: Pool, statistics: Statistics) -> tuple[np.ndarray, np.ndarray]:
    """Which candidates are from a period that the query names, and what each earns for its day.

    A period counts like a word: the fewer units it holds, the more.
    """
    in_period, earned = np.zeros(len(pool), bool), np.zeros(len(pool))
    for period in query.periods:
        within = pool.context_has(list(period.terms)).any(axis=1)
        in_period |= within
        earned += statistics.rarity(*period.terms) * within
        if period.wider:
            earned += statistics.rarity(period.wider) * pool.context_has([period.wider])[:, 0]
    return in_period, earned
