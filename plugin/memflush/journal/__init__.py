"""Our own copy of the conversations. What is here, nothing that the host does can lose."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock

from memflush.database import Database, files_of, is_corruption
from memflush.journal.schema import MIGRATIONS
from memflush.message import Boundary, BoundaryKind, Message, Role, Skip

DIALOGUE = (
    f"role IN ('user', 'assistant') AND text != '' AND (state != 'skipped' OR reason = '{Skip.HISTORY}')"
)
"""The messages that are worth finding again, as an SQL condition."""

log = logging.getLogger(__name__)


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.reopen()

    def reopen(self, *, damaged: bool = False) -> None:
        """Open the file, or a new one if it is gone or damaged. A damaged one is kept beside it."""
        with FileLock(self._path.with_suffix(".lock")):
            if damaged and not self.db.was_removed():
                self._set_aside()
            if not self._path.exists():
                for leftover in files_of(self._path):
                    leftover.unlink(missing_ok=True)
            try:
                self.db: Database = Database(self._path, MIGRATIONS)
            except sqlite3.DatabaseError as error:
                if not is_corruption(error):
                    raise
                self._set_aside()
                self.db = Database(self._path, MIGRATIONS)

    def close(self) -> None:
        self.db.close()

    def transaction(self) -> AbstractContextManager[None]:
        """All or nothing, for every table of the journal."""
        return self.db.transaction()

    def was_removed(self) -> bool:
        return self.db.was_removed()

    def is_damaged(self) -> bool:
        try:
            return bool(self.db.value("PRAGMA quick_check(1)") != "ok")
        except sqlite3.DatabaseError as error:
            return is_corruption(error)

    @property
    def identity(self) -> str:
        """Changes when the journal is made anew, since positions then start again."""
        return str(self.recall("identity"))

    def recall(self, name: str) -> Any:
        return self.db.value("SELECT value FROM meta WHERE name = ?", [name])

    def note(self, name: str, value: str | float | None) -> None:
        self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [name, value])

    def add(
        self,
        message: Message,
        *,
        state: str = "pending",
        reason: Skip | None = None,
        host_id: str = "",
        context_tokens: int = 0,
    ) -> int | None:
        """The message's new position, or None if the journal already has it."""
        row = vars(message) | {
            "at": message.at.timestamp(),
            "calls": "\n".join(message.calls),
            "state": state,
            "reason": reason,
            "host_id": host_id,
            "context_tokens": context_tokens,
        }
        del row["position"]
        added = self.db.execute(
            f"INSERT INTO messages ({', '.join(row)}) VALUES (:{', :'.join(row)}) ON CONFLICT DO NOTHING", row
        )
        return added.lastrowid if added.rowcount else None

    def add_boundary(self, session: str, boundary: Boundary) -> bool:
        """Whether the boundary is new."""
        after = self.last_position(session)
        kept_from = None
        if boundary.kind is BoundaryKind.COMPACTION and boundary.first_kept:
            kept_from = self.db.value(
                "SELECT position FROM messages WHERE session = ? AND host_id = ?"
                " ORDER BY position DESC LIMIT 1",
                [session, boundary.first_kept],
            )
        added = self.db.execute(
            "INSERT OR IGNORE INTO boundaries VALUES (?, ?, ?, ?, ?, ?)",
            [boundary.key, session, boundary.kind, boundary.at.timestamp(), after, kept_from or after + 1],
        )
        return added.rowcount > 0

    def cursor(self, source: str) -> dict[str, Any]:
        saved: dict[str, Any] = orjson.loads(
            self.db.value("SELECT cursor FROM cursors WHERE source = ?", [source]) or "{}"
        )
        return saved

    def save_cursor(self, source: str, cursor: dict[str, Any]) -> None:
        self.db.execute(
            "INSERT OR REPLACE INTO cursors VALUES (?, ?)", [source, orjson.dumps(cursor).decode()]
        )

    def last_position(self, session: str | None = None) -> int:
        if session is None:
            return int(self.db.value("SELECT max(position) FROM messages") or 0)
        return int(self.db.value("SELECT max(position) FROM messages WHERE session = ?", [session]) or 0)

    def searchable_after(self, position: int, limit: int) -> list[Message]:
        sql = f"SELECT * FROM messages WHERE position > ? AND {DIALOGUE} ORDER BY position LIMIT ?"
        return [message_of(row) for row in self.db.rows(sql, [position, limit])]

    def spoken_outside(self, session_prefix: str) -> Iterator[tuple[str, str, str, float, str | None]]:
        """The host's id, role, text, time and reason to skip, of all but tools' results in other sessions."""
        return self.db.execute(
            "SELECT host_id, role, text, at, reason FROM messages"
            " WHERE role != 'tool' AND session NOT GLOB ?",
            [f"{session_prefix}*"],
        )

    def message(self, key: str) -> Message | None:
        return next(map(message_of, self.db.rows("SELECT * FROM messages WHERE key = ?", [key])), None)

    def opener_of(self, message: Message) -> str | None:
        """The key of the user's message that began its turn. One that is not journalled yet comes last."""
        key: str | None = self.db.value(
            "SELECT key FROM messages WHERE session = ?1 AND role = 'user' AND (position < ?2 OR NOT ?2)"
            " ORDER BY position DESC LIMIT 1",
            [message.session, message.position],
        )
        return key

    def _set_aside(self) -> None:
        kept = self._path.with_name(f"{self._path.name}.damaged-{time.time_ns()}")
        for old, new in zip(files_of(self._path), files_of(kept), strict=True):
            if old.exists():
                old.replace(new)
        log.warning("The journal was damaged and is being read again from the host. The old one is %s", kept)


def message_of(row: sqlite3.Row) -> Message:
    return Message(
        key=row["key"],
        role=Role(row["role"]),
        text=row["text"],
        at=datetime.fromtimestamp(row["at"], UTC),
        session=row["session"],
        agent=row["agent"],
        chat=row["chat"],
        speaker=row["speaker"],
        calls=tuple(filter(None, row["calls"].split("\n"))),
        is_error=bool(row["is_error"]),
        rewinds=bool(row["rewinds"]),
        source=row["source"],
        line=row["line"],
        position=row["position"],
    )
