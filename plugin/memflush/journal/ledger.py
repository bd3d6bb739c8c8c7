"""The account of every message and every flush."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import astuple, dataclass, fields
from datetime import datetime, tzinfo

import orjson

from memflush.journal import Journal, message_of
from memflush.journal.records import Attempt, Disposition, Finding, FlushResult, Outcome, Reason
from memflush.message import Message, Skip
from memflush.text import fingerprint

STUBBORN = "the model fails on it"
"""Marks a pending message that fails while others get through. It is tried on its own."""

_EARLIER_MESSAGES = 4
_HEADWAY = "pieces of "
"""With a message's key, the name of its headway in `meta`."""
_FINDING_COLUMNS = ", ".join("item" if field.name == "id" else field.name for field in fields(Finding))
_FINDINGS = f"SELECT flush, {_FINDING_COLUMNS} FROM findings"


@dataclass(frozen=True)
class Proposed:
    flush: int
    finding: Finding


@dataclass(frozen=True)
class Headway:
    """How far a message has got that goes to the model in pieces."""

    message: str
    wording: str
    """A hash of the text that the pieces were cut from. They mean nothing in any other."""
    done: Sequence[Sequence[int]] = ()
    """The start and the end of each finished piece. No two overlap."""

    def done_within(self, start: int, end: int) -> int:
        """In characters."""
        return sum(max(min(end, last) - max(start, first), 0) for first, last in self.done)

    def after(self, start: int, end: int) -> "Headway":
        others = [piece for piece in self.done if piece[1] <= start or piece[0] >= end]
        return Headway(self.message, self.wording, [*others, (start, end)])

    @classmethod
    def at_start_of(cls, message: Message) -> "Headway":
        return cls(message.key, fingerprint(message.text))


