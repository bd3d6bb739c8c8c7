"""SQLite files that several threads and processes share."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from memflush.errors import MemflushError

Parameters = Sequence[Any] | Mapping[str, Any]

_BUSY_SECONDS = 30
_KEPT_LOG_BYTES = 16 * 1024 * 1024
"""A reader during a long indexing makes the log grow, and SQLite would never shrink it."""


def is_corruption(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def files_of(path: Path) -> list[Path]:
    """A database with its write-ahead log and shared memory."""
    return [path.with_name(path.name + suffix) for suffix in ("", "-wal", "-shm")]


class Database:
    """One connection per thread, so that a reader never waits for a writer.

    `migrations` is an append-only list of SQL scripts; the file records how many it has had.
    """

    def __init__(self, path: Path, migrations: Sequence[str]) -> None:
        self.path = path
        self._connections: dict[int, sqlite3.Connection] = {}
        try:
            self._migrate(migrations)
        except BaseException:
            self.close()
            raise
        self._inode = path.stat().st_ino

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        return self.execute(sql, parameters).fetchall()

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another transaction it joins that one."""
        connection = self.connection
        if connection.in_transaction:
            yield
            return
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            yield

    @property
    def connection(self) -> sqlite3.Connection:
        thread = threading.get_ident()
        if thread not in self._connections:
            self._connections[thread] = _connect(self.path)
        return self._connections[thread]

    def scrub(self) -> None:
        """Leave nothing that was deleted in a free page or in the write-ahead log."""
        self.execute("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise MemflushError(
                f"Another program keeps reading {self.path}, so its log is not cleared. Try again."
            )

    def was_removed(self) -> bool:
        """Whether the file was deleted or swapped since it was opened."""
        try:
            return self.path.stat().st_ino != self._inode
        except FileNotFoundError:
            return True

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _migrate(self, migrations: Sequence[str]) -> None:
        if self.value("PRAGMA user_version") == len(migrations):
            return
        with self.transaction():
            applied = self.value("PRAGMA user_version")
            if applied > len(migrations):
                raise MemflushError(f"{self.path} was written by a newer memflush; upgrade to open it.")
            for script in migrations[applied:]:
                for statement in _statements(script):
                    self.execute(statement)
            self.execute(f"PRAGMA user_version = {len(migrations)}")


def _connect(path: Path) -> sqlite3.Connection:
    if sqlite3.sqlite_version_info < (3, 37):
        raise MemflushError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and memflush needs 3.37. "
            "Install it with `uv tool install --managed-python`, whose Python has its own."
        )
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.Error as error:
            # Two processes that create the file at once collide here, and SQLite does not wait.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                connection.close()
                raise
            time.sleep(0.01)
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute(f"PRAGMA journal_size_limit = {_KEPT_LOG_BYTES}")
    return connection


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit, and a migration must be all or nothing."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
