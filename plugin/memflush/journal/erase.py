"""Removing text from the journal. A message's row stays, so that it is never taken in again."""

import json
from collections.abc import Callable, Sequence

from memflush.journal import Journal
from memflush.message import Skip

GAP = "[forgotten]"

_AMONG = "IN (SELECT value FROM json_each(?))"
_TEXT_COLUMNS = {
    "findings": ("text", "quote", "reason"),
    "verdicts": ("text", "line"),
    "flushes": ("error",),
    "sessions": ("error",),
}


class Eraser:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def erase_messages(self, keys: Sequence[str]) -> None:
        """The items written from them keep their quotes, or they could no longer be checked."""
        db, among = self._journal.db, json.dumps(keys)
        db.execute(
            f"UPDATE messages SET text = '', calls = '', state = 'skipped', reason = ? WHERE key {_AMONG}",
            [Skip.FORGOTTEN, among],
        )
        db.execute(f"DELETE FROM findings WHERE message {_AMONG} AND verdict != 'written'", [among])

    def erase_items(self, ids: Sequence[str]) -> None:
        for table in ("verdicts", "findings"):
            self._journal.db.execute(f"DELETE FROM {table} WHERE item {_AMONG}", [json.dumps(ids)])

    def erase_flushes_of(self, sessions: Sequence[str]) -> None:
        """What models proposed there, and their errors, which may quote it."""
        db, among = self._journal.db, json.dumps(sessions)
        db.execute(
            f"DELETE FROM findings WHERE flush IN (SELECT id FROM flushes WHERE session {_AMONG})", [among]
        )
        db.execute(f"UPDATE flushes SET error = ? WHERE error IS NOT NULL AND session {_AMONG}", [GAP, among])
        db.execute(f"UPDATE sessions SET error = NULL WHERE id {_AMONG}", [among])

    def cut(
        self, message_keys: Sequence[str], from_text: Callable[[str], str], from_marker: Callable[[str], str]
    ) -> None:
        """Take words out of these messages and all other records. A marker spells them in its own way."""
        db = self._journal.db
        db.connection.create_function("cut", 1, lambda text: text and from_text(text))
        db.connection.create_function("cut_marker", 1, from_marker)
        db.execute(
            "UPDATE messages SET text = cut(text), calls = cut(calls), speaker = cut(speaker)"
            f" WHERE key {_AMONG}",
            [json.dumps(message_keys)],
        )
        db.execute("UPDATE verdicts SET line = cut_marker(line) WHERE line != cut_marker(line)")
        for table, columns in _TEXT_COLUMNS.items():
            for column in columns:
                db.execute(f"UPDATE {table} SET {column} = cut({column}) WHERE {column} != cut({column})")

    def expirable(self, before: float) -> list[str]:
        """The keys of the older messages that still have text, and are not pending."""
        sql = "SELECT key FROM messages WHERE at < ? AND state != 'pending' AND (text != '' OR calls != '')"
        return [key for (key,) in self._journal.db.rows(sql, [before])]

    def expire(self, keys: Sequence[str]) -> int:
        """How many lost their text. Each keeps its state."""
        return self._journal.db.execute(
            "UPDATE messages SET text = '', calls = '', reason = iif(reason = ?, ?, reason)"
            f" WHERE key {_AMONG}",
            [Skip.HISTORY, Skip.EXPIRED, json.dumps(keys)],
        ).rowcount

    def scrub(self) -> None:
        """Until then, what was removed is still in the file's free pages and its log."""
        self._journal.db.scrub()
