"""The search index of one workspace. Threads and processes may use it at the same time."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import TypeVar

from memflush.audience import Viewer
from memflush.config.settings import Settings
from memflush.database import Database
from memflush.errors import MemflushError
from memflush.notes.item import Item
from memflush.search import items
from memflush.search.hit import Hit
from memflush.search.index_file import IndexFile, is_damage
from memflush.search.indexer import Indexer, Progress
from memflush.search.items import Entry
from memflush.search.retrieval import retrieve
from memflush.transcripts.journal import Journal

__all__ = ["Counts", "Entry", "Index"]

T = TypeVar("T")

_REBUILDS = 2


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
        self._indexer = Indexer(settings, journal)
        try:
            self._file = IndexFile(path)
        except (sqlite3.Error, OSError) as error:
            raise MemflushError(f"Cannot open the search index {path}: {error}") from error

    def refresh(self, progress: Progress | None = None) -> None:
        """Take in changed notes and new messages. Work that was interrupted is resumed."""
        self._run(lambda database: self._indexer.refresh(database, progress), progress)

    def refresh_notes(self) -> None:
        self._run(self._indexer.refresh_notes)

    def search(
        self,
        query: str,
        viewer: Viewer,
        *,
        limit: int,
        max_tokens: int | None = None,
        today: date | None = None,
    ) -> list[Hit]:
        """The best passages as of the last refresh. `today` defaults to the date in the user's zone."""
        day = today or datetime.now(self._zone).date()
        return self._read(lambda database: retrieve(database, query, viewer, day, max(limit, 0), max_tokens))

    def items(self, viewer: Viewer) -> list[Entry]:
        return self._read(lambda database: items.all_entries(database, viewer))

    def item(self, id: str) -> Entry | None:
        return self._read(lambda database: items.entry_by_id(database, id))

    def related_items(self, text: str, viewer: Viewer, limit: int) -> list[Item]:
        """Live items that share rare words with a text of any length, then the newest open questions."""
        return self._read(lambda database: items.related_items(database, text, viewer, limit))

    def similar_notes(self, text: str, viewer: Viewer, limit: int) -> list[str]:
        """The live items and the user's own passages that are closest to a text; an identical one first."""
        return self._read(lambda database: items.similar_notes(database, text, viewer, limit))

    def counts(self) -> Counts:
        sql = """SELECT (SELECT count(*) FROM files), (SELECT count(DISTINCT id) FROM items),
                        (SELECT count(DISTINCT message) FROM units WHERE NOT is_note),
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
