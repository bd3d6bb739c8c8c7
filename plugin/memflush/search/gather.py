"""Reads the candidates for a query: a bounded number, and only what the viewer may see."""

from collections import Counter
from collections.abc import Iterable

from memflush.audience import Viewer
from memflush.database import Database
from memflush.search import segments
from memflush.search.candidate import COLUMNS, Candidate
from memflush.search.pool import REACH
from memflush.search.query import Query
from memflush.search.ranking import Statistics
from memflush.search.schema import any_of, as_json, seen_by, visible

_MAX_KEYWORDS = 48


def statistics_for(database: Database, query: Query) -> Statistics:
    days = [term for period in query.periods for term in (*period.terms, period.wider) if term]
    terms = [*query.weights, *days]
    newest = database.rows(
        "SELECT term, doc FROM json_each(?) CROSS JOIN vocabulary ON term = value", (as_json(terms),)
    )
    frequencies = Counter(dict(map(tuple, newest))) + Counter(segments.frequencies(database, terms))
    state = dict(map(tuple, database.rows("SELECT name, value FROM state")))
    mean_length = max(state["length"], 1) / max(state["units"], 1)
    return Statistics(state["units"], mean_length, dict(frequencies))


def keyword_matches(
    database: Database, query: Query, statistics: Statistics, viewer: Viewer, count: int
) -> list[int]:
    """The ids of the units that BM25 ranks best. Of a long query, the rarest words are used."""
    present = statistics.frequencies
    keywords = sorted((term for term in query.keywords if term in present), key=present.__getitem__)
    days = sorted(term for period in query.periods for term in period.terms if term in present)
    terms = keywords[:_MAX_KEYWORDS] + days
    if not terms:
        return []
    newest = _newest_matches(database, terms, viewer, count)
    if not segments.sealed_through(database):
        return newest
    rarities = {term: segments.rarity(present[term], statistics.units) for term in terms}
    scores = segments.best_matches(database, rarities, viewer, count)
    scores |= segments.scores_of(database, newest, rarities)
    return sorted(scores, key=lambda id_: (scores[id_], id_), reverse=True)[:count]


def _newest_matches(database: Database, terms: list[str], viewer: Viewer, count: int) -> list[int]:
    rows = database.rows(
        f"""SELECT id FROM postings CROSS JOIN units ON id = postings.rowid
            WHERE postings MATCH :match AND {visible("units")}
            ORDER BY bm25(postings), day DESC, id DESC LIMIT :count""",
        {"match": any_of(terms), "count": count, **seen_by(viewer)},
    )
    return [row["id"] for row in rows]


def with_neighbours(
    database: Database, ids: list[int], viewer: Viewer, besides: Iterable[Candidate] = ()
) -> list[Candidate]:
    rows = database.rows(
        f"""SELECT {COLUMNS} FROM units WHERE {visible("units")} AND id IN (
                SELECT near.id FROM json_each(:ids)
                CROSS JOIN units AS found ON found.id = value
                CROSS JOIN units AS near ON near.thread = found.thread
                    AND near.place BETWEEN found.place - {REACH} AND found.place + {REACH}
                WHERE near.id NOT IN (SELECT value FROM json_each(:known)))""",
        {"ids": as_json(ids), "known": as_json([each.id for each in besides]), **seen_by(viewer)},
    )
    return [Candidate(*row) for row in rows]


def following(database: Database, first: Candidate, count: int) -> list[Candidate]:
    """The next messages of a session. Who may see one of a thread's messages may see them all."""
    rows = database.rows(
        f"SELECT {COLUMNS} FROM units WHERE thread = ? AND place > ? ORDER BY place LIMIT ?",
        (first.thread, first.place, count),
    )
    return [Candidate(*row) for row in rows]


def units_of_items(database: Database, ids: Iterable[str], viewer: Viewer) -> list[Candidate]:
    rows = database.rows(
        f"SELECT {COLUMNS} FROM json_each(:ids) CROSS JOIN units ON item = value WHERE {visible('units')}",
        {"ids": as_json(list(ids)), **seen_by(viewer)},
    )
    return [Candidate(*row) for row in rows]
