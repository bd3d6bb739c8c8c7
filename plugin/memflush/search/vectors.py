"""The stored vectors: one byte a dimension, by model and by the hash of what the model read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from memflush.database import Database
from memflush.errors import MemflushError
from memflush.search import sketches
from memflush.search.schema import as_json, unit_from

_MOST_UNITS = 2_000
"""How many to pass over in one slice, when their vectors turn out to be there."""


@dataclass(frozen=True)
class Backlog:
    passages: Mapping[str, str]
    """By hash, the next texts that have no vector."""
    through: int
    """With these, every unit up to this id has one."""
    database: Database
    """An index that was rebuilt in the meantime has other ids."""


def embedded_through(database: Database, model: str) -> int:
    return int(database.value("SELECT through FROM embedded WHERE model = ?", (model,)) or 0)


def count_waiting(database: Database, model: str) -> int:
    """At most. It goes by ids, since counting rows for a progress bar would take longer than the work."""
    last = database.value("SELECT coalesce(max(id), 0) FROM units")
    return max(int(last) - embedded_through(database, model), 0)


def backlog(database: Database, model: str, limit: int) -> Backlog | None:
    """Ids only grow, so one number says what is done, and the cost does not depend on the history."""
    rows = database.execute(
        """SELECT *, EXISTS (SELECT 1 FROM vectors WHERE model = ? AND passage = units.passage) AS is_known
           FROM units WHERE id > ? ORDER BY id LIMIT ?""",
        (model, embedded_through(database, model), _MOST_UNITS),
    )
    passages: dict[str, str] = {}
    through = 0
    while len(passages) < limit and (row := rows.fetchone()):
        through = row["id"]
        if not row["is_known"]:
            passages[row["passage"]] = unit_from(row).passage
    rows.close()
    return Backlog(passages, through, database) if through else None


def store(database: Database, model: str, done: Backlog, vectors: Sequence[np.ndarray]) -> None:
    if done.database is not database:
        return
    codes = [np.rint(127 * row / max(np.abs(row).max(), 1e-12)).astype(np.int8).tobytes() for row in vectors]
    width = len(codes[0]) if codes else None
    with database.transaction():
        if width:
            check_width(database, model, width)
        # A text that was deleted while the model read it must leave no vector behind.
        database.connection.executemany(
            "INSERT OR IGNORE INTO vectors SELECT ?2, ?1, ?3"
            " WHERE EXISTS (SELECT 1 FROM units WHERE passage = ?2)",
            [(model, passage, code) for passage, code in zip(done.passages, codes, strict=True)],
        )
        database.execute(
            """INSERT INTO embedded (model, width, through) VALUES (?1, ?2, ?3)
               ON CONFLICT DO UPDATE SET width = coalesce(width, ?2), through = max(through, ?3)""",
            (model, width, done.through),
        )
        sketches.extend(database, model, done.through)


def check_width(database: Database, model: str, width: int) -> None:
    stored = database.value("SELECT width FROM embedded WHERE model = ?", (model,))
    if stored not in (None, width):
        raise MemflushError(
            f"{model} now gives {width} numbers a text, and gave {stored} before. "
            f"If that is meant, delete {database.path}"
        )


def drop_unused(database: Database, passages: Sequence[str]) -> None:
    """Of these, the vectors whose text no unit holds any more. A vector gives away much of its text."""
    database.execute(
        """DELETE FROM vectors WHERE passage IN (SELECT value FROM json_each(?))
           AND NOT EXISTS (SELECT 1 FROM units WHERE passage = vectors.passage)""",
        (as_json(passages),),
    )
