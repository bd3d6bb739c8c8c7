"""The search index of one workspace. Threads and processes may use it at the same time."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from memflush.audience import Viewer
from memflush.config.settings import Settings
from memflush.database import Database
from memflush.errors import MemflushError
from memflush.journal import Journal
from memflush.notes.item import Item
from memflush.search.hit import Found, Hit
from memflush.search.index import items, read, vectors
from memflush.search.index.indexer import Indexer, Progress
from memflush.search.index.items import IndexedItem, Recalls
from memflush.search.index.read import Graph
from memflush.search.index.schema import IndexFile, is_damage
from memflush.search.index.vectors import Cosines, Meaning, VectorScan
from memflush.search.ranking.budget import within_budget
from memflush.search.ranking.fusion import Weights, reranked
from memflush.search.relations.neighbourhood import Neighbourhood, neighbourhood
from memflush.search.retrieval import Wanted, retrieve
from memflush.search.units import Unit
from memflush.text import clean, fingerprint

T = TypeVar("T")

_REBUILDS = 2
_MOST_HITS = 2**31


@dataclass(frozen=True)
class Counts:
    files: int
    items: int
    messages: int
    units: int


class Index:
    def __init__(self, path: Path, settings: Settings, journal: Journal) -> None:
        self._path = path
        self._zone = settings.zone
        self._weights = Weights(settings.search.text_weight, settings.search.vector_weight)
        self._follows_relations = settings.search.relations
        self._indexer = Indexer(settings, journal)
        self._scan = VectorScan()
        try:
            self._file = IndexFile(path)
        except (sqlite3.Error, OSError) as error:
            raise MemflushError(f"Cannot open the search index {path}: {error}") from error

    def refresh(self, progress: Progress | None = None, *, glance: bool = False) -> None:
        """Take in changed notes and new messages. Work that was interrupted is resumed.

        A `glance` may miss an edit in place of a daily note that has rested for a month.
        """
        self._run(lambda database: self._indexer.refresh(database, progress, glance=glance), progress)

    def refresh_notes(self, *, glance: bool = False) -> None:
        self._run(lambda database: self._indexer.refresh_notes(database, glance=glance))

    def far_behind(self) -> tuple[int, int] | None:
        """How many of the journal's messages have been taken in, and of how many, if much is left."""
        return self._read(self._indexer.far_behind)

    def purge(self, message_keys: Sequence[str]) -> None:
        """After text was deleted from notes and from these messages: leave none of its bytes in the file."""
        self.refresh()
        self._run(lambda database: self._indexer.purge(database, message_keys))

    def search(
        self,
        query: str,
        viewer: Viewer,
        *,
        limit: int,
        max_tokens: int | None = None,
        today: date | None = None,
    ) -> list[Hit]:
        """By keywords alone, as of the last refresh. `Searcher` adds the models."""
        found = self.gather(query, viewer, limit, today=today)
        return within_budget(reranked(found, [])[: max(limit, 0)], query, max_tokens)

    def gather(
        self,
        query: str,
        viewer: Viewer,
        count: int,
        meaning_of: Callable[[], Meaning | None] = lambda: None,
        leave_out: Callable[[Hit], bool] | None = None,
        today: date | None = None,
    ) -> list[Found]:
        """The likeliest passages. `today` defaults to the date in the user's zone."""
        day = today or datetime.now(self._zone).date()
        wanted = Wanted(
            query, viewer, min(max(count, 0), _MOST_HITS), day, leave_out, self._follows_relations
        )

        def cosines(database: Database) -> Cosines | None:
            meaning = meaning_of()
            return self._scan.cosines(database, meaning, viewer) if meaning else None

        return self._read(
            lambda database: retrieve(database, wanted, partial(cosines, database), self._weights)
        )

    def neighbourhood(self, name: str, viewer: Viewer, hops: int) -> Neighbourhood:
        today = datetime.now(self._zone).date()
        return self._read(lambda database: neighbourhood(Graph(database, viewer, today), clean(name), hops))

    def around(self, path: str, line: int, reach: int, viewer: Viewer) -> list[Unit]:
        return self._read(lambda database: read.around_line(database, clean(path), line, reach, viewer))

    def daily_notes(self, folder: str, days: Sequence[date], viewer: Viewer) -> list[Unit]:
        return self._read(lambda database: read.in_daily_notes(database, folder, days, viewer))

    def sample_of_prose(self, count: int) -> list[str]:
        return self._read(lambda database: read.sample_of_prose(database, count))

    def sample(self, count: int) -> list[str]:
        return self._read(lambda database: read.sample(database, count))

    def items(self, viewer: Viewer) -> list[IndexedItem]:
        return self._read(lambda database: items.all_entries(database, viewer))

    def item(self, id: str) -> IndexedItem | None:
        return self._read(lambda database: items.entry_by_id(database, id))

    def open_questions(
        self, viewer: Viewer, day: date, besides: Collection[str], most: int
    ) -> list[IndexedItem]:
        """The newest that hold on that day, but for those in the files `besides`."""
        return self._read(lambda database: items.open_questions(database, viewer, day, besides, most))

    def items_of_session(self, session: str) -> list[IndexedItem]:
        short = fingerprint(session, size=4)  # as the notes name it
        return self._read(lambda database: items.entries_of_session(database, short))

    def lineage(self, ids: Sequence[str]) -> list[IndexedItem]:
        """These items, and all that came after them in their chains."""
        return self._read(lambda database: items.lineage(database, ids, ()))

    def count_recalls(self, ids: Iterable[str], day: date) -> None:
        self._run(lambda database: items.count_recalls(database, ids, day))

    def recalls(self) -> dict[str, Recalls]:
        """By item. The counts start again when the index is rebuilt."""
        return self._read(items.recalls)

    def related_items(self, text: str, viewer: Viewer, limit: int) -> list[Item]:
        """Live items that share rare words with a text of any length, then the newest open questions."""
        return self._read(lambda database: items.related_items(database, text, viewer, limit))

    def similar_notes(self, text: str, viewer: Viewer, limit: int) -> list[str]:
        """The live items and the user's own passages that are closest to a text; an identical one first."""
        return self._read(lambda database: items.similar_notes(database, text, viewer, limit))

    def backlog(self, model: str, limit: int) -> vectors.Backlog | None:
        """Nothing while a long history is being indexed: keywords come first, and one core is enough."""
        if self.far_behind():
            return None
        return self._read(lambda database: vectors.backlog(database, model, limit))

    def count_waiting(self, model: str) -> int:
        return self._read(lambda database: vectors.count_waiting(database, model))

    def store_vectors(self, model: str, done: vectors.Backlog, rows: Sequence[np.ndarray]) -> None:
        self._run(lambda database: vectors.store(database, model, done, rows))

    def check_width(self, meaning: Meaning) -> None:
        self._read(lambda database: vectors.check_width(database, meaning.model, len(meaning.vector)))

    def load_vectors(self, model: str) -> None:
        self._read(lambda database: self._scan.load(database, model))

    def release_vectors(self) -> None:
        self._scan.release()

    def size(self) -> int:
        """The number of units. Unlike `counts`, it reads no note."""
        return int(
            self._read(lambda database: database.value("SELECT value FROM state WHERE name = 'units'"))
        )

    def counts(self) -> Counts:
        sql = """SELECT (SELECT count(*) FROM files), (SELECT count(DISTINCT id) FROM items),
                        (SELECT value FROM state WHERE name = 'messages'),
                        (SELECT value FROM state WHERE name = 'units')"""
        return self._read(lambda database: Counts(*database.rows(sql)[0]))

    def close(self) -> None:
        self._file.close()

    def _read(self, work: Callable[[Database], T]) -> T:
        def in_one_snapshot(database: Database) -> T:
            database.execute("BEGIN")
            with database.connection:
                return work(database)

        return self._run(in_one_snapshot)

    def _run(self, work: Callable[[Database], T], progress: Progress | None = None) -> T:
        """Do the work; if the file turns out to be gone or damaged, rebuild it and do the work again."""
        rebuilds = 0
        while True:
            database = self._file.database()
            try:
                if self._file.needs_refill:
                    self._indexer.refresh(database, progress)
                    self._file.needs_refill = False
                result = work(database)
                if rebuilds == _REBUILDS or not database.was_removed():
                    return result
            except sqlite3.Error as error:
                if rebuilds == _REBUILDS or not (is_damage(error) or database.was_removed()):
                    raise MemflushError(f"The search index {self._path} failed: {error}") from error
                self._file.replace(database, error)
            rebuilds += 1
