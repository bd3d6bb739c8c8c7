"""From a query to its likeliest passages in the index: gather, rank, fuse, correct, and follow relations."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache, partial
from itertools import islice, tee

from memflush.audience import Viewer
from memflush.config.settings import Settings
from memflush.database import Database
from memflush.language.phrases import is_small_talk
from memflush.language.terms import all_terms, subject_words
from memflush.search import weights
from memflush.search.hit import Found, Hit, Score
from memflush.search.index import Index, read
from memflush.search.index.items import disowned_messages, lineage
from memflush.search.index.read import Graph
from memflush.search.index.vectors import Cosines, Meaning
from memflush.search.query import Query, parse_query
from memflush.search.ranking import corrections
from memflush.search.ranking.bm25 import Coverage, coverage_of, rank
from memflush.search.ranking.corrections import History, Settled
from memflush.search.ranking.fusion import Mix, fuse
from memflush.search.ranking.pool import Pool, Ranked, Ranking
from memflush.search.ranking.speakers import named_speakers
from memflush.search.relations.chains import Asked, Chain, chains_from
from memflush.search.units import Candidate
from memflush.text import one_line, shorten

_QUESTION = re.compile(r"(?<![^.!?。！？\n])[^.!?。！？\n]*+[?？]")
_LONGEST_QUESTION = 200
_MOST_HITS = 2**31


@dataclass(frozen=True)
class Wanted:
    query: str
    viewer: Viewer
    count: int
    today: date
    leave_out: Callable[[Hit], bool] | None = None
    follows_relations: bool = True


def gather(
    index: Index,
    settings: Settings,
    query: str,
    viewer: Viewer,
    count: int,
    *,
    meaning_of: Callable[[], Meaning | None] = lambda: None,
    leave_out: Callable[[Hit], bool] | None = None,
    today: date | None = None,
) -> list[Found]:
    """As of the last refresh. `today` defaults to the date in the user's zone."""
    day, options = today or datetime.now(settings.zone).date(), settings.search
    wanted = Wanted(query, viewer, min(max(count, 0), _MOST_HITS), day, leave_out, options.relations)
    mix = Mix(options.text_weight, options.vector_weight)

    def cosines(database: Database) -> Cosines | None:
        meaning = meaning_of()
        return index.cosines(database, meaning, viewer) if meaning else None

    return index.read(lambda database: retrieve(database, wanted, partial(cosines, database), mix))


def retrieve(
    database: Database, wanted: Wanted, by_meaning: Callable[[], Cosines | None], mix: Mix
) -> list[Found]:
    """`by_meaning` may wait for the embedder, so all that needs only the words comes before it."""
    viewer = wanted.viewer
    query = parse_query(wanted.query, wanted.today)
    statistics = read.statistics_for(database, query)
    is_wide = wanted.leave_out or wanted.count > weights.BY_KEYWORDS
    enough = weights.BY_KEYWORDS_WIDELY if is_wide else weights.BY_KEYWORDS
    ids = read.keyword_matches(database, query, statistics, viewer, max(enough, wanted.count))
    matches = read.with_neighbours(database, ids, viewer)
    cosines = by_meaning()
    nearest = cosines.nearest(weights.BY_MEANING) if cosines else []
    pool = Pool(matches + read.with_neighbours(database, nearest, viewer, besides=matches))
    closeness = cosines.above_usual(pool.ids) if cosines else {}
    by_keywords = rank(query, pool, statistics)
    named = named_speakers(query, pool)
    coverage = coverage_of(query, statistics, named)
    ranking = fuse(by_keywords, closeness, mix.given(by_keywords, coverage), named)

    seen, ranked = _with_afterwords(database, ranking)
    settled, for_chains = tee(_history(database, seen, wanted).settle(ranked, ranking.score_of, query))
    by_place = {(candidate.thread, candidate.place): candidate for candidate in seen}
    found = (
        _found(entry, by_place, coverage, named)
        for entry in settled
        if not _is_filler(entry, by_place, query)
    )
    leave_out = cache(wanted.leave_out or (lambda hit: False))
    kept = islice((each for each in found if not leave_out(each.hit)), wanted.count)
    if not wanted.follows_relations:
        return list(kept)
    question = Asked(frozenset(query.weights), coverage, partial(_closeness, cosines, closeness))
    chains = chains_from(for_chains, question, Graph(database, viewer, wanted.today))
    chained = (_chained(chain, coverage, leave_out) for chain in chains)
    both = [*kept, *(each for each in chained if not leave_out(each.hit))]
    return sorted(both, key=lambda each: -each.hit.score)[: wanted.count]


