"""What people ask of the journal: the audit, the review page and the doctor. Nothing is changed here."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from math import inf
from sqlite3 import Row
from typing import Any, Literal

from memflush.database import Parameters
from memflush.journal import DIALOGUE, Journal, message_of
from memflush.message import Message, Skip

_IN_SESSIONS = "(:sessions = '[]' OR session IN (SELECT value FROM json_each(:sessions)))"
_MESSAGES_OF_F = """(SELECT count(*) FROM messages WHERE session = f.session AND chat = f.chat
                     AND position BETWEEN f.first AND f.last AND state != 'skipped')"""
_ITEMS_OF_F = "(SELECT count(*) FROM findings WHERE flush = f.id AND verdict = 'written')"
_FLUSHES = f"""
SELECT f.id, f.session, f.chat, f.reason, status, model, f.at, first, last,
       input_tokens, output_tokens, error,
       coalesce(a.at, f.at) AS first_said, coalesce(z.at, f.at) AS last_said,
       {_MESSAGES_OF_F} AS messages, {_ITEMS_OF_F} AS items,
       (SELECT count(*) FROM findings WHERE flush = f.id AND verdict = 'repeat') AS repeats
FROM flushes f LEFT JOIN messages a ON a.position = f.first LEFT JOIN messages z ON z.position = f.last
"""
# A failure is of interest while its range is pending, and of its retries only the widest.
_OMISSIONS = f"""
WITH calls AS (
    SELECT f.*, z.at AS said, z.state FROM flushes f JOIN messages z ON z.position = f.last
    WHERE z.at >= :since AND z.at < :until
), omissions AS (
    SELECT 'rejected-' || n.rowid AS id, 'rejected' AS outcome, c.id AS flush,
           n.text, n.quote, n.message, n.reason
    FROM calls c JOIN findings n ON n.flush = c.id
    WHERE n.verdict = 'rejected' AND n.kind = coalesce(:kind, n.kind)
    UNION ALL
    SELECT 'flush-' || id, status, id, '', '', '', coalesce(error, '') FROM calls
    WHERE status = 'no_flush' OR id IN (
        SELECT first_value(id) OVER (PARTITION BY first ORDER BY last DESC, id DESC)
        FROM calls WHERE status = 'failed' AND state = 'pending')
)
SELECT o.*, f.said, f.model, {_MESSAGES_OF_F} AS messages
FROM omissions o JOIN calls f ON f.id = o.flush WHERE {_IN_SESSIONS}
ORDER BY f.said DESC, o.id LIMIT :limit OFFSET :offset
"""


@dataclass(frozen=True)
class Extent:
    """What was said from one moment until before another, in these sessions or, with none, in any."""

    since: float = -inf
    until: float = inf
    sessions: Sequence[str] = ()


@dataclass(frozen=True)
class SessionSummary:
    session: str
    key: str
    last_said: datetime


@dataclass(frozen=True)
class AuditedFlush:
    id: int
    session: str
    chat: str
    reason: str
    status: str
    model: str
    at: datetime
    first_said: datetime
    last_said: datetime
    first: int
    last: int
    """The journal positions of its range."""
    messages: int
    items: int
    repeats: int
    input_tokens: int
    output_tokens: int
    error: str | None


@dataclass(frozen=True)
class Coverage:
    """A compaction or reset, and the states of the messages between it and the one before."""

    session: str
    kind: str
    at: datetime
    first: int
    last: int
    messages: dict[str, int]
    flushes: list[int]


@dataclass(frozen=True)
class Omission:
    id: str
    outcome: Literal["rejected", "no_flush", "failed"]
    flush: int
    said: datetime
    """When the flush's range ends."""
    model: str
    messages: int
    reason: str
    """Why the proposal was rejected, or the flush failed."""
    text: str
    quote: str
    message: str
    """These three are a rejected proposal's. It has no message if its quote was not found."""


@dataclass(frozen=True)
class ContextSize:
    position: int
    tokens: int
    at: datetime


@dataclass(frozen=True)
class FlushMark:
    id: int
    position: int
    """That of the last message in its range."""
    reason: str
    status: str
    items: int


@dataclass(frozen=True)
class BoundaryMark:
    kind: str
    position: int
    """That of the last message before it."""


@dataclass(frozen=True)
class Spoken:
    """A message, and how far it has got."""

    message: Message
    day: date
    session_key: str
    state: str
    """In the ledger."""
    reason: str | None = None
    flush: int | None = None
    error: str | None = None
    """Why its session's flush fails."""


