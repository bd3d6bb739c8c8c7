"""Taking deleted text out of the index so that none of its bytes stay in the file."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from memflush.database import Database
from memflush.journal import DIALOGUE, Journal
from memflush.search import sketches, writing
from memflush.search.units import thread_of, units_of_message


def purge(database: Database, journal: Journal, zone: ZoneInfo, message_keys: Sequence[str]) -> None:
    """Make the index hold of these messages only what the journal still has."""
    remaining = (
        message for key in message_keys for message in journal.select(f"key = ? AND {DIALOGUE}", key)
    )
    units = [(thread_of(message), unit) for message in remaining for unit in units_of_message(message, zone)]
    writing.replace_messages(database, message_keys, units)
    sketches.remake_cut(database)
    # FTS5 deletes by adding a marker that repeats the terms. Only a full merge drops both.
    for (table,) in database.rows(
        "SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL%USING fts5 (%'"
    ):
        database.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
    database.scrub()
