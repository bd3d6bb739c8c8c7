"""Removing text from the journal. A message's row stays, so that it is never taken in again."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from urllib.parse import unquote_plus

from memflush.journal import Journal, message_of
from memflush.journal.oblivion import GAP, Oblivion
from memflush.message import Message, Skip
from memflush.text import fingerprint

_AMONG = "IN (SELECT value FROM json_each(?))"


class Eraser:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def changes(self, oblivion: Oblivion) -> Iterator[tuple[Message, Message]]:
        """Each message that it takes anything from, and what is left of that."""
        only = "" if oblivion.at else f"AND key {_AMONG}"
        rows = self._journal.db.execute(
            f"SELECT * FROM messages WHERE (text != '' OR calls != '') {only} ORDER BY position",
            [json.dumps(list(oblivion.keys))] if only else [],
        )
        for message in map(message_of, rows):
            if (left := oblivion.left_of(message, self._journal.opener_of)) != message:
                yield message, left

    def apply(self, oblivion: Oblivion, is_in_notes: Callable[[str], bool]) -> list[str]:
        """The keys of the messages that it changed. Doing it twice does no harm."""
        db, changed = self._journal.db, list(self.changes(oblivion))
        keys = [message.key for message, _ in changed]
        # The first release's receipts name only messages, and a journal that has seen one owes no more.
        among = json.dumps([*keys, *oblivion.keys - oblivion.unexplained])
        # The record of a deleted line keeps its message from recall, so it outlasts the loss of a phrase.
        emptied = [said.key for said, left in changed if left.text != oblivion.without_phrases(said.text)]
        written = db.rows(
            f"SELECT item FROM findings WHERE verdict = 'written' AND message {_AMONG}",
            [json.dumps([*emptied, *oblivion.messages, *oblivion.turns])],
        )
        gone = json.dumps([*oblivion.items, *(item for (item,) in written if not is_in_notes(item))])
        with db.transaction():
            for _, left in changed:
                self._replace(left)
            for table in ("verdicts", "findings", "unreconciled"):
                db.execute(f"DELETE FROM {table} WHERE item {_AMONG}", [gone])
            db.execute(f"DELETE FROM findings WHERE message {_AMONG} AND verdict != 'written'", [among])
            self._erase_calls_on(among, oblivion.sessions)
            self._cut_records(oblivion)
        return keys

    def messages_with(self, has_words: Callable[[str], object]) -> list[Message]:
        rows = self._journal.db.execute("SELECT * FROM messages WHERE text != '' ORDER BY position")
        return [message_of(row) for row in rows if has_words(row["text"])]

    def count_records_with(self, has_phrase: Callable[[str], object]) -> int:
        """Among what models proposed, and what items said before a verdict."""
        sql = """SELECT text || ' ' || quote || ' ' || reason FROM findings
                 UNION ALL SELECT text FROM verdicts
                 UNION ALL SELECT error FROM flushes WHERE error IS NOT NULL"""
        return sum(bool(has_phrase(text)) for (text,) in self._journal.db.execute(sql))

    def _replace(self, message: Message) -> None:
        db = self._journal.db
        db.execute(
            "UPDATE messages SET text = ?, calls = ?, speaker = ? WHERE key = ?",
            [message.text, "\n".join(message.calls), message.speaker, message.key],
        )
        if not (message.text or message.calls):
            sql = "UPDATE messages SET state = 'skipped', reason = ? WHERE key = ?"
            db.execute(sql, [Skip.FORGOTTEN, message.key])
        # The quote of an item that stays may reach into what is gone.
        sql = "UPDATE findings SET quote = ?1, reason = '' WHERE message = ?2 AND NOT instr(?1, quote)"
        db.execute(sql, [message.text, message.key])

    def _erase_calls_on(self, keys: str, session_marks: Collection[str]) -> None:
        """A model's errors, and what it said that was traced to no message, may quote these."""
        db = self._journal.db
        sessions = [
            name for (name,) in db.rows(f"SELECT DISTINCT session FROM messages WHERE key {_AMONG}", [keys])
        ]
        calls = f"""SELECT id FROM flushes JOIN messages USING (session)
                    WHERE key {_AMONG} AND position BETWEEN first AND last"""
        db.execute(f"DELETE FROM findings WHERE message = '' AND flush IN ({calls})", [keys])
        db.execute(f"UPDATE flushes SET error = ? WHERE error IS NOT NULL AND id IN ({calls})", [GAP, keys])
        db.execute(
            f"UPDATE sessions SET error = ? WHERE error IS NOT NULL AND id {_AMONG}",
            [GAP, json.dumps(sessions)],
        )
        whole = json.dumps([name for name in sessions if fingerprint(name, size=4) in session_marks])
        db.execute(
            f"DELETE FROM findings WHERE flush IN (SELECT id FROM flushes WHERE session {_AMONG})", [whole]
        )

    def _cut_records(self, oblivion: Oblivion) -> None:
        db = self._journal.db
        db.connection.create_function("phraseless", 1, oblivion.without_phrases)
        db.connection.create_function("wordless", 1, lambda text: text and oblivion.without_words(text))
        db.connection.create_function("is_clean", 1, lambda line: not oblivion.phrases_in(unquote_plus(line)))
        db.execute("DELETE FROM verdicts WHERE text != phraseless(text) OR NOT is_clean(line)")
        for column in ("text", "quote", "reason"):
            left = f"iif(verdict = 'written', phraseless({column}), wordless({column}))"
            db.execute(f"UPDATE findings SET {column} = {left} WHERE {column} != {left}")
        for table in ("flushes", "sessions"):
            db.execute(f"UPDATE {table} SET error = wordless(error) WHERE error != wordless(error)")
        db.execute("DELETE FROM meta WHERE name = 'reconcile_failure'")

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
