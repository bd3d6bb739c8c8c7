"""An exact search over one model's vectors, which it keeps in memory and tops up from the index."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from sqlite3 import Row

import numpy as np

from memflush.audience import Viewer
from memflush.database import Database
from memflush.search.vectors import embedded_through

_BLOCK_ROWS = 4_096
_MOST_STALE = 0.05
"""Deleted units stay in memory, where they can no longer be shown, until they are this share of it."""


@dataclass(frozen=True)
class Meaning:
    """A query as a model understands it."""

    model: str
    vector: np.ndarray


@dataclass(frozen=True)
class Cosines:
    """Of a query with each unit that has a vector and that the viewer may see."""

    ids: np.ndarray
    """Ascending."""
    values: np.ndarray

    def nearest(self, count: int) -> list[int]:
        if len(self.ids) <= count:
            return list(self.ids.tolist())
        return list(self.ids[np.argpartition(self.values, -count)[-count:]].tolist())

    def above_usual(self, ids: Iterable[int]) -> dict[int, float]:
        """Most texts are unrelated, and what those get runs from 0 to 0.8, depending on the model."""
        usual = self.values.mean() if len(self.values) > 1 else 0
        wanted = np.fromiter(ids, np.int64)
        places = np.searchsorted(self.ids, wanted).clip(max=len(self.ids) - 1)
        found = self.ids[places] == wanted
        return dict(zip(wanted[found].tolist(), (self.values[places[found]] - usual).tolist(), strict=True))


@dataclass(frozen=True)
class _Block:
    ids: np.ndarray
    audiences: np.ndarray
    codes: np.ndarray
    lengths: np.ndarray


class VectorScan:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._start(None, "", 0)

    def cosines(self, database: Database, meaning: Meaning, viewer: Viewer) -> Cosines | None:
        with self._lock:
            self._top_up(database, meaning.model)
            blocks = list(self._blocks)
            is_seen = np.array([viewer.sees(chat, agent) for chat, agent in self._audiences], dtype=bool)
        if not is_seen.any():
            return None
        seen = np.concatenate([is_seen[block.audiences] for block in blocks])
        ids = np.concatenate([block.ids for block in blocks])
        # Unlike `@`, this wakes no pool of threads to compete with the models.
        values = [np.einsum("ij,j", b.codes.astype(np.float32), meaning.vector) / b.lengths for b in blocks]
        return Cosines(ids[seen], np.concatenate(values)[seen])

    def load(self, database: Database, model: str) -> None:
        with self._lock:
            self._top_up(database, model)

    def release(self) -> None:
        with self._lock:
            self._start(None, "", 0)

    def _start(self, database: Database | None, model: str, deleted: int) -> None:
        self._origin = (database, model)
        self._deleted_before = deleted
        self._through = 0
        self._blocks: list[_Block] = []
        self._audiences: dict[tuple[str, str | None], int] = {}

    def _top_up(self, database: Database, model: str) -> None:
        deleted = database.value("SELECT value FROM state WHERE name = 'deleted'")
        held = sum(len(block.ids) for block in self._blocks)
        if self._origin != (database, model) or deleted - self._deleted_before > _MOST_STALE * held:
            self._start(database, model, deleted)
        rows = database.execute(
            """SELECT id, chat, agent, vector FROM units CROSS JOIN vectors USING (passage)
               WHERE model = ? AND id > ? AND id <= ? ORDER BY id""",
            (model, self._through, embedded_through(database, model)),
        )
        while batch := rows.fetchmany(_BLOCK_ROWS):
            self._append(batch)

    def _append(self, rows: Sequence[Row]) -> None:
        audiences = [self._audiences.setdefault((r["chat"], r["agent"]), len(self._audiences)) for r in rows]
        codes = np.frombuffer(b"".join(row["vector"] for row in rows), np.int8).reshape(len(rows), -1)
        lengths = np.linalg.norm(codes.astype(np.float32), axis=1).clip(min=1)
        columns = [np.array([row["id"] for row in rows]), np.array(audiences, np.int32), codes, lengths]
        if self._blocks and len(self._blocks[-1].ids) < _BLOCK_ROWS:
            earlier = vars(self._blocks.pop()).values()
            columns = [np.concatenate(parts) for parts in zip(earlier, columns, strict=True)]
        self._blocks.append(_Block(*columns))
        self._through = rows[-1]["id"]
