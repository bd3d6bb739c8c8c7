"""Copying a journal, and merging such a copy into another, while a gateway works on either."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import orjson

from memflush.database import Database
from memflush.journal import Journal
from memflush.journal.branches import Aftermath
from memflush.journal.oblivion import Oblivion
from memflush.journal.schema import MIGRATIONS
from memflush.message import Skip

NOT_MERGED = ("cursors", "demands", "oblivions", "receipts", "switches", "totals")
"""The tables that follow from the receipts, the messages and this machine's transcripts."""

_CARRIED_META = ("pieces of ", "branch ", f"{Aftermath.NOTES} ")
"""The rest of `meta` is about one machine, or is made again."""
_NUMBER_OF_A_VERDICT = "rewound "
_CALL = "at, chat, reason, input_tokens, output_tokens"
"""What tells a flush from others in any journal, together with its turn among its equals."""


def copy_journal(journal: Journal, path: Path) -> None:
    """As it is at one moment, and without the bytes of what was deleted."""
    journal.db.execute("VACUUM INTO ?", [str(path)])


def is_sound(path: Path) -> bool:
    """It also migrates the journal there."""
    with closing(Database(path, MIGRATIONS)) as db:
        return bool(db.value("PRAGMA quick_check(1)") == "ok")


def forgets_in(path: Path) -> list[Oblivion]:
    with closing(Database(path, MIGRATIONS)) as db:
        rows = db.rows("SELECT receipt FROM oblivions ORDER BY rowid")
        return [Oblivion.from_receipt(orjson.loads(receipt)) for (receipt,) in rows]


def share_a_message(one: Path, other: Path) -> bool:
    with closing(Database(one, MIGRATIONS)) as db:
        db.execute("ATTACH ? AS other", [str(other)])
        return bool(db.value("SELECT 1 FROM main.messages JOIN other.messages USING (key) LIMIT 1"))


@contextmanager
def merging(journal: Journal, copy: Path) -> Iterator["JournalMerge"]:
    journal.db.execute("ATTACH ? AS copy", [str(copy)])
    try:
        yield JournalMerge(journal.db)
    finally:
        journal.db.execute("DETACH copy")


