"""The stored vectors, and search over them: the newest exactly, the older through their sketches.

They are kept at one byte a dimension, by model and by the hash of what the model read.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from sqlite3 import Row

import numpy as np

from memflush.audience import Viewer
from memflush.database import Database
from memflush.errors import MemflushError
from memflush.search.index import sketches
from memflush.search.index.schema import as_json, unit_from
from memflush.search.index.sketches import Sketched, sift

_BACKLOG_UNITS = 2_000
"""How many to pass over in one slice, when their vectors turn out to be there."""
_BLOCK_ROWS = 4_096
_MOST_STALE = 0.05
"""Deleted units stay in memory, where they can no longer be shown, until they are this share of it."""


@dataclass(frozen=True)
class Backlog:
    passages: Mapping[str, str]
    """By hash, the next texts that have no vector."""
    through: int
    """With these, every unit up to this id has one."""
    database: Database
    """An index that was rebuilt in the meantime has other ids."""


def _embedded_through(database: Database, model: str) -> int:
    return int(database.value("SELECT through FROM embedded WHERE model = ?", (model,)) or 0)


def count_waiting(database: Database, model: str) -> int:
    """At most. It goes by ids, since counting rows for a progress bar would take longer than the work."""
    last = database.value("SELECT coalesce(max(id), 0) FROM units")
    return max(int(last) - _embedded_through(database, model), 0)


def backlog(database: Database, model: str, limit: int) -> Backlog | None:
    """Ids only grow, so one number says what is done, and the cost does not depend on the history."""
    rows = database.execute(
        """SELECT *, EXISTS (SELECT 1 FROM vectors WHERE model = ? AND passage = units.passage) AS is_known
           FROM units WHERE id > ? ORDER BY id LIMIT ?""",
        (model, _embedded_through(database, model), _BACKLOG_UNITS),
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


@dataclass(frozen=True)
class Meaning:
    """A query as a model understands it."""

    model: str
    vector: np.ndarray


@dataclass(frozen=True)
class Cosines:
    """Of a query with the units that the viewer may see: all the newest, and the nearest of the others."""

    ids: np.ndarray
    """Ascending."""
    values: np.ndarray
    usual: float
    """Most texts are unrelated, and what those get runs from 0 to 0.8, depending on the model."""
    look_up: Callable[[list[int]], dict[int, float]]
    """Those of further units."""

    def nearest(self, count: int) -> list[int]:
        if len(self.ids) <= count:
            return list(self.ids.tolist())
        return list(self.ids[np.argpartition(self.values, -count)[-count:]].tolist())

    def above_usual(self, ids: Sequence[int] | np.ndarray) -> dict[int, float]:
        wanted = np.asarray(ids, np.int64)
        places = np.searchsorted(self.ids, wanted).clip(max=len(self.ids) - 1)
        found = self.ids[places] == wanted
        known = zip(wanted[found].tolist(), (self.values[places[found]] - self.usual).tolist(), strict=True)
        further = self.look_up(wanted[~found].tolist())
        return dict(known) | {id_: value - self.usual for id_, value in further.items()}


@dataclass(frozen=True)
class _Block:
    ids: np.ndarray
    audiences: np.ndarray
    codes: np.ndarray
    lengths: np.ndarray


class VectorScan:
    """Keeps the sketches and the newest vectors in memory, and tops them up from the index."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.release()

    def cosines(self, database: Database, meaning: Meaning, viewer: Viewer) -> Cosines | None:
        with self._lock:
            self._top_up(database, meaning.model)
            runs, blocks, sketched = list(self._runs.values()), list(self._blocks), self._sketched
            is_seen = np.array([viewer.sees(chat, agent) for chat, agent in self._audiences], dtype=bool)
        look_up = partial(_exact_cosines, database, meaning, sketched)
        sifted = sift(runs, meaning.vector, viewer)
        older = look_up(sifted.nearest)
        ids, values = [np.fromiter(older, np.int64)], [np.fromiter(older.values(), np.float32)]
        for block in blocks:
            seen = is_seen[block.audiences]
            ids.append(block.ids[seen])
            values.append((_products(block.codes, meaning.vector) / block.lengths)[seen])
        exact = np.concatenate(values)
        if not len(exact):
            return None
        count = len(exact) + sifted.others
        usual = float((exact.sum() + sifted.sum_of_others) / count) if count > 1 else 0
        return Cosines(np.concatenate(ids), exact, usual, look_up)

    def load(self, database: Database, model: str) -> None:
        with self._lock:
            self._top_up(database, model)

    def release(self) -> None:
        with self._lock:
            self._start(None, "")

    def _start(self, database: Database | None, model: str) -> None:
        self._origin = (database, model)
        self._runs: dict[int, Sketched] = {}
        self._start_newest(0, 0)

    def _start_newest(self, sketched: int, deleted: int) -> None:
        self._sketched = self._through = sketched
        self._deleted_before = deleted
        self._blocks: list[_Block] = []
        self._audiences: dict[tuple[str, str | None], int] = {}

    def _top_up(self, database: Database, model: str) -> None:
        if self._origin != (database, model):
            self._start(database, model)
        numbers = sketches.numbers(database, model)
        self._runs = {n: self._runs.get(n) or sketches.read(database, n) for n in numbers}

        sketched = sketches.sketched_through(database, model)
        deleted = database.value("SELECT value FROM state WHERE name = 'deleted'")
        held = sum(len(block.ids) for block in self._blocks)
        if sketched != self._sketched or deleted - self._deleted_before > _MOST_STALE * held:
            self._start_newest(sketched, deleted)
        rows = sketches.vectors_between(
            database, model, self._through + 1, _embedded_through(database, model)
        )
        while batch := list(islice(rows, _BLOCK_ROWS)):
            self._append(batch)

    def _append(self, rows: Sequence[Row]) -> None:
        audiences = [self._audiences.setdefault((r["chat"], r["agent"]), len(self._audiences)) for r in rows]
        codes = sketches.codes_in(rows)
        ids = np.array([row["id"] for row in rows])
        columns = [ids, np.array(audiences, np.int32), codes, _lengths(codes)]
        if self._blocks and len(self._blocks[-1].ids) < _BLOCK_ROWS:
            earlier = vars(self._blocks.pop()).values()
            columns = [np.concatenate(parts) for parts in zip(earlier, columns, strict=True)]
        self._blocks.append(_Block(*columns))
        self._through = rows[-1]["id"]


def _exact_cosines(database: Database, meaning: Meaning, sketched: int, ids: list[int]) -> dict[int, float]:
    """Of those units that are sketched, in the order given."""
    if not (sketched and ids):
        return {}
    rows = database.rows(
        """SELECT units.id, vector FROM json_each(?) CROSS JOIN units ON units.id = value
           CROSS JOIN vectors ON vectors.passage = units.passage AND model = ? WHERE units.id <= ?""",
        (as_json(ids), meaning.model, sketched),
    )
    if not rows:
        return {}
    codes = sketches.codes_in(rows)
    values = _products(codes, meaning.vector) / _lengths(codes)
    return dict(zip((row["id"] for row in rows), values.tolist(), strict=True))


def _products(codes: np.ndarray, query: np.ndarray) -> np.ndarray:
    """Unlike `@`, this wakes no pool of threads to compete with the models."""
    return np.asarray(np.einsum("ij,j", codes, query))


def _lengths(codes: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.norm(codes.astype(np.float32), axis=1).clip(min=1))
