"""What is due, and when it may be tried. It is kept in the journal, so a restart forgets none of it."""

from dataclasses import dataclass, replace

import orjson

from memflush.journal import Journal
from memflush.journal.records import Gauge, Reason
from memflush.message import Session

FIRST_BACKOFF = 5.0
LONGEST_BACKOFF = 15 * 60.0
TURN_RETRY_GAP = 15.0
LASTING_AFTER = 4


@dataclass(frozen=True)
class Demand:
    """A flush that is due: of a session's pending messages, up to a position."""

    id: int
    session: str
    reason: Reason
    through: int
    context_tokens: int
    threshold: int
    failures: int
    """How often in a row this session's flushes have failed."""
    retry_at: float

    @classmethod
    def unscheduled(cls, session: str, reason: Reason) -> "Demand":
        """For a flush that is tried once, at once, and leaves nothing due."""
        return cls(0, session, reason, through=0, context_tokens=0, threshold=0, failures=0, retry_at=0)


@dataclass(frozen=True)
class Trouble:
    """Why a flush that is due has not got through."""

    error: str
    retry_at: float
    lasting: bool
    """Whether it has gone on for so long, or is of such a kind, that the owner should be told."""


def backoff(failures: int) -> float:
    return min(FIRST_BACKOFF * 2.0 ** min(failures - 1, 20), LONGEST_BACKOFF)


class Schedule:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def register(self, session: Session) -> None:
        self._journal.db.execute(
            "INSERT INTO sessions (id, key, agent) VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET key = excluded.key WHERE excluded.key != ''",
            [session.id, session.key, session.agent],
        )

    def session_with_key(self, key: str) -> str | None:
        """The id of the session that the key stands for now."""
        found: str | None = self._journal.db.value(
            "SELECT id FROM sessions WHERE key = ?"
            " ORDER BY (SELECT at FROM messages WHERE session = sessions.id ORDER BY position DESC LIMIT 1)"
            " DESC LIMIT 1",
            [key],
        )
        return found

    def sessions_with_key(self, key: str) -> list[str]:
        """Those with pending messages. A daily reset gives the key to a new session, and leaves the old."""
        rows = self._journal.db.rows(
            # The + makes SQLite start from what is pending, and not from every session that the key has had.
            "SELECT id FROM sessions WHERE +key = ?"
            " AND id IN (SELECT session FROM messages WHERE state = 'pending') ORDER BY last_at",
            [key],
        )
        return [row["id"] for row in rows]

    def key_of(self, session: str) -> str:
        return str(self._journal.db.value("SELECT key FROM sessions WHERE id = ?", [session]) or "")

    def window(self, session: str | None) -> int | None:
        window: int | None = self._journal.db.value(
            "SELECT context_window FROM sessions WHERE id = ?", [session]
        )
        return window

    def set_window(self, session: str, window: int) -> None:
        self._journal.db.execute("UPDATE sessions SET context_window = ? WHERE id = ?", [window, session])

    def gauge(self, session: str) -> Gauge:
        saved = self._journal.db.value("SELECT gauge FROM sessions WHERE id = ?", [session])
        return Gauge(**orjson.loads(saved or "{}"))

    def save_gauge(self, session: str, gauge: Gauge) -> None:
        self._journal.db.execute(
            "UPDATE sessions SET gauge = ?, last_at = ?, worth_flushing = ? WHERE id = ?",
            [orjson.dumps(gauge).decode(), gauge.last_at, gauge.worth_flushing, session],
        )

    def quiet_since(self, moment: float) -> list[str]:
        """The sessions in which more than small talk waits, and nothing was said after the moment."""
        rows = self._journal.db.rows(
            "SELECT id FROM sessions WHERE worth_flushing AND last_at <= ?", [moment]
        )
        return [row["id"] for row in rows]

    def add(self, session: str, reason: Reason, context_tokens: int, threshold: int) -> None:
        """Demand a flush of all that is pending in a session, if anything is."""
        self._journal.db.execute(
            "INSERT INTO demands (session, reason, through, context_tokens, threshold)"
            " SELECT session, :reason, position, :tokens, :threshold FROM ("
            "   SELECT session, position FROM messages WHERE session = :session AND state = 'pending'"
            "   ORDER BY position DESC LIMIT 1)"
            " WHERE NOT EXISTS (SELECT 1 FROM demands WHERE session = :session AND through >= position)",
            {"session": session, "reason": reason, "tokens": context_tokens, "threshold": threshold},
        )

    def demands(self, session: str | None = None) -> list[Demand]:
        """The oldest demand of each session, or of one. A session's flushes must run in order."""
        rows = self._journal.db.rows(
            "SELECT d.*, failures, retry_at FROM demands d JOIN sessions s ON s.id = d.session"
            " WHERE d.id IN (SELECT min(id) FROM demands WHERE session = coalesce(?, session)"
            " GROUP BY session) ORDER BY d.id",
            [session],
        )
        return [replace(Demand(**row), reason=Reason(row["reason"])) for row in map(dict, rows)]

    def complete(self, demand: Demand) -> None:
        with self._journal.db.transaction():
            self._journal.db.execute("DELETE FROM demands WHERE id = ?", [demand.id])
            self._set(demand, failures=0, retry_at=0, hold_until=0, error=None, error_lasts=False)

    def postpone(self, demand: Demand, error: str, now: float, retry_after: float, *, lasting: bool) -> None:
        failures = demand.failures + 1
        hold_until = now + min(retry_after, LONGEST_BACKOFF)
        self._set(
            demand,
            failures=failures,
            failed_at=now,
            retry_at=max(now + backoff(failures), hold_until),
            hold_until=hold_until,
            error=error,
            error_lasts=lasting or failures >= LASTING_AFTER,
        )

    def hold(self, demand: Demand, why: str, now: float, seconds: float) -> None:
        """Wait without counting a failure. The wait is short enough for a changed setting to be noticed."""
        until = now + min(seconds, LONGEST_BACKOFF)
        self._set(demand, failed_at=now, retry_at=until, hold_until=0, error=why, error_lasts=True)

    def hasten(self, now: float, gap: float = TURN_RETRY_GAP) -> None:
        """Cut the back-off to `gap` seconds from the last try, or to what the server asked for."""
        self._journal.db.execute(
            "UPDATE sessions SET retry_at = min(retry_at, max(:now, failed_at + :gap, hold_until))"
            " WHERE id IN (SELECT session FROM demands) AND error IS NOT NULL",
            {"now": now, "gap": gap},
        )

    def trouble(self) -> Trouble | None:
        rows = self._journal.db.rows(
            "SELECT error, retry_at, error_lasts FROM sessions"
            " WHERE id IN (SELECT session FROM demands) AND error IS NOT NULL"
            " ORDER BY error_lasts DESC, failures DESC LIMIT 1"
        )
        return Trouble(rows[0]["error"], rows[0]["retry_at"], bool(rows[0]["error_lasts"])) if rows else None

    def _set(self, demand: Demand, **columns: object) -> None:
        assignments = ", ".join(f"{name} = :{name}" for name in columns)
        self._journal.db.execute(
            f"UPDATE sessions SET {assignments} WHERE id = :id", columns | {"id": demand.session}
        )
