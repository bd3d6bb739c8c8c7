"""The index's tables and its file. All of it is derived, so a new format is rebuilt and never migrated.

The graph knows from `note_postings` which passages name a thing. `titles` and `relations` hold what the words
do not say. Only notes write there, so none of it grows with the transcripts.
"""

import logging
import sqlite3
import threading
from dataclasses import fields
from datetime import date
from pathlib import Path
from sqlite3 import Row

import orjson
import Stemmer
from filelock import FileLock

from memflush.audience import Viewer
from memflush.database import Database, files_of, is_corruption
from memflush.errors import MemflushError
from memflush.search.units import Unit
from memflush.text import fingerprint

_REVISION = 6
"""Raise this with any change to how text becomes units or terms."""

# Terms are made in Python. FTS5 has only to split them at spaces.
_FTS = """content = units, content_rowid = id, tokenize = "ascii tokenchars '-_./:@+#'" """

_SCHEMA = f"""
CREATE TABLE state (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO state VALUES ('units', 0), ('length', 0), ('deleted', 0), ('messages', 0), ('sealed', 0),
    ('revision', 0);

CREATE TABLE purges (name TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE files (path TEXT PRIMARY KEY, signature TEXT, content TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE units (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread TEXT NOT NULL,  -- a file or a session
    place INTEGER NOT NULL,  -- in the thread; neighbours differ by one
    is_note INTEGER NOT NULL,
    chat TEXT NOT NULL, agent TEXT, day TEXT, item TEXT, message TEXT,
    path TEXT NOT NULL, line INTEGER NOT NULL, heading TEXT NOT NULL, speaker TEXT NOT NULL,
    is_excerpt INTEGER NOT NULL,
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
    until TEXT, replaces TEXT, resolved INTEGER NOT NULL, approved INTEGER NOT NULL, pinned INTEGER NOT NULL,
    despite TEXT NOT NULL, project TEXT NOT NULL,
    PRIMARY KEY (path, line)
);
CREATE INDEX items_by_id ON items (id);
CREATE INDEX items_by_message ON items (message);
CREATE INDEX items_by_project ON items (project) WHERE project != '';
CREATE INDEX items_by_kind ON items (kind, day);
CREATE INDEX items_by_chat ON items (chat);

-- From the items' own lines, and from lines that were added later. Either item may be gone.
CREATE TABLE replacements (path TEXT NOT NULL, chat TEXT NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL);
CREATE INDEX replacements_by_path ON replacements (path);
CREATE INDEX replacements_by_old ON replacements (old);
CREATE INDEX replacements_by_new ON replacements (new);

CREATE TABLE cue_files (chat TEXT PRIMARY KEY, signature TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE cues (chat TEXT NOT NULL, item TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE gist_vectors (
    text TEXT NOT NULL, model TEXT NOT NULL, vector BLOB NOT NULL, UNIQUE (text, model)
);

-- The items that a person has dropped.
CREATE TABLE disowned (
    path TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, day TEXT NOT NULL, message TEXT NOT NULL,
    chat TEXT NOT NULL
);
CREATE INDEX disowned_by_path ON disowned (path);
CREATE INDEX disowned_by_id ON disowned (id);

CREATE TABLE recalls (item TEXT PRIMARY KEY, times INTEGER NOT NULL, last TEXT NOT NULL) WITHOUT ROWID;

-- What a person has closed or struck out, in any copy of its line, is its own successor.
-- What a dropped item had replaced holds again, unless that item had been replaced in its turn.
-- A `+` keeps SQLite from looking for an id through the whole chat.
CREATE VIEW entries AS
SELECT *, coalesce(iif(EXISTS (SELECT 1 FROM replacements WHERE old = items.id), (
    WITH RECURSIVE heirs (heir) AS (
        SELECT new FROM replacements WHERE old = items.id AND +chat = items.chat
        UNION SELECT new FROM heirs CROSS JOIN replacements AS link ON old = heir AND +link.chat = items.chat
        WHERE NOT instr(items.despite, heir)
          AND EXISTS (SELECT 1 FROM disowned WHERE id = heir AND chat = link.chat)
    )
    SELECT later.id FROM heirs CROSS JOIN items AS later ON later.id = heir
    WHERE +later.chat = items.chat AND later.id != items.id AND NOT instr(items.despite, later.id)
      AND NOT EXISTS (SELECT 1 FROM disowned WHERE id = later.id AND chat = later.chat)
    ORDER BY later.day DESC, later.line DESC LIMIT 1
), NULL), iif(is_closed OR is_dropped, id, NULL)) AS successor, (
    SELECT old FROM replacements AS link WHERE link.new = items.id AND link.chat = items.chat
      AND NOT EXISTS (SELECT 1 FROM items AS earlier WHERE earlier.id = old AND instr(earlier.despite, new))
    ORDER BY link.rowid LIMIT 1
) AS predecessor
FROM (
    SELECT *,
        EXISTS (SELECT 1 FROM items WHERE id = own.id AND +chat = own.chat AND resolved) AS is_closed,
        EXISTS (SELECT 1 FROM disowned WHERE id = own.id AND chat = own.chat) AS is_dropped
    FROM items AS own
) AS items;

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

_FORMAT = fingerprint(_REVISION, _SCHEMA, Stemmer.version())

UNIT_FIELDS = [field.name for field in fields(Unit)]

# Damage that SQLite reports under a general code, or that only Python notices.
_SYMPTOMS = ("no such table", "no such column", "vtable constructor", "file format", "Could not decode")

log = logging.getLogger(__name__)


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
    values["is_excerpt"] = bool(row["is_excerpt"])
    return Unit(**values)


def is_damage(error: sqlite3.Error) -> bool:
    return (
        is_corruption(error)
        or getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_IOERR_SHORT_READ
        or any(symptom in str(error) for symptom in _SYMPTOMS)
    )


class IndexFile:
    """It may be deleted or damaged at any moment, and is then made anew."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._marker = path.with_name(path.name + ".made")  # tells a deleted index from the first one
        self._threads = threading.Lock()
        self._retired: list[Database] = []
        self.needs_refill = False
        """Set when what was indexed has been lost."""
        with self._lock():
            self._database = self._open()

    def database(self) -> Database:
        database = self._database
        if database.was_removed():
            self.replace(database, "it was deleted")
        return self._database

    def replace(self, broken: Database, reason: object) -> None:
        """Start again, unless another thread or process has already done so."""
        with self._threads, self._lock():
            if broken is not self._database:
                return
            if not broken.was_removed():
                self._discard(reason)
            self._database = self._open()
            self._retired.append(broken)  # not closed yet: another thread may be inside a query
            self.needs_refill = True

    def close(self) -> None:
        for database in [*self._retired, self._database]:
            database.close()

    def _lock(self) -> FileLock:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self._path.with_name(self._path.name + ".lock"))

    def _open(self) -> Database:
        if self._path.exists():
            try:
                return self._connect()
            except MemflushError:
                self._discard("another version of memflush wrote it")
            except sqlite3.Error as error:
                if not is_damage(error):
                    raise
                self._discard(error)
        elif self._marker.exists():
            self._discard("it was deleted")
        self._path.touch(mode=0o600)
        self._marker.touch()
        return self._connect()

    def _connect(self) -> Database:
        database = Database(self._path, [f"{_SCHEMA}\nINSERT INTO state VALUES ('format', '{_FORMAT}');\n"])
        try:
            if database.value("SELECT value FROM state WHERE name = 'format'") != _FORMAT:
                raise MemflushError("The index has another format.")
        except BaseException:
            database.close()
            raise
        return database

    def _discard(self, reason: object) -> None:
        log.warning("Rebuilding the search index %s: %s.", self._path, reason)
        for file in [*files_of(self._path), self._marker]:
            file.unlink(missing_ok=True)
        self.needs_refill = True
