"""The search index of one workspace. Threads and processes may use it at the same time."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TypeVar

import numpy as np

from memflush.audience import OWNER, Viewer
from memflush.config.settings import Settings
from memflush.database import Database
from memflush.errors import MemflushError
from memflush.journal import Journal
from memflush.notes.item import Item
from memflush.search.index import gists, items, read, vectors, write
from memflush.search.index.indexer import Indexer, Progress
from memflush.search.index.items import Recalls
from memflush.search.index.schema import IndexFile, as_json, is_damage
from memflush.search.index.vectors import Cosines, Meaning, VectorScan
from memflush.search.units import IndexedItem, Unit
from memflush.text import clean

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
        self._workspace = settings.workspace
        self._indexer = Indexer(settings, journal)
        self._scan = VectorScan()
        self._entries: tuple[tuple[Database, int], list[IndexedItem]] | None = None
        try:
            self._file = IndexFile(path)
        except (sqlite3.Error, OSError) as error:
            raise MemflushError(f"Cannot open the search index {path}: {error}") from error

    def refresh(self, progress: Progress | None = None, *, glance: bool = False) -> None:
        """Take in changed notes and new messages. Work that was interrupted is resumed.

        A `glance` may miss an edit in place of a daily note that has rested for a month.
        """
        self._run(lambda database: self._indexer.refresh(database, progress, glance=glance), progress)
        self._refresh_cues()

    def refresh_notes(self, *, glance: bool = False) -> None:
        self._run(lambda database: self._indexer.refresh_notes(database, glance=glance))
        self._refresh_cues()

    def far_behind(self) -> tuple[int, int] | None:
        """How many of the journal's messages have been taken in, and of how many, if much is left."""
        return self.read(self._indexer.far_behind)

    def purge(self, message_keys: Sequence[str], names: Sequence[str] = ()) -> None:
        """After text was deleted from notes and from these messages: leave none of its bytes in the file."""
        self._run(write.begin_era)
        if self.size():  # or a new index would have to take in the whole history first
            self.refresh()
        self._run(lambda database: self._indexer.purge(database, message_keys))
        sql = "INSERT OR IGNORE INTO purges SELECT value FROM json_each(?)"
        self._run(lambda database: database.execute(sql, (as_json(names),)))

    def purges(self) -> set[str]:
        """The `names` of those that this file has been through."""
        return {name for (name,) in self._run(lambda database: database.rows("SELECT name FROM purges"))}

    def read(self, work: Callable[[Database], T]) -> T:
        """Do the work on one snapshot. It may be begun again, if the file turns out to be damaged."""

        def in_one_snapshot(database: Database) -> T:
            database.execute("BEGIN")
            with database.connection:
                return work(database)

        return self._run(in_one_snapshot)

    def cosines(self, database: Database, meaning: Meaning, viewer: Viewer) -> Cosines | None:
        """Inside `read`, so that they are those of its snapshot."""
        return self._scan.cosines(database, meaning, viewer)

    def around(self, path: str, line: int, reach: int, viewer: Viewer) -> list[Unit]:
        return self.read(lambda database: read.around_line(database, clean(path), line, reach, viewer))

    def daily_notes(self, folder: str, days: Sequence[date], viewer: Viewer) -> list[Unit]:
        return self.read(lambda database: read.in_daily_notes(database, folder, days, viewer))

    def sample_of_prose(self, count: int) -> list[str]:
        return self.read(lambda database: read.sample_of_prose(database, count))

    def sample(self, count: int) -> list[str]:
        return self.read(lambda database: read.sample(database, count))

    def items(self, viewer: Viewer) -> list[IndexedItem]:
        """Oldest first. Every turn asks, so they are kept until a note changes."""

        def current(database: Database) -> list[IndexedItem]:
            origin = (database, gists.revision(database))
            if (kept := self._entries) is None or kept[0] != origin:
                self._entries = kept = origin, items.all_entries(database, OWNER)
            return kept[1]

        return [entry for entry in self.read(current) if viewer.sees(entry.item.chat, entry.item.agent)]

    def item(self, id: str) -> IndexedItem | None:
        return self.read(lambda database: items.entry_by_id(database, id))

    def open_questions(
        self, viewer: Viewer, day: date, besides: Collection[str], most: int
    ) -> list[IndexedItem]:
        """The newest that hold on that day, but for those in the files `besides`."""
        return self.read(lambda database: items.open_questions(database, viewer, day, besides, most))

    def lineage(self, ids: Sequence[str], messages: Collection[str] = ()) -> list[IndexedItem]:
        """These items, those that rest on these messages, and all that came after them in their chains."""
        return self.read(lambda database: items.lineage(database, ids, messages))

    def projects(self, viewer: Viewer) -> list[str]:
        return self.read(lambda database: items.projects(database, viewer))

    def count_recalls(self, ids: Iterable[str], day: date) -> None:
        self._run(lambda database: items.count_recalls(database, ids, day))

    def recalls(self) -> dict[str, Recalls]:
        """By item. The counts start again when the index is rebuilt."""
        return self.read(items.recalls)

    def related_items(self, text: str, viewer: Viewer, limit: int) -> list[Item]:
        """Live items that share rare words with a text of any length, then the newest open loops."""
        return self.read(lambda database: items.related_items(database, text, viewer, limit))

    def similar_notes(self, text: str, viewer: Viewer, limit: int) -> list[str]:
        """The live items and the user's own passages that are closest to a text; an identical one first."""
        return self.read(lambda database: items.similar_notes(database, text, viewer, limit))

    def backlog(self, model: str, limit: int) -> vectors.Backlog | None:
        """Nothing while a long history is being indexed: keywords come first, and one core is enough."""
        if self.far_behind():
            return None
        return self.read(lambda database: vectors.backlog(database, model, limit))

    def count_waiting(self, model: str) -> int:
        return self.read(lambda database: vectors.count_waiting(database, model))

    def store_vectors(self, model: str, done: vectors.Backlog, rows: Sequence[np.ndarray]) -> None:
        self._run(lambda database: vectors.store(database, model, done, rows))

    def store_gist_vectors(self, model: str, by_text: Mapping[str, np.ndarray], revision: int) -> None:
        self._run(lambda database: gists.store_vectors(database, model, by_text, revision))

    def check_width(self, meaning: Meaning) -> None:
        self.read(lambda database: vectors.check_width(database, meaning.model, len(meaning.vector)))

    def load_vectors(self, model: str) -> None:
        self.read(lambda database: self._scan.load(database, model))

    def release_vectors(self) -> None:
        self._scan.release()

    def size(self) -> int:
        """The number of units. Unlike `counts`, it reads no note."""
        return int(self.read(lambda database: database.value("SELECT value FROM state WHERE name = 'units'")))

    def counts(self) -> Counts:
        sql = """SELECT (SELECT count(*) FROM files), (SELECT count(DISTINCT id) FROM items),
                        (SELECT value FROM state WHERE name = 'messages'),
                        (SELECT value FROM state WHERE name = 'units')"""
        return self.read(lambda database: Counts(*database.rows(sql)[0]))

    def close(self) -> None:
        self._file.close()

    def _refresh_cues(self) -> None:
        self._run(lambda database: gists.refresh_cues(database, self._workspace))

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
