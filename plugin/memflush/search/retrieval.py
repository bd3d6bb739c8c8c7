"""The part of a search that reads the index: gather, rank, fuse, and apply corrections."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import islice

from memflush.audience import Viewer
from memflush.database import Database
from memflush.search import afterwords, gather
from memflush.search.fusion import Weights, fuse
from memflush.search.history import History, Settled
from memflush.search.hit import Found, Hit
from memflush.search.items import lineage
from memflush.search.query import parse_query
from memflush.search.ranking import Candidate, coverage_of, rank
from memflush.search.scan import Cosines
from memflush.text import one_line, shorten

_BY_KEYWORDS = 150
_BY_MEANING = 40
_LEADERS = 20
_QUESTION = re.compile(r"[^.!?。！？\n]*[?？]")
_LONGEST_QUESTION = 200


@dataclass(frozen=True)
class Wanted:
    query: str
    viewer: Viewer
    count: int
    today: date
    leave_out: Callable[[Hit], bool] | None = None


def retrieve(database: Database, wanted: Wanted, cosines: Cosines | None, weights: Weights) -> list[Found]:
    viewer = wanted.viewer
    query = parse_query(wanted.query, wanted.today)
    statistics = gather.statistics_for(database, query)
    ids = gather.keyword_matches(database, query, statistics, viewer, max(_BY_KEYWORDS, wanted.count))
    pool = gather.with_neighbours(database, ids + (cosines.nearest(_BY_MEANING) if cosines else []), viewer)
    closeness = cosines.above_usual(candidate.id for candidate in pool) if cosines else {}
    by_keywords = rank(query, pool, statistics)
    coverage = coverage_of(query, statistics)
    best_coverage = max((coverage(entry.candidate) for entry in by_keywords[:_LEADERS]), default=0)
    ranked = fuse(by_keywords, pool, closeness, weights.given(best_coverage))
    if anchors := afterwords.anchors_in(ranked):
        later = [
            c for anchor in anchors for c in gather.following(database, anchor.candidate, afterwords.REACH)
        ]
        pool = list({candidate.id: candidate for candidate in [*pool, *later]}.values())
        ranked = afterwords.with_afterwords(ranked, pool)

    entries = lineage(
        database,
        ids={found.unit.item for found in pool if found.unit.item},
        messages={found.unit.message for found in pool if found.unit.message and not found.unit.item},
    )
    item_units = gather.units_of_items(database, {entry.item.id for entry in entries}, viewer)
    settled = History(entries, item_units, pool, wanted.today).settle(ranked, query)

    by_place = {(candidate.thread, candidate.place): candidate for candidate in pool}
    found = (_found(entry, by_place, coverage) for entry in settled)
    kept = (each for each in found if not (wanted.leave_out and wanted.leave_out(each.hit)))
    return list(islice(kept, wanted.count))


def _found(
    entry: Settled, by_place: Mapping[tuple[str, int], Candidate], coverage: Callable[[Candidate], float]
) -> Found:
    shown, matched = entry.candidate, entry.matched
    before = by_place.get((shown.thread, shown.place - 1))
    return Found(
        hit=Hit.of(shown.unit, entry.score),
        coverage=max(coverage(shown), coverage(matched)),
        question=_question_in(before.unit.text) if before and shown.unit.answers(before.unit) else "",
        stands_for="" if matched.id == shown.id else matched.unit.text,
        is_outdated=entry.is_outdated,
    )


def _question_in(text: str) -> str:
    return shorten(one_line(_QUESTION.findall(text)[-1]), _LONGEST_QUESTION)
