"""Reads the graph: the passages of the notes that name a thing, hold today, and may be seen by the viewer."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache

from memflush.audience import Viewer
from memflush.database import Database
from memflush.notes.relation import Relation
from memflush.search.candidate import COLUMNS, Candidate
from memflush.search.relations.entities import NAME, OBJECT, TITLE, Entity, entities_in, named, title_of
from memflush.search.schema import any_of, as_json, seen_by, visible

_REMEMBERED = 2_000
_HOLDING = f"""is_note AND {visible("units")} AND NOT EXISTS (
        SELECT 1 FROM entries WHERE entries.path = units.path AND entries.line = units.line
        AND (successor IS NOT NULL OR until < :today)
    ) ORDER BY day DESC, id DESC"""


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


@lru_cache(maxsize=_REMEMBERED)
def _title(path: str, heading: str) -> Entity | None:
    title = named(title_of(path, heading), TITLE)
    return title if title.terms else None


@lru_cache(maxsize=_REMEMBERED)
def _said_in(text: str, speaker: str | None) -> Sequence[Entity]:
    """In a dialogue only names count: people say all sorts of things, and drop even those in passing."""
    if speaker is None:
        return entities_in(text)
    names = (each for each in entities_in(text) if each.standing == NAME and each.name != speaker)
    return tuple(replace(each, standing=OBJECT) for each in names if not each.name.islower())


class Graph:
    """As one viewer sees it on one day."""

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
            f"""SELECT {COLUMNS} FROM units WHERE id IN (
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
