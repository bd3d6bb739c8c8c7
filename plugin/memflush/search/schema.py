"""The tables of the index. All of it is derived, so a new format is rebuilt and never migrated."""

from dataclasses import fields
from datetime import date
from sqlite3 import Row

import orjson
import Stemmer

from memflush.audience import Viewer
from memflush.search.relations.tables import RELATION_TABLES
from memflush.search.units import Unit
from memflush.text import fingerprint

_REVISION = 2
"""Raise this with any change to how text becomes units or terms."""

# Terms are made in Python. FTS5 has only to split them at spaces.
_FTS = """content = units, content_rowid = id, tokenize = "ascii tokenchars '-_./:@+#'" """

SCHEMA = f"""
CREATE TABLE state (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO state VALUES ('units', 0), ('length', 0), ('deleted', 0), ('messages', 0), ('sealed', 0);

CREATE TABLE files (path TEXT PRIMARY KEY, signature TEXT, content TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE units (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread TEXT NOT NULL,  -- a file or a session
    place INTEGER NOT NULL,  -- in the thread; neighbours differ by one
    is_note INTEGER NOT NULL,
    chat TEXT NOT NULL, agent TEXT, day TEXT, item TEXT, message TEXT,
    path TEXT NOT NULL, line INTEGER NOT NULL, heading TEXT NOT NULL, speaker TEXT NOT NULL,
    content TEXT NOT NULL,  -- a hash of the text
    passage TEXT NOT NULL,  -- a hash of what an embedder reads of it
    length INTEGER NOT NULL,  -- how many of the terms are running text; other forms follow them
    text TEXT NOT NULL, terms TEXT NOT NULL,
    context TEXT NOT NULL  -- the terms of its headings, file name, speaker and day
);
CREATE INDEX units_in_order ON units (thread, place);
CREATE INDEX units_of_items ON units (item) WHERE item IS NOT NULL;
CREATE INDEX notes_by_content ON units (content) WHERE is_note;
CREATE INDEX units_by_passage ON units (passage);

CREATE TABLE vectors (
    passage TEXT NOT NULL, model TEXT NOT NULL, vector BLOB NOT NULL, UNIQUE (passage, model)
);
CREATE TABLE embedded (
    model TEXT PRIMARY KEY,
    width INTEGER,
    through INTEGER NOT NULL,  -- each unit up to this id has a vector
    sketched INTEGER NOT NULL DEFAULT 0  -- and up to this one, a place in a sketch
) WITHOUT ROWID;
CREATE TABLE sketches (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    model TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL, was_cut INTEGER NOT NULL,
    audiences BLOB NOT NULL, members BLOB NOT NULL, ids BLOB NOT NULL,
    centre BLOB NOT NULL, steps BLOB NOT NULL, scales BLOB NOT NULL, signs BLOB NOT NULL
);

-- A unit's postings are in a segment if its id is at most the state 'sealed', and in FTS5 otherwise.
CREATE TABLE segments (
    first INTEGER PRIMARY KEY, last INTEGER NOT NULL, audiences BLOB NOT NULL, members BLOB NOT NULL
);
CREATE TABLE segment_postings (
    term TEXT NOT NULL, segment INTEGER NOT NULL, units INTEGER NOT NULL, postings BLOB NOT NULL
);
CREATE INDEX segments_by_term ON segment_postings (term, segment, units);
CREATE VIRTUAL TABLE postings USING fts5 (terms, context, {_FTS});
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (postings, row);
-- The notes once more, so that what a flush asks costs the same however long the transcripts grow.
CREATE VIRTUAL TABLE note_postings USING fts5 (terms, {_FTS});
CREATE VIRTUAL TABLE note_vocabulary USING fts5vocab (note_postings, row);

CREATE TABLE items (
    path TEXT NOT NULL, line INTEGER NOT NULL,
    id TEXT NOT NULL, kind TEXT NOT NULL, text TEXT NOT NULL, day TEXT NOT NULL, message TEXT NOT NULL,
    speaker TEXT NOT NULL, agent TEXT NOT NULL, chat TEXT NOT NULL, session TEXT NOT NULL,
    until TEXT, replaces TEXT, resolved INTEGER NOT NULL,
    PRIMARY KEY (path, line)
);
CREATE INDEX items_by_id ON items (id);
CREATE INDEX items_by_message ON items (message);
CREATE INDEX items_by_session ON items (session);
CREATE INDEX items_by_kind ON items (kind, day);
CREATE INDEX items_by_predecessor ON items (replaces) WHERE replaces IS NOT NULL;

-- The messages whose items a person has dropped.
CREATE TABLE disowned (path TEXT NOT NULL, message TEXT NOT NULL, PRIMARY KEY (path, message)) WITHOUT ROWID;

CREATE TABLE recalls (item TEXT PRIMARY KEY, times INTEGER NOT NULL, last TEXT NOT NULL) WITHOUT ROWID;

-- A question that a person has closed is its own successor.
CREATE VIEW entries AS
SELECT *, coalesce((
    SELECT later.id FROM items AS later
    WHERE later.replaces = items.id AND later.chat = items.chat AND later.id != items.id
    ORDER BY later.day DESC, later.line DESC LIMIT 1
), iif(resolved, id, NULL)) AS successor
FROM items;
{RELATION_TABLES}"""

FORMAT = fingerprint(_REVISION, SCHEMA, Stemmer.version())

UNIT_FIELDS = [field.name for field in fields(Unit)]


def visible(table: str) -> str:
    """`Viewer.sees` as an SQL condition, which takes the parameters of `seen_by`."""
    return (
        f"(:chats IS NULL OR {table}.chat IN (SELECT value FROM json_each(:chats)))"
        f" AND (:agent IS NULL OR {table}.agent IS NULL OR {table}.agent = :agent)"
    )


def seen_by(viewer: Viewer) -> dict[str, str | None]:
    return {"chats": None if viewer.chats is None else as_json(list(viewer.chats)), "agent": viewer.agent}


def as_json(values: object) -> str:
    """For `json_each`, which has no limit on the number of values as parameters have."""
    return orjson.dumps(values).decode()


def any_of(terms: list[str]) -> str:
    """An FTS5 query. A term holds no quotation mark, so none can be read as syntax."""
    return " OR ".join(f'"{term}"' for term in terms)


def content_hash(text: str) -> str:
    return fingerprint(*text.casefold().split())


def unit_from(row: Row) -> Unit:
    values = {name: row[name] for name in UNIT_FIELDS}
    values["day"] = row["day"] and date.fromisoformat(row["day"])
    return Unit(**values)
