"""Which sessions of the host's store have been written to since a mark, found without visiting the others.

The host's own times cannot tell. `updated_at` is the time inside an event, which an import or a rewrite sets
back, and `transcript_updated_at` has no index. But SQLite gives a new row a rowid above all that exist, so
while an event stands where it stood, every later one lies after it. A mark is a few such events.
"""

import sqlite3

from memflush.text import fingerprint

Mark = list[tuple[int, str]]
"""The rowids and seals of some events, the newest first."""

_DEPTHS = (0, 256, 4_096)
"""The host may delete the newest rows and use their rowids again. An older one then serves."""
_OVERLAP = 256
"""Rows before the mark that count as new, since the host also edits a turn's events where they stand."""


def mark(db: sqlite3.Connection) -> Mark:
    """Empty if the store has no event, or keeps them in a way in which rowids prove nothing."""
    if not _has_implicit_rowids(db):
        return []
    top = db.execute("SELECT max(rowid) FROM transcript_events").fetchone()[0] or 0
    return [event for depth in _DEPTHS if (event := _event_up_to(db, top - depth))]


def sessions_since(db: sqlite3.Connection, earlier: Mark) -> list[str] | None:
    """None if nothing of the mark still stands, so that any session may have changed."""
    for rowid, seal in earlier if _has_implicit_rowids(db) else ():
        if _event_up_to(db, rowid) == (rowid, seal):
            # Left to itself, SQLite would walk the whole primary key to save sorting.
            sql = "SELECT DISTINCT session_id FROM transcript_events NOT INDEXED WHERE rowid > ?"
            return [session for (session,) in db.execute(sql, [rowid - _OVERLAP])]
    return None


def _event_up_to(db: sqlite3.Connection, rowid: int) -> tuple[int, str] | None:
    sql = "SELECT rowid, * FROM transcript_events WHERE rowid <= ? ORDER BY rowid DESC LIMIT 1"
    row = db.execute(sql, [rowid]).fetchone()
    return (row[0], fingerprint(*row)) if row else None


def _has_implicit_rowids(db: sqlite3.Connection) -> bool:
    """Whether SQLite chooses them: the table has rowids, and its primary key is something else."""
    sql = """SELECT 1 FROM pragma_index_list('transcript_events') list, pragma_index_xinfo(list.name) part
             WHERE list.origin = 'pk' AND part.cid = -1"""
    return db.execute(sql).fetchone() is not None