class JournalMerge:
    """It adds what the journal lacks, under numbers that follow the journal's own. Twice does no harm."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def count_new(self) -> int:
        sql = "SELECT count(*) FROM copy.messages WHERE key NOT IN (SELECT key FROM main.messages)"
        return int(self._db.value(sql))

    def run(self, items: Collection[str]) -> list[str]:
        """`items` stand in the notes as the copy's verdicts left them. Returns the sessions to flush."""
        db = self._db
        with db.transaction():
            last = self._pair_numbers()
            self._flushes(last)
            self._messages(last)
            self._verdicts(items)
            self._the_rest()
            # What was forgotten since the copy was made is here again, so each forget is owed once more.
            db.execute("UPDATE main.oblivions SET is_paid = 0")
            db.execute("DROP TABLE temp.same_message")
            db.execute("DROP TABLE temp.same_flush")
            rows = db.rows(
                """SELECT DISTINCT m.session FROM main.messages m JOIN copy.messages c USING (key)
                   WHERE m.state = 'pending' AND c.state = 'pending'"""
            )
        return [session for (session,) in rows]

    def _pair_numbers(self) -> dict[str, int]:
        """Of the messages and flushes that both have. Returns the journal's last numbers."""
        db = self._db
        for kind in ("message", "flush"):
            db.execute(f"CREATE TEMP TABLE same_{kind} (theirs INTEGER PRIMARY KEY, ours INTEGER)")
        db.execute(
            """INSERT INTO same_message
               SELECT c.position, m.position FROM copy.messages c JOIN main.messages m USING (key)"""
        )
        calls = f"SELECT id, {_CALL}, row_number() OVER (PARTITION BY {_CALL} ORDER BY id) AS turn"
        db.execute(
            f"""INSERT INTO same_flush SELECT c.id, m.id
                FROM ({calls} FROM copy.flushes) c JOIN ({calls} FROM main.flushes) m USING ({_CALL}, turn)"""
        )
        return {
            "message": db.value("SELECT coalesce(max(position), 0) FROM main.messages"),
            "flush": db.value("SELECT coalesce(max(id), 0) FROM main.flushes"),
        }

    def _flushes(self, last: dict[str, int]) -> None:
        db, known = self._db, "(SELECT theirs FROM same_flush)"
        ends = {end: _number("message", end) for end in ("first", "last")}
        db.execute(f"{self._insert('flushes', id='id + :flush', **ends)} WHERE id NOT IN {known}", last)
        findings = self._insert("findings", flush="flush + :flush")
        db.execute(f"{findings} WHERE flush NOT IN {known} ORDER BY rowid", last)
        db.execute(
            f"""{self._insert("unreconciled")}
                WHERE item IN (SELECT item FROM copy.findings WHERE flush NOT IN {known})"""
        )

    def _messages(self, last: dict[str, int]) -> None:
        db, flush = self._db, _number("flush", "c.flush")
        shared = "FROM copy.messages c WHERE c.key = m.key"
        # This machine may have read the transcripts before it knew what became of them.
        db.execute(
            f"UPDATE main.messages AS m SET flush = {flush} {shared} AND m.flush IS NULL AND c.flush", last
        )
        db.execute(
            f"""UPDATE main.messages AS m SET state = 'pending', reason = NULL
                {shared} AND c.state = 'pending' AND m.reason = ?""",
            [Skip.HISTORY],
        )
        unsaid = db.rows(
            f"""UPDATE main.messages AS m SET state = 'skipped', reason = ?1, text = '', calls = ''
                {shared} AND c.reason = ?1 AND (m.text != '' OR m.calls != '') RETURNING key""",
            [Skip.OFF_RECORD],
        )
        for (key,) in unsaid:
            db.execute("INSERT OR IGNORE INTO main.meta VALUES (?, 1)", [f"{Aftermath.INDEX} {key}"])
        messages = self._insert("messages", position="position + :message", flush=flush)
        db.execute(f"{messages} WHERE position NOT IN (SELECT theirs FROM same_message)", last)
        # The receipts may be later than the copy.
        db.execute(
            """UPDATE main.messages AS m SET state = r.state, reason = NULL FROM main.receipts r
               WHERE r.message = m.key AND m.position > :message AND r.state IN ('flushed', 'empty')
               AND (m.state = 'pending' OR m.reason = 'history')""",
            last,
        )
        after = _number("message", "after")
        kept_from = f"iif(kept_from > after, {after} + 1, {_number('message', 'kept_from')})"
        db.execute(f"{self._insert('boundaries', after=after, kept_from=kept_from)} ORDER BY rowid", last)

    def _verdicts(self, items: Collection[str]) -> None:
        """The copy's history of an item is taken where it continues the journal's."""
        db = self._db
        ours, theirs = (f"SELECT item, action, at FROM {side}.verdicts" for side in ("main", "copy"))
        longer = {row["item"] for row in db.rows(f"{theirs} EXCEPT {ours}")}
        apart = {row["item"] for row in db.rows(f"{ours} EXCEPT {theirs}")}
        given = {
            "items": orjson.dumps(list(longer.intersection(items) - apart)).decode(),
            "last": db.value("SELECT seq FROM main.sqlite_sequence WHERE name = 'verdicts'") or 0,
        }
        chosen = {
            "verdicts": ("item IN (SELECT value FROM json_each(:items))", "id"),
            "meta": (f"name IN (SELECT '{_NUMBER_OF_A_VERDICT}' || value FROM json_each(:items))", "value"),
        }
        for table, (which, number) in chosen.items():
            db.execute(f"DELETE FROM main.{table} WHERE {which}", given)
            db.execute(f"{self._insert(table, **{number: f'{number} + :last'})} WHERE {which}", given)

    def _the_rest(self) -> None:
        db = self._db
        untried = dict.fromkeys(["failures", "failed_at", "retry_at", "hold_until", "error_lasts"], "0")
        db.execute(self._insert("sessions", error="NULL", **untried))
        db.execute(self._insert("obliviated"))
        for prefix in _CARRIED_META:
            db.execute(f"{self._insert('meta')} WHERE name GLOB ?", [f"{prefix}*"])
        # Two sums for one quarter of an hour are most likely the same one, read at two moments.
        db.execute(
            """INSERT OR REPLACE INTO main.charges SELECT * FROM copy.charges c WHERE input_tokens > coalesce(
                   (SELECT input_tokens FROM main.charges WHERE at = c.at AND purpose = c.purpose), -1)"""
        )

    def _insert(self, table: str, **computed: str) -> str:
        """A statement that takes the copy's rows over, with every column but the computed ones as it is."""
        names = [row["name"] for row in self._db.rows(f"PRAGMA main.table_info({table})")]
        columns = ", ".join(computed.get(name, f"c.{name}") for name in names)
        return f"INSERT OR IGNORE INTO main.{table} SELECT {columns} FROM copy.{table} c"


def _number(kind: str, column: str) -> str:
    """An expression for what the copy's number of a `message` or a `flush` is here. 0 and NULL are none."""
    unpaired = f"iif({column}, {column} + :{kind}, {column})"
    return f"coalesce((SELECT ours FROM same_{kind} WHERE theirs = {column}), {unpaired})"
