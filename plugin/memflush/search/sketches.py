"""The sketches in the index. Each stands for the vectors of a run of units, from the oldest on."""

from collections.abc import Iterator, Sequence
from sqlite3 import Row

import numpy as np

from memflush.database import Database
from memflush.search.audiences import Audiences
from memflush.search.schema import as_json
from memflush.search.sifting import Sketched
from memflush.search.sketch import Sketch

UNITS = 16_384
"""How many make a sketch. The newest, which are fewer, are searched exactly."""


def sketched_through(database: Database, model: str) -> int:
    return int(database.value("SELECT sketched FROM embedded WHERE model = ?", (model,)) or 0)


def numbers(database: Database, model: str) -> list[int]:
    """Oldest units first. A sketch that changes gets a new number, so what was read under one stays true."""
    rows = database.rows("SELECT number FROM sketches WHERE model = ? ORDER BY last", (model,))
    return [row["number"] for row in rows]


def read(database: Database, number: int) -> Sketched:
    (row,) = database.rows("SELECT * FROM sketches WHERE number = ?", (number,))
    ids = np.frombuffer(row["ids"], np.int64)
    centre, steps, scales = (np.frombuffer(row[name], np.float32) for name in ("centre", "steps", "scales"))
    signs = np.frombuffer(row["signs"], np.uint64).reshape(-1, len(ids))
    return Sketched(ids, Audiences.from_row(row), Sketch(centre, steps, scales, signs))


def vectors_between(database: Database, model: str, first: int, last: int) -> Iterator[Row]:
    return database.execute(
        """SELECT id, chat, agent, vector FROM units CROSS JOIN vectors USING (passage)
           WHERE model = ? AND id BETWEEN ? AND ? ORDER BY id""",
        (model, first, last),
    )


def codes_in(rows: Sequence[Row]) -> np.ndarray:
    return np.frombuffer(b"".join(row["vector"] for row in rows), np.int8).reshape(len(rows), -1)


def extend(database: Database, model: str, embedded: int) -> None:
    """Sketch each full run of the units that have their vectors, which are those up to `embedded`."""
    while embedded - (sketched := sketched_through(database, model)) >= UNITS:
        last = database.value(
            "SELECT id FROM units WHERE id > ? AND id <= ? ORDER BY id LIMIT 1 OFFSET ?",
            (sketched, embedded, UNITS - 1),
        )
        if last is None:
            return
        _make(database, model, sketched + 1, last)
        database.execute("UPDATE embedded SET sketched = ? WHERE model = ?", (last, model))


def remove(database: Database, ids: Sequence[int]) -> None:
    for number, model in database.rows(
        """SELECT number, model FROM sketches
           WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE value BETWEEN first AND last)""",
        (as_json(ids),),
    ):
        old = read(database, number)
        database.execute("DELETE FROM sketches WHERE number = ?", (number,))
        if len(kept := np.flatnonzero(~np.isin(old.ids, ids))):
            rest = Sketched(old.ids[kept], old.audiences.only(kept), old.sketch.only(kept))
            _insert(database, model, rest, was_cut=True)


def remake_cut(database: Database) -> None:
    """A centre is a mean, and so has a trace of the vectors that were removed from around it."""
    for number, *run in database.rows("SELECT number, model, first, last FROM sketches WHERE was_cut"):
        with database.transaction():
            if database.execute("DELETE FROM sketches WHERE number = ?", (number,)).rowcount:
                _make(database, *run)


def _make(database: Database, model: str, first: int, last: int) -> None:
    if rows := list(vectors_between(database, model, first, last)):
        ids = np.array([row["id"] for row in rows], np.int64)
        audiences = Audiences.of((row["chat"], row["agent"]) for row in rows)
        _insert(database, model, Sketched(ids, audiences, Sketch.of(codes_in(rows))), was_cut=False)


def _insert(database: Database, model: str, run: Sketched, *, was_cut: bool) -> None:
    arrays = {"ids": run.ids, **vars(run.sketch)}
    row = {"model": model, "first": int(run.ids[0]), "last": int(run.ids[-1]), "was_cut": was_cut}
    row |= run.audiences.columns() | {name: values.tobytes() for name, values in arrays.items()}
    database.execute(f"INSERT INTO sketches ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
