"""Passages by where they stand, and not by what they say."""

from collections.abc import Iterable
from datetime import date

from memflush.audience import Viewer
from memflush.database import Database
from memflush.search.schema import as_json, seen_by, unit_from, visible
from memflush.search.units import Unit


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