class Reports:
    """Days and times are given in the user's zone."""

    def __init__(self, journal: Journal, zone: tzinfo) -> None:
        self._journal = journal
        self._zone = zone

    def sessions_named(self, id_or_key: str) -> list[str]:
        return [id_ for (id_,) in self._rows("SELECT id FROM sessions WHERE ? IN (id, key)", [id_or_key])]

    def sessions(self, extent: Extent) -> list[SessionSummary]:
        """Those that were going on, the latest first."""
        # Each session's two ends come from the index, so no other message is read.
        end = "SELECT at FROM messages WHERE session = s.id ORDER BY position {} LIMIT 1"
        rows = self._rows(
            f"""SELECT id AS session, key, ({end.format("DESC")}) AS last_said FROM sessions s
                WHERE last_said >= :since AND ({end.format("ASC")}) < :until AND {_IN_SESSIONS}
                ORDER BY last_said DESC""",
            _bound(extent),
        )
        return [SessionSummary(**self._fields(row, "last_said")) for row in rows]

    def active_days(self) -> set[date]:
        """Those on which a flush's range or a session ends."""
        rows = self._rows(
            """SELECT m.at FROM flushes f JOIN messages m ON m.position = f.last
               UNION SELECT last_at FROM sessions WHERE last_at > 0"""
        )
        return {datetime.fromtimestamp(at, self._zone).date() for (at,) in rows}

    def latest_context_window(self) -> int | None:
        window: int | None = self._journal.db.value(
            "SELECT context_window FROM sessions WHERE context_window ORDER BY last_at DESC LIMIT 1"
        )
        return window

    def flushes(self, extent: Extent) -> list[AuditedFlush]:
        """Every call of a model, even a probe, oldest first."""
        sql = f"SELECT * FROM ({_FLUSHES}) WHERE last_said >= :since AND first_said < :until"
        return self._flushes(f"{sql} AND {_IN_SESSIONS} ORDER BY id", _bound(extent))

    def revision(self) -> tuple[object, ...]:
        """Differs after any message, flush, verdict or forget."""
        sql = """SELECT (SELECT group_concat(messages) FROM totals), (SELECT max(id) FROM flushes),
                        (SELECT count(*) || ' ' || max(id) FROM verdicts),
                        (SELECT total(is_paid) FROM oblivions)"""
        return tuple(self._journal.db.rows(sql)[0])

    def flush(self, number: int) -> AuditedFlush | None:
        return next(iter(self._flushes(f"{_FLUSHES} WHERE f.id = ?", [number])), None)

    def last_call(self, model_glob: str) -> AuditedFlush | None:
        sql = f"{_FLUSHES} WHERE model GLOB ? ORDER BY f.at DESC, f.id DESC LIMIT 1"
        return next(iter(self._flushes(sql, [model_glob])), None)

    def omissions(self, extent: Extent, kind: str | None, *, offset: int, limit: int) -> list[Omission]:
        """The latest first. A kind narrows only the rejected proposals, as a range has none."""
        rows = self._rows(_OMISSIONS, _bound(extent) | {"kind": kind, "offset": offset, "limit": limit})
        return [Omission(**self._fields(row, "said")) for row in rows]

    def coverage(self, extent: Extent) -> list[Coverage]:
        boundaries = self._rows(
            f"""SELECT session, kind, at, after AS last, (
                    SELECT coalesce(max(after), 0) + 1 FROM boundaries
                    WHERE session = b.session AND after <= b.after AND rowid < b.rowid) AS first
                FROM boundaries b WHERE at >= :since AND at < :until AND {_IN_SESSIONS} ORDER BY at""",
            _bound(extent),
        )
        between = "FROM messages WHERE session = :session AND position BETWEEN :first AND :last"
        states = f"SELECT state, count(*) {between} GROUP BY state"
        flushes = f"SELECT DISTINCT flush {between} AND flush IS NOT NULL ORDER BY flush"
        return [
            Coverage(
                **self._fields(row, "at"),
                messages=dict(map(tuple, self._rows(states, dict(row)))),
                flushes=[flush for (flush,) in self._rows(flushes, dict(row))],
            )
            for row in boundaries
        ]

    def context_sizes(self, session: str, *, offset: int, limit: int) -> list[ContextSize]:
        rows = self._rows(
            """SELECT position, context_tokens AS tokens, at FROM messages
               WHERE session = ? ORDER BY position LIMIT ? OFFSET ?""",
            [session, limit, offset],
        )
        return [ContextSize(**self._fields(row, "at")) for row in rows]

    def flush_marks(self, session: str, first: int, last: int) -> list[FlushMark]:
        sql = f"""SELECT id, last, reason, status, {_ITEMS_OF_F} FROM flushes f
                  WHERE session = ? AND last BETWEEN ? AND ? AND status != 'probe' ORDER BY id"""
        return [FlushMark(*row) for row in self._rows(sql, [session, first, last])]

    def boundary_marks(self, session: str, first: int, last: int) -> list[BoundaryMark]:
        sql = "SELECT kind, after FROM boundaries WHERE session = ? AND after BETWEEN ? AND ? ORDER BY after"
        return [BoundaryMark(*row) for row in self._rows(sql, [session, first, last])]

    def count_messages(self, session: str, before: float = inf) -> int:
        sql = "SELECT count(*) FROM messages WHERE session = ? AND position < ?"
        return int(self._journal.db.value(sql, [session, before]))

    def count_dialogue(self) -> int:
        return int(self._journal.db.value(f"SELECT count(*) FROM messages WHERE {DIALOGUE}"))

    def count_textless(self) -> int:
        """The messages whose words were never kept, or are no longer."""
        sql = "SELECT count(*) FROM messages WHERE reason IN (?, ?, ?)"
        return int(self._journal.db.value(sql, [Skip.OFF_RECORD, Skip.FORGOTTEN, Skip.EXPIRED]))

    def spoken(self, message_key: str) -> Spoken | None:
        sql = """SELECT m.*, coalesce(s.key, '') AS session_key, s.error
                 FROM messages m LEFT JOIN sessions s ON s.id = m.session WHERE m.key = ?"""
        for row in self._rows(sql, [message_key]):
            message = message_of(row)
            day = message.at.astimezone(self._zone).date()
            return Spoken(
                message, day, row["session_key"], row["state"], row["reason"], row["flush"], row["error"]
            )
        return None

    def all_messages(self) -> Iterator[Message]:
        """Oldest first, and one at a time, as a journal may be larger than memory."""
        return map(message_of, self._journal.db.execute("SELECT * FROM messages ORDER BY position"))

    def messages_of(self, session: str, *, after: int = 0, limit: int = -1) -> list[Message]:
        sql = "SELECT * FROM messages WHERE session = ? AND position > ? ORDER BY position LIMIT ?"
        return self._messages(sql, [session, after, limit])

    def dialogue_around(self, message: Message, reach: int) -> tuple[list[Message], list[Message]]:
        """What was said in its chat just before it, and just after."""
        same_chat = f"SELECT * FROM messages WHERE session = ? AND chat = ? AND {DIALOGUE}"
        place = [message.session, message.chat, message.position, reach]
        before = self._messages(f"{same_chat} AND position < ? ORDER BY position DESC LIMIT ?", place)
        return before[::-1], self._messages(f"{same_chat} AND position > ? ORDER BY position LIMIT ?", place)

    def dialogue_of(self, flush: AuditedFlush) -> list[Message]:
        return self._messages(
            f"""SELECT * FROM messages WHERE session = ? AND chat = ? AND position BETWEEN ? AND ?
                AND {DIALOGUE} ORDER BY position""",
            [flush.session, flush.chat, flush.first, flush.last],
        )

    def settled(self, extent: Extent, flushes: Sequence[int]) -> list[Message]:
        """What a model has read and could read again, in these flushes or, with none, in any."""
        return self._messages(
            f"""SELECT * FROM messages m WHERE state IN ('flushed', 'empty') AND (text != '' OR calls != '')
                AND at >= :since AND at < :until AND {_IN_SESSIONS}
                AND (:flushes = '[]' OR EXISTS (
                    SELECT 1 FROM flushes f WHERE f.id IN (SELECT value FROM json_each(:flushes))
                    AND f.session = m.session AND f.chat = m.chat AND position BETWEEN f.first AND f.last))
                ORDER BY position""",
            _bound(extent) | {"flushes": json.dumps(list(flushes))},
        )

    def _rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        return self._journal.db.rows(sql, parameters)

    def _messages(self, sql: str, parameters: Parameters) -> list[Message]:
        return [message_of(row) for row in self._rows(sql, parameters)]

    def _flushes(self, sql: str, parameters: Parameters) -> list[AuditedFlush]:
        rows = self._rows(sql, parameters)
        return [AuditedFlush(**self._fields(row, "at", "first_said", "last_said")) for row in rows]

    def _fields(self, row: Row, *times: str) -> dict[str, Any]:
        return dict(row) | {name: datetime.fromtimestamp(row[name], self._zone) for name in times}


def _bound(extent: Extent) -> dict[str, object]:
    return {"since": extent.since, "until": extent.until, "sessions": json.dumps(list(extent.sessions))}
