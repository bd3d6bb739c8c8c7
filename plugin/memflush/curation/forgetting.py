"""Removing text for good: from the notes, the journal, the index, and the free pages and logs of both."""

import logging
import re
from collections import defaultdict
from functools import partial

from memflush.config.options import DAY_SECONDS
from memflush.curation.erasure import Erasure, pattern_of
from memflush.message import Skip
from memflush.notes.relation import without_relations
from memflush.notes.write import rewrite, without_lines
from memflush.search.index.schema import as_json
from memflush.store import Store

GAP = "[forgotten]"

_AMONG = "IN (SELECT value FROM json_each(?))"
_TEXT_COLUMNS = {
    "findings": ("text", "quote", "reason"),
    "verdicts": ("text", "line"),
    "flushes": ("error",),
    "sessions": ("error",),
}

log = logging.getLogger(__name__)


def forget(store: Store, erasure: Erasure) -> None:
    """The notes come last but for the clean-up, so that after a crash the same command finds the rest."""
    keys = [message.key for message in [*erasure.erased_messages, *erasure.cut_messages]]
    with store.writer.exclusive():
        store.receipts.forget(keys)
        with store.journal.db.transaction():
            _erase_from_journal(store, erasure)
        by_path: dict[str, set[str]] = defaultdict(set)
        for line in erasure.lines:
            by_path[line.path].add(line.text)
        for path in by_path.keys() | {line.path for line in erasure.cut_lines}:
            change = partial(_without, by_path[path], pattern_of(erasure.phrases))
            rewrite(store.settings.workspace / path, change)
        _leave_no_trace(store, keys)


def expired_messages(store: Store) -> list[str]:
    """The keys of the messages that are older than the setting allows, and not pending."""
    days = store.settings.curation.keep_transcript_days
    if not days:
        return []
    rows = store.journal.db.rows(
        "SELECT key FROM messages WHERE at < ? AND state != 'pending' AND (text != '' OR calls != '')",
        [store.clock() - days * DAY_SECONDS],
    )
    return [row["key"] for row in rows]


def expire(store: Store) -> int:
    """Drop old transcript text. The ledger keeps each message's state, and each item keeps its quote."""
    if keys := expired_messages(store):
        store.journal.db.execute(
            f"UPDATE messages SET text = '', calls = '', reason = iif(reason = ?, ?, reason)"
            f" WHERE key {_AMONG}",
            [Skip.HISTORY, Skip.EXPIRED, as_json(keys)],
        )
        _leave_no_trace(store, keys)
    return len(keys)


def _erase_from_journal(store: Store, erasure: Erasure) -> None:
    db, pattern = store.journal.db, pattern_of(erasure.phrases)
    erased, items = as_json([message.key for message in erasure.erased_messages]), as_json(erasure.items)
    db.execute(
        f"UPDATE messages SET text = '', calls = '', state = 'skipped', reason = ? WHERE key {_AMONG}",
        [Skip.FORGOTTEN, erased],
    )
    db.connection.create_function("cut", 1, lambda text: text and pattern.sub(GAP, text))
    db.execute(
        f"UPDATE messages SET text = cut(text), calls = cut(calls), speaker = cut(speaker)"
        f" WHERE key {_AMONG}",
        [as_json([message.key for message in erasure.cut_messages])],
    )
    db.execute(f"DELETE FROM verdicts WHERE item {_AMONG}", [items])
    # Other items of an erased message keep their quotes, or they could no longer be checked.
    db.execute(
        f"DELETE FROM findings WHERE item {_AMONG} OR (message {_AMONG} AND verdict != 'written')",
        [items, erased],
    )
    sessions = as_json(erasure.session_ids)
    db.execute(
        f"DELETE FROM findings WHERE flush IN (SELECT id FROM flushes WHERE session {_AMONG})", [sessions]
    )
    db.execute(f"UPDATE flushes SET error = ? WHERE error IS NOT NULL AND session {_AMONG}", [GAP, sessions])
    db.execute(f"UPDATE sessions SET error = NULL WHERE id {_AMONG}", [sessions])
    # A marker spells a phrase in its own way, which `cut` would not find.
    db.connection.create_function("unrelated", 1, lambda line: without_relations(line, pattern))
    db.execute("UPDATE verdicts SET line = unrelated(line) WHERE line != unrelated(line)")
    for table, columns in _TEXT_COLUMNS.items():
        for column in columns:
            db.execute(f"UPDATE {table} SET {column} = cut({column}) WHERE {column} != cut({column})")


def _leave_no_trace(store: Store, message_keys: list[str]) -> None:
    store.index.purge(message_keys)
    store.journal.db.scrub()
    for damaged in store.folder.glob("*.damaged-*"):
        log.warning("Deleting %s, a damaged copy of the journal that may hold the text.", damaged)
        damaged.unlink()


def _without(texts: set[str], phrases: re.Pattern[str], lines: list[str]) -> list[str]:
    kept = without_lines(lines, {at for at, line in enumerate(lines) if line in texts and line.strip()})
    return [without_relations(line, phrases) for line in kept]
