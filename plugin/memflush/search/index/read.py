"""Reads passages by their terms, their place or what they name, and only those that the viewer may see."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import cached_property, lru_cache

from memflush.audience import Viewer
from memflush.database import Database
from memflush.notes.relation import Relation
from memflush.search import weights
from memflush.search.entities import NAME, OBJECT, TITLE, Entity, entities_in, named, title_of
from memflush.search.index import segments
from memflush.search.index.schema import any_of, as_json, seen_by, unit_from, visible
from memflush.search.query import Query
from memflush.search.ranking.bm25 import Statistics
from memflush.search.units import Candidate, Unit

_CANDIDATE = ", ".join(f"units.{field.name.removeprefix('spaced_')}" for field in fields(Candidate))
_CACHED_PASSAGES = 2_000
_HOLDING = f"""is_note AND {visible("units")} AND NOT EXISTS (
        SELECT 1 FROM entries WHERE entries.path = units.path AND entries.line = units.line
        AND (successor IS NOT NULL OR until < :today)
    ) ORDER BY day DESC, id DESC"""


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
    terms = keywords[: weights.MOST_KEYWORDS] + days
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
    reach = weights.NEIGHBOUR_REACH
    rows = database.rows(
        f"""SELECT {_CANDIDATE} FROM units WHERE {visible("units")} AND id IN (
                SELECT near.id FROM json_each(:ids)
                CROSS JOIN units AS found ON found.id = value
                CROSS JOIN units AS near ON near.thread = found.thread
                    AND near.place BETWEEN found.place - {reach} AND found.place + {reach}
                WHERE near.id NOT IN (SELECT value FROM json_each(:known)))""",
        {"ids": as_json(ids), "known": as_json([each.id for each in besides]), **seen_by(viewer)},
    )
    return [Candidate(*row) for row in rows]


def following(database: Database, first: Candidate, count: int) -> list[Candidate]:
    """The next messages of a session. Who may see one of a thread's messages may see them all."""
    rows = database.rows(
        f"SELECT {_CANDIDATE} FROM units WHERE thread = ? AND place > ? ORDER BY place LIMIT ?",
        (first.thread, first.place, count),
    )
    return [Candidate(*row) for row in rows]


def units_of_items(database: Database, ids: Iterable[str], viewer: Viewer) -> list[Candidate]:
    rows = database.rows(
        f"SELECT {_CANDIDATE} FROM json_each(:ids) CROSS JOIN units ON item = value WHERE {visible('units')}",
        {"ids": as_json(list(ids)), **seen_by(viewer)},
    )
    return [Candidate(*row) for row in rows]


def around_line(database: Database, path: str, line: int, reach: int, viewer: Viewer) -> list[Unit]:
    """The passage of a note that holds the line, with its neighbours."""
    rows = database.rows(
        f"""SELECT * FROM units WHERE thread = :path AND is_note AND {visible("units")} AND :reach >= abs(
                place - (SELECT max(place) FROM units WHERE thread = :path AND line <= :line))
            ORDER BY place""",
        {"path": path, "line": line, "reach": reach, **seen_by(viewer)},
    )
    return [unit_from(row) for row in rows]


def in_daily_notes(database: Database, folder: str, days: Iterable[date], viewer: Viewer) -> list[Unit]:
    """In order. A file counts if its name starts with the day, as `2026-02-01-1332.md` does."""
    rows = database.rows(
        f"""SELECT units.* FROM json_each(:starts) CROSS JOIN units ON thread BETWEEN value AND value || '~'
            WHERE {visible("units")} ORDER BY thread, place""",
        {"starts": as_json([f"{folder}/{day}" for day in days]), **seen_by(viewer)},
    )
    return [unit_from(row) for row in rows]


def sample_of_prose(database: Database, count: int) -> list[str]:
    """Passages that the user wrote in notes. The order of their hashes is as good as random."""
    sql = "SELECT text FROM units WHERE is_note AND item IS NULL ORDER BY content LIMIT ?"
    return [row["text"] for row in database.rows(sql, (count,))]


