"""The file of the index, which may be deleted or damaged at any moment and is then made anew."""

import logging
import sqlite3
import threading
from pathlib import Path

from filelock import FileLock

from memflush.database import Database, files_of, is_corruption
from memflush.errors import MemflushError
from memflush.search.schema import FORMAT, SCHEMA

# Damage that SQLite reports under a general code, or that only Python notices.
_SYMPTOMS = ("no such table", "no such column", "vtable constructor", "file format", "Could not decode")

log = logging.getLogger(__name__)


def is_damage(error: sqlite3.Error) -> bool:
    return (
        is_corruption(error)
        or getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_IOERR_SHORT_READ
        or any(symptom in str(error) for symptom in _SYMPTOMS)
    )


class IndexFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._marker = path.with_name(path.name + ".made")  # tells a deleted index from the first one
        self._threads = threading.Lock()
        self._retired: list[Database] = []
        self.needs_refill = False
        """Set when what was indexed has been lost."""
        with self._lock():
            self._database = self._open()

    def database(self) -> Database:
        database = self._database
        if database.was_removed():
            self.replace(database, "it was deleted")
        return self._database

    def replace(self, broken: Database, reason: object) -> None:
        """Start again, unless another thread or process has already done so."""
        with self._threads, self._lock():
            if broken is not self._database:
                return
            if not broken.was_removed():
                self._discard(reason)
            self._database = self._open()
            self._retired.append(broken)  # not closed yet: another thread may be inside a query
            self.needs_refill = True

    def close(self) -> None:
        for database in [*self._retired, self._database]:
            database.close()

    def _lock(self) -> FileLock:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self._path.with_name(self._path.name + ".lock"))

    def _open(self) -> Database:
        if self._path.exists():
            try:
                return self._connect()
            except MemflushError:
                self._discard("another version of memflush wrote it")
            except sqlite3.Error as error:
                if not is_damage(error):
                    raise
                self._discard(error)
        elif self._marker.exists():
            self._discard("it was deleted")
        self._path.touch(mode=0o600)
        self._marker.touch()
        return self._connect()

    def _connect(self) -> Database:
        database = Database(self._path, [f"{SCHEMA}\nINSERT INTO state VALUES ('format', '{FORMAT}');\n"])
        try:
            if database.value("SELECT value FROM state WHERE name = 'format'") != FORMAT:
                raise MemflushError("The index has another format.")
        except BaseException:
            database.close()
            raise
        return database

    def _discard(self, reason: object) -> None:
        log.warning("Rebuilding the search index %s: %s.", self._path, reason)
        for file in [*files_of(self._path), self._marker]:
            file.unlink(missing_ok=True)
        self.needs_refill = True