class Ledger:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def pending(self, session: str, *, after: int, through: int, limit: int, stubborn: bool) -> list[Message]:
        return self._messages(
            "SELECT * FROM messages WHERE "
            "session = ? AND state = 'pending' AND position > ? AND position <= ? AND reason IS ?"
            " ORDER BY position LIMIT ?",
            *(session, after, through, STUBBORN if stubborn else None, limit),
        )

    def earlier(self, message: Message) -> list[Message]:
        """The last dialogue before a message that a model has already been shown."""
        recent = self._messages(
            "SELECT * FROM messages WHERE "
            "position IN (SELECT position FROM messages WHERE session = ? AND position < ?"
            "             ORDER BY position DESC LIMIT 100)"
            " AND chat = ? AND state IN ('flushed', 'empty') AND role IN ('user', 'assistant') AND text != ''"
            " ORDER BY position DESC LIMIT ?",
            *(message.session, message.position, message.chat, _EARLIER_MESSAGES),
        )
        return recent[::-1]

    def latest(self, session: str, chat: str, limit: int) -> list[Message]:
        """The end of a chat's part in a session, oldest first, without what is never shown to a model."""
        return self._messages(
            "SELECT * FROM messages WHERE "
            "position IN (SELECT position FROM messages WHERE session = ? ORDER BY position DESC LIMIT ?)"
            " AND chat = ? AND state != 'skipped' ORDER BY position",
            *(session, limit, chat),
        )

    def sessions_with_pending(self) -> list[str]:
        rows = self._journal.db.rows("SELECT DISTINCT session FROM messages WHERE state = 'pending'")
        return [row["session"] for row in rows]

    def count_pending(self, session: str | None = None, chat: str | None = None) -> int:
        """In all, or in a session, or in one chat's part of that session."""
        if session is None:
            return self.count_by_state()["pending"]
        sql = """SELECT count(*) FROM messages
                 WHERE state = 'pending' AND session = ? AND chat = coalesce(?, chat)"""
        return int(self._journal.db.value(sql, [session, chat]))

    def count_stubborn(self) -> int:
        sql = "SELECT count(*) FROM messages WHERE state = 'pending' AND reason = ?"
        return int(self._journal.db.value(sql, [STUBBORN]))

    def count_by_state(self) -> dict[str, int]:
        totals = dict(map(tuple, self._journal.db.rows("SELECT state, messages FROM totals")))
        return {state: totals[state] for state in ("pending", "flushed", "empty", "skipped")}

    def is_stubborn(self, message: Message) -> bool:
        return bool(
            self._journal.db.value("SELECT reason = ? FROM messages WHERE key = ?", [STUBBORN, message.key])
        )

    def mark_stubborn(self, messages: Sequence[Message]) -> None:
        for message in messages:
            self._journal.db.execute(
                "UPDATE messages SET reason = ? WHERE key = ? AND state = 'pending'", [STUBBORN, message.key]
            )

    def headway(self, message: Message) -> Headway:
        fresh = Headway.at_start_of(message)
        saved = self._journal.recall(_HEADWAY + message.key)
        kept = Headway(**orjson.loads(saved)) if saved else fresh
        return kept if kept.wording == fresh.wording else fresh

    def history_since(self, moment: float, *, after: int, limit: int) -> list[Message]:
        return self._messages(
            "SELECT * FROM messages WHERE position > ? AND reason = ? AND at >= ? ORDER BY position LIMIT ?",
            after,
            Skip.HISTORY,
            moment,
            limit,
        )

    def revive(self, message_key: str, session: str) -> bool:
        """Make one message pending, if it is history. Whether it was."""
        revived = self._journal.db.execute(
            "UPDATE messages SET state = 'pending', reason = NULL, session = ? WHERE key = ? AND reason = ?",
            [session, message_key, Skip.HISTORY],
        )
        return revived.rowcount > 0

    def revive_history(self, moment: float) -> None:
        self._journal.db.execute(
            "UPDATE messages SET state = 'pending', reason = NULL WHERE reason = ? AND at >= ?",
            [Skip.HISTORY, moment],
        )

    def make_pending(self, messages: Sequence[Message]) -> None:
        for message in messages:
            self._journal.db.execute("UPDATE messages SET state = 'pending' WHERE key = ?", [message.key])

    def record_failure(self, attempt: Attempt, error: str) -> None:
        self._insert(attempt, Outcome.FAILED, error=error)

    def record_probe(self, attempt: Attempt) -> None:
        """A call that covers no messages, such as a test of the model. Its tokens count all the same."""
        self._insert(attempt, "probe")

    def begin(self, attempt: Attempt, findings: Sequence[Finding], plan: str) -> int:
        """Record what is about to be written, so that a crash from here on needs no second model call."""
        with self._journal.db.transaction():
            flush = self._insert(attempt, "writing", plan=plan)
            for finding in findings:
                self._journal.db.execute(
                    f"INSERT INTO findings (flush, {_FINDING_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    [flush, *astuple(finding)],
                )
        return flush

    def unfinished(self) -> list[tuple[int, str]]:
        rows = self._journal.db.rows("SELECT id, plan FROM flushes WHERE status = 'writing' ORDER BY id")
        return [(row["id"], row["plan"]) for row in rows]

    def finish(
        self, flush: int, outcome: Outcome, message_keys: Sequence[str], headway: Headway | None = None
    ) -> None:
        db = self._journal.db
        with db.transaction():
            db.execute("UPDATE flushes SET status = ?, plan = NULL WHERE id = ?", [outcome, flush])
            db.execute(
                "INSERT OR IGNORE INTO unreconciled SELECT item FROM findings JOIN flushes ON id = flush"
                " WHERE flush = ? AND verdict = 'written' AND (input_tokens > 0 OR flushes.reason = ?)",
                [flush, Reason.REMEMBER],  # who imports, or flushes with no model, has agreed to no cost
            )
            for key in message_keys:
                db.execute("UPDATE messages SET flush = ? WHERE key = ?", [flush, key])
            if headway:
                self._journal.note(_HEADWAY + headway.message, orjson.dumps(headway).decode())
            # Only a pending message keeps its headway, whether the others were flushed or forgotten.
            db.execute(
                "DELETE FROM meta WHERE name GLOB ?1 || '*' AND NOT EXISTS ("
                " SELECT 1 FROM messages WHERE key = substr(name, length(?1) + 1) AND state = 'pending')",
                [_HEADWAY],
            )

    def text_of(self, message_key: str) -> str:
        return str(self._journal.db.value("SELECT text FROM messages WHERE key = ?", [message_key]) or "")

    def moments_of(self, message_keys: Sequence[str]) -> dict[str, tuple[float, int]]:
        """When each was said, and its position."""
        sql = (
            "SELECT messages.key, at, position FROM json_each(?) CROSS JOIN messages ON messages.key = value"
        )
        rows = self._journal.db.rows(sql, [orjson.dumps(message_keys).decode()])
        return {key: (at, position) for key, at, position in rows}

    def written_from(self, message_key: str) -> list[Finding]:
        sql = f"{_FINDINGS} WHERE message = ? AND verdict = 'written' ORDER BY rowid"
        return [each.finding for each in self._proposed(sql, message_key)]

    def written_besides(self, item_ids: Collection[str]) -> list[tuple[str, str, str, str, float]]:
        """The id and kind of each other item that reached the notes; and its message's key, chat and time."""
        rows = self._journal.db.rows(
            """SELECT DISTINCT item, kind, message, said.chat, said.at FROM findings
               CROSS JOIN flushes ON flushes.id = findings.flush CROSS JOIN messages AS said ON key = message
               WHERE verdict = 'written' AND item NOT IN (SELECT value FROM json_each(?))
                 AND status = 'written'""",
            [orjson.dumps(list(item_ids)).decode()],
        )
        return list(map(tuple, rows))

    def proposed_as(self, item_id: str) -> list[Proposed]:
        return list(self._proposed(f"{_FINDINGS} WHERE item = ? ORDER BY rowid", item_id))

    def all_proposed(self) -> Iterator[Proposed]:
        return self._proposed(f"{_FINDINGS} ORDER BY rowid")

    def findings_of(self, flush: int, verdict: Disposition) -> list[Finding]:
        sql = f"{_FINDINGS} WHERE flush = ? AND verdict = ? ORDER BY rowid"
        return [each.finding for each in self._proposed(sql, flush, verdict)]

    def said_again(self, limit: int) -> list[str]:
        """The latest repeats, once for each message. A second reading of an item's own message is none."""
        rows = self._journal.db.rows(
            """SELECT DISTINCT f.text, f.message FROM findings f WHERE verdict = 'repeat' AND message != ''
               AND NOT EXISTS (
                   SELECT 1 FROM findings WHERE message = f.message AND verdict = 'written' AND text = f.text)
               ORDER BY rowid DESC LIMIT ?""",
            [limit],
        )
        return [row["text"] for row in rows]

    def last_written(self, agent: str) -> list[Finding]:
        """The items of the agent's latest flush that wrote any."""
        flush = self._journal.db.value(
            "SELECT f.id FROM flushes f LEFT JOIN sessions s ON s.id = f.session"
            " WHERE f.status = 'written' AND coalesce(s.agent, ?1) = ?1"
            " ORDER BY f.at DESC, f.id DESC LIMIT 1",
            [agent],
        )
        return self.findings_of(flush, Disposition.WRITTEN)

    def results_after(self, flush: int, zone: tzinfo) -> list[FlushResult]:
        """The flushes that got through after the one with this id."""
        rows = self._journal.db.rows(
            "SELECT *, (SELECT count(*) FROM messages WHERE position BETWEEN first AND last AND flush = f.id)"
            " AS messages FROM flushes f WHERE id > ? AND status IN ('written', 'no_flush') ORDER BY id",
            [flush],
        )
        return [
            FlushResult(
                reason=Reason(row["reason"]),
                status=Outcome(row["status"]),
                session=row["session"],
                chat=row["chat"],
                at=datetime.fromtimestamp(row["at"], zone),
                messages=row["messages"],
                context_tokens=0,
                threshold=0,
                items=tuple(self.findings_of(row["id"], Disposition.WRITTEN)),
                input_tokens=row["input_tokens"],
            )
            for row in rows
        ]

    def metered_input_since(self, moment: float) -> int:
        spent = self._journal.db.value(
            "SELECT sum(input_tokens) FROM flushes WHERE at >= ? AND metered", [moment]
        )
        return int(spent or 0)

    def last_flush(self) -> int:
        return int(self._journal.db.value("SELECT max(id) FROM flushes") or 0)

    def last_success(self) -> float | None:
        at: float | None = self._journal.db.value(
            "SELECT at FROM flushes WHERE status IN ('written', 'no_flush') ORDER BY at DESC LIMIT 1"
        )
        return at

    def _messages(self, sql: str, *parameters: object) -> list[Message]:
        return [message_of(row) for row in self._journal.db.rows(sql, parameters)]

    def _proposed(self, sql: str, *parameters: object) -> Iterator[Proposed]:
        for flush, verdict, *rest in self._journal.db.rows(sql, parameters):
            yield Proposed(flush, Finding(Disposition(verdict), *rest))

    def _insert(
        self, attempt: Attempt, status: str, *, error: str | None = None, plan: str | None = None
    ) -> int:
        row = vars(attempt) | {"status": status, "error": error, "plan": plan}
        added = self._journal.db.execute(
            f"INSERT INTO flushes ({', '.join(row)}) VALUES (:{', :'.join(row)})", row
        )
        return int(added.lastrowid or 0)
