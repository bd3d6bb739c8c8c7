"""How a session's context grew, and where it was flushed and compacted."""

from dataclasses import dataclass
from datetime import datetime

from memflush.errors import InputError
from memflush.store import Store

STRETCH = 600
"""The most messages on one chart. A main session can go on for months."""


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
class Chart:
    session: str
    key: str
    threshold: int
    """By today's settings."""
    positions: list[int]
    tokens: list[int]
    """The size of the context at each of those messages."""
    flushes: list[FlushMark]
    boundaries: list[BoundaryMark]
    began: datetime
    ended: datetime
    earlier_messages: int
    all_messages: int


def chart(store: Store, session: str, position: int | None) -> Chart:
    """The stretch of a session around a position, or else its end."""
    db, zone = store.journal.db, store.settings.zone
    total = db.value("SELECT count(*) FROM messages WHERE session = ?", [session])
    if not total:
        raise InputError(
            f"There is no session {session!r}. `memflush audit` shows the session of each flush."
        )
    earlier = max(total - STRETCH, 0)
    if position is not None:
        ahead = db.value(
            "SELECT count(*) FROM messages WHERE session = ? AND position < ?", [session, position]
        )
        earlier = min(earlier, max(ahead - STRETCH // 2, 0))
    messages = db.rows(
        """SELECT position, context_tokens, at FROM messages
           WHERE session = ? ORDER BY position LIMIT ? OFFSET ?""",
        [session, STRETCH, earlier],
    )
    stretch = [session, messages[0]["position"], messages[-1]["position"]]
    flushes = db.rows(
        """SELECT id, last, reason, status,
                  (SELECT count(*) FROM findings WHERE flush = f.id AND verdict = 'written')
           FROM flushes f WHERE session = ? AND last BETWEEN ? AND ? AND status != 'probe' ORDER BY id""",
        stretch,
    )
    boundaries = db.rows(
        "SELECT kind, after FROM boundaries WHERE session = ? AND after BETWEEN ? AND ? ORDER BY after",
        stretch,
    )
    return Chart(
        session=session,
        key=store.schedule.key_of(session),
        threshold=store.intake.limits(session).threshold,
        positions=[message["position"] for message in messages],
        tokens=[message["context_tokens"] for message in messages],
        flushes=[FlushMark(*row) for row in flushes],
        boundaries=[BoundaryMark(*row) for row in boundaries],
        began=datetime.fromtimestamp(messages[0]["at"], zone),
        ended=datetime.fromtimestamp(messages[-1]["at"], zone),
        earlier_messages=earlier,
        all_messages=total,
    )
