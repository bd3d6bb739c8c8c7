"""Scores for the candidates of a query: BM25 over each unit, and over what stands around it."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

from memflush.search.hit import Score
from memflush.search.query import Query
from memflush.search.terms import all_terms
from memflush.search.units import Unit

REACH = 2
"""How many units on each side count as neighbours."""

_K1, _B = 1.2, 0.6
_PHRASE = 0.3
_HEADING = 0.7
_NEIGHBOUR = 0.5
_QUESTION = 0.9
_SURROUNDINGS = 0.4
_SURROUNDINGS_OF_A_SPEAKER = 0.1
"""What a person has said of something is spread over many sessions, so the best must not fill the list."""
_SPEAKER = 0.5
_DATE = 3.0
_FURTHER = 0.7
_SMALLEST_INDEX = 200
"""In one that is smaller, a word that is there would seem common beside any that is not."""

Matches = dict[str, float]
"""What each term of the query earns."""
Coverage = Callable[..., float]


@dataclass(frozen=True)
class Candidate:
    id: int
    unit: Unit
    thread: str
    place: int
    terms: list[str]
    length: int
    context: frozenset[str]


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
        return math.log((self.units + 1) / (min(found, self.units) + 0.5))


@dataclass(frozen=True)
class Ranked:
    candidate: Candidate
    score: Score


R = TypeVar("R", bound=Ranked)


def best_first(ranked: Iterable[R]) -> list[R]:
    """Age only breaks ties."""

    def key(entry: Ranked) -> tuple[float, str, int]:
        return round(entry.score.total, 6), str(entry.candidate.unit.day or ""), entry.candidate.id

    return sorted(ranked, key=key, reverse=True)


def rank(query: Query, candidates: Sequence[Candidate], statistics: Statistics) -> list[Ranked]:
    """The candidates that match, or that are turns of a dialogue next to one that does, best first."""
    worth = {term: weight * statistics.rarity(term) for term, weight in query.weights.items()}
    keywords = set(query.keywords)
    dated = {term for period in query.periods for term in period.terms}
    named = speakers_named(query, candidates)
    matches = {candidate.id: _bm25(candidate, worth, statistics) for candidate in candidates}
    surroundings = _surroundings(candidates, matches)
    phrases = _phrases(query, candidates, statistics)
    by_place = {(candidate.thread, candidate.place): candidate for candidate in candidates}

    ranked = []
    for candidate in candidates:
        own = matches[candidate.id]
        around = _neighbours(candidate, by_place, matches)
        in_heading = (candidate.context & worth.keys()) - own.keys()
        found = {*own, *in_heading, *(around if candidate.unit.is_turn else ())}
        if keywords.isdisjoint(found) and dated.isdisjoint(candidate.context):
            continue
        parts = {
            "words": sum(own.values()),
            "phrases": _PHRASE * phrases[candidate.id],
            "heading": _HEADING * sum(worth[term] for term in in_heading),
            "neighbours": sum(max(0, value - own.get(term, 0)) for term, value in around.items()),
            "surroundings": (_SURROUNDINGS_OF_A_SPEAKER if named else _SURROUNDINGS)
            * surroundings[candidate.thread],
            "date": _DATE * _dates(candidate, query, statistics),
        }
        speaker = _SPEAKER * sum(parts.values()) if candidate.unit.speaker in named else 0
        ranked.append(Ranked(candidate, Score(**parts, speaker=speaker)))
    return best_first(ranked)


def speakers_named(query: Query, candidates: Iterable[Candidate]) -> set[str]:
    speakers, keywords = {candidate.unit.speaker for candidate in candidates}, set(query.keywords)
    return {name for name in speakers if keywords.intersection(all_terms(name))}


def coverage_of(query: Query, statistics: Statistics) -> Coverage:
    """How much of the query one candidate holds, or several between them, from 0 to 1, whatever the query."""
    padded = replace(statistics, units=statistics.units + _SMALLEST_INDEX)
    worth = {term: query.weights[term] * padded.rarity(term) for term in query.keywords}
    whole = sum(worth.values()) or 1

    def coverage(*candidates: Candidate) -> float:
        held = {term for candidate in candidates for term in (*candidate.terms, *candidate.context)}
        return sum(value for term, value in worth.items() if term in held) / whole

    return coverage


def _bm25(candidate: Candidate, worth: Matches, statistics: Statistics) -> Matches:
    damping = _K1 * (1 - _B + _B * candidate.length / statistics.mean_length)
    counts = Counter(filter(worth.__contains__, candidate.terms))
    return {term: worth[term] * count * (_K1 + 1) / (count + damping) for term, count in counts.items()}


def _phrases(query: Query, candidates: Sequence[Candidate], statistics: Statistics) -> dict[int, float]:
    """Pairs of terms, which in Vietnamese are the words. They are not indexed, so are counted here."""
    shared = {c.id: query.phrases.intersection(pairwise(c.terms[: c.length])) for c in candidates}
    worth = {
        pair: min(statistics.rarity_of(found), sum(map(statistics.rarity, pair)))
        for pair, found in Counter(pair for pairs in shared.values() for pair in pairs).items()
    }
    return {id_: sum(worth[pair] for pair in pairs) for id_, pairs in shared.items()}


def _neighbours(
    candidate: Candidate, by_place: Mapping[tuple[str, int], Candidate], matches: Mapping[int, Matches]
) -> Matches:
    """The most that each term earns nearby, less with distance. A question lends most to its answer."""
    best: Matches = {}
    for offset in range(-REACH, REACH + 1):
        other = by_place.get((candidate.thread, candidate.place + offset))
        if offset == 0 or other is None or other.unit.heading != candidate.unit.heading:
            continue
        is_asked = offset == -1 and other.unit.asks
        share = _QUESTION if is_asked else _NEIGHBOUR * _FURTHER ** (abs(offset) - 1)
        for term, value in matches[other.id].items():
            best[term] = max(best.get(term, 0), share * value)
    return best


def _surroundings(candidates: Sequence[Candidate], matches: Mapping[int, Matches]) -> dict[str, float]:
    """How much of the query each file or session holds."""
    best: dict[str, Matches] = defaultdict(dict)
    for candidate in candidates:
        thread = best[candidate.thread]
        for term, value in matches[candidate.id].items():
            thread[term] = max(thread.get(term, 0), value)
    return {thread: sum(values.values()) for thread, values in best.items()}


def _dates(candidate: Candidate, query: Query, statistics: Statistics) -> float:
    """A period counts like a word: the fewer units it holds, the more."""
    earned = 0.0
    for period in query.periods:
        if not period.terms.isdisjoint(candidate.context):
            earned += statistics.rarity(*period.terms)
        if period.wider and period.wider in candidate.context:
            earned += statistics.rarity(period.wider)
    return earned