def sample(database: Database, count: int) -> list[str]:
    """About `count` texts, spread evenly, at a cost that does not grow with the index."""
    first = database.value("SELECT min(id) FROM units") or 0
    last = database.value("SELECT max(id) FROM units") or 0
    starts = range(first, last + 1, max((last - first) // count, 1))
    rows = database.rows(
        """SELECT text FROM units
           WHERE id IN (SELECT (SELECT min(id) FROM units WHERE id >= value) FROM json_each(?))""",
        (as_json(list(starts)),),
    )
    return [row["text"] for row in rows]


@dataclass(frozen=True)
class Statement:
    candidate: Candidate
    relations: Sequence[Relation] = ()
    """Those that a model gave for it."""

    @cached_property
    def title(self) -> Entity | None:
        found = self.candidate
        return None if found.item else _title(found.path, found.heading)

    @cached_property
    def entities(self) -> list[Entity]:
        unit = self.candidate.unit
        found = _said_in(unit.text, unit.speaker if unit.is_turn else None)
        given = [named(end) for relation in self.relations for end in (relation.subject, relation.object)]
        return [entity for entity in [*given, *found, self.title] if entity and entity.terms]


@lru_cache(maxsize=_CACHED_PASSAGES)
def _title(path: str, heading: str) -> Entity | None:
    title = named(title_of(path, heading), TITLE)
    return title if title.terms else None


@lru_cache(maxsize=_CACHED_PASSAGES)
def _said_in(text: str, speaker: str | None) -> Sequence[Entity]:
    """In a dialogue only names count: people say all sorts of things, and drop even those in passing."""
    if speaker is None:
        return entities_in(text)
    names = (each for each in entities_in(text) if each.standing == NAME and each.name != speaker)
    return tuple(replace(each, standing=OBJECT) for each in names if not each.name.islower())


class Graph:
    """The passages of the notes that name a thing, hold today, and may be seen by the viewer."""

    def __init__(self, database: Database, viewer: Viewer, today: date) -> None:
        self._database = database
        self._parameters = {"today": str(today), **seen_by(viewer)}

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many passages of the notes have each term, in their text or their title."""
        rows = self._database.rows(
            """SELECT value, coalesce((SELECT doc FROM note_vocabulary WHERE term = value), 0)
                             + (SELECT count(*) FROM titles WHERE term = value)
               FROM json_each(?)""",
            (as_json(list(set(terms))),),
        )
        return dict(map(tuple, rows))

    def with_any(self, terms: Sequence[str], most: int, longest: int) -> list[Statement]:
        """`longest` is in terms."""
        return self._matching(any_of(list(terms)), terms, most, longest) if terms else []

    def naming(self, entity: Entity, most: int) -> list[Statement]:
        """Candidates only: they have its words, and maybe not together."""
        match = " AND ".join(any_of([term]) for term in entity.terms)
        return self._matching(match, entity.terms[:1], most) if match else []

    def among(self, candidates: Sequence[Candidate]) -> list[Statement]:
        by_id = {candidate.id: candidate for candidate in candidates}
        rows = self._database.rows(
            f"SELECT id FROM units WHERE id IN (SELECT value FROM json_each(:ids)) AND {_HOLDING}",
            {"ids": as_json(list(by_id))} | self._parameters,
        )
        return self._statements([by_id[id_] for (id_,) in rows])

    def _matching(
        self, match: str, title_terms: Sequence[str], most: int, longest: int | None = None
    ) -> list[Statement]:
        rows = self._database.rows(
            f"""SELECT {_CANDIDATE} FROM units WHERE id IN (
                    SELECT rowid FROM note_postings WHERE note_postings MATCH :match
                    UNION SELECT unit FROM json_each(:terms) CROSS JOIN titles ON term = value
                ) AND length <= coalesce(:longest, length) AND {_HOLDING} LIMIT :most""",
            {"match": match, "terms": as_json(title_terms), "most": most, "longest": longest}
            | self._parameters,
        )
        return self._statements([Candidate(*row) for row in rows])

    def _statements(self, candidates: Sequence[Candidate]) -> list[Statement]:
        relations = self._relations([candidate.id for candidate in candidates if candidate.item])
        return [Statement(candidate, relations.get(candidate.id, ())) for candidate in candidates]

    def _relations(self, ids: Sequence[int]) -> dict[int, list[Relation]]:
        rows = self._database.rows(
            """SELECT units.id, subject, verb, object FROM json_each(?)
               CROSS JOIN units ON units.id = value
               CROSS JOIN relations ON relations.path = units.path AND relations.line = units.line""",
            (as_json(ids),),
        )
        relations = defaultdict(list)
        for id_, *parts in rows:
            relations[id_].append(Relation(*parts))
        return relations
