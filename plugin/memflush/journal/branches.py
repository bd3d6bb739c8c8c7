"""The messages that were taken back. All of this is derived, and a new journal learns it from the host.

A rewind copies a conversation to a new session, and a fork to a new conversation, so one message can be in
several transcripts, which are read in any order. For each conversation, the transcript with the most moves
is the newest. A message is taken back if it is so in every conversation that has it.
"""

from dataclasses import dataclass
from enum import StrEnum

import orjson

from memflush.journal import Journal
from memflush.message import Entry, Session, Skip


class Aftermath(StrEnum):
    """What has yet to follow a message that was taken back or restored."""

    NOTES = "notes behind"
    INDEX = "index behind"


@dataclass(frozen=True)
class Held:
    """A message as the journal has it."""

    session: str
    conversation: str
    state: str
    reason: str | None

    @property
    def is_taken_back(self) -> bool:
        return self.reason == Skip.TAKEN_BACK


class Branches:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def held(self, key: str) -> Held | None:
        rows = self._journal.db.rows(
            "SELECT session, coalesce((SELECT key FROM sessions WHERE id = session), ''), state, reason"
            " FROM messages WHERE key = ?",
            [key],
        )
        return Held(*rows[0]) if rows else None

    def is_taken_back(self, key: str) -> bool:
        held = self.held(key)
        return held is not None and held.is_taken_back

    def hear(self, session: Session, entry: Entry, held: Held) -> bool:
        """Note what a transcript says of a message. Whether it is taken back, all things considered."""
        key = entry.message.key
        saved = self._journal.recall(f"branch {key}")
        views = orjson.loads(saved) if saved else {held.conversation: [0, False]}
        if entry.moves > views.get(session.key, [-1])[0]:
            views[session.key] = [entry.moves, entry.taken_back]
            self._journal.note(f"branch {key}", orjson.dumps(views).decode())
            if held.conversation == session.key:
                self._move(key, session.id)
        return all(taken_back for _, taken_back in views.values())

    def take_back(self, key: str, held: Held) -> None:
        """What is skipped for a reason of its own stays so."""
        db = self._journal.db
        if held.state == "skipped" and held.reason != Skip.HISTORY:
            return
        if held.state in ("flushed", "empty"):
            db.execute("INSERT OR IGNORE INTO receipts VALUES (?, ?)", [key, held.state])
        db.execute("UPDATE messages SET state = 'skipped', reason = ? WHERE key = ?", [Skip.TAKEN_BACK, key])

    def restore(self, key: str, state: str, reason: Skip | None) -> None:
        """It gets a new position, since the index takes in only what follows its cursor."""
        self._journal.db.execute(
            "UPDATE messages SET state = ?, reason = ?, position = ? WHERE key = ?",
            [state, reason, self._journal.last_position() + 1, key],
        )

    def unsettle(self, key: str) -> None:
        """Have a message flushed again."""
        db = self._journal.db
        db.execute("DELETE FROM receipts WHERE message = ? AND state = 'flushed'", [key])
        db.execute("UPDATE messages SET state = 'pending' WHERE key = ? AND state = 'flushed'", [key])

    def owe(self, aftermath: Aftermath, key: str) -> None:
        self._journal.db.execute(
            "INSERT INTO meta VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1",
            [f"{aftermath} {key}"],
        )

    def owed(self, aftermath: Aftermath) -> dict[str, int]:
        """By message, how often it has changed."""
        sql = "SELECT name, value FROM meta WHERE name > ?1 || ' ' AND name < ?1 || '!'"
        return {name.rpartition(" ")[2]: times for name, times in self._journal.db.rows(sql, [aftermath])}

    def discharge(self, aftermath: Aftermath, owed: dict[str, int]) -> None:
        """What has changed again meanwhile stays owed."""
        with self._journal.transaction():
            for key, times in owed.items():
                sql = "DELETE FROM meta WHERE name = ? AND value = ?"
                self._journal.db.execute(sql, [f"{aftermath} {key}", times])

    def _move(self, key: str, session: str) -> None:
        """With the flush that read it, whose range is found by its session."""
        db = self._journal.db
        db.execute("UPDATE messages SET session = ? WHERE key = ?", [session, key])
        sql = "UPDATE flushes SET session = ? WHERE id = (SELECT flush FROM messages WHERE key = ?)"
        db.execute(sql, [session, key])
