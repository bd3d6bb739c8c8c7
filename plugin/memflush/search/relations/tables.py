"""What the graph adds to the index. Only notes write here, so none of it grows with the transcripts.

Which passages name a thing is known from `note_postings`. These tables hold what the words do not say.
"""

from collections.abc import Mapping, Sequence

from memflush.database import Database
from memflush.language.terms import terms_of
from memflush.notes.relation import Relation
from memflush.search.relations.entities import title_of

RELATION_TABLES = """
-- "Written in Go" under the heading "Backend", or in Backend.md, speaks of the backend.
CREATE TABLE titles (term TEXT NOT NULL, unit INTEGER NOT NULL, PRIMARY KEY (term, unit)) WITHOUT ROWID;
CREATE INDEX titles_by_unit ON titles (unit);
CREATE TRIGGER titles_follow_units AFTER DELETE ON units WHEN old.is_note
BEGIN DELETE FROM titles WHERE unit = old.id; END;

CREATE TABLE relations (
    path TEXT NOT NULL, line INTEGER NOT NULL, subject TEXT NOT NULL, verb TEXT NOT NULL, object TEXT NOT NULL
);
CREATE INDEX relations_by_line ON relations (path, line);
"""


def store_graph(database: Database, path: str, relations: Mapping[int, Sequence[Relation]]) -> None:
    """Once the units of the file are stored, and in the same transaction. `relations` are by line."""
    database.execute("DELETE FROM relations WHERE path = ?", (path,))
    database.connection.executemany(
        "INSERT INTO relations VALUES (?, ?, ?, ?, ?)",
        [(path, line, *relation) for line, listed in relations.items() for relation in listed],
    )
    untitled = database.rows(
        """SELECT id, heading FROM units WHERE thread = ? AND item IS NULL
           AND NOT EXISTS (SELECT 1 FROM titles WHERE unit = units.id)""",
        (path,),
    )
    terms = {
        heading: terms_of(title_of(path, heading))[0] for heading in {row["heading"] for row in untitled}
    }
    database.connection.executemany(
        "INSERT OR IGNORE INTO titles VALUES (?, ?)",
        [(term, id_) for id_, heading in untitled for term in terms[heading]],
    )