def _with_afterwords(database: Database, ranking: Ranking) -> tuple[list[Candidate], Iterable[Ranked]]:
    """All that has been read by now, and what of it has a score."""
    anchors, pool = corrections.anchors_in(ranking), ranking.pool.candidates
    if not anchors:
        return pool, ranking
    later = [
        c for anchor in anchors for c in read.following(database, anchor.candidate, weights.AFTERWORD_REACH)
    ]
    seen = list({candidate.id: candidate for candidate in [*later, *pool]}.values())
    return seen, corrections.with_afterwords(ranking, anchors, seen)


def _history(database: Database, seen: Sequence[Candidate], wanted: Wanted) -> History:
    entries = lineage(
        database,
        ids={found.item for found in seen if found.item},
        messages={found.message for found in seen if found.message and found.is_message},
    )
    item_units = read.units_of_items(database, {entry.item.id for entry in entries}, wanted.viewer)
    return History(entries, item_units, seen, wanted.today, disowned_messages(database))


def _closeness(cosines: Cosines | None, of_pool: Mapping[int, float], ids: Sequence[int]) -> dict[int, float]:
    best = max(of_pool.values(), default=0)
    above = cosines.above_usual(ids) if cosines and best > 0 else {}
    return {id_: max(value, 0) / best for id_, value in above.items()}


def _chained(chain: Chain, coverage: Coverage, leave_out: Callable[[Hit], bool]) -> Found:
    start = Hit.of(chain.start.candidate.unit, chain.start.score)
    end = Hit.of(chain.end.unit, Score(relation=chain.score))
    return Found(
        hit=replace(end, follows=start.reference, via=chain.tie.name),
        coverage=coverage(chain.start.candidate, chain.end),
        start=start,
        start_is_known=leave_out(start),
        tie=chain.tie.strength if chain.is_anchored else 0,
    )


def _is_filler(entry: Settled, by_place: Mapping[tuple[str, int], Candidate], query: Query) -> bool:
    """An "Understood." is found through its neighbour, and adds nothing. A "Yes" to a question does."""
    turn = entry.candidate
    if not turn.unit.is_turn or turn.length > weights.LONGEST_FILLER:
        return False
    said = turn.unit.text.removeprefix(f"{turn.unit.speaker}:")
    if not query.weights.keys().isdisjoint(all_terms(said)):
        return False
    before = by_place.get((turn.thread, turn.place - 1))
    return (is_small_talk(said) or not subject_words(said)) and not (
        before and turn.unit.answers(before.unit)
    )


def _found(
    entry: Settled,
    by_place: Mapping[tuple[str, int], Candidate],
    coverage: Coverage,
    named: Mapping[int, str],
) -> Found:
    shown, matched = entry.candidate, entry.matched
    before = by_place.get((shown.thread, shown.place - 1))
    return Found(
        hit=Hit.of(shown.unit, entry.score),
        coverage=max(coverage(shown), coverage(matched)),
        question=_question_in(before.unit.text) if before and shown.unit.answers(before.unit) else "",
        stands_for="" if matched.id == shown.id else matched.unit.text,
        is_outdated=entry.is_outdated,
        said_by=named.get(shown.id, "") if shown.is_turn else "",
    )


def _question_in(text: str) -> str:
    return shorten(one_line(_QUESTION.findall(text)[-1]), _LONGEST_QUESTION)
