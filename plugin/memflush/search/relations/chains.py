"""Two facts that answer together: one matches the question, and names the thing that the other is about."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice, product

from memflush.language.terms import is_unspaced
from memflush.search import weights
from memflush.search.entities import Entity
from memflush.search.index.read import Graph, Statement
from memflush.search.ranking.bm25 import Coverage
from memflush.search.ranking.pool import Ranked
from memflush.search.units import Candidate


@dataclass(frozen=True)
class Tie:
    name: str
    strength: float
    """From 0 to 1: how surely two statements speak of the same thing."""


@dataclass(frozen=True)
class Chain:
    start: Ranked
    tie: Tie
    end: Candidate
    score: float
    is_anchored: bool
    """Whether the question names a thing of the first fact: "my dentist", and not "dentist chair"."""


@dataclass(frozen=True)
class Asked:
    terms: frozenset[str]
    coverage: Coverage
    """The share of its words that some candidates hold between them."""
    closeness: Callable[[Sequence[int]], Mapping[int, float]]
    """By id, from 0 to 1, how close passages are to it in meaning. Empty with no embedder."""


def chains_from(ranked: Iterable[Ranked], question: Asked, graph: Graph) -> list[Chain]:
    """Best first. They start at the notes that match best."""
    best = list(islice(ranked, weights.CHAIN_MATCHES))
    notes = [entry for entry in best if not entry.candidate.is_message]
    matches = {each.candidate.id: each for each in graph.among([entry.candidate for entry in notes])}
    starts = [
        entry
        for entry in notes[: weights.CHAIN_STARTS]
        if entry.candidate.id in matches
        and entry.score.total >= weights.START_SHARE_OF_BEST * best[0].score.total
    ]
    if not starts:
        return []
    leads = {term for start in starts for each in matches[start.candidate.id].entities for term in each.terms}
    frequencies = graph.frequencies(leads - question.terms)
    rare = [term for term, count in frequencies.items() if 1 < count <= weights.CHAIN_HUB]
    others = {id_: each for id_, each in matches.items() if each.candidate.length <= weights.LONGEST_END}
    others |= {
        each.candidate.id: each for each in graph.with_any(rare, weights.MOST_ENDS_READ, weights.LONGEST_END)
    }
    closeness = question.closeness(list(others))

    chains = []
    for start in starts:
        first = matches[start.candidate.id]
        ties = _ties(first, list(others.values()), frequencies)
        chains += _best(_onward(start, first, ties, question, closeness))[: weights.CHAINS_FROM_ONE_START]
    return _best(chains)[: weights.MOST_CHAINS]


def _onward(
    start: Ranked,
    first: Statement,
    ties: Iterable[tuple[Tie, Candidate]],
    question: Asked,
    closeness: Mapping[int, float],
) -> Iterator[Chain]:
    """A chain is worth a little less than its first fact, plus what the second adds to the answer."""
    covered = question.coverage(start.candidate)
    is_anchored = any(
        len(question.terms.intersection(entity.terms)) >= min(len(entity.terms), 2)
        for entity in first.entities
    )
    for tie, end in ties:
        if tie.strength >= (weights.WEAKEST_TIE if covered < weights.ANSWERED else weights.TIE_BY_NAME):
            gain = question.coverage(start.candidate, end) - covered
            score = weights.CHAIN_FROM_START * start.score.total + weights.CHAIN_FOR_WORDS * gain
            score += weights.CHAIN_FOR_MEANING * closeness.get(end.id, 0)
            score *= math.sqrt(min(tie.strength / weights.SURE_TIE, 1))
            if not is_anchored:
                score *= weights.CHAIN_ADRIFT
            if start.candidate.is_turn or end.is_turn:
                score *= weights.CHAIN_FROM_TALK
            yield Chain(start, tie, end, score, is_anchored)


def _best(chains: Iterable[Chain]) -> list[Chain]:
    """Each pair once, whichever end it starts from."""
    distinct: dict[frozenset[int], Chain] = {}
    for chain in sorted(chains, key=lambda chain: -chain.score):
        distinct.setdefault(frozenset([chain.start.candidate.id, chain.end.id]), chain)
    return list(distinct.values())


def _ties(
    start: Statement, others: Sequence[Statement], frequencies: Mapping[str, int]
) -> Iterator[tuple[Tie, Candidate]]:
    leads = frequencies.keys() & {term for entity in start.entities for term in entity.terms}
    for other in others:
        end = other.candidate
        if leads.isdisjoint(end.all_terms) or end.text == start.candidate.text or end.asks:
            continue
        shared = [entity for entity in other.entities if not leads.isdisjoint(entity.terms)]
        ties = (_tie(ours, theirs, frequencies) for ours, theirs in product(start.entities, shared))
        if best := max(filter(None, ties), key=lambda tie: tie.strength, default=None):
            yield best, end


def _tie(ours: Entity, theirs: Entity, frequencies: Mapping[str, int]) -> Tie | None:
    """`frequencies` lacks the question's own words: what shares only those is a match, and no second step."""
    counts = [frequencies[term] for term in ours.terms if term in frequencies and term in theirs.terms]
    if not counts:
        return None
    strength = ours.standing * theirs.standing * _likeness(ours.words, theirs.words)
    crowding = 1 + weights.CROWDING * (min(*counts, weights.CHAIN_HUB) - 2)
    return Tie(min(ours.name, theirs.name, key=len), strength / max(crowding, 1))


def _likeness(ours: Sequence[str], theirs: Sequence[str]) -> float:
    """Olga may well be Olga Brandt, but the billing service is not the cleaning service."""
    if ours == theirs:
        return 1
    shared = SequenceMatcher(None, ours, theirs).find_longest_match()
    if shared.size == min(len(ours), len(theirs)) or shared.size > 1 + is_unspaced(ours[shared.a]):
        return weights.PART_OF_A_NAME
    return weights.SAME_OPENING if shared.a == shared.b == 0 or shared.size > 1 else weights.SAME_WORDS
